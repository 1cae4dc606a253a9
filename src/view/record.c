/* The sheet of one record. */
#include "view/run.h"

#include "base/text.h"
#include "record/facts.h"

static void add_plain(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *reference = NULL;
    bl_sheet_section(sheet, "identity", "Identity");
    bl_sheet_row(sheet, "kind", bl_json_text(answer, "manifest.kind"));
    bl_sheet_credit(sheet, answer);
    bl_sheet_fields(sheet, bl_json_at(answer, "manifest.metadata"), " title authors ");
    cJSON_ArrayForEach (reference, bl_member_at(answer, "references"))
        bl_sheet_reference(sheet, reference);
    bl_sheet_row(sheet, "digest", bl_text_at(answer, "digest"));
    if (!sheet->rows->child) {
        bl_sheet_say(sheet, sheet->rows, "This entry is not a manifest.");
        return;
    }
    bl_sheet_section(sheet, "spec", "Specification");
    bl_sheet_fields(sheet, bl_json_at(answer, "manifest.spec"), "");
}

static uint64_t total_of(const cJSON *answer, const char *list) {
    return bl_count_at(bl_member_at(answer, "totals"), list);
}

/* Says which part of one of the answer's lists is shown, unless all of it is. */
static void add_extent(bl_sheet *sheet, const cJSON *answer, const char *list, const char *noun) {
    uint64_t shown = (uint64_t)cJSON_GetArraySize(bl_member_at(answer, list));
    uint64_t offset = bl_count_at(answer, "offset"), total = total_of(answer, list);
    if (shown == total)
        return;
    if (shown)
        bl_sheet_say(sheet, sheet->rows, "Showing %s to %s of %s %s.", bl_grouped(offset + 1).text,
                     bl_grouped(offset + shown).text, bl_grouped(total).text, noun);
    else
        bl_sheet_say(sheet, sheet->rows, "Its %s (%s) are on earlier pages.", noun,
                     bl_grouped(total).text);
    if (!bl_json_get(sheet->section, "paged"))
        bl_json_put_bool(sheet->arena, sheet->section, "paged", true);
}

static void add_notes(bl_sheet *sheet, const cJSON *answer) {
    bl_arena *arena = sheet->arena;
    const cJSON *attestations = bl_member_at(answer, "attestations"), *attestation = NULL;
    bl_sheet_section(sheet, "notes", "Replications and notes");
    add_extent(sheet, answer, "attestations", "attestations");
    cJSON_ArrayForEach (attestation, attestations) {
        const cJSON *spec = bl_json_at(attestation, "manifest.spec");
        const cJSON *latency = bl_json_get(spec, "observedLatencyNs");
        const char *text = bl_attestation_text(arena, spec);
        bl_sheet_link(sheet, bl_sheet_row(sheet, bl_json_text(spec, "type"), text),
                      bl_text_at(attestation, "digest"));
        if (latency)
            bl_sheet_row(sheet, "· observed", bl_latency_text(arena, latency));
        bl_sheet_row(sheet, "· environment", bl_json_text(spec, "environment"));
        bl_sheet_row(sheet, "· evidence", bl_json_text(spec, "evidenceUrl"));
    }
    bl_sheet_say(sheet, sheet->rows, "%s",
                 total_of(answer, "attestations")
                     ? "Attestations never change a rank or an evidence level."
                     : "No attestations yet.");
}

/* The Correction that decides a run's state is on top of every page, whichever lists it. */
static void add_alerts(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *spec = bl_member_at(answer, "correction.manifest.spec"), *warning = NULL;
    const char *flaw = bl_text_at(answer, "flaw");
    if (spec)
        bl_sheet_link(
            sheet,
            bl_sheet_say(sheet, sheet->alerts, "%s", bl_correction_alarm(sheet->arena, spec)),
            bl_json_text(spec, "replacementDigest"));
    cJSON_ArrayForEach (warning, bl_member_at(answer, "warnings"))
        bl_sheet_link(sheet,
                      bl_sheet_say(sheet, sheet->alerts, "%s", bl_text_at(warning, "message")),
                      bl_text_at(answer, "digest"));
    if (flaw)
        bl_sheet_say(sheet, sheet->alerts, "This version does not fully understand the entry: %s",
                     flaw);
}

static void add_corrections(bl_sheet *sheet, const cJSON *answer) {
    bl_arena *arena = sheet->arena;
    const cJSON *correction = NULL;
    if (!total_of(answer, "corrections") && !total_of(answer, "supersedes"))
        return;
    bl_sheet_section(sheet, "corrections", "Corrections");
    add_extent(sheet, answer, "corrections", "corrections");
    cJSON_ArrayForEach (correction, bl_member_at(answer, "corrections")) {
        const cJSON *spec = bl_member_at(correction, "manifest.spec");
        bl_sheet_link(
            sheet, bl_sheet_row(sheet, bl_correction_state(spec), bl_correction_text(arena, spec)),
            bl_text_at(correction, "digest"));
    }
    add_extent(sheet, answer, "supersedes", "superseded runs");
    cJSON_ArrayForEach (correction, bl_member_at(answer, "supersedes")) {
        const cJSON *spec = bl_json_at(correction, "manifest.spec");
        const char *older = bl_json_text(spec, "subjectDigest");
        const char *text = bl_arena_printf(arena, "%s: %s", bl_digest_short(arena, older),
                                           bl_correction_text(arena, spec));
        bl_sheet_link(sheet, bl_sheet_row(sheet, "supersedes", text), older);
    }
}

static void add_relabels(bl_sheet *sheet, const cJSON *answer) {
    const cJSON *label = bl_first_at(answer, "relabels");
    if (!total_of(answer, "relabels"))
        return;
    bl_sheet_section(sheet, "relabels", "Relabels");
    bl_sheet_say(sheet, sheet->rows,
                 "These entries differ only in metadata. The digest means the first.");
    add_extent(sheet, answer, "relabels", "entries");
    if (label)
        bl_sheet_table(sheet, "#entry|name|title");
    for (; label; label = label->next) {
        const char *ref = bl_sheet_index_ref(sheet, label);
        bl_sheet_line(sheet, bl_count_at(label, "index") == bl_count_at(answer, "index"));
        bl_sheet_link(sheet, bl_sheet_cell(sheet, ref), ref);
        bl_sheet_cell(sheet, bl_text_at(label, "name"));
        bl_sheet_cell(sheet, bl_text_at(label, "title"));
    }
}

static void add_log(bl_sheet *sheet, const cJSON *answer) {
    bl_arena *arena = sheet->arena;
    const cJSON *logged = bl_member_at(answer, "logged");
    const char *submitter = bl_text_at(logged, "submitter");
    const char *witnessed = bl_text_at(logged, "witnessed");
    bl_sheet_section(sheet, "log", "In the log");
    bl_sheet_row(sheet, "entry",
                 bl_arena_printf(arena, "%s of %s, first signed at size %s",
                                 bl_sheet_index_ref(sheet, answer), bl_text_at(answer, "origin"),
                                 bl_grouped(bl_count_at(logged, "size")).text));
    if (bl_text_at(logged, "time"))
        bl_sheet_row(sheet, "first logged",
                     bl_arena_printf(arena, "%s%s%s (the log's unsigned word)",
                                     bl_text_at(logged, "time"), submitter ? " by " : "",
                                     submitter ? submitter : ""));
    if (witnessed)
        bl_sheet_row(
            sheet, "witnessed",
            bl_arena_printf(arena, "logged no later than %s (proven by cosignatures)", witnessed));
    /* Not a link: until the log has a permalink base, nothing may be served there. */
    if (bl_text_at(answer, "permalink"))
        bl_json_put_text(arena,
                         bl_sheet_say(sheet, sheet->rows, "%s", bl_text_at(answer, "permalink")),
                         "label", "permalink");
}

cJSON *bl_sheet_of_show(bl_arena *arena, const cJSON *answer) {
    bl_sheet sheet = bl_sheet_new(arena, bl_label_text(answer));
    add_alerts(&sheet, answer);
    if (bl_item_is_run(answer)) {
        bl_sheet_run(&sheet, answer);
        add_notes(&sheet, answer);
        add_corrections(&sheet, answer);
    } else {
        add_plain(&sheet, answer);
    }
    add_relabels(&sheet, answer);
    add_log(&sheet, answer);
    return sheet.json;
}
