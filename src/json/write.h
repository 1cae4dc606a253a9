/* From a tree to text. */
#ifndef BL_JSON_WRITE_H
#define BL_JSON_WRITE_H

#include "json/tree.h"

/* RFC 8785. The only form that is ever hashed. */
void bl_json_write_canonical(bl_buf *out, const cJSON *value);

/* The SHA-256 of the canonical form. */
bl_hash bl_json_hash(const cJSON *value);

/* For programs and people, with members in the tree's order and a final newline. Characters that
 * a terminal would act on are escaped, and bytes that are not UTF-8 become U+FFFD. */
void bl_json_write_line(bl_buf *out, const cJSON *value);
void bl_json_write_indented(bl_buf *out, const cJSON *value);

#endif
