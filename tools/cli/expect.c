#include "cli/expect.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/folder.h"
#include "cli/verdict.h"

#include <ctype.h>
#include <math.h>

/* As a paper prints it: in either case, broken across lines, and perhaps without "sha256:". */
static bl_status read_digest(cli_call *call, bl_verify_options *options, bl_error *error) {
    const char *given = cli_text(call, "expect-digest");
    if (!given)
        return BL_OK;
    bl_buf text = {0};
    bl_buf_add_str(&text, strchr(given, ':') ? "" : "sha256:");
    for (; *given; given++)
        if (!isspace((unsigned char)*given))
            bl_buf_add_byte(&text, (char)tolower((unsigned char)*given));
    bl_hash *digest = bl_arena_reserve(call->arena, sizeof *digest);
    options->expect_digest = digest;
    if (!bl_digest_parse(bl_arena_adopt(call->arena, &text), digest))
        return cli_usage(error, "--expect-digest: expected sha256: and all 64 hex digits");
    return BL_OK;
}

static bl_status read_speedup(const cli_call *call, bl_verify_options *options, bl_error *error) {
    const char *given = cli_text(call, "expect-speedup");
    char *end = NULL;
    if (!given)
        return BL_OK;
    double speedup = strtod(given, &end);
    bool whole = !*end || strcmp(end, "x") == 0 || strcmp(end, "×") == 0;
    if (!whole || !isfinite(speedup) || speedup <= 0)
        return cli_usage(error, "--expect-speedup: expected a number above 0, such as 1.4");
    options->expect_speedup = speedup;
    return BL_OK;
}

static bl_status read_authors(cli_call *call, bl_verify_options *options, bl_error *error) {
    bl_authors *authors = bl_arena_alloc(call->arena, 1, sizeof *authors);
    for (const char *const *path = cli_list(call, "authors"); *path; path++) {
        bl_buf file = {0};
        bl_status status = bl_file_read(*path, BL_DOCUMENT_MAX, &file, error);
        bl_slice text = bl_arena_adopt(call->arena, &file);
        BL_TRY(status);
        BL_TRY(bl_authors_parse(call->arena, text, *path, bl_clock_now(), authors, error));
        options->authors = authors;
    }
    return BL_OK;
}

bl_status cli_verify_options(cli_call *call, bl_verify_options *options, bl_error *error) {
    BL_TRY(cli_expected_rank(call, &options->expect_rank, error));
    BL_TRY(read_digest(call, options, error));
    BL_TRY(read_speedup(call, options, error));
    BL_TRY(read_authors(call, options, error));
    if (cli_flag(call, "expect-author"))
        options->expect_authors = cli_list(call, "expect-author");
    if (!cli_flag(call, "files"))
        return BL_OK;
    bl_files *files = bl_arena_alloc(call->arena, 1, sizeof *files);
    options->files = files;
    return cli_folder_hash(call->arena, cli_text(call, "files"), files, error);
}

void cli_verify_options_free(bl_verify_options *options) {
    if (options->files)
        bl_map_free(&options->files->positions);
}
