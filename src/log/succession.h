/* Supersessions never form a cycle. */
#ifndef BL_LOG_SUCCESSION_H
#define BL_LOG_SUCCESSION_H

#include "log/view.h"

/* Checks a new record by its references. BL_NO "cycle" if it supersedes a run by one that the log
 * says is superseded, in one step or many, by that run. */
BL_MUST_USE bl_status bl_succession_check(bl_view *view, const bl_reference *references,
                                          size_t count, bl_error *error);

#endif
