/* An audit's sign of life, for a progress bar and for whoever watches for a hang. */
#ifndef BL_AUDIT_PULSE_H
#define BL_AUDIT_PULSE_H

#include <stdint.h>

/* `done` is the index of the entry at hand and `total` the size of the log, or both are 0 during
 * other work. `call` may be NULL. */
typedef struct {
    void (*call)(void *context, uint64_t done, uint64_t total);
    void *context;
} bl_pulse;

static inline void bl_pulse_beat(bl_pulse pulse, uint64_t done, uint64_t total) {
    if (pulse.call)
        pulse.call(pulse.context, done, total);
}

#endif
