/* This machine, as an ExecutionEnvironment. */
#ifndef BL_CONVERT_MACHINE_H
#define BL_CONVERT_MACHINE_H

#include "json/tree.h"

/* The GPUs that nvidia-smi or rocm-smi reports, else the processor. Nothing in it names the host,
 * or changes while its settings do not. `*remark` is NULL, or says which tool failed. */
cJSON *bl_machine_describe(bl_arena *arena, const char **remark);

#endif
