/* The decimal with the fewest digits that reads back as a given double. */
#ifndef BL_JSON_SHORTEST_H
#define BL_JSON_SHORTEST_H

#include <stdint.h>

/* digits * 10^exponent, where `digits` does not end in 0. */
typedef struct {
    uint64_t digits;
    int exponent;
} bl_decimal;

/* `number` is finite and above 0. Of several such decimals this is the nearest, and of two that
 * are as near, the even one. The cost does not depend on the number's size. */
bl_decimal bl_shortest_decimal(double number);

#endif
