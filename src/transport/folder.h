/* A folder that is written to as an object store is. For transport/site.h alone. */
#ifndef BL_TRANSPORT_FOLDER_H
#define BL_TRANSPORT_FOLDER_H

#include "base/hash.h"

#include <pthread.h>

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

/* One write, on a thread of its own: it mostly waits for the disk, which syncs several files in
 * about the time of one. What it points to must stay until it is finished. */
typedef struct {
    const char *file; /* a path that starts with the root */
    bl_slice bytes;
    const char *version; /* as in bl_site_start_write */

    pthread_t thread;
    bool running;
    bl_status status;
    bl_error error;
} bl_folder_job;

void bl_folder_start(bl_folder *folder, bl_folder_job *job);

/* Waits for the job if it is running, after which its status is set. */
void bl_folder_wait(bl_folder_job *job);

/* Removes a folder with all that it holds, if it exists. */
bl_status bl_folder_remove(const char *folder, bl_error *error);

#endif
