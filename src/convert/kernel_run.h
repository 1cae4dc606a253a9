/* From a neutral result to a BenchmarkRun and all that it names. The digests of what this builds
 * are a promise: a later release must import the same file as a duplicate. */
#ifndef BL_CONVERT_KERNEL_RUN_H
#define BL_CONVERT_KERNEL_RUN_H

#include "convert/layers.h"

/* Fills `layers->bundle`, but for the digests by which its members name each other. */
void bl_kernel_run_build(bl_layers *layers);

#endif
