/* Mirrors: logs that are filled from a site, and hold only what a trusted head vouches for. */
#ifndef BL_MIRROR_MIRROR_H
#define BL_MIRROR_MIRROR_H

#include "remote/remote.h"

/* Opens the mirror of `remote` in `folder`, creating it if need be. */
BL_MUST_USE bl_status bl_mirror_open(const bl_remote *remote, const char *folder, bl_log **log,
                                     bl_error *error);

typedef struct {
    void (*progress)(uint64_t entries, uint64_t total); /* the caller's, or NULL */
    uint64_t from;                                      /* the signed size before */
    uint64_t heads;                                     /* new checkpoints */
    uint64_t skipped; /* earlier ones that no trusted key signed, as before a rotation */
} bl_sync;

/* Brings the mirror up to the remote's latest head. Readers see no entry before a head that
 * covers it. Fails as bl_remote_update does, with BL_NO "tile" or "history" for damage, and
 * "not-a-mirror" or "other-log" if the log is anything else. */
BL_MUST_USE bl_status bl_mirror_sync(bl_remote *remote, bl_log *log, bl_sync *sync,
                                     bl_error *error);

#endif
