#include "convert/format.h"

#include "convert/flashinfer.h"
#include "convert/google_benchmark.h"
#include "convert/hyperfine.h"
#include "convert/liger.h"
#include "convert/nvbench.h"
#include "convert/pytest_benchmark.h"
#include "convert/triton.h"
#include "convert/vllm.h"
#include "input/cut.h"
#include "input/page.h"

#include <stdio.h>

/* The first that matches is taken. pytest's parameters may have any key, so it comes first. */
static const bl_harness_format *const formats[] = {
    &bl_pytest_benchmark_format,
    &bl_nvbench_format,
    &bl_google_benchmark_format,
    &bl_hyperfine_format,
    &bl_vllm_format,
    &bl_flashinfer_format,
    &bl_liger_format,
    &bl_triton_format,
};

typedef struct {
    bl_harness_file *file;
    const char *list;
    bl_value_visitor *visit;
    void *context;
} walk;

static bl_status walk_root(void *context, const cJSON *root, bl_error *error) {
    const walk *over = context;
    over->file->root = root;
    return bl_loose_each(over->file->name, bl_json_get(root, over->list), over->visit,
                         over->context, error);
}

bl_status bl_harness_each(bl_harness_file *file, const char *list, bl_value_visitor *visit,
                          void *context, bl_error *error) {
    walk over = {.file = file, .list = list, .visit = visit, .context = context};
    return bl_loose_read(file->name, file->text, walk_root, &over, error);
}

bool bl_harness_has_key(bl_slice head, const char *key) {
    char quoted[64];
    (void)snprintf(quoted, sizeof quoted, "\"%s\"", key);
    for (bl_slice rest = bl_loose_start(head); rest.size > 0;) {
        rest = bl_slice_part(rest, bl_offset_of(rest, quoted) + strlen(quoted), SIZE_MAX);
        if (bl_slice_starts(bl_skip_any(rest, " \t\r\n"), ":"))
            return true;
    }
    return false;
}

bool bl_harness_ruled_out(bl_slice head) {
    bool manifest =
        bl_slice_contains(head, "apiVersion") &&
        (bl_slice_contains(head, "kernelindex.dev") || bl_slice_contains(head, "benchlog"));
    bool export = bl_harness_has_key(head, "table") && bl_harness_has_key(head, "row");
    /* pytest's parameters may have any name and value. */
    return (manifest || export) && !bl_harness_has_key(head, "machine_info");
}

const bl_harness_format *bl_harness_find(bl_slice head, const char *name) {
    const bl_harness_format *named = NULL;
    if (!name && (bl_harness_ruled_out(head) || bl_page_sniff(head)))
        return NULL;
    for (size_t i = 0; i < BL_COUNT(formats); i++) {
        if (name && strcmp(name, formats[i]->name) != 0)
            continue;
        if (formats[i]->matches(head))
            return formats[i];
        named = name ? formats[i] : NULL;
    }
    return named;
}
