#include "json/write.h"

#include "base/text.h"
#include "json/number.h"
#include "json/scan.h"

#include <math.h>

typedef enum { CANONICAL, LINE, INDENTED } style;

/* RFC 8785, 3.2.2.2. */
static void write_rune(bl_buf *out, uint32_t rune, style how) {
    static const char meanings[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *meaning = rune < 128 ? memchr(meanings, (int)rune, sizeof meanings - 1) : NULL;
    if (meaning) {
        bl_buf_add_byte(out, '\\');
        bl_buf_add_byte(out, letters[meaning - meanings]);
    } else if (rune < ' ' || (how != CANONICAL && bl_rune_is_control(rune))) {
        bl_buf_printf(out, "\\u%04x", rune);
    } else {
        bl_buf_add_rune(out, rune);
    }
}

/* How many bytes at the start of `text` are plain. */
static size_t plain_size(bl_slice text) {
    size_t size = 0, plain = BL_JSON_STRIDE;
    for (; plain == BL_JSON_STRIDE && size + BL_JSON_STRIDE <= text.size; size += plain)
        plain = bl_json_plain_bytes(&text.data[size]);
    if (plain < BL_JSON_STRIDE)
        return size;
    char last[BL_JSON_STRIDE] = {0};
    memcpy(last, &text.data[size], text.size - size);
    return size + bl_json_plain_bytes(last);
}

static void write_unusual(bl_buf *out, bl_slice rest, style how) {
    while (rest.size > 0) {
        bl_slice plain;
        uint32_t rune = 0xfffd;
        if (bl_take(&rest, plain_size(rest), &plain))
            bl_buf_add(out, plain);
        if (rest.size == 0)
            break;
        if (!bl_take_rune(&rest, &rune))
            rest = bl_slice_part(rest, 1, SIZE_MAX);
        write_rune(out, rune, how);
    }
    bl_buf_add_byte(out, '"');
}

/* Most strings are plain. So each is copied first, and looked at where it can be padded. */
static inline void write_string(bl_buf *out, const char *string, style how) {
    size_t before = out->size, size = strlen(string);
    char *copy = bl_buf_extend(out, 1 + size + BL_JSON_STRIDE);
    copy[0] = '"';
    memcpy(&copy[1], string, size);
    memset(&copy[1 + size], '"', BL_JSON_STRIDE);
    if (bl_json_plain_run(&copy[1]) < size) {
        bl_buf_truncate(out, before + 1);
        write_unusual(out, (bl_slice){string, size}, how);
    } else {
        bl_buf_truncate(out, before + 1 + size + 1);
    }
}

static void write_value(bl_buf *out, const cJSON *value, style how, size_t depth);

static void start_line(bl_buf *out, size_t depth) {
    bl_buf_add_byte(out, '\n');
    memset(bl_buf_extend(out, 2 * depth), ' ', 2 * depth);
}

static void write_children(bl_buf *out, const cJSON *parent, style how, size_t depth) {
    bool object = parent->type == cJSON_Object;
    bl_buf_add_byte(out, object ? '{' : '[');
    for (const cJSON *child = parent->child; child; child = child->next) {
        if (how == INDENTED)
            start_line(out, depth + 1);
        if (object) {
            write_string(out, child->string, how);
            bl_buf_add_byte(out, ':');
            if (how == INDENTED)
                bl_buf_add_byte(out, ' ');
        }
        write_value(out, child, how, depth + 1);
        if (child->next)
            bl_buf_add_byte(out, ',');
    }
    if (how == INDENTED && parent->child)
        start_line(out, depth);
    bl_buf_add_byte(out, object ? '}' : ']');
}

/* Objects that were read are sorted already. One that was built is sorted in a copy. */
static void write_sorted(bl_buf *out, const cJSON *object) {
    const cJSON *child = object->child;
    while (child && child->next && bl_text_compare(child->string, child->next->string) < 0)
        child = child->next;
    if (!child || !child->next) {
        write_children(out, object, CANONICAL, 0);
        return;
    }
    cJSON sorted = {.type = cJSON_Object};
    cJSON *copies = bl_alloc((size_t)cJSON_GetArraySize(object), sizeof *copies);
    size_t count = 0;
    cJSON_ArrayForEach (child, object) {
        copies[count] = *child;
        bl_json_put(&sorted, child->string, &copies[count++]);
    }
    (void)bl_json_sort(&sorted);
    write_children(out, &sorted, CANONICAL, 0);
    free(copies);
}

static void write_value(bl_buf *out, const cJSON *value, style how, size_t depth) {
    if (value->type == cJSON_String)
        write_string(out, value->valuestring, how);
    else if (value->type == cJSON_Number && isfinite(value->valuedouble))
        bl_buf_add_number(out, value->valuedouble);
    else if (value->type == cJSON_Object && how == CANONICAL)
        write_sorted(out, value);
    else if (value->type == cJSON_Object || value->type == cJSON_Array)
        write_children(out, value, how, depth);
    else if (value->type == cJSON_True || value->type == cJSON_False)
        bl_buf_add_str(out, value->type == cJSON_True ? "true" : "false");
    else
        bl_buf_add_str(out, "null");
}

void bl_json_write_canonical(bl_buf *out, const cJSON *value) {
    write_value(out, value, CANONICAL, 0);
}

bl_hash bl_json_hash(const cJSON *value) {
    bl_buf text = {0};
    bl_json_write_canonical(&text, value);
    bl_hash hash = bl_sha256(bl_buf_slice(&text));
    bl_buf_free(&text);
    return hash;
}

void bl_json_write_line(bl_buf *out, const cJSON *value) {
    write_value(out, value, LINE, 0);
    bl_buf_add_byte(out, '\n');
}

void bl_json_write_indented(bl_buf *out, const cJSON *value) {
    write_value(out, value, INDENTED, 0);
    bl_buf_add_byte(out, '\n');
}
