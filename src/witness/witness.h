/* A witness for any log that follows c2sp.org/tlog-witness. */
#ifndef BL_WITNESS_WITNESS_H
#define BL_WITNESS_WITNESS_H

#include "httpd/httpd.h"
#include "tlog/trust.h"

typedef struct {
    const char *key_path;
    /* The folder that holds the latest checkpoint of each log, and evidence against any. */
    const char *state;
    const bl_trust *logs; /* whose checkpoints to cosign; its own witnesses are passed over */
    void (*tell)(const char *message); /* news for the operator, from any thread */
} bl_witness_options;

/* As bl_httpd_run. */
BL_MUST_USE bl_status bl_witness(const bl_witness_options *options, const bl_httpd_options *httpd,
                                 bl_error *error);

#endif
