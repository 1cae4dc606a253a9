/* vLLM's serving benchmark, from --save-result. A result is a ServingRun. */
#ifndef BL_CONVERT_VLLM_H
#define BL_CONVERT_VLLM_H

#include "convert/format.h"

extern const bl_harness_format bl_vllm_format;

#endif
