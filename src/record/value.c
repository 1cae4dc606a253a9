#include "record/value.h"

#include "base/text.h"
#include "record/url.h"

#include <float.h>

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte) {
    return byte >= 'a' && byte <= 'z';
}

/* Whether the text is lower-case letters, digits and `others`, and not empty. */
static bool is_made_of(const char *text, const char *others) {
    size_t i = 0;
    while (is_letter(text[i]) || is_digit(text[i]) || (text[i] && strchr(others, text[i])))
        i++;
    return i > 0 && !text[i];
}

static bool is_text(const char *text) {
    (void)text;
    return true;
}

static bool is_token(const char *text) {
    return is_letter(text[0]) && is_made_of(text, "_");
}

static bool is_slug(const char *text) {
    return text[0] != '-' && is_made_of(text, "-");
}

static bool is_name(const char *text) {
    return (is_letter(text[0]) || is_digit(text[0])) && is_made_of(text, "-._");
}

static bool is_expression(const char *text) {
    return is_made_of(text, "_+-*%/() ");
}

static bool is_commit(const char *text) {
    return strspn(text, "0123456789abcdef") == 40 && !text[40];
}

static bool is_digest(const char *text) {
    bl_hash hash;
    return bl_digest_parse(bl_str(text), &hash);
}

static bool is_root(const char *text) {
    bl_hash hash;
    return bl_hash_parse_base64(bl_str(text), &hash);
}

static bl_slice take_digits(bl_slice *cursor) {
    bl_slice digits = {cursor->data, 0};
    while (digits.size < cursor->size && is_digit(cursor->data[digits.size]))
        digits.size++;
    *cursor = bl_slice_part(*cursor, digits.size, SIZE_MAX);
    return digits;
}

/* Takes `before`, then exactly `width` digits that make at most `most`. */
static bool take_part(bl_slice *cursor, const char *before, size_t width, int most, int *number) {
    if (!bl_take_literal(cursor, before))
        return false;
    bl_slice digits = take_digits(cursor);
    *number = 0;
    for (size_t i = 0; digits.size == width && i < width; i++)
        *number = *number * 10 + (digits.data[i] - '0');
    return digits.size == width && *number <= most;
}

static bool is_instant(const char *text) {
    static const int days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bl_slice rest = bl_str(text);
    int year = 0, month = 0, day = 0, time = 0;
    if (!take_part(&rest, "", 4, 9999, &year) || !take_part(&rest, "-", 2, 12, &month))
        return false;
    bool leap = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (!take_part(&rest, "-", 2, days[month] + leap, &day) || day == 0 ||
        !take_part(&rest, "T", 2, 23, &time) || !take_part(&rest, ":", 2, 59, &time))
        return false;
    if (bl_slice_is(rest, "Z"))
        return true;
    return take_part(&rest, ":", 2, 59, &time) &&
           (!bl_take_literal(&rest, ".") || take_digits(&rest).size > 0) && bl_slice_is(rest, "Z");
}

/* A format takes the strings that pass `text`, and the numbers from `low` to `high`. */
#define WHOLE_FROM(least) .low = (least), .high = (double)BL_JSON_MAX_INTEGER, .whole = true
#define ANY_FROM(least) .low = (least), .high = DBL_MAX

static const struct {
    const char *description;
    bool (*text)(const char *text);
    double low, high;
    bool whole;
} formats[] = {
    [BL_VALUE_TEXT] = {.description = "text", .text = is_text},
    [BL_VALUE_TOKEN] = {.description = "a token of a-z, 0-9 and _ that starts with a letter",
                        .text = is_token},
    [BL_VALUE_SLUG] = {.description = "a slug of a-z, 0-9 and - that starts with a letter or digit",
                       .text = is_slug},
    [BL_VALUE_NAME] = {.description =
                           "a name of a-z, 0-9 and ._- that starts with a letter or digit",
                       .text = is_name},
    [BL_VALUE_EXPRESSION] = {.description = "an expression of a-z, 0-9, spaces and _+-*%/()",
                             .text = is_expression},
    [BL_VALUE_COMMIT] = {.description = "a full commit hash of 40 lower-case hex digits",
                         .text = is_commit},
    [BL_VALUE_DIGEST] = {.description = "sha256: and 64 lower-case hex digits", .text = is_digest},
    [BL_VALUE_ROOT] = {.description = "32 bytes in base64", .text = is_root},
    [BL_VALUE_URL] = {.description = "an https URL", .text = bl_url_is_https},
    [BL_VALUE_INSTANT] = {.description = "a real UTC time such as 2026-04-14T21:45:24Z",
                          .text = is_instant},
    [BL_VALUE_BOOLEAN] = {.description = "true or false", .text = NULL},
    [BL_VALUE_INTEGER] = {"a whole number within 2^53-1 of 0",
                          WHOLE_FROM(-(double)BL_JSON_MAX_INTEGER)},
    [BL_VALUE_NATURAL] = {"a whole number from 0 to 2^53-1", WHOLE_FROM(0)},
    [BL_VALUE_COUNT] = {"a whole number from 1 to 2^53-1", WHOLE_FROM(1)},
    [BL_VALUE_NUMBER] = {"a number", ANY_FROM(-DBL_MAX)},
    [BL_VALUE_NON_NEGATIVE] = {"a number of 0 or more", ANY_FROM(0)},
    [BL_VALUE_POSITIVE] = {"a number above 0", ANY_FROM(DBL_TRUE_MIN)},
    [BL_VALUE_RATIO] = {.description = "a number from 0 to 1", .low = 0, .high = 1},
    [BL_VALUE_DURATION] = {"whole nanoseconds, or a duration in ns, us, ms or s such as "
                           "\"0.008 ms\"",
                           WHOLE_FROM(0)},
    [BL_VALUE_DIMENSION] = {"a whole number from 0 to 2^53-1, or the name of an axis",
                            .text = is_token, WHOLE_FROM(0)},
    [BL_VALUE_NUMBER_OR_TEXT] = {"a number or text", .text = is_text, ANY_FROM(-DBL_MAX)},
};

bool bl_value_fits(bl_value_format format, const cJSON *value) {
    if (value->type == cJSON_String)
        return formats[format].text && formats[format].text(value->valuestring);
    if (value->type != cJSON_Number)
        return format == BL_VALUE_BOOLEAN && cJSON_IsBool(value);
    double number = value->valuedouble, low = formats[format].low, high = formats[format].high;
    return low < high && number >= low && number <= high &&
           (!formats[format].whole || number == (double)(int64_t)number);
}

const char *bl_value_description(bl_value_format format) {
    return formats[format].description;
}

/* Takes one character of ECMA-262's \s, which is what the schemas' pattern allows. */
static void skip_space(bl_slice *cursor) {
    bl_slice rest = *cursor;
    uint32_t rune = 0;
    if (bl_take_rune(&rest, &rune) &&
        (rune == ' ' || (rune >= '\t' && rune <= '\r') || rune == 0xa0 || rune == 0x1680 ||
         (rune >= 0x2000 && rune <= 0x200a) || rune == 0x2028 || rune == 0x2029 || rune == 0x202f ||
         rune == 0x205f || rune == 0x3000 || rune == 0xfeff))
        *cursor = rest;
}

bl_duration_reading bl_duration_parse(const char *text, uint64_t *nanoseconds) {
    static const struct {
        const char *name;
        size_t places;
    } units[] = {{"ns", 0}, {"us", 3}, {"µs", 3}, {"ms", 6}, {"s", 9}};
    bl_slice rest = bl_str(text), whole = take_digits(&rest);
    bool pointed = bl_take_literal(&rest, ".");
    bl_slice fraction = take_digits(&rest);
    skip_space(&rest);
    size_t unit = 0;
    while (unit < BL_COUNT(units) && !bl_slice_is(rest, units[unit].name))
        unit++;
    if (whole.size == 0 || (pointed && fraction.size == 0) || unit == BL_COUNT(units))
        return BL_DURATION_MALFORMED;

    for (size_t i = units[unit].places; i < fraction.size; i++)
        if (fraction.data[i] != '0')
            return BL_DURATION_FRACTIONAL;
    *nanoseconds = 0;
    for (size_t i = 0; i < whole.size + units[unit].places; i++) {
        bl_slice digit = i < whole.size ? bl_slice_part(whole, i, 1)
                                        : bl_slice_part(fraction, i - whole.size, 1);
        *nanoseconds = *nanoseconds * 10 + (digit.size ? (uint64_t)(digit.data[0] - '0') : 0);
        if (*nanoseconds > BL_JSON_MAX_INTEGER)
            return BL_DURATION_TOO_LONG;
    }
    return BL_DURATION_EXACT;
}
