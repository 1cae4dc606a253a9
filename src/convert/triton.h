/* CSV as triton.testing.perf_report saves it: columns of axes, then one for each provider. A run is
 * a cell. */
#ifndef BL_CONVERT_TRITON_H
#define BL_CONVERT_TRITON_H

#include "convert/format.h"

extern const bl_harness_format bl_triton_format;

#endif
