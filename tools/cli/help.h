/* --help. Its JSON form is what the man pages and completions are made from. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/cli.h"

/* {name, summary, usage: [line], operands, help, examples, options: [{name, value, help, repeats,
 * variable}]}. The program itself adds `groups`: [{title, commands: [the same]}]. */
cJSON *cli_describe(bl_arena *arena, const cli_program *program, const cli_command *command);

void cli_render_help(bl_buf *out, const cJSON *description);

#endif
