#include "benchlog/common/long_report.h"

#include "base/file.h"
#include "cli/output.h"
#include "import/spool.h"
#include "json/write.h"

typedef struct {
    const cJSON *array; /* in the report's JSON, where it stays empty */
    bl_spool text;      /* what belongs between its brackets */
    bool started;
} list;

struct cli_long_report {
    list lists[BL_VERDICT_COUNT];
    bl_buf scratch;
    bl_error failure;
};

static void write_json(bl_buf *out, const cJSON *value) {
    bl_json_write_line(out, value);
    bl_buf_truncate(out, out->size - 1);
}

static void keep_line(void *context, bl_verdict verdict, const cJSON *line) {
    cli_long_report *self = context;
    list *lines = &self->lists[verdict];
    if (self->failure.status != BL_OK)
        return;
    bl_buf_truncate(&self->scratch, 0);
    bl_buf_add_str(&self->scratch, lines->started ? "," : "");
    write_json(&self->scratch, line);
    lines->started = true;
    self->failure.status = bl_spool_add(&lines->text, bl_buf_slice(&self->scratch), &self->failure);
}

bl_status cli_long_report_check(const cli_long_report *lines, bl_error *error) {
    if (lines->failure.status == BL_OK)
        return BL_OK;
    *error = lines->failure;
    return bl_error_prefix(error, "the report is too long to keep without a scratch file; set "
                                  "TMPDIR, or leave out --json");
}

static bl_status print_chunk(void *call, bl_slice chunk, bl_error *error) {
    return cli_print(call, chunk, error);
}

static const bl_spool *text_of(const cli_long_report *self, const cJSON *member) {
    for (size_t i = 0; i < BL_VERDICT_COUNT; i++)
        if (self->lists[i].array == member)
            return &self->lists[i].text;
    return NULL;
}

static bl_status print_members(cli_long_report *self, cli_call *call, bl_error *error) {
    bl_buf *out = &self->scratch;
    bl_buf_truncate(out, 0);
    bl_buf_add_byte(out, '{');
    for (const cJSON *member = call->result->child; member; member = member->next) {
        const bl_spool *text = text_of(self, member);
        bl_buf_printf(out, "\"%s\":%s", member->string, text ? "[" : "");
        if (text) {
            BL_TRY(cli_print(call, bl_buf_slice(out), error));
            BL_TRY(bl_spool_each(text, print_chunk, call, error));
            bl_buf_truncate(out, 0);
            bl_buf_add_byte(out, ']');
        } else {
            write_json(out, member);
        }
        bl_buf_add_str(out, member->next ? "," : "}\n");
    }
    return cli_print(call, bl_buf_slice(out), error);
}

static bl_status print(void *context, cli_call *call, bl_error *error) {
    cli_long_report *self = context;
    bl_status status = print_members(self, call, error);
    for (size_t i = 0; i < BL_VERDICT_COUNT; i++)
        bl_spool_clear(&self->lists[i].text);
    bl_buf_free(&self->scratch);
    return status;
}

cli_long_report *cli_long_report_start(cli_call *call, bl_report *report) {
    cli_long_report *self = bl_arena_alloc(call->arena, 1, sizeof *self);
    for (bl_verdict verdict = 0; verdict < BL_VERDICT_COUNT; verdict++)
        self->lists[verdict] = (list){.array = bl_report_lines(report, verdict),
                                      .text = {.folder = bl_scratch_folder()}};
    bl_report_divert(report, keep_line, self);
    call->json_printer = (cli_json_printer){.print = print, .context = self};
    return self;
}
