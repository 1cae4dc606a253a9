#include "render/header.h"

#include "base/text.h"

/* The scores that sources publish beside a run, as their own pages word them. */
static const char *native_text(bl_arena *arena, const cJSON *metrics) {
    static const struct {
        const char *key, *before, *after;
        int places;
    } scores[] = {
        {"sol_score", "SOL ", "", 4},
        {"avg_speedup", "", "× reference", 2},
        {"speedup_factor", "", "× reference", 2},
    };
    const char *text = NULL;
    for (size_t i = 0; i < BL_COUNT(scores); i++) {
        const cJSON *score = bl_json_get(metrics, scores[i].key);
        if (cJSON_IsNumber(score))
            text = bl_joined(arena, text, " · ",
                             bl_arena_printf(arena, "%s%.*f%s", scores[i].before, scores[i].places,
                                             score->valuedouble, scores[i].after));
    }
    const cJSON *faster = bl_json_get(metrics, "fast_1_count");
    const cJSON *cases = bl_json_get(metrics, "fast_1_total");
    if (faster && cases)
        text = bl_joined(arena, text, " · ",
                         bl_arena_printf(arena, "%s/%s cases faster", bl_value_text(arena, faster),
                                         bl_value_text(arena, cases)));
    return text;
}

static void add_summary(bl_layout *layout, const cJSON *answer) {
    bl_arena *arena = layout->arena;
    bl_slice unit = bl_str(bl_amount_text(arena, answer)), value;
    if (bl_take_until(&unit, ' ', &value)) {
        cJSON *headline = bl_json_put_object(arena, layout->json, "headline");
        bl_json_put(headline, "value", bl_json_new_text(arena, value));
        bl_json_put(headline, "unit", bl_json_new_text(arena, unit));
        bl_json_put_text(arena, headline, "statistic",
                         bl_statistic_text(bl_text_at(answer, "statistic")));
    }
    bl_layout_say(layout, layout->summary, "%s",
                  bl_standing_text(arena, answer, bl_count_at(answer, "size")));
    const char *order = bl_order_text(arena, answer);
    if (order)
        bl_layout_say(layout, layout->summary, "its group is ordered %s", order);
    bl_layout_say(layout, layout->summary, "%sobserved %s",
                  bl_text_at(answer, "source") ? "source-native comparison · " : "",
                  bl_day_text(arena, bl_text_at(answer, "observedAt")));
    const char *native =
        native_text(arena, bl_json_at(answer, "manifest.spec.sourceNative.metrics"));
    if (native)
        bl_layout_say(layout, layout->summary, "%s", native);
    if (bl_unchecked_text(answer))
        bl_layout_warn(layout,
                       bl_layout_say(layout, layout->summary, "%s: the harness compares no outputs",
                                     bl_unchecked_text(answer)));
}

cJSON *bl_layout_authors(bl_layout *layout, const cJSON *answer) {
    const cJSON *authors = bl_member_at(answer, "credit.authors");
    return bl_layout_row(layout, "authors", authors ? bl_names_text(layout->arena, authors) : NULL);
}

void bl_layout_project(bl_layout *layout, const cJSON *answer) {
    const char *project = bl_text_at(answer, "project");
    bl_layout_link_page(layout, bl_layout_row(layout, "project", project), "projects", project,
                        NULL);
}

static void add_hardware(bl_layout *layout, const cJSON *answer) {
    const char *hardware = bl_text_at(answer, "hardware");
    const cJSON *topology = bl_json_at(answer, "manifest.spec.topology");
    double count = (double)bl_optional_count_at(topology, "acceleratorsPerNode") *
                   (double)bl_optional_count_at(topology, "nodeCount");
    const char *text = bl_joined(
        layout->arena, count > 0 ? bl_number_text(layout->arena, count) : NULL, " × ", hardware);
    bl_layout_link_page(layout, bl_layout_row(layout, "hardware", text), "hardware", hardware,
                        NULL);
}

static void add_workload(bl_layout *layout, const cJSON *answer) {
    const cJSON *workload = bl_json_at(answer, "references.workload");
    const cJSON *metadata = bl_json_at(workload, "manifest.metadata");
    if (metadata)
        bl_layout_link(layout, bl_layout_row(layout, "workload", bl_label_text(metadata)),
                       bl_json_text(workload, "digest"));
}

/* Names are their writer's claim, a signature is proven, and the submitter is the log's word. */
static void add_people(bl_layout *layout, const cJSON *answer) {
    bl_arena *arena = layout->arena;
    const char *submitter = bl_text_at(answer, "logged.submitter");
    const cJSON *signer = bl_first_at(answer, "signers");
    if (!bl_layout_authors(layout, answer))
        bl_layout_row(layout, "authors", "the run names no author");
    if (!bl_layout_row(layout, "kernel by",
                       bl_names_text(arena, bl_member_at(answer, "credit.kernelAuthors"))) &&
        !bl_first_at(answer, "credit.authors"))
        bl_layout_project(layout, answer);
    if (!signer)
        bl_layout_row(layout, "signed by", "nobody");
    for (; signer; signer = signer->next) {
        const char *text = bl_joined(arena, bl_text_at(signer, "fingerprint"), ", no later than ",
                                     bl_text_at(signer, "witnessed"));
        bl_layout_link(layout, bl_layout_row(layout, "signed by", text),
                       bl_layout_index_ref(layout, signer));
    }
    if (submitter)
        bl_layout_row(layout, bl_flag_at(answer, "relabel") ? "relabelled by" : "submitted by",
                      bl_joined(arena, submitter, " ", "(the log's unsigned word)"));
}

static void add_findings(bl_layout *layout, const cJSON *answer) {
    static const struct {
        const char *type, *noun;
        bool warns;
    } kinds[] = {{.type = "could_not_reproduce", .noun = "failed reproduction", .warns = true},
                 {.type = "issue", .noun = "reported issue", .warns = true},
                 {.type = "regression_observed", .noun = "regression", .warns = true},
                 {.type = "reproduced", .noun = "reproduction"},
                 {.type = "environment_note", .noun = "environment note"},
                 {.type = "uncounted", .noun = "later, uncounted note", .warns = true}};
    const char *text = NULL;
    bool warns = false;
    for (size_t i = 0; i < BL_COUNT(kinds); i++) {
        uint64_t count = bl_count_at(bl_member_at(answer, "attested"), kinds[i].type);
        if (count)
            text = bl_joined(layout->arena, text, ", ",
                             bl_counted(layout->arena, count, kinds[i].noun));
        warns = warns || (count && kinds[i].warns);
    }
    cJSON *row = bl_layout_row(layout, "reports", text ? text : "no reproduction or issue yet");
    bl_layout_link_page(layout, row, "section", text ? "notes" : NULL, NULL);
    bl_layout_warn(layout, warns ? row : NULL);
}

void bl_layout_run_header(bl_layout *layout, const cJSON *answer) {
    add_summary(layout, answer);
    add_hardware(layout, answer);
    add_workload(layout, answer);
    add_people(layout, answer);
    add_findings(layout, answer);
}
