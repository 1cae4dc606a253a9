/* How much of a run a verifier needs to understand. Its verdict must not depend on schemas: a later
 * version may accept more, and the browser's verifier has none. */
#ifndef BL_VERIFY_READABLE_H
#define BL_VERIFY_READABLE_H

#include "record/record.h"

/* Whether the members that give a run its value, group and rank have their types, whatever else is
 * wrong with it. True of every valid run. spec/verifying.md lists them. */
bool bl_run_readable(const bl_record *run);

#endif
