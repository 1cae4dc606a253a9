/* Giving a signer a new state, from the log itself. */
#ifndef BL_LOG_RECOVER_H
#define BL_LOG_RECOVER_H

#include "log/signer.h"

/* Makes the log, which may be a mirror of itself, the signer's own again: rehashes every entry,
 * asks the guards, and writes a state for the latest head. Refuses where a readable state
 * remembers a head that the log lacks, unless `abandon` says that nobody ever saw that head. */
BL_MUST_USE bl_status bl_signer_recover(bl_signer *signer, bool abandon, bl_outcome *outcome,
                                        bl_error *error);

#endif
