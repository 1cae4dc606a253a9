/* An input that is read from a URL as it arrives. */
#ifndef BL_TRANSPORT_DOWNLOAD_H
#define BL_TRANSPORT_DOWNLOAD_H

#include "input/reader.h"

#define BL_DOWNLOAD_MAX ((uint64_t)16 << 30)
#define BL_HELD_MAX ((uint64_t)1 << 30) /* of an input that is held in memory */

/* A URL, a file or "-", by the look of `name`, which must outlive the source. Follows redirects,
 * and a pointer to an export (export_pointer.h), which may fail with BL_NO.
 * The source's name, good until it is closed, holds none of a URL's secrets. */
BL_MUST_USE bl_status bl_source_open(const char *name, bl_source *source, bl_error *error);

/* Reads on until `bytes` has `size` bytes, or the source ends. */
BL_MUST_USE bl_status bl_source_read_up_to(const bl_source *source, size_t size, bl_buf *bytes,
                                           bl_error *error);

#endif
