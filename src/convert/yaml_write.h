/* YAML for people to read and edit, which means the same to readers of YAML 1.1 and 1.2. */
#ifndef BL_CONVERT_YAML_WRITE_H
#define BL_CONVERT_YAML_WRITE_H

#include "json/tree.h"

/* `value` is an object. A member of type cJSON_Raw becomes a comment: "# key: its text". */
void bl_yaml_write(bl_buf *out, const cJSON *value);

#endif
