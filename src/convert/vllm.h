/* `vllm bench serve --save-result` and `vllm bench throughput --output-json`: ServingRuns. */
#ifndef BL_CONVERT_VLLM_H
#define BL_CONVERT_VLLM_H

#include "convert/format.h"

extern const bl_harness_format bl_vllm_format;

#endif
