/* For POSIX's strerror_r, in place of glibc's own. */
#undef _GNU_SOURCE
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "base/error.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Stores and frees `text`, cut between characters if it is too long. */
static void set_message(bl_error *error, bl_buf *text) {
    bl_slice kept = bl_text_cut(bl_buf_slice(text), sizeof error->message - 1);
    memcpy(error->message, kept.data, kept.size);
    error->message[kept.size] = '\0';
    bl_buf_free(text);
}

static void set_code(bl_error *error, bl_status status, const char *code) {
    error->status = status;
    if (code != error->code)
        (void)snprintf(error->code, sizeof error->code, "%s", code);
}

void bl_error_set(bl_error *error, bl_status status, const char *code, const char *format, ...) {
    bl_buf text = {0};
    BL_BUF_FORMAT(&text, format);
    set_code(error, status, code);
    set_message(error, &text);
}

void bl_error_set_errno(bl_error *error, const char *format, ...) {
    char cause[128] = "an unknown error";
    (void)strerror_r(errno, cause, sizeof cause);
    bl_buf text = {0};
    BL_BUF_FORMAT(&text, format);
    set_code(error, BL_TROUBLE, BL_E_IO);
    bl_buf_printf(&text, ": %s", cause);
    set_message(error, &text);
}

bl_status bl_error_prefix(bl_error *error, const char *format, ...) {
    bl_buf text = {0};
    BL_BUF_FORMAT(&text, format);
    bl_buf_printf(&text, ": %s", error->message);
    set_message(error, &text);
    return error->status;
}

bool bl_error_is(const bl_error *error, const char *code) {
    return strcmp(error->code, code) == 0;
}
