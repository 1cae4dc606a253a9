/* A record's page: its permalink. */

#include "web/record.h"

#include "base/clock.h"
#include "query/cite.h"
#include "query/rank.h"
#include "query/show.h"
#include "render/record.h"
#include "render/reference.h"
#include "web/form.h"
#include "web/path.h"
#include "web/plot.h"
#include "json/write.h"

#define LIST_SIZE 100

static void put_buf(bl_arena *arena, cJSON *parent, const char *key, bl_buf *text) {
    bl_json_put(parent, key, bl_json_new_text(arena, bl_buf_slice(text)));
    bl_buf_free(text);
}

/* A kernel run is shown as the bundle that `import` and `verify` read. */
static void put_manifest(const bl_page_context *context, const bl_record *record,
                         const cJSON *answer) {
    static const char *const siblings[] = {"protocol", "environment"};
    bl_arena *arena = context->arena;
    cJSON *bundle = bl_json_new(arena, cJSON_Object);
    const cJSON *manifest = bl_json_put(bundle, "run", bl_json_copy(arena, record->manifest));
    for (size_t i = 0; i < BL_COUNT(siblings); i++) {
        const cJSON *reference = bl_json_get(bl_json_get(answer, "references"), siblings[i]);
        if (cJSON_IsObject(bl_json_get(reference, "manifest")))
            bl_json_put(bundle, siblings[i],
                        bl_json_copy(arena, bl_json_get(reference, "manifest")));
    }
    bl_buf text = {0};
    bl_json_write_indented(&text, record->kind == BL_KIND_RUN ? bundle : manifest);
    put_buf(arena, context->model, "manifest", &text);
}

/* The page stands without a citation, and says why it has none. */
static void put_citation(const bl_page_context *context, const bl_logged *entry) {
    bl_arena *arena = context->arena;
    bl_cite_options options = {.now = bl_clock_now()};
    cJSON *answer = NULL;
    bl_error error;
    if (bl_query_cite(context->snapshot, arena, entry, &options, &answer, &error) != BL_OK) {
        bl_json_put_text(arena, context->model, "uncited", error.message);
        return;
    }
    cJSON *formats = bl_json_put_array(arena, answer, "formats");
    const bl_cite_format *format = NULL;
    for (size_t i = 0; (format = bl_cite_format_at(i)); i++) {
        bl_buf text = {0};
        format->write(&text, arena, answer);
        cJSON *shown = bl_json_put_object(arena, formats, NULL);
        bl_json_put_text(arena, shown, "name", format->name);
        bl_json_put_text(arena, shown, "label", format->label);
        bl_json_put_bool(arena, shown, "open", strcmp(format->name, "text") == 0);
        put_buf(arena, shown, "text", &text);
    }
    const bl_tree *tree = &context->snapshot->head.checkpoint.tree;
    bl_json_put_base64(arena, answer, "root", &tree->root);
    bl_json_put(answer, "path", bl_path_figure(arena, entry->index, tree->size));
    bl_json_put(context->model, "cite", answer);
}

/* What only a run has: its group's plot, and forms under its notes. */
static bl_status put_run(const bl_page_context *context, const bl_logged *run, cJSON *layout,
                         bl_error *error) {
    bl_arena *arena = context->arena;
    cJSON *group = NULL, *section = NULL;
    bl_group_page page = {.limit = 1};
    BL_TRY(bl_query_group(context->snapshot, arena, run, &page, &group, error));
    bl_group_figure_put(arena, context->model, group);
    bl_json_put(context->model, "group", group);

    const char *digest = bl_json_text(context->model, "record.digest");
    const char *leader = bl_json_text(context->model, "record.leader");
    bl_json_put_bool(arena, context->model, "trails", leader && strcmp(leader, digest) != 0);
    cJSON_ArrayForEach (section, bl_json_get(layout, "sections")) {
        if (strcmp(bl_json_text(section, "id"), "notes") == 0)
            bl_forms_put(arena, section, digest);
    }
    return BL_OK;
}

bl_status bl_record_page(bl_page_context *context, bl_error *error) {
    bl_logged entry;
    cJSON *answer = NULL;
    BL_TRY(bl_page_context_resolve(context, context->ref, false, &entry, error));
    bl_show_options options = {.limit = LIST_SIZE};
    BL_TRY(bl_offset_read(context, &options.offset, error));
    BL_TRY(bl_query_record(context->snapshot, context->arena, &entry, &options, &answer, error));
    bl_json_put_bool(context->arena, context->model, "continued", options.offset > 0);
    cJSON *layout = bl_layout_put(context, bl_layout_of_show(context->arena, answer));
    bl_json_put(context->model, "record", answer);
    if (entry.record.manifest)
        put_manifest(context, &entry.record, answer);
    put_citation(context, &entry);
    return bl_kind_is_run(entry.record.kind) ? put_run(context, &entry, layout, error) : BL_OK;
}
