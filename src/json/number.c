#include "json/number.h"

#include "json/shortest.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#define TWO_TO_53 9007199254740992.0

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool take_byte(bl_slice *cursor, char byte) {
    if (cursor->size == 0 || cursor->data[0] != byte)
        return false;
    *cursor = bl_slice_part(*cursor, 1, SIZE_MAX);
    return true;
}

/* Takes digits and carries on `sum` with them, which sticks once it passes 2^53. */
static inline bl_slice take_digits(bl_slice *cursor, uint64_t *sum) {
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
    /* Where both are exact as doubles, their quotient is rounded once, and so correctly. */
    bool exact = digits <= (uint64_t)TWO_TO_53 && exponent <= 0 &&
                 -exponent < (FLT_EVAL_METHOD == 0 ? (int64_t)BL_COUNT(powers_of_ten) : 1);
    double size = exact ? (double)digits / powers_of_ten[-exponent]
                        : round_to_double(whole, fraction, exponent);
    if (isinf(size))
        return false;
    *number = negative ? -size : size;
    *cursor = rest;
    return true;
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
static void add_decimal(bl_buf *buf, bl_decimal value) {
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
    else
        add_decimal(buf, bl_shortest_decimal(number));
}
