/* Tells the operator when a recurring job starts or stops failing, rather than at each attempt. */
#ifndef BL_SERVER_JOB_STATUS_H
#define BL_SERVER_JOB_STATUS_H

#include "base/error.h"

#include <stdatomic.h>

/* Starts as {job, tell}. For one thread, but any may read `failing`. */
typedef struct {
    const char *job; /* "signing" */
    void (*tell)(const char *message);
    atomic_bool failing;
    bl_error last;
} bl_job_status;

/* `error` is read only if `status` is not BL_OK. */
void bl_job_status_update(bl_job_status *job_status, bl_status status, const bl_error *error);

#endif
