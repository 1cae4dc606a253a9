/* The raw samples, logs and sources that records name by digest. */
#ifndef BL_VERIFY_FILES_H
#define BL_VERIFY_FILES_H

#include "verify/check.h"

/* Says, for each that the entries name, whether the reader has it; or only how many there are. */
void bl_check_files(bl_check *check);

#endif
