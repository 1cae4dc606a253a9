/* NVIDIA's nvbench, from --json. A run is a state, and its value the mean cold GPU time. */
#ifndef BL_CONVERT_NVBENCH_H
#define BL_CONVERT_NVBENCH_H

#include "convert/format.h"

extern const bl_harness_format bl_nvbench_format;

#endif
