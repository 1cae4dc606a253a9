/* What a submitter should hear of a run before it is logged for good. */
#ifndef BL_IMPORT_WARNINGS_H
#define BL_IMPORT_WARNINGS_H

#include "import/import.h"

/* Adds what is doubtful about a record that the log would accept: that it will have no rank, that
 * its interval is reversed, that its date is in the future. */
void bl_warnings_add(bl_problems *warnings, const bl_record *record, const bl_derived *derived,
                     bl_place place);

#endif
