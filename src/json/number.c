#include "json/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define TWO_TO_53 9007199254740992.0

__extension__ typedef unsigned __int128 uint128;

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} decimal;

static bool take_byte(bl_slice *cursor, char byte) {
    if (cursor->size == 0 || cursor->data[0] != byte)
        return false;
    *cursor = bl_slice_part(*cursor, 1, SIZE_MAX);
    return true;
}

/* Takes digits and carries on `sum` with them, which sticks once it passes 2^53. */
static bl_slice take_digits(bl_slice *cursor, uint64_t *sum) {
    size_t size = 0;
    for (; size < cursor->size && cursor->data[size] >= '0' && cursor->data[size] <= '9'; size++)
        if (*sum <= (uint64_t)TWO_TO_53)
            *sum = *sum * 10 + (uint64_t)(cursor->data[size] - '0');
    bl_slice digits = bl_slice_part(*cursor, 0, size);
    *cursor = bl_slice_part(*cursor, size, SIZE_MAX);
    return digits;
}

/* strtod's decimal point depends on the locale, so it gets a text without one. */
static double round_to_double(bl_slice whole, bl_slice fraction, int64_t exponent) {
    bl_buf text = {0};
    bl_buf_add(&text, whole);
    bl_buf_add(&text, fraction);
    bl_buf_add_str(&text, exponent < 0 ? "e-" : "e");
    bl_buf_add_decimal(&text, (uint64_t)imaxabs(exponent));
    double number = strtod(text.data, NULL);
    bl_buf_free(&text);
    return number;
}

bool bl_take_number(bl_slice *cursor, double *number) {
    bl_slice rest = *cursor, fraction = {"", 0};
    uint64_t digits = 0, power = 0;
    bool negative = take_byte(&rest, '-'), small = false;
    bl_slice whole = take_digits(&rest, &digits);
    if (whole.size == 0 || (whole.size > 1 && whole.data[0] == '0'))
        return false;
    if (take_byte(&rest, '.')) {
        fraction = take_digits(&rest, &digits);
        if (fraction.size == 0)
            return false;
    }
    if (take_byte(&rest, 'e') || take_byte(&rest, 'E')) {
        small = !take_byte(&rest, '+') && take_byte(&rest, '-');
        if (take_digits(&rest, &power).size == 0)
            return false;
    }
    int64_t exponent = (small ? -(int64_t)power : (int64_t)power) - (int64_t)fraction.size;
    double size = exponent == 0 && digits <= (uint64_t)TWO_TO_53
                      ? (double)digits
                      : round_to_double(whole, fraction, exponent);
    if (isinf(size))
        return false;
    *number = negative ? -size : size;
    *cursor = rest;
    return true;
}

/* For fractions from 2^-46 to 2^52, where 128 bits hold the exact arithmetic. That is nearly every
 * measurement, and about twenty times quicker than the search below. */
static decimal shortest_by_arithmetic(double number) {
    int binary = 0;
    uint64_t mantissa = (uint64_t)(frexp(number, &binary) * TWO_TO_53);
    /* Scaled by 10^scale, the number has 17 or 18 digits before the point. */
    int scale = 16 - (int)floor((binary - 1) * 0.30102999566398120);
    int shift = 55 - binary - scale;
    uint128 unit = 1;
    for (int i = 0; i < scale; i++)
        unit *= 5;

    /* Every decimal in (low, high] reads back as the number. The ends lie halfway to its
     * neighbours and have 18 digits or more, so neither is ever the shortest. */
    uint128 exact = unit * 4 * mantissa;
    uint64_t low = (uint64_t)((exact - unit * (mantissa == (uint64_t)1 << 52 ? 1 : 2)) >> shift);
    uint64_t high = (uint64_t)((exact + unit * 2) >> shift);
    uint128 step = (uint128)1 << shift;
    for (; low / 10 < high / 10; low /= 10, high /= 10, scale--)
        step *= 10;

    uint64_t digits = (uint64_t)(exact / step);
    uint128 twice_rest = exact % step * 2;
    digits += twice_rest > step || (twice_rest == step && digits % 2 == 1);
    return (decimal){BL_MIN(BL_MAX(digits, low + 1), high), -scale};
}

static bool reads_back(decimal guess, double number) {
    char text[40];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", guess.digits, guess.exponent);
    return strtod(text, NULL) == number;
}

static decimal shortest_by_search(double number) {
    for (int precision = isnormal(number) ? 14 : 0;; precision++) {
        char text[48];
        (void)snprintf(text, sizeof text, "%.*e", precision, number);
        decimal guess = {0};
        size_t i = 0;
        for (; text[i] != 'e'; i++)
            if (text[i] >= '0' && text[i] <= '9')
                guess.digits = guess.digits * 10 + (uint64_t)(text[i] - '0');
        guess.exponent = (int)strtol(&text[i + 1], NULL, 10) - precision;
        if (reads_back(guess, number))
            return guess;
        /* A power of two has more room above than below, so the farther decimal may do. */
        guess.digits++;
        if (reads_back(guess, number))
            return guess;
    }
}

static void add_zeros(bl_buf *buf, int count) {
    memset(bl_buf_extend(buf, (size_t)count), '0', (size_t)count);
}

/* Puts a decimal point before the last `count` bytes. */
static void insert_point(bl_buf *buf, int count) {
    size_t at = buf->size - (size_t)count;
    bl_buf_add_byte(buf, '.');
    memmove(&buf->data[at + 1], &buf->data[at], (size_t)count);
    buf->data[at] = '.';
}

/* ECMA-262, Number::toString. */
static void add_decimal(bl_buf *buf, decimal value) {
    for (; value.digits % 10 == 0; value.digits /= 10)
        value.exponent++;
    int count = 0;
    for (uint64_t rest = value.digits; rest > 0; rest /= 10)
        count++;
    int point = count + value.exponent;
    if (point <= 0 && point > -6) {
        bl_buf_add_str(buf, "0.");
        add_zeros(buf, -point);
    }
    bl_buf_add_decimal(buf, value.digits);
    if (point > 21 || point <= -6) {
        if (count > 1)
            insert_point(buf, count - 1);
        bl_buf_add_str(buf, point > 0 ? "e+" : "e-");
        bl_buf_add_decimal(buf, (uint64_t)abs(point - 1));
    } else if (point >= count) {
        add_zeros(buf, point - count);
    } else if (point > 0) {
        insert_point(buf, count - point);
    }
}

void bl_buf_add_number(bl_buf *buf, double number) {
    if (number < 0)
        bl_buf_add_byte(buf, '-');
    number = fabs(number);
    if (number < TWO_TO_53 && number == (double)(uint64_t)number)
        bl_buf_add_decimal(buf, (uint64_t)number);
    else if (number >= 0x1p-46 && number < 0x1p52)
        add_decimal(buf, shortest_by_arithmetic(number));
    else
        add_decimal(buf, shortest_by_search(number));
}
