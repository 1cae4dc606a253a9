/* KernelIndex's latest.json, which names its newest export and gives its size and hash. */
#ifndef BL_TRANSPORT_EXPORT_POINTER_H
#define BL_TRANSPORT_EXPORT_POINTER_H

#include "base/arena.h"
#include "base/hash.h"

#define BL_POINTER_MAX 4096 /* bytes of a pointer */

typedef struct {
    const char *location; /* of the export: a path or a URL */
    uint64_t size;
    bl_hash hash;
} bl_export_pointer;

/* False unless `text`, all of the input at `location`, is a pointer. One on this machine leads to
 * the `file` beside it if that is there. Any other leads to its `url`, never to a local file. */
bool bl_export_pointer_parse(bl_arena *arena, const char *location, bl_slice text,
                             bl_export_pointer *pointer);

/* BL_NO "pointer" unless `export` is what it describes. */
BL_MUST_USE bl_status bl_export_pointer_check(const bl_export_pointer *pointer, bl_slice export,
                                              bl_error *error);

#endif
