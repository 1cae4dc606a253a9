/* The layout of one record. */
#ifndef BL_RENDER_RECORD_H
#define BL_RENDER_RECORD_H

#include "render/layout.h"

/* Takes the answer of query/show.h.
 *
 * A run's sections are identity, correctness, workload, measurements, protocol, environment,
 * artifacts, notes, corrections, relabels and log; a serving run has model and configuration in
 * place of correctness. Other kinds have identity, spec, relabels and log.
 * Corrections and relabels are left out where there are none. */
cJSON *bl_layout_of_show(bl_arena *arena, const cJSON *answer);

#endif
