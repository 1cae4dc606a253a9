/* An input that is read from a URL as it arrives. */
#ifndef BL_TRANSPORT_DOWNLOAD_H
#define BL_TRANSPORT_DOWNLOAD_H

#include "input/reader.h"

#define BL_DOWNLOAD_MAX ((uint64_t)16 << 30)

/* A URL, a file or "-", by the look of `name`, which must outlive the source. Follows redirects.
 * The source's name, good until it is closed, holds none of a URL's secrets. */
BL_MUST_USE bl_status bl_source_open(const char *name, bl_source *source, bl_error *error);

#endif
