/* Copying a store. */
#ifndef BL_STORE_COPY_H
#define BL_STORE_COPY_H

#include "store/store.h"

typedef bl_status bl_copy_check(void *context, bl_store *copy, bl_error *error);

/* Copies one snapshot into `folder`, durably. The copy becomes that folder's database only once
 * `check` has passed it. BL_NO "exists" if the folder has one already. */
BL_MUST_USE bl_status bl_store_copy(bl_store *store, const char *folder, bl_copy_check *check,
                                    void *context, bl_error *error);

#endif
