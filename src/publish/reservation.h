/* The file by which a signer with no state of its own reserves the log's next entries.
 *
 * "reserved/SIZE" holds the entries that follow the first SIZE. It is created only where there is
 * none, and before any checkpoint over them is signed. So whoever comes second, or after a kill,
 * finds the history already chosen, and can only finish it. */
#ifndef BL_PUBLISH_RESERVATION_H
#define BL_PUBLISH_RESERVATION_H

#include "log/snapshot.h"
#include "transport/site.h"

/* Reserves the entries that the log stores beyond its latest checkpoint, signing with the ring's
 * newest key. BL_NO "exists" if that place is taken. */
BL_MUST_USE bl_status bl_reservation_make(bl_site *site, bl_log *log, const bl_keyring *ring,
                                          bl_error *error);

/* Appends, unsigned, the entries that are reserved to follow the log's, and counts them. BL_NO
 * "signature" unless a key of the log reserved them for this very tree. */
BL_MUST_USE bl_status bl_reservation_adopt(bl_site *site, bl_log *log, uint64_t *count,
                                           bl_error *error);

#endif
