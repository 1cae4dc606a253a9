#include "render/result.h"

#include <stdio.h>
#include <unistd.h>

static const cJSON *child_named(const cJSON *object, bl_slice key) {
    const cJSON *child = cJSON_IsObject(object) ? object->child : NULL;
    while (child && !bl_slice_is(key, child->string))
        child = child->next;
    return child;
}

const cJSON *bl_member_at(const cJSON *result, const char *path) {
    const cJSON *value = result;
    bl_slice rest = bl_str(path), key;
    while (value && !cJSON_IsNull(value) && bl_take_field(&rest, '.', &key)) {
        value = child_named(value, key);
        if (!value && getenv("BENCHLOG_STRICT_VIEWS")) {
            (void)dprintf(STDERR_FILENO, "a view read \"%s\", which its result lacks\n", path);
            abort();
        }
    }
    return cJSON_IsNull(value) ? NULL : value;
}

const char *bl_text_at(const cJSON *result, const char *path) {
    return cJSON_GetStringValue(bl_member_at(result, path));
}

uint64_t bl_count_at(const cJSON *result, const char *path) {
    return bl_optional_count_at(bl_member_at(result, path), "");
}

bool bl_flag_at(const cJSON *result, const char *path) {
    return cJSON_IsTrue(bl_member_at(result, path));
}

const cJSON *bl_first_at(const cJSON *result, const char *path) {
    const cJSON *array = bl_member_at(result, path);
    return array ? array->child : NULL;
}

uint64_t bl_optional_count_at(const cJSON *result, const char *path) {
    uint64_t number = 0;
    return bl_json_as_uint(bl_json_at(result, path), &number) ? number : 0;
}
