/* Sorting many large items. */
#ifndef BL_BASE_SORT_H
#define BL_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* As qsort, for fewer than 2^32 items. An item with a lower `key` must compare lower; `compare` is
 * then asked only about items with the same. */
void bl_sort(void *items, size_t count, size_t size, uint32_t (*key)(const void *item),
             int (*compare)(const void *first, const void *second));

/* A key that keeps the order of numbers. */
uint32_t bl_sort_key(double number);

#endif
