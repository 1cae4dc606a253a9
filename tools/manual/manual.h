/* Views of a program's `--help --json`, which cli/help.h describes. The build runs them. */
#ifndef MANUAL_H
#define MANUAL_H

#include "cli/cli.h"

cli_renderer manual_man, manual_markdown, manual_bash, manual_zsh, manual_fish;

/* A text member, or "" if it is null. */
const char *manual_text(const cJSON *object, const char *key);

/* Adds `text`, with each byte that is in `special` replaced by the text at that position of
 * `escapes`. */
void manual_add(bl_buf *out, bl_slice text, const char *special, const char *const *escapes);

/* Calls `visit` for each subcommand. */
void manual_each_command(bl_buf *out, const cJSON *program, cli_renderer *visit);

#endif
