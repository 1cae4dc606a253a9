#include "base/notice.h"

#include "base/bytes.h"

static void (*printer)(const char *line);

void bl_notice(const char *format, ...) {
    bl_buf line = {0};
    BL_BUF_FORMAT(&line, format);
    if (printer)
        printer(line.data);
    bl_buf_free(&line);
}

void bl_on_notice(void (*print)(const char *line)) {
    printer = print;
}
