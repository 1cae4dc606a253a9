#include "query/find.h"
#include "benchlog/common/answers.h"
#include "render/list.h"

static cli_option options[BL_FILTER_FIELDS + 1];

/* Each filter is an option too. */
__attribute__((constructor)) static void list_options(void) {
    for (size_t i = 0; i < BL_FILTER_FIELDS; i++) {
        const bl_filter_field *field = bl_filter_field_at(i);
        options[i] = (cli_option){
            .name = field->name, .type = CLI_TEXT, .value = field->argument, .help = field->help};
    }
}

static bl_status read_filter(const cli_call *call, bl_filter *filter, bl_error *error) {
    const char *words = "";
    for (const char **operand = call->operands; *operand; operand++) {
        if (strchr(*operand, '='))
            BL_TRY(bl_filter_parse(filter, *operand, error));
        else
            words = bl_arena_printf(call->arena, "%s %s", words, *operand);
    }
    for (const cli_option *option = options; option->name; option++)
        if (cli_flag(call, option->name))
            BL_TRY(
                bl_filter_set(filter, bl_str(option->name), cli_text(call, option->name), error));
    return bl_filter_set(filter, bl_str("text"), words, error);
}

static bl_status answer(cli_call *call, cli_reading *reading, bl_error *error) {
    bl_filter filter = {.limit = cli_page_size(call), .patient = true};
    BL_TRY(read_filter(call, &filter, error));
    return bl_query_find(&reading->snapshot, call->arena, &filter, &call->result, error);
}

static bl_status run(cli_call *call, bl_error *error) {
    return cli_read(call, answer, error);
}

static void render(bl_buf *out, const cJSON *result) {
    cli_render_layout(out, result, bl_layout_of_find);
    cli_render_next(out, result, "--start");
}

const cli_command cli_find = {
    .name = "find",
    .group = CLI_READ,
    .summary = "list the records that pass some filters",
    .operands = "[FILTER...]",
    .globals = CLI_READING,
    .options = options,
    .help = "A FILTER is NAME=VALUE, which is the same as the option of that name, or a word for "
            "--text. A record must pass them all. Each word of a text must occur, in either letter "
            "case. A page has 25 records, or 1000 with --json.",
    .examples = "benchlog find rope attention\n"
                "benchlog find kind=run hardware=b200 operation=gemm since=2026-06\n"
                "benchlog find --state retracted --order newest",
    .run = run,
    .render = render,
};
