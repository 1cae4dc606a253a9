/* A folder for the signer's own files, where the key's cannot be written. It is a setting of the
 * log and no option of each command, so that all who write agree on it. */
#ifndef BL_LOG_STATE_FOLDER_H
#define BL_LOG_STATE_FOLDER_H

#include "log/log.h"

/* Creates `folder` and puts it in `settings`; NULL means beside the key. BL_NO "two-states" while
 * a state is still in the place that it replaces. `key_path` is as for bl_key_path. */
BL_MUST_USE bl_status bl_state_folder_set(bl_arena *arena, const char *log_folder,
                                          const char *key_path, const char *folder,
                                          bl_settings *settings, bl_error *error);

/* BL_NO "two-states" if the settings name a folder, and there is a state beside the key too. */
BL_MUST_USE bl_status bl_state_folder_check(const bl_settings *settings, const char *key_path,
                                            bl_error *error);

/* Whether `folder` is `log_folder` or lies below it. */
bool bl_is_inside_log(const char *log_folder, const char *folder);

#endif
