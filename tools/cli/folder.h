/* The files of a folder, for the verifiers. */
#ifndef CLI_FOLDER_H
#define CLI_FOLDER_H

#include "verify/verify.h"

typedef BL_VECTOR(const char *) cli_paths;

/* Adds the regular files in `folder` and below, by name. It passes over names that start with a
 * dot, and links to folders. The paths live in the arena. */
BL_MUST_USE bl_status cli_folder_list(bl_arena *arena, const char *folder, cli_paths *paths,
                                      bl_error *error);

/* Hashes each of those. Release `files->positions`, after a failure too. */
BL_MUST_USE bl_status cli_folder_hash(bl_arena *arena, const char *folder, bl_files *files,
                                      bl_error *error);

#endif
