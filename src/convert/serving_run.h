/* From a neutral result to a ServingRun and all that it names. The digests of what this builds are
 * a promise: a later release must import the same file as a duplicate. */
#ifndef BL_CONVERT_SERVING_RUN_H
#define BL_CONVERT_SERVING_RUN_H

#include "convert/layers.h"

/* Fills `layers->bundle`, but for the digests by which its members name each other. */
void bl_serving_run_build(bl_layers *layers);

#endif
