/* A folder that is written to as an object store is. For net/site.c alone. */
#ifndef BL_NET_FOLDER_H
#define BL_NET_FOLDER_H

#include "base/hash.h"

/* Starts as {root}. Release `prepared` with bl_buf_free. */
typedef struct {
    const char *root;
    bl_buf prepared; /* the folder below it that was last made durable */
} bl_folder;

/* What stands for a file's ETag. */
static inline bl_hash_text bl_folder_version(bl_slice bytes) {
    bl_hash hash = bl_sha256(bytes);
    return bl_digest_text(&hash);
}

/* As bl_site_start_write. `file` is a path that starts with the root. */
BL_MUST_USE bl_status bl_folder_write(bl_folder *folder, const char *file, bl_slice bytes,
                                      const char *version, bl_error *error);

#endif
