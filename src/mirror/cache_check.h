/* Whether a cache is still as benchlog left it. Reading a damaged one could crash, or blame the
 * log. Hold the cache's lock to stamp it or judge it sound. */
#ifndef BL_MIRROR_CACHE_CHECK_H
#define BL_MIRROR_CACHE_CHECK_H

#include <stdbool.h>

/* Notes the size and time of the database in `folder`. */
void bl_cache_stamp(const char *folder);

bool bl_cache_is_stamped(const char *folder);

/* True if it bears that stamp. One that was changed, or copied, is read whole by a child process.
 */
bool bl_cache_is_sound(const char *folder);

/* Removes the stamp. */
void bl_cache_doubt(const char *folder);

#endif
