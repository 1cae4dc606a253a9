/* import's --author-key, --seal and --save: signing the staged runs with their author's SSH key. */
#ifndef BENCHLOG_COMMON_AUTHORING_H
#define BENCHLOG_COMMON_AUTHORING_H

#include "cli/cli.h"
#include "import/import.h"

typedef struct {
    const char *key_path, *fingerprint;
    bool seal;
    const char *save; /* where to keep the manifests that are sealed, or NULL */
    uint64_t signed_runs;
} cli_author;

/* Signs each staged run that `snapshot` lacks, and stages the Signatures. Warns of a run that is
 * logged already, unless this key signed it. */
BL_MUST_USE bl_status cli_author_sign(cli_author *author, bl_snapshot *snapshot, bl_import *import,
                                      bl_error *error);

#endif
