#include "view/run.h"

#include "record/facts.h"

static const cJSON *spec_of(const cJSON *answer, const char *role) {
    return bl_json_at(bl_json_get(bl_member_at(answer, "references"), role), "manifest.spec");
}

static const char *joined(bl_arena *arena, const char *a, const char *between, const char *b) {
    if (a && b)
        return bl_arena_printf(arena, "%s%s%s", a, between, b);
    return a ? a : b;
}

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
            text = joined(arena, text, " · ",
                          bl_arena_printf(arena, "%s%.*f%s", scores[i].before, scores[i].places,
                                          score->valuedouble, scores[i].after));
    }
    const cJSON *faster = bl_json_get(metrics, "fast_1_count");
    const cJSON *cases = bl_json_get(metrics, "fast_1_total");
    if (faster && cases)
        text = joined(arena, text, " · ",
                      bl_arena_printf(arena, "%s/%s cases faster", bl_value_text(arena, faster),
                                      bl_value_text(arena, cases)));
    return text;
}

static void add_summary(bl_sheet *sheet, const cJSON *answer, const cJSON *spec) {
    bl_arena *arena = sheet->arena;
    bl_slice unit = bl_str(bl_amount_text(arena, answer)), value;
    if (bl_take_until(&unit, ' ', &value)) {
        cJSON *headline = bl_json_put_object(arena, sheet->json, "headline");
        bl_json_put(headline, "value", bl_json_new_text(arena, value));
        bl_json_put(headline, "unit", bl_json_new_text(arena, unit));
        bl_json_put_text(arena, headline, "statistic", bl_text_at(answer, "statistic"));
    }
    bl_sheet_say(sheet, sheet->summary, "%s",
                 bl_standing_text(arena, answer, bl_count_at(answer, "size")));
    bl_sheet_say(sheet, sheet->summary, "%sobserved %s",
                 bl_text_at(answer, "source") ? "source-native comparison · " : "",
                 bl_day_text(arena, bl_text_at(answer, "observedAt")));
    const char *native = native_text(arena, bl_json_at(spec, "sourceNative.metrics"));
    if (native)
        bl_sheet_say(sheet, sheet->summary, "%s", native);
}

static void add_reference(bl_sheet *sheet, const char *label, const cJSON *reference) {
    const cJSON *metadata = bl_json_at(reference, "manifest.metadata");
    const char *digest = bl_json_text(reference, "digest");
    if (metadata)
        bl_sheet_link(sheet, bl_sheet_row(sheet, label, bl_label_text(metadata)), digest);
    else if (digest)
        bl_sheet_row(sheet, label, joined(sheet->arena, digest, " ", "(not in this log)"));
}

void bl_sheet_reference(bl_sheet *sheet, const cJSON *reference) {
    if (reference)
        add_reference(sheet, reference->string, reference);
}

void bl_sheet_credit(bl_sheet *sheet, const cJSON *answer) {
    if (!bl_member_at(answer, "credit"))
        return;
    bl_sheet_row(sheet, "authors",
                 bl_names_text(sheet->arena, bl_member_at(answer, "credit.authors")));
    bl_sheet_row(sheet, "kernel by",
                 bl_names_text(sheet->arena, bl_member_at(answer, "credit.kernelAuthors")));
}

/* Whoever has seen a run can log the implementation that it lacks, under any name. */
static void add_implementation(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *reference = bl_json_at(answer, "references.implementation");
    bl_sheet_reference(sheet, reference);
    if (reference && bl_count_at(reference, "index") > bl_count_at(answer, "credit.index"))
        bl_sheet_say(sheet, sheet->rows,
                     "The implementation was logged after this run, so anyone may have chosen its "
                     "title and authors.");
}

static void add_identity(bl_sheet *sheet, const cJSON *answer, const cJSON *spec) {
    const cJSON *revision = bl_json_get(spec_of(answer, "implementation"), "projectRevision");
    const char *key = bl_text_at(answer, "comparisonKey");
    bl_sheet_section(sheet, "identity", "Identity");
    bl_sheet_credit(sheet, answer);
    add_implementation(sheet, answer);
    bl_sheet_row(sheet, "project", bl_text_at(answer, "project"));
    bl_sheet_row(sheet, "revision",
                 joined(sheet->arena, bl_json_text(revision, "version"), " · ",
                        bl_json_text(revision, "commit")));
    bl_sheet_row(sheet, "repository", bl_json_text(revision, "repository"));
    bl_sheet_reference(sheet, bl_json_at(answer, "references.operation"));
    bl_sheet_row(sheet, "comparison key",
                 key ? key : "unknown: a record that it depends on is not in this log");
    bl_sheet_row(sheet, "evidence", bl_evidence_text(sheet->arena, answer));
    bl_sheet_row(sheet, "source", bl_text_at(answer, "source"));
    bl_sheet_row(sheet, "external id", bl_json_text(spec, "sourceNative.externalId"));
    bl_sheet_fields(sheet, bl_json_get(spec, "sourceNative"), " source externalId metrics ");
    bl_sheet_fields(sheet, bl_json_at(answer, "manifest.metadata"), " title authors sourceRefs ");
    bl_sheet_row(sheet, "digest", bl_text_at(answer, "digest"));
}

/* Starts the section about a reference, and gives its spec, or NULL. */
static const cJSON *open_reference(bl_sheet *sheet, const cJSON *answer, const char *role,
                                   const char *title) {
    bl_sheet_section(sheet, role, title);
    add_reference(sheet, "record", bl_json_get(bl_member_at(answer, "references"), role));
    return spec_of(answer, role);
}

static void add_correctness(bl_sheet *sheet, const cJSON *spec) {
    const char *status = bl_json_text(spec, "status");
    bl_sheet_section(sheet, "correctness", "Correctness");
    if (strcmp(status, "passed") == 0 && !bl_json_get(spec, "correctness")) {
        bl_sheet_say(sheet, sheet->rows,
                     "Marked passed; the run publishes no correctness figures.");
        return;
    }
    bl_sheet_row(sheet, "status", status);
    bl_sheet_fields(sheet, bl_json_get(spec, "correctness"), "");
}

static void add_workload(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *workload = open_reference(sheet, answer, "workload", "Workload");
    const cJSON *cases = bl_json_get(workload, "cases"), *axes = bl_json_get(workload, "axes");
    int count = cJSON_GetArraySize(cases);
    if (cases)
        bl_sheet_row(sheet, "cases",
                     bl_arena_printf(sheet->arena, "suite of %d case%s · %s %s", count,
                                     count == 1 ? "" : "s",
                                     bl_json_text(workload, "aggregation.statistic"),
                                     bl_json_text(workload, "aggregation.metric")));
    if (axes)
        bl_sheet_row(sheet, "axes", bl_value_text(sheet->arena, axes));
    bl_sheet_fields(sheet, workload, " cases aggregation axes operationSpecDigest ");
}

static void add_measurements(bl_sheet *sheet, const cJSON *spec) {
    bl_arena *arena = sheet->arena;
    const cJSON *part = NULL;
    bl_sheet_section(sheet, "measurements", "Measurements");
    cJSON_ArrayForEach (part, bl_json_at(spec, "timing.latencyNs"))
        bl_sheet_row(sheet, joined(arena, "latency", " · ", part->string),
                     bl_latency_text(arena, part));
    bl_sheet_fields(sheet, bl_json_get(spec, "timing"), " latencyNs primaryStatistic rawSamples ");
    cJSON_ArrayForEach (part, bl_json_get(spec, "measurements")) {
        bl_measure measure = bl_measure_of(part);
        const cJSON *samples = bl_json_get(part, "sampleCount");
        bl_sheet_row(sheet, joined(arena, measure.metric, " · ", measure.statistic),
                     joined(arena, bl_measure_text(arena, &measure),
                            " · samples: ", samples ? bl_value_text(arena, samples) : NULL));
    }
    const cJSON *native = bl_json_at(spec, "sourceNative.metrics");
    if (native)
        bl_sheet_row(sheet, "source's own", bl_value_text(arena, native));
    if (!sheet->rows->child)
        bl_sheet_say(sheet, sheet->rows, "The run has no measurement.");
}

static void add_harness(bl_sheet *sheet, const cJSON *harness) {
    bl_sheet_row(
        sheet, "harness",
        joined(sheet->arena, bl_json_text(harness, "name"), " ", bl_json_text(harness, "version")));
    bl_sheet_fields(sheet, harness, " name version ");
}

static void add_protocol(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *protocol = open_reference(sheet, answer, "protocol", "Protocol");
    add_harness(sheet, bl_json_get(protocol, "harness"));
    bl_sheet_fields(sheet, bl_json_get(protocol, "measurement"), "");
    bl_sheet_fields(sheet, protocol, " harness measurement ");
}

static void add_environment(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *environment = open_reference(sheet, answer, "environment", "Environment");
    const cJSON *hardware = bl_json_get(environment, "hardware");
    if (hardware)
        bl_sheet_row(sheet, "gpu",
                     bl_arena_printf(sheet->arena, "%s (%s)", bl_json_text(hardware, "product"),
                                     bl_json_text(hardware, "architecture")));
    bl_sheet_fields(sheet, hardware, " product architecture ");
    bl_sheet_fields(sheet, bl_json_get(environment, "software"), "");
    bl_sheet_fields(sheet, bl_json_get(environment, "settings"), "");
    bl_sheet_fields(sheet, environment, " hardware software settings ");
}

static void add_artifacts(bl_sheet *sheet, const cJSON *answer, const cJSON *spec) {
    const cJSON *source = bl_json_get(spec_of(answer, "implementation"), "source"), *link = NULL;
    bl_sheet_section(sheet, "artifacts", "Artifacts");
    bl_sheet_fields(sheet, bl_json_get(spec, "timing"), " latencyNs primaryStatistic samples ");
    bl_sheet_fields(sheet, bl_json_get(spec, "evidence"), "");
    if (source)
        bl_sheet_row(sheet, "source code", bl_value_text(sheet->arena, source));
    cJSON_ArrayForEach (link, bl_json_at(answer, "manifest.metadata.sourceRefs"))
        bl_sheet_row(sheet, "published at", bl_json_text(link, "url"));
    if (!sheet->rows->child)
        bl_sheet_say(sheet, sheet->rows, "No artifacts were published with this run.");
}

static void add_serving(bl_sheet *sheet, const cJSON *answer, const cJSON *spec) {
    bl_sheet_fields(sheet, open_reference(sheet, answer, "model", "Model"), "");
    add_workload(sheet, answer);
    add_measurements(sheet, spec);
    bl_sheet_fields(sheet, open_reference(sheet, answer, "configuration", "Configuration"),
                    " stackDigest ");
    bl_sheet_reference(sheet, bl_json_at(answer, "references.stack"));
    bl_sheet_fields(sheet, spec_of(answer, "stack"), "");
    bl_sheet_section(sheet, "protocol", "Protocol");
    add_harness(sheet, bl_json_get(spec, "harness"));
    bl_sheet_fields(sheet, spec,
                    " configurationDigest harness measurements modelDigest observedAt "
                    "sourceNative topology workloadDigest ");
    bl_sheet_section(sheet, "environment", "Environment");
    bl_sheet_fields(sheet, bl_json_get(spec, "topology"), "");
}

void bl_sheet_run(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *spec = bl_json_at(answer, "manifest.spec");
    add_summary(sheet, answer, spec);
    add_identity(sheet, answer, spec);
    if (bl_kind_named(bl_text_at(answer, "kind")) == BL_KIND_SERVING_RUN) {
        add_serving(sheet, answer, spec);
    } else {
        add_correctness(sheet, spec);
        add_workload(sheet, answer);
        add_measurements(sheet, spec);
        add_protocol(sheet, answer);
        add_environment(sheet, answer);
    }
    add_artifacts(sheet, answer, spec);
}
