/* Opens --log URL and --token for a command that appends through a server. */
#ifndef BENCHLOG_COMMON_SENDING_H
#define BENCHLOG_COMMON_SENDING_H

#include "cli/cli.h"
#include "remote/submit.h"

typedef struct {
    bl_remote remote;
    bl_buf token;
    bl_submission submission; /* the caller may set its switches */
    bl_import_result result;
    bl_standings standings; /* if the submission asks for them */
} cli_sending;

BL_MUST_USE bl_status cli_open_sending(cli_call *call, cli_sending *sending, bl_error *error);
void cli_close_sending(cli_sending *sending);

/* Submits what was staged, and fills the sending's result. */
BL_MUST_USE bl_status cli_send(cli_sending *sending, bl_import *import, bl_outcome *outcome,
                               bl_error *error);

#endif
