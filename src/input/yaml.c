#include "input/yaml.h"

#include "base/text.h"
#include "input/cut.h"
#include "input/scalar.h"
#include "json/write.h"

#include <inttypes.h>
#include <yaml.h>

/* What a value counts for, beside its text, when an alias repeats it. */
#define VALUE_WEIGHT 16

typedef struct {
    const char *name;
    const cJSON *value; /* NULL while it is being read */
} anchor;

typedef struct {
    bl_arena *arena;
    bl_slice text;
    bl_place start;
    uint64_t line;
    bl_error *error;
    yaml_parser_t parser;
    yaml_event_t event;
    BL_VECTOR(anchor) anchors;
    size_t aliases, repeated;
} reader;

static BL_PRINTF(3) void set_error(reader *in, const char *code, const char *format, ...) {
    bl_buf cause = {0}, shown = {0};
    BL_BUF_FORMAT(&cause, format);
    bl_buf_add_visible(&shown, bl_buf_slice(&cause));
    bl_error_set(in->error, BL_NO, code, "%s:%" PRIu64 ": %s", in->start.name, in->line,
                 shown.data);
    bl_buf_free(&cause);
    bl_buf_free(&shown);
}

/* A macro, so that the analyser sees the result. */
#define refuse(...) (set_error(__VA_ARGS__), false)

static uint64_t line_at(const reader *in, size_t offset) {
    return in->start.line + bl_count_lines(bl_slice_part(in->text, 0, offset));
}

typedef struct {
    const char *text, *cause;
} pattern;

/* libyaml reads YAML 1.1, where the first three end a line, and it is quadratic in the rest. */
static const pattern forbidden[] = {
    {"\xc2\x85", "write U+0085 as \\u0085, in double quotes"},
    {"\xe2\x80\xa8", "write U+2028 as \\u2028, in double quotes"},
    {"\xe2\x80\xa9", "write U+2029 as \\u2029, in double quotes"},
    {"\n%TAG", "%TAG directives are not supported; remove them"},
    {"\r%TAG", "%TAG directives are not supported; remove them"},
    {0},
};

/* Causes of syntax errors that an editor does not show. */
static const pattern invisible[] = {
    {"\n\t", "a tab indents this line; YAML needs spaces"},
    {"  \t", "a tab indents this line; YAML needs spaces"},
    {":\xc2\xa0", "a no-break space follows the colon; type a plain one"},
    {0},
};

/* Refuses the text if one of the patterns is on a line from `first` to `last`. */
static bool is_free_of(reader *in, const pattern *patterns, uint64_t first, uint64_t last) {
    for (; patterns->text; patterns++) {
        size_t offset = bl_offset_of(in->text, patterns->text);
        if (offset == in->text.size)
            continue;
        uint64_t line = line_at(in, offset + 1);
        if (line >= first && line <= last) {
            in->line = line;
            return refuse(in, "yaml", "%s", patterns->cause);
        }
    }
    return true;
}

static bool next_event(reader *in) {
    const yaml_parser_t *parser = &in->parser;
    yaml_event_delete(&in->event);
    if (yaml_parser_parse(&in->parser, &in->event)) {
        in->line = in->start.line + in->event.start_mark.line;
        return true;
    }
    const char *problem = parser->problem;
    if (parser->error == YAML_MEMORY_ERROR || !problem)
        bl_out_of_memory();
    if (parser->error == YAML_READER_ERROR) {
        in->line = line_at(in, parser->problem_offset);
        return refuse(in, "yaml", "%s; save the file as UTF-8 text", problem);
    }
    in->line = in->start.line + parser->problem_mark.line;
    if (!is_free_of(in, invisible, in->line - 1, in->line))
        return false;
    if (!parser->context)
        return refuse(in, "yaml", "not valid YAML: %s", problem);
    return refuse(in, "yaml", "not valid YAML: %s %s that starts on line %" PRIu64, problem,
                  parser->context, in->start.line + parser->context_mark.line);
}

/* YAML 1.2.2, 10.3. Only a tag that agrees with the value is allowed. */
static bool check_tag(reader *in, const yaml_char_t *tag, const cJSON *value) {
    static const struct {
        const char *tag;
        int types;
    } tags[] = {
        {YAML_STR_TAG, cJSON_String},   {YAML_INT_TAG, cJSON_Number},
        {YAML_FLOAT_TAG, cJSON_Number}, {YAML_BOOL_TAG, cJSON_True | cJSON_False},
        {YAML_NULL_TAG, cJSON_NULL},    {YAML_SEQ_TAG, cJSON_Array},
        {YAML_MAP_TAG, cJSON_Object},   {"!", cJSON_String | cJSON_Array | cJSON_Object},
    };
    for (size_t i = 0; tag && i < BL_COUNT(tags); i++)
        if (strcmp((const char *)tag, tags[i].tag) == 0 && (value->type & tags[i].types))
            return true;
    return !tag || refuse(in, "yaml", "the tag %.80s does not fit this value; remove it", tag);
}

static bl_slice scalar_text(const reader *in) {
    return (bl_slice){(const char *)in->event.data.scalar.value, in->event.data.scalar.length};
}

static bool read_scalar(reader *in, cJSON **value) {
    bl_slice text = scalar_text(in);
    const char *tag = (const char *)in->event.data.scalar.tag;
    if (memchr(text.data, '\0', text.size))
        return refuse(in, "yaml", "\\0 is not allowed in a string");
    bool string = tag ? strcmp(tag, "!") == 0 || strcmp(tag, YAML_STR_TAG) == 0
                      : in->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    *value = string ? bl_json_new_text(in->arena, text) : bl_scalar_resolve(in->arena, text);
    if (!*value)
        return refuse(in, "yaml", "%.80s is not a finite number; if it is text, put it in quotes",
                      text.data);
    return check_tag(in, in->event.data.scalar.tag, *value);
}

static bool check_depth(reader *in, int depth) {
    return depth < BL_JSON_MAX_DEPTH ||
           refuse(in, "limit", "nesting is deeper than the limit of %d", BL_JSON_MAX_DEPTH);
}

/* Counts a copy of `value` against the limits before it is made. */
static bool weigh(reader *in, const cJSON *value, int depth) {
    in->repeated += VALUE_WEIGHT + (value->string ? strlen(value->string) : 0) +
                    (value->valuestring ? strlen(value->valuestring) : 0);
    if (in->repeated > BL_DOCUMENT_MAX)
        return refuse(in, "limit", "aliases expand the document past the limit of 4 MiB");
    if ((value->type & (cJSON_Array | cJSON_Object)) && !check_depth(in, depth))
        return false;
    for (const cJSON *child = value->child; child; child = child->next)
        if (!weigh(in, child, depth + 1))
            return false;
    return true;
}

static bool read_alias(reader *in, cJSON **value, int depth) {
    const char *name = (const char *)in->event.data.alias.anchor;
    if (++in->aliases > BL_YAML_MAX_ALIASES)
        return refuse(in, "limit", "more aliases than the limit of %d; write the values out",
                      BL_YAML_MAX_ALIASES);
    size_t count = in->anchors.count;
    while (count > 0 && strcmp(in->anchors.items[count - 1].name, name) != 0)
        count--;
    if (count == 0)
        return refuse(in, "yaml", "the alias *%.80s has no anchor above it", name);
    const cJSON *target = in->anchors.items[count - 1].value;
    if (!target)
        return refuse(in, "yaml", "the alias *%.80s is inside its own anchor", name);
    if (!weigh(in, target, depth))
        return false;
    *value = bl_json_copy(in->arena, target);
    return true;
}

static bool read_node(reader *in, cJSON **value, int depth);

static bool read_sequence(reader *in, cJSON *array, int depth) {
    while (next_event(in)) {
        cJSON *value = NULL;
        if (in->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_node(in, &value, depth))
            return false;
        bl_json_put(array, NULL, value);
    }
    return false;
}

/* Readers differ on what a key such as 1.0 or ~ becomes, so it must read the same either way. */
static bool read_key(reader *in, const char **key, int depth) {
    cJSON *value = NULL;
    bool scalar = in->event.type == YAML_SCALAR_EVENT;
    if (scalar && in->event.data.scalar.plain_implicit && bl_slice_is(scalar_text(in), "<<"))
        return refuse(in, "yaml", "YAML 1.2 has no merge key <<; write the fields out");
    if (!read_node(in, &value, depth))
        return false;
    *key = value->valuestring;
    if (*key)
        return true;
    bl_buf text = {0};
    bl_json_write_canonical(&text, value);
    *key = bl_arena_adopt(in->arena, &text).data;
    return (scalar && value->type != cJSON_NULL && bl_slice_is(scalar_text(in), *key)) ||
           refuse(in, "yaml", "a key must be text; put this one in quotes");
}

static bool read_mapping(reader *in, cJSON *object, int depth) {
    while (next_event(in)) {
        if (in->event.type == YAML_MAPPING_END_EVENT) {
            const cJSON *repeated = bl_json_sort(object);
            if (!repeated)
                return true;
            in->line = bl_json_line(repeated);
            return refuse(in, "yaml", "the key \"%.80s\" is repeated; keep one", repeated->string);
        }
        uint64_t line = in->line;
        const char *key = NULL;
        cJSON *value = NULL;
        if (!read_key(in, &key, depth) || !next_event(in) || !read_node(in, &value, depth))
            return false;
        bl_json_set_line(bl_json_put(object, key, value), line);
    }
    return false;
}

static bool read_collection(reader *in, cJSON **value, int depth) {
    bool mapping = in->event.type == YAML_MAPPING_START_EVENT;
    *value = bl_json_new(in->arena, mapping ? cJSON_Object : cJSON_Array);
    if (!check_depth(in, depth))
        return false;
    if (mapping)
        return check_tag(in, in->event.data.mapping_start.tag, *value) &&
               read_mapping(in, *value, depth + 1);
    return check_tag(in, in->event.data.sequence_start.tag, *value) &&
           read_sequence(in, *value, depth + 1);
}

/* From the node's first event to its last. */
static bool read_node(reader *in, cJSON **value, int depth) {
    if (in->event.type == YAML_ALIAS_EVENT)
        return read_alias(in, value, depth);
    /* The events that start a node all have the anchor first (C11, 6.5.2.3). */
    const char *name = (const char *)in->event.data.scalar.anchor;
    size_t slot = in->anchors.count;
    uint64_t line = in->line;
    if (name)
        *BL_PUSH(&in->anchors) =
            (anchor){.name = bl_arena_copy(in->arena, bl_str(name)), .value = NULL};
    bool anchored = name != NULL;
    if (!(in->event.type == YAML_SCALAR_EVENT ? read_scalar(in, value)
                                              : read_collection(in, value, depth)))
        return false;
    bl_json_set_line(*value, line);
    if (anchored)
        in->anchors.items[slot].value = *value;
    return true;
}

static bool read_stream(reader *in, cJSON *documents) {
    while (next_event(in)) {
        cJSON *value = NULL;
        if (in->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (in->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        in->anchors.count = 0;
        if (!next_event(in) || !read_node(in, &value, 0))
            return false;
        if (value->type != cJSON_NULL)
            bl_json_put(documents, NULL, value);
    }
    return false;
}

bl_status bl_yaml_read(bl_arena *arena, bl_slice text, bl_place place, cJSON **documents,
                       bl_error *error) {
    reader in = {.arena = arena, .text = text, .start = place, .error = error};
    (void)yaml_parser_initialize(&in.parser);
    (void)bl_allocated(in.parser.buffer.start);
    yaml_parser_set_encoding(&in.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&in.parser, (const yaml_char_t *)text.data, text.size);
    *documents = bl_json_new(arena, cJSON_Array);
    bool read = is_free_of(&in, forbidden, 0, UINT64_MAX) && read_stream(&in, *documents);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    free(in.anchors.items);
    return read ? BL_OK : BL_NO;
}
