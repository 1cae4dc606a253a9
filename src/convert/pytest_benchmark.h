/* pytest-benchmark, from --benchmark-json or --benchmark-save. A run is a test. */
#ifndef BL_CONVERT_PYTEST_BENCHMARK_H
#define BL_CONVERT_PYTEST_BENCHMARK_H

#include "convert/format.h"

extern const bl_harness_format bl_pytest_benchmark_format;

#endif
