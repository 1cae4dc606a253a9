/* Where input comes from: files, folders of them, or memory. */
#ifndef BL_INPUT_SOURCE_H
#define BL_INPUT_SOURCE_H

#include "base/arena.h"

/* Bytes from anywhere. `read` gives 0 bytes only at the end. */
typedef struct {
    const char *name;
    uint64_t size; /* 0 if unknown */
    bl_status (*read)(void *context, char *bytes, size_t room, size_t *got, bl_error *error);
    void (*close)(void *context);
    void *context;
} bl_source;

/* "-" is standard input. `path` must outlive the source. A failure leaves nothing to close. */
BL_MUST_USE bl_status bl_source_open_file(const char *path, bl_source *source, bl_error *error);
bl_source bl_source_open_bytes(const char *name, bl_slice bytes);
void bl_source_close(bl_source *source);

typedef BL_VECTOR(const char *) bl_paths;

/* Adds `path`, or for a folder the files below it, sorted, less hidden ones. */
BL_MUST_USE bl_status bl_paths_add(bl_arena *arena, bl_paths *paths, const char *path,
                                   bl_error *error);

#endif
