/* A log's earlier heads as static files.
 *
 * "checkpoints/<size>" holds the heads just before the one of that size, up to 256. Only a log's
 * latest head can be replaced, so a page never changes. Its lines are JSON, the heads oldest first:
 *
 *   {"format":"benchlog-checkpoints/v1","size":700,"time":1798194000,"earlier":[300,610]}
 *   {"time":1798190000,"checkpoint":"<the signed note>"}
 *
 * The first line also has "permalinkBase" if the log has that setting.
 * `earlier` names, in ascending order, up to 256 pages that hold the heads before these; the first
 * of them names those before that. So 16 requests list the pages of a million heads. */
#ifndef BL_LOG_CHECKPOINT_PAGES_H
#define BL_LOG_CHECKPOINT_PAGES_H

#include "log/snapshot.h"

#define BL_PAGE_FOLDER "checkpoints/"
#define BL_PAGE_HEADS 256
#define BL_PAGE_MAX ((size_t)32 << 20)

/* Adds the page of the head at `position`. It names the pages at multiples of BL_PAGE_HEADS. */
BL_MUST_USE bl_status bl_checkpoint_page_format(bl_snapshot *snapshot, uint64_t position,
                                                bl_buf *out, bl_error *error);

typedef struct {
    uint64_t time;              /* of the head that the page is named for; 0 if unknown */
    const char *permalink_base; /* in the arena, or NULL */
    uint64_t earlier[BL_PAGE_HEADS];
    size_t earlier_count;
    bl_head heads[BL_PAGE_HEADS]; /* in the arena; parsed, not verified */
    size_t head_count;
} bl_checkpoint_page;

/* Reads the page that is named for `size`, and checks that all sizes in it ascend below that.
 * BL_NO "history"; BL_TROUBLE "newer-format". */
BL_MUST_USE bl_status bl_checkpoint_page_parse(bl_arena *arena, bl_slice text, uint64_t size,
                                               bl_checkpoint_page *page, bl_error *error);

#endif
