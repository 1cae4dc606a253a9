#include "render/reference.h"

#include "base/text.h"
#include "render/format.h"
#include "verify/citation.h"
#include "json/write.h"

#include <ctype.h>

/* How a format keeps text from being read as markup, and sets off a digest or a key. */
typedef struct {
    void (*escape)(bl_buf *out, char byte);
    const char *code_start, *code_end;
} dialect;

static void escape_markdown(bl_buf *out, char byte) {
    /* No text starts a line, but a point could make a link of "www.example.org". */
    bool decimal = byte == '.' && out->size && isdigit((unsigned char)out->data[out->size - 1]);
    if (ispunct((unsigned char)byte) && !strchr(",;:%=+-", byte) && !decimal)
        bl_buf_add_byte(out, '\\');
    bl_buf_add_byte(out, byte);
}

/* BibTeX counts braces even after a backslash, so they too go by name. */
static void escape_tex(bl_buf *out, char byte) {
    static const char special[] = "\\{}~^<>|\"";
    static const char *const names[] = {"backslash",  "braceleft",   "braceright",
                                        "asciitilde", "asciicircum", "less",
                                        "greater",    "bar",         "quotedbl"};
    const char *found = strchr(special, byte);
    if (found)
        bl_buf_printf(out, "\\text%s{}", names[found - special]);
    else
        bl_buf_printf(out, "%s%c", strchr("#$%&_", byte) ? "\\" : "", byte);
}

static const dialect plain = {.escape = bl_buf_add_byte, .code_start = "", .code_end = ""},
                     markdown = {.escape = escape_markdown, .code_start = "`", .code_end = "`"},
                     tex = {.escape = escape_tex, .code_start = "\\texttt{", .code_end = "}"};

static void add_text(bl_buf *out, const dialect *style, const char *text) {
    bl_buf visible = {0};
    bl_buf_add_visible(&visible, bl_str(text));
    for (size_t i = 0; i < visible.size; i++)
        style->escape(out, visible.data[i]);
    bl_buf_free(&visible);
}

static void add_code(bl_buf *out, const dialect *style, const char *text) {
    /* A code span of Markdown knows no escapes, and a backtick would end it. */
    if (strchr(text, '`')) {
        add_text(out, style, text);
        return;
    }
    bl_buf_add_str(out, style->code_start);
    add_text(out, style == &markdown ? &plain : style, text);
    bl_buf_add_str(out, style->code_end);
}

/* RFC 3986, 2. What is left has no meaning in any of the formats. */
static const char *permalink_of(bl_arena *arena, const cJSON *answer) {
    bl_buf url = {0};
    const char *text = bl_json_text(answer, "citation.permalink");
    for (; text && *text; text++) {
        uint8_t byte = (uint8_t)*text;
        if (byte > ' ' && byte < 0x7f && !strchr("\"<>\\^`{|}", byte))
            bl_buf_add_byte(&url, *text);
        else
            bl_buf_printf(&url, "%%%02X", byte);
    }
    return bl_arena_adopt(arena, &url).data;
}

static const char *title_of(bl_arena *arena, const cJSON *answer) {
    const char *alarm = bl_state_alarm(bl_json_text(answer, "state"));
    if (!alarm)
        return bl_label_text(answer);
    return bl_arena_printf(arena, "%s: %s", alarm, bl_label_text(answer));
}

static const char *day_of(bl_arena *arena, const cJSON *answer, const char *path) {
    return bl_day_text(arena, bl_json_text(answer, path));
}

static void add_authors(bl_buf *out, const dialect *style, const cJSON *answer, const char *between,
                        const char *after) {
    const cJSON *author = NULL;
    cJSON_ArrayForEach (author, bl_json_get(answer, "authors")) {
        add_text(out, style, author->valuestring);
        bl_buf_add_str(out, author->next ? between : after);
    }
}

/* What keeps the names before the title from misleading. */
static void add_credit(bl_buf *out, const dialect *style, const cJSON *answer) {
    const cJSON *credit = bl_json_get(answer, "credit");
    bool relabel = cJSON_IsTrue(bl_json_get(credit, "relabel"));
    bool authored = bl_json_get(credit, "authors")->child;
    if (!authored && bl_json_get(answer, "authors")->child) {
        bl_buf_add_str(out, ". The run names no author; kernel by ");
        add_authors(out, style, answer, ", ", "");
    }
    if (!relabel)
        return;
    bl_buf_printf(out, ". Cited from a relabel; first logged at index %ju%s",
                  (uintmax_t)bl_count_at(credit, "index"), authored ? " by " : "");
    if (authored)
        add_authors(out, style, answer, ", ", "");
}

/* What was measured, and all that a reader needs to check it. */
static void add_note(bl_buf *out, bl_arena *arena, const dialect *style, const cJSON *answer) {
    const char *status = bl_json_text(answer, "status");
    const char *measurement = bl_json_text(answer, "measurement");
    bl_buf_add_str(out, bl_json_text(answer, "kind"));
    if (status) {
        bl_buf_printf(out, " of %s, ", day_of(arena, answer, "observedAt"));
        add_text(out, style, status);
    }
    if (measurement) {
        bl_buf_add_str(out, ", ");
        add_text(out, style, measurement);
    }
    if (bl_count_at(answer, "rank"))
        bl_buf_printf(out, ", %s",
                      bl_rank_text(arena, bl_count_at(answer, "rank"), bl_count_at(answer, "of"),
                                   bl_count_at(answer, "standingSize")));
    add_credit(out, style, answer);
    bl_buf_add_str(out, ". Digest ");
    add_code(out, style, bl_json_text(answer, "digest"));
    bl_buf_printf(out, ", index %ju at tree size %ju of the log with the verifier key ",
                  (uintmax_t)bl_count_at(answer, "index"), (uintmax_t)bl_count_at(answer, "size"));
    add_code(out, style, bl_json_text(answer, "key"));
    bl_buf_add_str(out, ". Accessed ");
    add_text(out, style, day_of(arena, answer, "citation.accessed"));
}

static void write_json(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    (void)arena;
    bl_citation_write(out, bl_json_get(answer, "citation"));
}

static void write_text(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    add_authors(out, &plain, answer, ", ", ". ");
    add_text(out, &plain, title_of(arena, answer));
    bl_buf_add_str(out, ". ");
    add_note(out, arena, &plain, answer);
    bl_buf_printf(out, ". %s\n", permalink_of(arena, answer));
}

static void write_markdown(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    bl_buf_add_str(out, "[");
    add_text(out, &markdown, title_of(arena, answer));
    bl_buf_printf(out, "](<%s>). ", permalink_of(arena, answer));
    add_authors(out, &markdown, answer, ", ", ". ");
    add_note(out, arena, &markdown, answer);
    bl_buf_add_str(out, ".\n");
}

static const char *id_of(bl_arena *arena, const cJSON *answer) {
    return bl_arena_printf(arena, "benchlog-%.12s",
                           &bl_json_text(answer, "digest")[strlen("sha256:")]);
}

/* The classic styles print neither `url` nor `urldate`, so other fields repeat them. */
static void write_bibtex(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    const char *id = id_of(arena, answer), *url = permalink_of(arena, answer);
    const char *observed = day_of(arena, answer, "observedAt");
    bl_buf_printf(out, "@misc{%s,\n", id);
    if (bl_json_get(answer, "authors")->child)
        bl_buf_add_str(out, "  author = {{");
    else
        bl_buf_printf(out, "  key = {%s},\n", id);
    add_authors(out, &tex, answer, "} and {", "}},\n");
    bl_buf_add_str(out, "  title = {{");
    add_text(out, &tex, title_of(arena, answer));
    bl_buf_add_str(out, "}},\n");
    if (*observed)
        bl_buf_printf(out, "  year = {%.4s},\n", observed);
    bl_buf_printf(out, "  howpublished = {\\url{%s}},\n  url = {%s},\n  urldate = {", url, url);
    add_text(out, &tex, day_of(arena, answer, "citation.accessed"));
    bl_buf_add_str(out, "},\n  note = {");
    add_note(out, arena, &tex, answer);
    bl_buf_add_str(out, "}\n}\n");
}

static void put_date(bl_arena *arena, cJSON *item, const char *key, const char *day) {
    if (!*day)
        return;
    cJSON *dates = bl_json_put_array(arena, bl_json_put_object(arena, item, key), "date-parts");
    cJSON *parts = bl_json_put_array(arena, dates, NULL);
    bl_slice rest = bl_str(day), part;
    while (bl_take_field(&rest, '-', &part))
        bl_json_put_uint(arena, parts, NULL, strtoul(bl_arena_copy(arena, part), NULL, 10));
}

static void write_csl(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    static const char *const facts[] = {"digest", "index", "size", "key"};
    cJSON *list = bl_json_new(arena, cJSON_Array), *item = bl_json_put_object(arena, list, NULL);
    bl_json_put_text(arena, item, "id", id_of(arena, answer));
    bl_json_put_text(arena, item, "type", "dataset");
    bl_json_put_text(arena, item, "title", title_of(arena, answer));
    const cJSON *name = bl_json_get(answer, "authors")->child;
    cJSON *authors = name ? bl_json_put_array(arena, item, "author") : NULL;
    for (; name; name = name->next)
        bl_json_put_text(arena, bl_json_put_object(arena, authors, NULL), "literal",
                         name->valuestring);
    put_date(arena, item, "issued", day_of(arena, answer, "observedAt"));
    put_date(arena, item, "accessed", day_of(arena, answer, "citation.accessed"));
    bl_json_put_text(arena, item, "publisher", bl_json_text(answer, "origin"));
    bl_json_put_text(arena, item, "URL", permalink_of(arena, answer));
    bl_buf note = {0};
    add_note(&note, arena, &plain, answer);
    bl_json_put_text(arena, item, "note", bl_arena_adopt(arena, &note).data);
    cJSON *custom = bl_json_put_object(arena, item, "custom");
    for (size_t i = 0; i < BL_COUNT(facts); i++)
        bl_json_put(custom, facts[i], bl_json_copy(arena, bl_json_get(answer, facts[i])));
    bl_json_write_indented(out, list);
}

static const bl_cite_format formats[] = {
    {"json", "JSON", "application/json", write_json},
    {"text", "Text", "text/plain; charset=utf-8", write_text},
    {"markdown", "Markdown", "text/markdown; charset=utf-8", write_markdown},
    {"bibtex", "BibTeX", "application/x-bibtex; charset=utf-8", write_bibtex},
    {"csl-json", "CSL-JSON", "application/vnd.citationstyles.csl+json", write_csl},
};

const bl_cite_format *bl_cite_format_at(size_t position) {
    return position < BL_COUNT(formats) ? &formats[position] : NULL;
}

bl_status bl_cite_format_find(const char *name, const bl_cite_format **format, bl_error *error) {
    for (size_t i = 0; i < BL_COUNT(formats); i++) {
        *format = &formats[i];
        if (strcmp(name, formats[i].name) == 0)
            return BL_OK;
    }
    return bl_fail(error, BL_USAGE, BL_E_FORMAT,
                   "there is no format \"%.100s\"; choose from " BL_CITE_FORMATS, name);
}
