#ifndef TESTS_FUZZ_PAGES_H
#define TESTS_FUZZ_PAGES_H

#include "log/snapshot.h"

typedef struct {
    unsigned status;
    bl_slice body;
} rendered;

/* False if a server would refuse the target before it came to a page. */
bool render_page(bl_snapshot *snapshot, bl_arena *arena, bl_slice target, rendered *result);

#endif
