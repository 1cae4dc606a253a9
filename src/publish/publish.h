/* Publishing a log's static files to a folder or to S3-compatible storage. */
#ifndef BL_PUBLISH_PUBLISH_H
#define BL_PUBLISH_PUBLISH_H

#include "log/signer.h"

/* For one thread at a time; so is its guard. Any number may share a destination. */
typedef struct bl_publisher bl_publisher;

/* `destination` is a folder or s3://bucket/prefix, whose key and endpoint come from the AWS_*
 * variables. `page`, unless empty, is published as verify.html and must outlive the publisher.
 * Nothing is read or written yet. */
BL_MUST_USE bl_status bl_publisher_open(const char *destination, bl_slice page,
                                        bl_publisher **publisher, bl_error *error);
void bl_publisher_close(bl_publisher *publisher);

typedef struct {
    void (*progress)(uint64_t done, uint64_t total); /* the caller's, or NULL */
    bool pages;                                      /* the caller's: write the web pages too */
    uint64_t from;                                   /* the size that was there before */
    bl_tree tree;                                    /* what is there now */
    uint64_t files, bytes;                           /* written */
} bl_publication;

/* Brings the destination up to the log's latest head, the checkpoint after its tiles and
 * before any page. BL_NO "rollback",
 * "fork" or "other-log" if the log does not extend what is there. */
BL_MUST_USE bl_status bl_publish(bl_publisher *publisher, bl_log *log, bl_publication *publication,
                                 bl_error *error);

/* Stops the signer unless the log extends the published head. The destination may also be the
 * http(s) URL that serves the copy. */
bl_guard bl_publisher_guard(bl_publisher *publisher);

/* The same for a caller that does not publish there itself. An empty destination may then be a
 * mistyped one, and vouches for nothing: BL_TROUBLE "not-published". */
bl_guard bl_publisher_strict_guard(bl_publisher *publisher);

#endif
