/* What the vendors' tools report of a machine's GPUs. */
#ifndef BL_CONVERT_GPUS_H
#define BL_CONVERT_GPUS_H

#include "json/tree.h"

/* Each adds a partial environment's spec for each GPU to the list `gpus`, and nothing for text that
 * it cannot read. */

/* From `nvidia-smi --query-gpu=... --format=csv`, with any fields in any order. */
void bl_gpus_read_nvidia(bl_arena *arena, bl_slice text, cJSON *gpus);

/* From `rocm-smi --json`. */
void bl_gpus_read_rocm(bl_arena *arena, bl_slice text, cJSON *gpus);

/* Puts a setting that the schema has no field for into its one free map. NULL puts nothing. */
void bl_environment_note(bl_arena *arena, cJSON *spec, const char *key, const char *value);

#endif
