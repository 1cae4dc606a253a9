/* The file has a line for each of: the format, the time in milliseconds, and the intervals. */
#include "log/pace.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"

#include <inttypes.h>

#define FORMAT_LINE "benchlog-signer-pace/v1\n"
#define FILE_MAX 256
#define INTERVALS_MAX 16

bl_status bl_pace_note(const char *stem, unsigned intervals, bl_error *error) {
    bl_arena arena = {0};
    const char *text = bl_arena_printf(&arena, FORMAT_LINE "%" PRIu64 "\n%u\n",
                                       bl_clock_milliseconds(), BL_MIN(intervals, INTERVALS_MAX));
    bl_status status = bl_file_write(bl_arena_printf(&arena, "%s.pace", stem), bl_str(text),
                                     BL_FILE_REPLACE, 0600, error);
    bl_arena_free(&arena);
    return status;
}

static bool parse(bl_slice text, uint64_t *time, uint64_t *intervals) {
    bl_slice line;
    return bl_take_literal(&text, FORMAT_LINE) && bl_take_until(&text, '\n', &line) &&
           bl_decimal_parse(line, time) && bl_take_until(&text, '\n', &line) &&
           bl_decimal_parse(line, intervals) && *intervals <= INTERVALS_MAX;
}

double bl_pace_wait(const char *stem, double interval, bool locked) {
    if (interval <= 0)
        return 0;
    bl_buf path = {0}, text = {0};
    bl_error ignored;
    uint64_t time = 0, intervals = 0;
    bl_buf_printf(&path, "%s.pace", stem);
    bool sound = !bl_file_exists(path.data) ||
                 (bl_file_read(path.data, FILE_MAX, &text, &ignored) == BL_OK &&
                  parse(bl_buf_slice(&text), &time, &intervals));
    bl_buf_free(&path);
    bl_buf_free(&text);
    uint64_t now = bl_clock_milliseconds();
    if (sound && time <= now)
        return BL_MAX((double)intervals * interval - (double)(now - time) / 1000, 0);
    /* If it cannot be written, signing says so. */
    return locked && bl_pace_note(stem, 1, &ignored) == BL_OK ? interval : 0;
}
