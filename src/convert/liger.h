/* CSV in the layout of Liger Kernel's benchmarks. A run is a row. */
#ifndef BL_CONVERT_LIGER_H
#define BL_CONVERT_LIGER_H

#include "convert/format.h"

extern const bl_harness_format bl_liger_format;

#endif
