/* The sheet of one record. */
#include "view/run.h"

#include "base/text.h"
#include "record/facts.h"

static void add_plain(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *reference = NULL;
    bl_sheet_section(sheet, "identity", "Identity");
    bl_sheet_row(sheet, "kind", bl_json_text(answer, "manifest.kind"));
    bl_sheet_fields(sheet, bl_json_at(answer, "manifest.metadata"), " title ");
    cJSON_ArrayForEach (reference, bl_json_get(answer, "references"))
        bl_sheet_reference(sheet, reference);
    bl_sheet_row(sheet, "digest", bl_json_text(answer, "digest"));
    if (!sheet->rows->child) {
        bl_sheet_say(sheet, sheet->rows, "This entry is not a manifest.");
        return;
    }
    bl_sheet_section(sheet, "spec", "Specification");
    bl_sheet_fields(sheet, bl_json_at(answer, "manifest.spec"), "");
}

static void add_notes(bl_sheet *sheet, const cJSON *attestations) {
    bl_arena *arena = sheet->arena;
    const cJSON *attestation = NULL;
    bl_sheet_section(sheet, "notes", "Replications and notes");
    cJSON_ArrayForEach (attestation, attestations) {
        const cJSON *spec = bl_json_at(attestation, "manifest.spec");
        const cJSON *latency = bl_json_get(spec, "observedLatencyNs");
        const char *text = bl_attestation_text(arena, spec);
        bl_sheet_link(sheet, bl_sheet_row(sheet, bl_json_text(spec, "type"), text),
                      bl_json_text(attestation, "digest"));
        if (latency)
            bl_sheet_row(sheet, "· observed", bl_latency_text(arena, latency));
        bl_sheet_row(sheet, "· environment", bl_json_text(spec, "environment"));
        bl_sheet_row(sheet, "· evidence", bl_json_text(spec, "evidenceUrl"));
    }
    bl_sheet_say(sheet, sheet->rows, "%s",
                 attestations->child ? "Attestations never change a rank or an evidence level."
                                     : "No attestations yet.");
}

static void add_corrections(bl_sheet *sheet, const cJSON *corrections, const cJSON *supersedes) {
    bl_arena *arena = sheet->arena;
    const cJSON *correction = NULL;
    if (corrections->child || supersedes->child)
        bl_sheet_section(sheet, "corrections", "Corrections");
    cJSON_ArrayForEach (correction, corrections) {
        const cJSON *spec = bl_json_at(correction, "manifest.spec");
        cJSON *row =
            bl_sheet_row(sheet, bl_correction_state(spec), bl_correction_text(arena, spec));
        cJSON *alert = bl_sheet_say(sheet, sheet->alerts, "%s", bl_correction_alarm(arena, spec));
        bl_sheet_link(sheet, row, bl_json_text(correction, "digest"));
        bl_sheet_link(sheet, alert, bl_json_text(spec, "replacementDigest"));
    }
    cJSON_ArrayForEach (correction, supersedes) {
        const cJSON *spec = bl_json_at(correction, "manifest.spec");
        const char *older = bl_json_text(spec, "subjectDigest");
        const char *text = bl_arena_printf(arena, "%s: %s", bl_digest_short(arena, older),
                                           bl_correction_text(arena, spec));
        bl_sheet_link(sheet, bl_sheet_row(sheet, "supersedes", text), older);
    }
}

static void add_relabels(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *label = bl_json_get(answer, "relabels")->child;
    if (!label)
        return;
    bl_sheet_section(sheet, "relabels", "Relabels");
    bl_sheet_say(sheet, sheet->rows,
                 "These entries differ only in metadata. The digest means the first.");
    bl_sheet_table(sheet, "#entry|name|title");
    for (; label; label = label->next) {
        const char *ref = bl_sheet_index_ref(sheet, label);
        bl_sheet_line(sheet, bl_count_at(label, "index") == bl_count_at(answer, "index"));
        bl_sheet_link(sheet, bl_sheet_cell(sheet, ref), ref);
        bl_sheet_cell(sheet, bl_json_text(label, "name"));
        bl_sheet_cell(sheet, bl_json_text(label, "title"));
    }
}

static void add_log(bl_sheet *sheet, const cJSON *answer) {
    bl_arena *arena = sheet->arena;
    const cJSON *logged = bl_json_get(answer, "logged");
    const char *submitter = bl_json_text(logged, "submitter");
    const char *witnessed = bl_json_text(logged, "witnessed");
    bl_sheet_section(sheet, "log", "In the log");
    bl_sheet_row(sheet, "entry",
                 bl_arena_printf(arena, "%s of %s, first signed at size %s",
                                 bl_sheet_index_ref(sheet, answer), bl_json_text(answer, "origin"),
                                 bl_grouped(bl_count_at(logged, "size")).text));
    if (bl_json_text(logged, "time"))
        bl_sheet_row(sheet, "first logged",
                     bl_arena_printf(arena, "%s%s%s (the log's unsigned word)",
                                     bl_json_text(logged, "time"), submitter ? " by " : "",
                                     submitter ? submitter : ""));
    if (witnessed)
        bl_sheet_row(
            sheet, "witnessed",
            bl_arena_printf(arena, "logged no later than %s (proven by cosignatures)", witnessed));
    /* Not a link: until the log has a permalink base, nothing may be served there. */
    if (bl_json_text(answer, "permalink"))
        bl_json_put_text(arena,
                         bl_sheet_say(sheet, sheet->rows, "%s", bl_json_text(answer, "permalink")),
                         "label", "permalink");
}

cJSON *bl_sheet_of_show(bl_arena *arena, const cJSON *answer) {
    bl_sheet sheet = bl_sheet_new(arena, bl_label_text(answer));
    const char *flaw = bl_json_text(answer, "flaw");
    if (flaw)
        bl_sheet_say(&sheet, sheet.alerts, "This version does not fully understand the entry: %s",
                     flaw);
    if (bl_kind_is_run(bl_kind_named(bl_json_text(answer, "kind")))) {
        bl_sheet_run(&sheet, answer);
        add_notes(&sheet, bl_json_get(answer, "attestations"));
        add_corrections(&sheet, bl_json_get(answer, "corrections"),
                        bl_json_get(answer, "supersedes"));
    } else {
        add_plain(&sheet, answer);
    }
    add_relabels(&sheet, answer);
    add_log(&sheet, answer);
    return sheet.json;
}
