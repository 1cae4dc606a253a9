/* YAML 1.2 with its core schema, as far as JSON can hold the result. */
#ifndef BL_INPUT_YAML_H
#define BL_INPUT_YAML_H

#include "json/read.h"

#define BL_YAML_MAX_ALIASES 100

/* Gives an array of the documents in `text` that are not empty, as bl_json_read would give each. A
 * refusal is BL_NO, "<name>:<line>: <cause>", with the code "yaml" or "limit". */
BL_MUST_USE bl_status bl_yaml_read(bl_arena *arena, bl_slice text, bl_place place,
                                   cJSON **documents, bl_error *error);

#endif
