/* An audit's sign of life, for a progress bar and for whoever watches for a hang. */
#ifndef BL_AUDIT_PROGRESS_H
#define BL_AUDIT_PROGRESS_H

#include <stdint.h>

/* `done` is the index of the entry at hand and `total` the size of the log, or both are 0 during
 * other work. `call` may be NULL. */
typedef struct {
    void (*call)(void *context, uint64_t done, uint64_t total);
    void *context;
} bl_progress;

static inline void bl_progress_report(bl_progress progress, uint64_t done, uint64_t total) {
    if (progress.call)
        progress.call(progress.context, done, total);
}

#endif
