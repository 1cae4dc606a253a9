/* Tells what an input is from its first bytes. */
#ifndef BL_INPUT_SNIFF_H
#define BL_INPUT_SNIFF_H

#include "input/input.h"

/* Whether `text` starts as only JSON does. If so, no more of it need be read to tell. */
bool bl_sniff_json(bl_slice text);

/* Fails with BL_NO "not-manifest" for what people mistake for an input, saying what to do. */
BL_MUST_USE bl_status bl_sniff(const char *name, bl_slice text, bl_syntax *syntax, bl_error *error);

#endif
