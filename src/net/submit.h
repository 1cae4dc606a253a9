/* Importing into a log that a server keeps. */
#ifndef BL_NET_SUBMIT_H
#define BL_NET_SUBMIT_H

#include "log/import.h"

typedef struct {
    const char *url, *token;
    const bl_trust *trust;
    bool strict, keep_going, dry_run;
} bl_submission;

/* What bl_import_commit is for a local log. Sends the records of an import that was staged with
 * no log, in batches that are each whole or absent, and checks by proof that the server's signed
 * tree holds them. Nothing is sent if staging refused a record, unless `keep_going`.
 *
 * Fills `result`, always with receipts, and `outcome`, for bl_import_json; both start as {0}. As
 * there, refused records are the result's problems and not an error. Free both on failure too. */
BL_MUST_USE bl_status bl_submit(const bl_submission *submission, bl_import *import,
                                bl_import_result *result, bl_outcome *outcome, bl_error *error);

#endif
