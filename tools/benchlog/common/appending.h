/* Appends records to --log, for import, attest, retract and supersede. */
#ifndef BENCHLOG_COMMON_APPENDING_H
#define BENCHLOG_COMMON_APPENDING_H

#include "benchlog/common/writing.h"
#include "import/import.h"

/* The global options of such a command, and the options that it must have. */
#define CLI_APPENDING (CLI_LOG | CLI_KEY | CLI_TRUST | CLI_TOKEN)
#define CLI_APPEND_OPTIONS                                                                         \
    {"dry-run", CLI_FLAG, NULL, "say what would be added, and write nothing"},                     \
        {"no-sign", CLI_FLAG, NULL, "store the entries and leave signing to `benchlog sign`"},     \
        CLI_SIGNER_OPTIONS

typedef struct {
    bl_import_options options;
    bl_status (*stage)(void *context, bl_import *import, bl_error *error);
    void *context;
    bool standings;        /* bring the Standings up to date afterwards */
    const char *citations; /* if not NULL, the folder for a citation of each run */
} cli_appending;

/* Sets the result for bl_render_import, and shows what was refused. */
BL_MUST_USE bl_status cli_append(cli_call *call, const cli_appending *appending, bl_error *error);

/* The same for one manifest that the command built. It may be a Correction. */
BL_MUST_USE bl_status cli_append_manifest(cli_call *call, cJSON *manifest, bl_error *error);

#endif
