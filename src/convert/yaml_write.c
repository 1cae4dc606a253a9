#include "convert/yaml_write.h"

#include "base/text.h"
#include "convert/names.h"
#include "json/number.h"

#include <strings.h>

#define LINE_WIDTH 100
#define ITEM_WIDTH 160

static bool needs_quotes(const char *text) {
    static const char *const words[] = {"y",   "n",    "yes",   "no",  "on",
                                        "off", "true", "false", "null"};
    size_t size = 0;
    while (bl_is_letter(text[size]) || bl_is_digit(text[size]) || text[size] == '_' ||
           text[size] == '-' || text[size] == ' ' || text[size] == '.' || text[size] == '/')
        size++;
    if (!bl_is_letter(text[0]) || text[size] || text[size - 1] == ' ')
        return true;
    for (size_t i = 0; size <= 5 && i < BL_COUNT(words); i++)
        if ((text[0] | 0x20) == words[i][0] && strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

static void write_text(bl_buf *out, const char *text) {
    if (!needs_quotes(text)) {
        bl_buf_add_str(out, text);
        return;
    }
    bl_buf_add_byte(out, '"');
    for (bl_slice rest = bl_str(text), taken; rest.size > 0;) {
        size_t plain = 0;
        while (plain < rest.size && rest.data[plain] >= ' ' && rest.data[plain] <= '~' &&
               rest.data[plain] != '"' && rest.data[plain] != '\\')
            plain++;
        uint32_t rune = 0xfffd;
        if (plain > 0 && bl_take(&rest, plain, &taken)) {
            bl_buf_add(out, taken);
            continue;
        }
        if (!bl_take_rune(&rest, &rune)) {
            rune = 0xfffd;
            (void)bl_take(&rest, 1, &taken);
        }
        if (rune == '"' || rune == '\\')
            bl_buf_add_byte(out, '\\');
        if (bl_rune_is_control(rune) || rune == 0xfeff || (rune | 1) == 0xffff)
            bl_buf_printf(out, rune > 0xffff ? "\\U%08x" : "\\u%04x", rune);
        else
            bl_buf_add_rune(out, rune);
    }
    bl_buf_add_byte(out, '"');
}

/* YAML 1.1 takes "1e-7" for text. */
static void write_number(bl_buf *out, double number) {
    size_t start = out->size;
    bl_buf_add_number(out, number);
    char *exponent = strchr(&out->data[start], 'e');
    if (!exponent || strchr(&out->data[start], '.'))
        return;
    size_t at = (size_t)(exponent - out->data), size = out->size - at;
    (void)bl_buf_extend(out, 2);
    memmove(&out->data[at + 2], &out->data[at], size);
    memcpy(&out->data[at], ".0", 2);
}

/* Writes on one line. False once that would pass `end`, or hold a comment. */
static bool write_flow(bl_buf *out, const cJSON *value, size_t end) {
    bool object = value->type == cJSON_Object;
    if (value->type == cJSON_Raw)
        return false;
    if (value->type == cJSON_String) {
        write_text(out, value->valuestring);
    } else if (value->type == cJSON_Number) {
        write_number(out, value->valuedouble);
    } else if (!object && value->type != cJSON_Array) {
        bl_buf_add_str(out, cJSON_IsNull(value)
                                ? "null"
                                : (const char *[]){"false", "true"}[cJSON_IsTrue(value)]);
    } else {
        bl_buf_add_byte(out, object ? '{' : '[');
        for (const cJSON *item = value->child; item; item = item->next) {
            if (object) {
                write_text(out, item->string);
                bl_buf_add_str(out, ": ");
            }
            if (!write_flow(out, item, end) || out->size > end)
                return false;
            bl_buf_add_str(out, item->next ? ", " : "");
        }
        bl_buf_add_byte(out, object ? '}' : ']');
    }
    return true;
}

/* The top level and each spec are always blocks, so that there is room to add a line. */
static void write_block(bl_buf *out, const cJSON *parent, size_t indent) {
    for (const cJSON *item = parent->child; item; item = item->next) {
        size_t line = out->size;
        memset(bl_buf_extend(out, indent), ' ', indent);
        if (item->type == cJSON_Raw) {
            bl_buf_printf(out, "# %s: %s\n", item->string, item->valuestring);
            continue;
        }
        if (parent->type == cJSON_Object)
            write_text(out, item->string);
        bl_buf_add_str(out, parent->type == cJSON_Object ? ": " : "- ");
        size_t start = out->size;
        bool block =
            item->child && (indent == 0 || (item->string && strcmp(item->string, "spec") == 0));
        if (!block && write_flow(out, item, line + (item->string ? LINE_WIDTH : ITEM_WIDTH))) {
            bl_buf_add_byte(out, '\n');
            continue;
        }
        bl_buf_truncate(out, start - 1);
        bl_buf_add_byte(out, '\n');
        write_block(out, item, indent + 2);
    }
}

void bl_yaml_write(bl_buf *out, const cJSON *value) {
    write_block(out, value, 0);
}
