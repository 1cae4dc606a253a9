/* flashinfer-bench. A run is a trace, with the definition and the solution that it names. Its
 * operation, workload, protocol and environment are the ones that KernelIndex's catalog has. */
#ifndef BL_CONVERT_FLASHINFER_H
#define BL_CONVERT_FLASHINFER_H

#include "convert/format.h"

extern const bl_harness_format bl_flashinfer_format;

#endif
