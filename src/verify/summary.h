/* What a file that holds comes to, in a few plain lines. */
#ifndef BL_VERIFY_SUMMARY_H
#define BL_VERIFY_SUMMARY_H

#include "verify/verify.h"

/* {warning, result, workload, hardware, rank}: a text for each that applies. It checks nothing. */
cJSON *bl_summary_of_file(bl_arena *arena, const bl_verified *file);

#endif
