#include "convert/zone.h"

#include "base/arena.h"
#include "base/file.h"

#include <strings.h>
#include <time.h>

#define DAY 86400

bl_status bl_zone_read(const char *text, bl_zone *zone, bl_error *error) {
    *zone = (bl_zone){0};
    if (strcasecmp(text, "UTC") == 0 || bl_offset_parse(bl_str(text), &zone->offset))
        return BL_OK;
    zone->named = true;
    if (strcmp(text, "local") != 0) {
        const char *folder = getenv("TZDIR");
        bl_buf path = {0};
        bl_buf_printf(&path, "%s/%s", folder ? folder : "/usr/share/zoneinfo", text);
        bool known =
            !strchr(text, '.') && bl_file_exists(path.data) && !bl_folder_exists(path.data);
        bl_buf_free(&path);
        if (!known)
            return bl_fail(error, BL_USAGE, BL_E_USAGE,
                           "--zone takes UTC, an offset such as +05:30, local, or a name from "
                           "tzdata such as Europe/Berlin; %s is none of them",
                           text);
        if (setenv("TZ", text, 1) != 0)
            bl_out_of_memory();
    }
    tzset();
    return BL_OK;
}

static long offset_at(int64_t seconds) {
    struct tm local = {0};
    return localtime_r(&(time_t){seconds}, &local) ? local.tm_gmtoff : 0;
}

bool bl_zone_apply(const bl_zone *zone, bl_timestamp *time) {
    long offset = zone->offset;
    if (zone->named) {
        long before = offset_at(time->seconds - DAY), after = offset_at(time->seconds + DAY);
        bool early = offset_at(time->seconds - before) == before;
        bool late = offset_at(time->seconds - after) == after;
        if (before != after && early == late)
            return false;
        offset = early ? before : after;
    }
    time->seconds -= offset;
    time->zoned = true;
    return true;
}
