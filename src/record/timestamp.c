#include "record/timestamp.h"

#include <time.h>

static bl_slice take_digits(bl_slice *cursor) {
    bl_slice digits = {.data = cursor->data};
    while (digits.size < cursor->size && cursor->data[digits.size] >= '0' &&
           cursor->data[digits.size] <= '9')
        digits.size++;
    *cursor = bl_slice_part(*cursor, digits.size, SIZE_MAX);
    return digits;
}

/* Takes `before`, then `width` digits that make at most `most`. */
static bool take_part(bl_slice *cursor, const char *before, size_t width, int most, int *number) {
    bl_slice digits;
    if (!bl_take_literal(cursor, before) || !bl_take(cursor, width, &digits))
        return false;
    *number = 0;
    for (size_t i = 0; i < width; i++) {
        if (digits.data[i] < '0' || digits.data[i] > '9')
            return false;
        *number = *number * 10 + (digits.data[i] - '0');
    }
    return *number <= most;
}

bool bl_offset_parse(bl_slice text, int *offset) {
    int hours = 0, minutes = 0;
    bool west = bl_slice_starts(text, "-");
    if (!bl_slice_is(text, "Z") &&
        (!take_part(&text, west ? "-" : "+", 2, 23, &hours) ||
         (text.size > 0 && !take_part(&text, text.data[0] == ':' ? ":" : "", 2, 59, &minutes)) ||
         text.size > 0))
        return false;
    *offset = (hours * 3600 + minutes * 60) * (west ? -1 : 1);
    return true;
}

/* Takes all but the zone. */
static bool take_clock(bl_slice *rest, struct tm *clock, bl_timestamp *instant) {
    static const int days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year = 0, month = 0;
    *instant = (bl_timestamp){.fraction = bl_str("")};
    if (!take_part(rest, "", 4, 9999, &year) || !take_part(rest, "-", 2, 12, &month))
        return false;
    bool leap = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    *clock = (struct tm){.tm_year = year - 1900, .tm_mon = month - 1};
    if (!take_part(rest, "-", 2, days[month] + leap, &clock->tm_mday) || clock->tm_mday == 0 ||
        !take_part(rest, bl_slice_starts(*rest, " ") ? " " : "T", 2, 23, &clock->tm_hour) ||
        !take_part(rest, ":", 2, 59, &clock->tm_min))
        return false;
    instant->has_seconds = bl_slice_starts(*rest, ":");
    if (!instant->has_seconds)
        return true;
    if (!take_part(rest, ":", 2, 59, &clock->tm_sec))
        return false;
    if (!bl_take_literal(rest, ".") && !bl_take_literal(rest, ","))
        return true;
    instant->fraction = take_digits(rest);
    return instant->fraction.size > 0;
}

bool bl_timestamp_parse(const char *text, bl_timestamp *instant) {
    bl_slice rest = bl_str(text);
    struct tm clock;
    int offset = 0;
    if (!take_clock(&rest, &clock, instant))
        return false;
    instant->zoned = rest.size > 0;
    if (!bl_slice_is(rest, " UTC") && instant->zoned &&
        !bl_offset_parse(bl_slice_part(rest, rest.data[0] == ' ', SIZE_MAX), &offset))
        return false;
    instant->seconds = timegm(&clock) - offset;
    return true;
}

const char *bl_timestamp_text(bl_arena *arena, const bl_timestamp *instant) {
    struct tm utc;
    if (!gmtime_r(&(time_t){instant->seconds}, &utc) || utc.tm_year < -1900 ||
        utc.tm_year > 9999 - 1900)
        return NULL;
    bl_buf text = {0};
    bl_buf_printf(&text, "%04d-%02d-%02dT%02d:%02d", utc.tm_year + 1900, utc.tm_mon + 1,
                  utc.tm_mday, utc.tm_hour, utc.tm_min);
    if (instant->has_seconds || utc.tm_sec != 0)
        bl_buf_printf(&text, ":%02d%s%.*s", utc.tm_sec, instant->fraction.size ? "." : "",
                      BL_SLICE_ARGS(instant->fraction));
    bl_buf_add_byte(&text, 'Z');
    return bl_arena_adopt(arena, &text).data;
}

bool bl_timestamp_is_normal(const char *text) {
    bl_slice rest = bl_str(text);
    struct tm clock;
    bl_timestamp instant;
    return take_clock(&rest, &clock, &instant) && bl_slice_is(rest, "Z") && !strpbrk(text, " ,");
}
