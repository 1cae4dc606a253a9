/* Comparison groups, ranked as a view has them. */
#ifndef BL_QUERY_GROUP_H
#define BL_QUERY_GROUP_H

#include "log/view.h"
#include "record/rank.h"

/* A run's state and rank in the view. `run` is one of its runs, of either kind. */
BL_MUST_USE bl_status bl_run_standing(bl_view *view, const bl_record *run, bl_contender *standing,
                                      bl_error *error);

#endif
