/* What the routes of `serve` share, and their handlers. Private to the server. */
#ifndef BL_SERVER_HANDLERS_H
#define BL_SERVER_HANDLERS_H

#include "server/auth.h"
#include "server/writer.h"
#include "web/form.h"

/* The context of every handler. */
typedef struct {
    bl_log *log;
    const bl_trust *witnesses; /* or NULL */
    bl_auth *auth;             /* this and the next are NULL in a read-only server */
    bl_writer *writer;
    struct bl_auto_publish *auto_publish; /* or NULL */
    bl_form_times form_times;
    struct bl_memo *memo;
} bl_serving;

/* Answers from one snapshot of the log, as it was at size `at`. */
typedef bl_status bl_serving_reader(const bl_serving *serving, bl_snapshot *snapshot,
                                    bl_exchange *exchange, bl_error *error);
BL_MUST_USE bl_status bl_serving_read(const bl_serving *serving, uint64_t at,
                                      bl_serving_reader *reader, bl_exchange *exchange,
                                      bl_error *error);

bl_handler bl_get_file, bl_get_history, bl_get_health, bl_get_metrics;

#endif
