#include "base/text.h"
#include "benchlog/common/appending.h"
#include "benchlog/common/inputs.h"
#include "cli/output.h"
#include "import/read_input.h"
#include "render/outcome.h"

typedef struct {
    cli_call *call;
    bl_import *import;
    const bl_source *source;
    uint64_t records;
} staging;

static void show_progress(void *context, uint64_t records, uint64_t position) {
    staging *inputs = context;
    inputs->records = records;
    cli_progress(position, inputs->source->size, "%s manifests", bl_grouped(records).text);
}

static bl_status stage_source(void *context, const bl_source *source, bl_error *error) {
    staging *inputs = context;
    inputs->source = source;
    return bl_import_read(inputs->import, source, error);
}

static bl_status stage(void *context, bl_import *import, bl_error *error) {
    staging *inputs = context;
    inputs->import = import;
    BL_TRY(cli_inputs_each(inputs->call, stage_source, inputs, error));
    cli_progress(1, 1, "appending %s manifests", bl_grouped(inputs->records).text);
    return BL_OK;
}

static bl_status run(cli_call *call, bl_error *error) {
    staging inputs = {.call = call};
    cli_appending appending = {
        .options = {.keep_going = cli_flag(call, "keep-going"),
                    .strict = cli_flag(call, "strict"),
                    .maintainer = cli_flag(call, "maintainer"),
                    .progress = show_progress,
                    .progress_context = &inputs},
        .stage = stage,
        .context = &inputs,
        .standings = cli_flag(call, "standings"),
        .citations = cli_text(call, "cite"),
    };
    if (appending.citations && cli_flag(call, "no-sign"))
        return cli_usage(error, "--cite needs a signed checkpoint, so it cannot go with --no-sign");
    return cli_append(call, &appending, error);
}

const cli_command cli_import = {
    .name = "import",
    .group = CLI_WRITE,
    .summary = "append manifests, bundles, pages and exports",
    .operands = "INPUT...",
    .globals = CLI_APPENDING,
    .options =
        (const cli_option[]){
            {"cite", CLI_TEXT, "DIR", "write a citation of each run into DIR"},
            {"keep-going", CLI_FLAG, NULL, "import the good records, list the bad, and exit 1"},
            {"strict", CLI_FLAG, NULL, "refuse a record if any of its references is unresolved"},
            {"maintainer", CLI_FLAG, NULL, "accept retractions and supersessions"},
            {"standings", CLI_FLAG, NULL, "then append Standings, if a rank or a state changed"},
            CLI_APPEND_OPTIONS,
            {0},
        },
    .help = "An INPUT is a file, a folder, a URL, or - for standard input. Its form is told by its "
            "content: JSON, JSON Lines, YAML, a KernelIndex export or a saved run page, plain, "
            "gzip or zstd.\n"
            "The import is all or nothing, and can be repeated: an entry that the log has is not "
            "added again. When it ends with 0, the entries are on disk and signed.\n"
            "Nothing can ever be removed from a log, names in metadata included. Try --dry-run "
            "first.",
    .examples = "benchlog import --log runs bundle.yaml --cite receipts\n"
                "# A nightly job\n"
                "benchlog import --log runs catalog.jsonl.zst --maintainer --standings",
    .run = run,
    .render = bl_render_import,
};
