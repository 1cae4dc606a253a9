/* hyperfine, from --export-json. A run is a command. */
#ifndef BL_CONVERT_HYPERFINE_H
#define BL_CONVERT_HYPERFINE_H

#include "convert/format.h"

extern const bl_harness_format bl_hyperfine_format;

#endif
