/* Whether a published copy can answer a record's permalink. */
#ifndef BL_REMOTE_STATIC_PAGE_H
#define BL_REMOTE_STATIC_PAGE_H

#include "base/hash.h"

/* True if the site at `location` is no server and has no page for the record. False also where
 * that cannot be told. */
bool bl_site_lacks_page(const char *location, const bl_hash *digest);

#endif
