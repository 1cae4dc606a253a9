/* Checks of what was typed against what a descriptor says. Each fails with BL_USAGE. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/cli.h"

/* Checks given->value against its option's type, and sets given->number. */
BL_MUST_USE bl_status cli_value_read(cli_given *given, bl_error *error);

BL_MUST_USE bl_status cli_operands_check(const cli_call *call, bl_error *error);

#endif
