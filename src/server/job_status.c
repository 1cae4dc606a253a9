#include "server/job_status.h"

#include "base/bytes.h"

void bl_job_status_update(bl_job_status *job_status, bl_status status, const bl_error *error) {
    bl_buf message = {0};
    if (status == BL_OK && job_status->failing)
        bl_buf_printf(&message, "%s works again", job_status->job);
    if (status != BL_OK && !(job_status->failing && bl_error_is(error, job_status->last.code))) {
        bl_buf_printf(&message, "%s fails: %s", job_status->job, error->message);
        job_status->last = *error;
    }
    job_status->failing = status != BL_OK;
    if (message.data)
        job_status->tell(message.data);
    bl_buf_free(&message);
}
