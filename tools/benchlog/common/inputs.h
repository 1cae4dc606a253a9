/* Operands that are inputs: files, folders, URLs or "-". */
#ifndef BENCHLOG_COMMON_INPUTS_H
#define BENCHLOG_COMMON_INPUTS_H

#include "cli/cli.h"
#include "input/reader.h"

#define CLI_PROBLEMS_SHOWN 20

typedef bl_status cli_source_visitor(void *context, const bl_source *source, bl_error *error);

/* Opens each operand in turn, and each file below one that is a folder. */
BL_MUST_USE bl_status cli_inputs_each(cli_call *call, cli_source_visitor *visit, void *context,
                                      bl_error *error);

/* Lists them on stderr. */
void cli_problems_note(const bl_problems *problems);

/* BL_OK if there are no problems. Else shows them, on stderr or as the `errors` of the JSON result,
 * and yields BL_NO. */
BL_MUST_USE bl_status cli_problems_show(cli_call *call, const bl_problems *problems,
                                        bl_error *error);

#endif
