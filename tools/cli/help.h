/* --help. Its JSON form is what the man pages and completions are made from. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/cli.h"

/* {name, summary, usage: [line], operands, actions: [word], help, examples, options: [{name, value,
 * choices: [word], help, repeats, global, variable}]}. The program itself adds `groups`: [{title,
 * commands: [the same]}]. */
cJSON *cli_describe(bl_arena *arena, const cli_program *program, const cli_command *command);

void cli_render_help(bl_buf *out, const cJSON *description);

/* Of one of those options: "--log DIR", and what to say beside that. */
bl_slice cli_option_term(bl_arena *arena, const cJSON *option);
bl_slice cli_option_meaning(bl_arena *arena, const cJSON *option);

#endif
