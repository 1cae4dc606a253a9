/* The server's one writer: the signer and its guards. */
#ifndef BL_SERVER_WRITER_H
#define BL_SERVER_WRITER_H

#include "import/import.h"
#include "server/serve.h"

/* For one thread at a time, but for bl_writer_metrics. */
typedef struct bl_writer bl_writer;

/* A signer that its state or its guards stop is no error here: the operator is told, the log can
 * be read, and each commit tries again. `witnesses` is the options' policy, or NULL. */
BL_MUST_USE bl_status bl_writer_open(bl_log *log, const bl_serve_options *options,
                                     const bl_trust *witnesses, bl_writer **writer,
                                     bl_error *error);
void bl_writer_close(bl_writer *writer);

/* As bl_import_commit. Every failure is BL_TROUBLE, since none is a submitter's fault. */
BL_MUST_USE bl_status bl_writer_commit(bl_writer *writer, bl_import *const *imports, size_t count,
                                       bool dry_run, bl_outcome *outcome, bl_error *error);

/* Signs again if the cosignatures are due, or if entries were left unsigned. When `idle`, also if
 * the latest checkpoint lacks the quorum. */
void bl_writer_renew(bl_writer *writer, bool idle);

/* Whether a note has the quorum of `witnesses`, which may be NULL. A command beside the server may
 * have signed without them. */
bool bl_note_witnessed(const bl_trust *witnesses, bl_slice note);

void bl_writer_metrics(const bl_writer *writer, bl_buf *page);

#endif
