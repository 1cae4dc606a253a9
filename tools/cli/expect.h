/* The options that both verifiers take. */
#ifndef CLI_EXPECT_H
#define CLI_EXPECT_H

#include "cli/cli.h"
#include "verify/verify.h"

// clang-format off
#define CLI_VERIFY_OPTIONS                                                                         \
    {.name = "expect-digest", .type = CLI_TEXT, .value = "DIGEST",                                 \
     .help = "fail unless the table, or the cited record, has this digest"},                       \
    {.name = "expect-speedup", .type = CLI_TEXT, .value = "X",                                     \
     .help = "fail unless the table's geometric mean is at least this"},                           \
    {.name = "expect-author", .type = CLI_LIST, .value = "WHO",                                    \
     .help = "fail unless this name or fingerprint signed before the run was logged"},             \
    {.name = "authors", .type = CLI_LIST, .value = "FILE",                                         \
     .help = "name signers from these SSH public keys or allowed signers"},                        \
    {.name = "files", .type = CLI_TEXT, .value = "DIR",                                            \
     .help = "look here for the samples, logs and sources that records name"},                     \
    {.name = "strict", .type = CLI_FLAG, .help = "fail on findings too, such as a retraction"},    \
    {.name = "ignore", .type = CLI_LIST, .value = "CODE",                                          \
     .help = "ignore findings with this code"}
// clang-format on

/* Reads those and --expect-rank, leaving `trust` alone. Free them, after a failure too. */
BL_MUST_USE bl_status cli_verify_options(cli_call *call, bl_verify_options *options,
                                         bl_error *error);
void cli_verify_options_free(bl_verify_options *options);

#endif
