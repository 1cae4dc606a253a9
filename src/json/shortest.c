/* The method is Raffaello Giulietti's Schubfach. Scale the reals that round to the double by a
 * power of ten, so that they span at least 1 and less than 10. They then hold at most one multiple
 * of ten, which would be the answer, and at least one of the two integers beside the double. */
#include "json/shortest.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#define LOWEST_POWER (-292)
#define HIGHEST_POWER 324
#define LIMBS 32 /* 1,024 bits hold 5^324 * 2^128, and 128 bits of 2^1023 / 5^292 */

__extension__ typedef unsigned __int128 uint128;

/* The leading 128 bits of each power of ten, plus one. Those of the same power of five are equal.
 */
static uint128 powers[HIGHEST_POWER - LOWEST_POWER + 1];
static pthread_once_t powers_once = PTHREAD_ONCE_INIT;

/* `limbs` is a number of more than 128 bits, least significant limb first. */
static uint128 leading_bits(const uint32_t *limbs) {
    int top = LIMBS - 1;
    while (limbs[top] == 0)
        top--;
    uint128 bits = 0;
    for (int i = top; i > top - 4; i--)
        bits = bits << 32 | limbs[i];
    int spare = __builtin_clz(limbs[top]);
    return bits << spare | (uint64_t)limbs[top - 4] >> (32 - spare);
}

static void multiply_by_five(uint32_t *limbs) {
    uint64_t carry = 0;
    for (int i = 0; i < LIMBS; i++, carry >>= 32) {
        carry += (uint64_t)limbs[i] * 5;
        limbs[i] = (uint32_t)carry;
    }
}

static void divide_by_five(uint32_t *limbs) {
    uint64_t rest = 0;
    for (int i = LIMBS - 1; i >= 0; i--, rest %= 5) {
        rest = rest << 32 | limbs[i];
        limbs[i] = (uint32_t)(rest / 5);
    }
}

static void compute_powers(void) {
    uint32_t rising[LIMBS] = {[4] = 1}, falling[LIMBS] = {[LIMBS - 1] = 1U << 31};
    for (int power = 0; power <= HIGHEST_POWER; power++, multiply_by_five(rising))
        powers[power - LOWEST_POWER] = leading_bits(rising) + 1;
    for (int power = 0; power >= LOWEST_POWER; power--, divide_by_five(falling))
        powers[power - LOWEST_POWER] = leading_bits(falling) + 1;
}

/* power * value / 2^128, made odd if it is not whole. It then compares with any even number as the
 * exact product does. A fraction below 2^-63 is only the error of `power`. */
static uint64_t scale(uint128 power, uint64_t value) {
    uint128 product = (power >> 64) * value + ((uint128)(uint64_t)power * value >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The double, and the ends of what rounds to it, in quarters. */
static uint64_t choose(uint64_t low, uint64_t exact, uint64_t high) {
    uint64_t below = exact / 4, tens = below - below % 10;
    if (tens > 0 && low <= 4 * tens)
        return tens;
    if (tens > 0 && 4 * (tens + 10) <= high)
        return tens + 10;
    uint64_t halfway = 4 * below + 2;
    bool nearer_above = exact > halfway || (exact == halfway && below % 2 == 1);
    return below + (low > 4 * below || (nearer_above && 4 * (below + 1) <= high));
}

bl_decimal bl_shortest_decimal(double number) {
    uint64_t bits = 0, hidden = (uint64_t)1 << 52;
    memcpy(&bits, &number, sizeof bits);
    int biased = (int)(bits >> 52), binary = (biased ? biased : 1) - 1075;
    uint64_t mantissa = bits % hidden + (biased ? hidden : 0);
    /* Below a power of two the doubles lie twice as close, so a quarter less rounds to it. */
    bool lopsided = mantissa == hidden && biased > 1;

    int exponent = (int)floor(binary * (M_LN2 / M_LN10) + (lopsided ? log10(0.75) : 0));
    int shift = binary + (int)floor(-exponent * (M_LN10 / M_LN2)) + 1;
    (void)pthread_once(&powers_once, compute_powers);
    uint128 power = powers[-exponent - LOWEST_POWER];

    /* A tie rounds to the even mantissa, so an odd one does not own the ends. */
    uint64_t open = mantissa % 2;
    uint64_t digits = choose(scale(power, (4 * mantissa - (lopsided ? 1 : 2)) << shift) + open,
                             scale(power, 4 * mantissa << shift),
                             scale(power, (4 * mantissa + 2) << shift) - open);
    for (; digits % 10 == 0; digits /= 10)
        exponent++;
    return (bl_decimal){.digits = digits, .exponent = exponent};
}
