/* Tells a harness's output from other input without losing a byte of either, even from a pipe. */
#ifndef BL_CONVERT_INTAKE_H
#define BL_CONVERT_INTAKE_H

#include "convert/format.h"
#include "input/source.h"

#define BL_HARNESS_FILE_MAX ((size_t)256 << 20)

typedef struct bl_intake bl_intake;

/* Reads the start of `source`, which stays the caller's. `*format` is NULL for other input. */
BL_MUST_USE bl_status bl_intake_open(const bl_source *source, const char *from, bl_intake **intake,
                                     const bl_harness_format **format, bl_error *error);

/* For other input: the source again, from its first byte. It needs no closing. */
bl_source bl_intake_replay(bl_intake *intake);

/* For other input where none is wanted: yields BL_NO, saying what it is or which formats there are.
 */
BL_MUST_USE bl_status bl_intake_refuse(const bl_intake *intake, bl_error *error);

/* For a harness's output: all of its text, and the digest of the source's bytes unless `digest` is
 * NULL. Fails with BL_NO past the limit, or as a decoder does. */
BL_MUST_USE bl_status bl_intake_read(bl_intake *intake, bl_buf *text, bl_hash *digest,
                                     bl_error *error);
void bl_intake_close(bl_intake *intake);

#endif
