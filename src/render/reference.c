#include "render/reference.h"

#include "base/text.h"
#include "render/format.h"
#include "render/reference_note.h"
#include "render/result.h"
#include "render/tex.h"
#include "verify/citation.h"
#include "json/write.h"

/* Styles make a label of two names, and BibTeX cuts that at 500 bytes, even between braces. */
#define NAME_BYTES 220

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
    const char *alarm = bl_state_alarm(bl_text_at(answer, "state"));
    const char *title = bl_text_at(answer, "title");
    return alarm ? bl_arena_printf(arena, "%s: %s", alarm, title) : title;
}

static const char *day_of(bl_arena *arena, const cJSON *answer, const char *path) {
    return bl_day_text(arena, bl_json_text(answer, path));
}

static void add_authors(bl_buf *out, bl_arena *arena, const bl_markup *markup,
                        const cJSON *answer) {
    bl_reference_names(out, arena, markup, bl_member_at(answer, "authors"), ", ", " et al");
    bl_buf_add_str(out, bl_first_at(answer, "authors") ? ". " : "");
}

/* For a format that prints the permalink, which usually holds the digest. */
static void add_short_note(bl_buf *out, bl_arena *arena, const bl_markup *markup,
                           const cJSON *answer) {
    bool printed = strstr(permalink_of(arena, answer), bl_text_at(answer, "digest"));
    bl_reference_note(out, arena, markup, answer, !printed);
}

static void write_json(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    (void)arena;
    bl_citation_write(out, bl_member_at(answer, "citation"));
}

static void write_text(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    const char *url = permalink_of(arena, answer);
    add_authors(out, arena, &bl_markup_plain, answer);
    bl_markup_plain.text(out, title_of(arena, answer));
    bl_buf_add_str(out, ". ");
    add_short_note(out, arena, &bl_markup_plain, answer);
    bl_buf_printf(out, ".%s%s\n", *url ? " " : "", url);
}

static void write_markdown(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    bl_buf_add_str(out, "[");
    bl_markup_markdown.text(out, title_of(arena, answer));
    bl_buf_printf(out, "](<%s>). ", permalink_of(arena, answer));
    add_authors(out, arena, &bl_markup_markdown, answer);
    bl_reference_note(out, arena, &bl_markup_markdown, answer, true);
    bl_buf_add_str(out, ".\n");
}

static const char *id_of(bl_arena *arena, const cJSON *answer) {
    return bl_arena_printf(arena, "benchlog-%.12s",
                           &bl_text_at(answer, "digest")[strlen("sha256:")]);
}

/* In braces, so that BibTeX does not take the name apart. */
static void add_bibtex_name(bl_buf *out, const char *name) {
    size_t start = out->size;
    bl_buf text = {0};
    for (size_t kept = strlen(name); out->size == start || out->size > start + NAME_BYTES;
         kept = kept * 3 / 4) {
        bl_slice part = bl_text_cut(bl_str(name), kept);
        bl_buf_truncate(&text, 0);
        bl_buf_printf(&text, "%.*s%s", BL_SLICE_ARGS(part), name[part.size] ? "…" : "");
        bl_buf_truncate(out, start);
        bl_buf_add_byte(out, '{');
        bl_markup_tex.text(out, text.data);
        bl_buf_add_byte(out, '}');
    }
    bl_buf_free(&text);
}

/* The classic styles print neither `url` nor `urldate`, so other fields repeat them. No style
 * prints `verifierkey`, which has the key without the note's line breaks. */
static void write_bibtex(bl_buf *out, bl_arena *arena, const cJSON *answer) {
    const char *id = id_of(arena, answer), *url = permalink_of(arena, answer);
    const char *observed = day_of(arena, answer, "observedAt"), *key = bl_text_at(answer, "key");
    const char *accessed = day_of(arena, answer, "citation.accessed");
    bl_buf_printf(out, "@misc{%s,\n", id);
    if (bl_first_at(answer, "authors")) {
        bl_buf_add_str(out, "  author = {");
        bl_reference_names(out, arena, &(bl_markup){.text = add_bibtex_name},
                           bl_member_at(answer, "authors"), " and ", " and others");
    } else {
        bl_buf_printf(out, "  key = {%s", id);
    }
    bl_buf_add_str(out, "},\n  title = {{");
    bl_markup_tex.text(out, title_of(arena, answer));
    bl_buf_add_byte(out, '}');
    if (*observed)
        bl_buf_printf(out, "},\n  year = {%.4s", observed);
    if (*url) {
        bl_buf_add_str(out, "},\n  howpublished = {");
        bl_buf_add_tex_url(out, url);
        bl_buf_printf(out, "},\n  url = {%s", url);
    }
    if (*accessed) {
        bl_buf_add_str(out, "},\n  urldate = {");
        bl_markup_tex.text(out, accessed);
    }
    if (!strpbrk(key, "{}\\")) {
        bl_buf_add_str(out, "},\n  verifierkey = {");
        bl_markup_plain.text(out, key);
    }
    bl_buf_add_str(out, "},\n  note = {");
    add_short_note(out, arena, &bl_markup_tex, answer);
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
    if (*permalink_of(arena, answer))
        bl_json_put_text(arena, item, "URL", permalink_of(arena, answer));
    bl_buf note = {0};
    bl_reference_note(&note, arena, &bl_markup_plain, answer, true);
    bl_json_put_text(arena, item, "note", bl_arena_adopt(arena, &note).data);
    cJSON *custom = bl_json_put_object(arena, item, "custom");
    for (size_t i = 0; i < BL_COUNT(facts); i++)
        if (bl_json_get(answer, facts[i]))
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
