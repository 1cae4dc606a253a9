/* YAML 1.2.2, 10.3.2: the type of a scalar without quotes or a tag. `no` and dates are strings. */
#ifndef BL_INPUT_SCALAR_H
#define BL_INPUT_SCALAR_H

#include "json/tree.h"

/* NULL for a number that is not finite. */
cJSON *bl_scalar_resolve(bl_arena *arena, bl_slice text);

#endif
