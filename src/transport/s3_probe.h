/* Finding out whether a store honours conditional writes. Without them, racing publishers could
 * replace a tile or take the checkpoint back. */
#ifndef BL_TRANSPORT_S3_PROBE_H
#define BL_TRANSPORT_S3_PROBE_H

#include "transport/http.h"

#define BL_S3_PROBE_PATH "publish.probe"

/* Ceph, and stores built on it, match an ETag only without its quotes. */
typedef enum { BL_ETAG_UNKNOWN, BL_ETAG_AS_GIVEN, BL_ETAG_UNQUOTED } bl_etag_form;

/* The header that makes a write depend on `etag`, or with "" on there being no object. */
const char *bl_s3_condition(bl_arena *arena, const char *etag, bl_etag_form form);

/* Writes a small object at `url` under conditions that hold and that do not. BL_TROUBLE
 * "unconditional" if the store does not tell them apart. After a refusal of another kind it gives
 * BL_NO, and leaves that in `request`, which starts as {0} and is the caller's to free. */
BL_MUST_USE bl_status bl_s3_probe(bl_http *http, const char *url, const bl_aws_key *key,
                                  bl_request *request, bl_etag_form *form, bl_error *error);

#endif
