/* Google Benchmark, from --benchmark_format=json. A run is a benchmark with its repetitions. */
#ifndef BL_CONVERT_GOOGLE_BENCHMARK_H
#define BL_CONVERT_GOOGLE_BENCHMARK_H

#include "convert/format.h"

extern const bl_harness_format bl_google_benchmark_format;

#endif
