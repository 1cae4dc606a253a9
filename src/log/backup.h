/* Backing a log up. */
#ifndef BL_LOG_BACKUP_H
#define BL_LOG_BACKUP_H

#include "log/log.h"

/* Copies one snapshot into `folder`, and gives the tree of its latest head. The copy is read back
 * whole, and is kept only if it is what the log signed. */
BL_MUST_USE bl_status bl_log_backup(bl_log *log, const char *folder, bl_tree *tree,
                                    bl_error *error);

/* That check alone: every entry, node, index and checksum, and the latest head's signature. */
BL_MUST_USE bl_status bl_check_copy(bl_store *copy, bl_tree *tree, bl_error *error);

#endif
