/* Where a reader keeps what it knows of another's log. */
#ifndef BL_REMOTE_CACHE_FOLDER_H
#define BL_REMOTE_CACHE_FOLDER_H

#include "remote/remote.h"

/* The log's folder under XDG_CACHE_HOME or HOME, which need not exist. NULL if neither is set. */
const char *bl_cache_folder_at_home(bl_remote *remote);

/* The log's folder in one for this user under TMPDIR, /tmp or /dev/shm, created if need be.
 * BL_TROUBLE "no-cache" if none of them can be written. */
BL_MUST_USE bl_status bl_cache_folder_temporary(bl_remote *remote, const char **folder,
                                                bl_error *error);

#endif
