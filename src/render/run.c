#include "render/run.h"

#include "record/facts.h"
#include "render/header.h"

static const cJSON *spec_of(const cJSON *answer, const char *role) {
    return bl_json_at(bl_json_get(bl_member_at(answer, "references"), role), "manifest.spec");
}

static void add_reference(bl_layout *layout, const char *label, const cJSON *reference) {
    const cJSON *metadata = bl_json_at(reference, "manifest.metadata");
    const char *digest = bl_json_text(reference, "digest");
    if (metadata)
        bl_layout_link(layout, bl_layout_row(layout, label, bl_label_text(metadata)), digest);
    else if (digest)
        bl_layout_row(layout, label, bl_joined(layout->arena, digest, " ", "(not in this log)"));
}

void bl_layout_reference(bl_layout *layout, const cJSON *reference) {
    if (reference)
        add_reference(layout, reference->string, reference);
}

/* Whoever has seen a run can log the implementation that it lacks, under any name. */
static void add_implementation(bl_layout *layout, const cJSON *answer) {
    const cJSON *reference = bl_json_at(answer, "references.implementation");
    bl_layout_reference(layout, reference);
    if (reference && bl_count_at(reference, "index") > bl_count_at(answer, "credit.index"))
        bl_layout_say(layout, layout->rows,
                      "The implementation was logged after this run, so anyone may have chosen its "
                      "title and authors.");
}

static void add_identity(bl_layout *layout, const cJSON *answer, const cJSON *spec) {
    const cJSON *revision = bl_json_get(spec_of(answer, "implementation"), "projectRevision");
    const char *key = bl_text_at(answer, "comparisonKey");
    bl_layout_section(layout, "identity", "Identity");
    add_implementation(layout, answer);
    bl_layout_project(layout, answer);
    bl_layout_row(layout, "revision",
                  bl_joined(layout->arena, bl_json_text(revision, "version"), " · ",
                            bl_json_text(revision, "commit")));
    bl_layout_row(layout, "repository", bl_json_text(revision, "repository"));
    bl_layout_reference(layout, bl_json_at(answer, "references.operation"));
    bl_layout_row(layout, "comparison key",
                  key ? key : "unknown: a record that it depends on is not in this log");
    bl_layout_row(layout, "evidence", bl_evidence_text(layout->arena, answer));
    bl_layout_row(layout, "source", bl_text_at(answer, "source"));
    bl_layout_row(layout, "external id", bl_json_text(spec, "sourceNative.externalId"));
    bl_layout_fields(layout, bl_json_get(spec, "sourceNative"), " source externalId metrics ");
    bl_layout_fields(layout, bl_json_at(answer, "manifest.metadata"), " title authors sourceRefs ");
    bl_layout_row(layout, "digest", bl_text_at(answer, "digest"));
}

/* Starts the section about a reference, and gives its spec, or NULL. */
static const cJSON *open_reference(bl_layout *layout, const cJSON *answer, const char *role,
                                   const char *title) {
    bl_layout_section(layout, role, title);
    add_reference(layout, "record", bl_json_get(bl_member_at(answer, "references"), role));
    return spec_of(answer, role);
}

static void add_correctness(bl_layout *layout, const cJSON *answer, const cJSON *spec) {
    const char *status = bl_json_text(spec, "status");
    bl_layout_section(layout, "correctness", "Correctness");
    if (bl_unchecked_text(answer)) {
        bl_layout_say(
            layout, layout->rows,
            "The harness compares no outputs, so \"passed\" says only that the run finished.");
    } else if (strcmp(status, "passed") == 0 && !bl_json_get(spec, "correctness")) {
        bl_layout_say(layout, layout->rows,
                      "Marked passed; the run publishes no correctness figures.");
        return;
    }
    bl_layout_row(layout, "status", status);
    bl_layout_fields(layout, bl_json_get(spec, "correctness"), "");
}

static void add_workload(bl_layout *layout, const cJSON *answer) {
    const cJSON *workload = open_reference(layout, answer, "workload", "Workload");
    const cJSON *cases = bl_json_get(workload, "cases"), *axes = bl_json_get(workload, "axes");
    int count = cJSON_GetArraySize(cases);
    if (cases)
        bl_layout_row(
            layout, "cases",
            bl_arena_printf(layout->arena, "suite of %d case%s · %s", count, count == 1 ? "" : "s",
                            bl_metric_text(layout->arena,
                                           bl_json_text(workload, "aggregation.metric"),
                                           bl_json_text(workload, "aggregation.statistic"))));
    if (axes)
        bl_layout_row(layout, "axes", bl_value_text(layout->arena, axes));
    bl_layout_fields(layout, workload, " cases aggregation axes operationSpecDigest ");
}

static void add_measurements(bl_layout *layout, const cJSON *spec) {
    bl_arena *arena = layout->arena;
    const cJSON *part = NULL;
    bl_layout_section(layout, "measurements", "Measurements");
    cJSON_ArrayForEach (part, bl_json_at(spec, "timing.latencyNs"))
        bl_layout_row(layout, bl_joined(arena, "latency", " · ", part->string),
                      bl_latency_text(arena, part));
    bl_layout_fields(layout, bl_json_get(spec, "timing"),
                     " latencyNs primaryStatistic rawSamples ");
    cJSON_ArrayForEach (part, bl_json_get(spec, "measurements")) {
        bl_measure measure = bl_measure_of(part);
        const cJSON *samples = bl_json_get(part, "sampleCount");
        bl_layout_row(layout,
                      bl_joined(arena, bl_metric_text(arena, measure.metric, NULL), " · ",
                                bl_statistic_text(measure.statistic)),
                      bl_joined(arena, bl_quantity_text(arena, measure.value, measure.unit),
                                " · samples: ", samples ? bl_value_text(arena, samples) : NULL));
    }
    const cJSON *native = bl_json_at(spec, "sourceNative.metrics");
    if (native)
        bl_layout_row(layout, "source's own", bl_value_text(arena, native));
    if (!layout->rows->child)
        bl_layout_say(layout, layout->rows, "The run has no measurement.");
}

static void add_harness(bl_layout *layout, const cJSON *harness) {
    bl_layout_row(layout, "harness",
                  bl_joined(layout->arena, bl_json_text(harness, "name"), " ",
                            bl_json_text(harness, "version")));
    bl_layout_fields(layout, harness, " name version ");
}

static void add_protocol(bl_layout *layout, const cJSON *answer) {
    const cJSON *protocol = open_reference(layout, answer, "protocol", "Protocol");
    add_harness(layout, bl_json_get(protocol, "harness"));
    bl_layout_fields(layout, bl_json_get(protocol, "measurement"), "");
    bl_layout_fields(layout, protocol, " harness measurement ");
}

static void add_environment(bl_layout *layout, const cJSON *answer) {
    const cJSON *environment = open_reference(layout, answer, "environment", "Environment");
    const cJSON *hardware = bl_json_get(environment, "hardware");
    if (hardware)
        bl_layout_row(layout, "gpu",
                      bl_arena_printf(layout->arena, "%s (%s)", bl_json_text(hardware, "product"),
                                      bl_json_text(hardware, "architecture")));
    bl_layout_fields(layout, hardware, " product architecture ");
    bl_layout_fields(layout, bl_json_get(environment, "software"), "");
    bl_layout_fields(layout, bl_json_get(environment, "settings"), "");
    bl_layout_fields(layout, environment, " hardware software settings ");
}

static void add_artifacts(bl_layout *layout, const cJSON *answer, const cJSON *spec) {
    const cJSON *source = bl_json_get(spec_of(answer, "implementation"), "source"), *link = NULL;
    bl_layout_section(layout, "artifacts", "Artifacts");
    bl_layout_fields(layout, bl_json_get(spec, "timing"), " latencyNs primaryStatistic samples ");
    bl_layout_fields(layout, bl_json_get(spec, "evidence"), "");
    if (source)
        bl_layout_row(layout, "source code", bl_value_text(layout->arena, source));
    cJSON_ArrayForEach (link, bl_json_at(answer, "manifest.metadata.sourceRefs"))
        bl_layout_row(layout, "published at", bl_json_text(link, "url"));
    if (!layout->rows->child)
        bl_layout_say(layout, layout->rows, "No artifacts were published with this run.");
}

static void add_serving(bl_layout *layout, const cJSON *answer, const cJSON *spec) {
    bl_layout_fields(layout, open_reference(layout, answer, "model", "Model"), "");
    add_workload(layout, answer);
    add_measurements(layout, spec);
    bl_layout_fields(layout, open_reference(layout, answer, "configuration", "Configuration"),
                     " stackDigest ");
    bl_layout_reference(layout, bl_json_at(answer, "references.stack"));
    bl_layout_fields(layout, spec_of(answer, "stack"), "");
    bl_layout_section(layout, "protocol", "Protocol");
    add_harness(layout, bl_json_get(spec, "harness"));
    bl_layout_fields(layout, spec,
                     " configurationDigest harness measurements modelDigest observedAt "
                     "sourceNative topology workloadDigest ");
    bl_layout_section(layout, "environment", "Environment");
    bl_layout_fields(layout, bl_json_get(spec, "topology"), "");
}

void bl_layout_run(bl_layout *layout, const cJSON *answer) {
    const cJSON *spec = bl_json_at(answer, "manifest.spec");
    bl_layout_run_header(layout, answer);
    add_identity(layout, answer, spec);
    if (bl_kind_named(bl_text_at(answer, "kind")) == BL_KIND_SERVING_RUN) {
        add_serving(layout, answer, spec);
    } else {
        add_correctness(layout, answer, spec);
        add_workload(layout, answer);
        add_measurements(layout, spec);
        add_protocol(layout, answer);
        add_environment(layout, answer);
    }
    add_artifacts(layout, answer, spec);
}
