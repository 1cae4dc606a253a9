/* The names of devices, as people and drivers write them. */
#ifndef BL_CONVERT_HARDWARE_H
#define BL_CONVERT_HARDWARE_H

#include "base/arena.h"

/* The vendor's token if the name says which it is, or NULL. */
const char *bl_hardware_vendor(bl_arena *arena, const char *product);

/* Whether one name only says more than the other, as "NVIDIA H100 80GB HBM3" and "H100". */
bool bl_hardware_agrees(bl_arena *arena, const char *first, const char *second);

/* "8x NVIDIA H100" gives the product and 8. Without a count, `*count` is 0. */
const char *bl_hardware_parse(const char *text, uint64_t *count);

#endif
