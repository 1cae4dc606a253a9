/* The offline verifier. It links no database, network client or server. */
#include "base/file.h"
#include "cli/verdict.h"
#include "render/report.h"
#include "verify/verify.h"

static bl_status verify_file(cli_call *call, const char *path, const bl_verify_options *options,
                             bl_report *report, bl_error *error) {
    bl_buf file = {0};
    bl_verified verified;
    bl_error fault;
    /* A file that is too large has been read past the limit, which the report then names. */
    bl_status status = bl_file_read(path, BL_DOCUMENT_MAX, &file, error);
    if (status != BL_TROUBLE)
        status =
            bl_verify(call->arena, bl_buf_slice(&file), path, options, report, &verified, &fault);
    bl_buf_free(&file);
    return status == BL_TROUBLE ? status : BL_OK;
}

static bl_status run(cli_call *call, bl_error *error) {
    bl_trust trust;
    bl_verify_options options = {.trust = &trust};
    BL_TRY(cli_expected_rank(call, &options.expect_rank, error));
    if (!call->trust)
        return cli_usage(error, "name the log's verifier key with --trust, taking it from the "
                                "paper or the log's operator; no file can vouch for itself");
    BL_TRY(bl_trust_load(call->arena, call->trust, &trust, error));

    bl_report *report = cli_report(call);
    for (size_t i = 0; i < call->operand_count; i++)
        BL_TRY(verify_file(call, call->operands[i], &options, report, error));
    return cli_verdict(call, report, error);
}

static const cli_command self = {
    .name = "benchlog-verify",
    .summary = "check citations and proofs, offline",
    .operands = "FILE...",
    .globals = CLI_TRUST,
    .options =
        (const cli_option[]){
            {"expect-rank", CLI_NUMBER, "N", "fail unless the log asserts this rank for the run"},
            {"strict", CLI_FLAG, NULL, "fail on findings too, such as a retraction"},
            {"ignore", CLI_LIST, "CODE", "pass over findings with this code"},
            {0},
        },
    .help = "Checks each FILE against the key or policy given with --trust, and prints a line for "
            "every check and for what it could not check. A FILE is a citation, a .tlog-proof, a "
            "consistency proof, a checkpoint, or evidence of a fork or rollback; - is standard "
            "input.\n"
            "It proves what the log published, never that a measurement is true. It uses no "
            "network, so it cannot know of a retraction that came after the file was made.\n"
            "The exit code is 0 if every file holds, 1 if one does not, 2 for wrong usage and 3 "
            "if a file cannot be read. Evidence against a log always gives 1.",
    .examples = "benchlog-verify --trust log.vkey run.json\n"
                "# first in its group, not withdrawn, and seen by witnesses\n"
                "benchlog-verify --trust witnesses.policy --expect-rank 1 --strict run.json",
    .run = run,
    .render = bl_render_report,
};

int main(int argc, char **argv) {
    return cli_main(&(cli_program){.self = &self}, argc, argv);
}
