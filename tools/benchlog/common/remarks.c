#include "benchlog/common/remarks.h"

#include "base/clock.h"
#include "query/ref.h"
#include "json/write.h"

static bl_status resolve(cli_call *call, bl_snapshot *snapshot, const char *ref, bl_hash *digest,
                         bl_error *error) {
    bl_logged run;
    BL_TRY(bl_ref_resolve_run(snapshot, call->arena, ref, &run, error));
    *digest = run.record.digest;
    return BL_OK;
}

bl_status cli_subject(cli_call *call, bl_hash *digest, bl_error *error) {
    if (bl_digest_parse(bl_str(call->operands[0]), digest))
        return BL_OK;
    cli_reading reading;
    bl_status status = cli_open_snapshot(call, &reading, error);
    if (status == BL_OK)
        status = resolve(call, &reading.snapshot, call->operands[0], digest, error);
    cli_close_reading(&reading);
    return status;
}

/* The same command run again, as after a lost reply, takes the time of the Correction that it made
 * before, and so is a duplicate. */
static bl_status reuse_time(cli_call *call, bl_snapshot *snapshot, bl_correction *correction,
                            bl_error *error) {
    const bl_logged *earlier = NULL;
    BL_TRY(bl_snapshot_remarks(snapshot, call->arena, &correction->subject, BL_ROLE_SUBJECT,
                               BL_KIND_CORRECTION, &earlier, error));
    for (; earlier; earlier = earlier->next) {
        bl_correction again = *correction;
        again.corrected_at = bl_json_text(earlier->record.spec, "correctedAt");
        bl_hash entry = bl_json_hash(bl_correction_manifest(call->arena, &again));
        bl_hash logged = bl_sha256(earlier->record.entry);
        if (bl_hash_equal(&entry, &logged))
            *correction = again;
    }
    return BL_OK;
}

static bl_status build(cli_call *call, bl_snapshot *snapshot, const char *replacement,
                       cJSON **manifest, bl_error *error) {
    bl_time_text now = bl_time_format(bl_clock_now());
    bl_hash newer;
    bl_correction correction = {.replacement = replacement ? &newer : NULL,
                                .reason = cli_text(call, "reason"),
                                .actor = cli_text(call, "actor"),
                                .corrected_at = now.text};
    BL_TRY(resolve(call, snapshot, call->operands[0], &correction.subject, error));
    if (replacement)
        BL_TRY(resolve(call, snapshot, replacement, &newer, error));
    BL_TRY(reuse_time(call, snapshot, &correction, error));
    *manifest = bl_correction_manifest(call->arena, &correction);
    return BL_OK;
}

bl_status cli_correct(cli_call *call, const char *replacement, bl_error *error) {
    if (!bl_slice_trim(bl_str(cli_text(call, "reason"))).size)
        return cli_usage(error, "--reason is empty; a correction is for ever, so say why");
    cli_reading reading;
    cJSON *manifest = NULL;
    bl_status status = cli_open_snapshot(call, &reading, error);
    if (status == BL_OK)
        status = build(call, &reading.snapshot, replacement, &manifest, error);
    cli_close_reading(&reading);
    return status == BL_OK ? cli_append_manifest(call, manifest, error) : status;
}
