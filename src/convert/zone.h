/* The time zone of a harness that writes local times. */
#ifndef BL_CONVERT_ZONE_H
#define BL_CONVERT_ZONE_H

#include "record/timestamp.h"

typedef struct {
    bool named; /* then the process's TZ holds it */
    int offset; /* else, in seconds east of UTC */
} bl_zone;

/* Reads "UTC", "+05:30", "local" or a name such as "Europe/Berlin". A name changes TZ, so call it
 * before there are other threads. Fails with BL_USAGE. */
BL_MUST_USE bl_status bl_zone_read(const char *text, bl_zone *zone, bl_error *error);

/* Gives a time without a zone this one. False if the clocks skipped that time, or showed it twice.
 */
bool bl_zone_apply(const bl_zone *zone, bl_timestamp *time);

#endif
