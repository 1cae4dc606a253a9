#include "query/query.h"

#include "base/clock.h"
#include "query/item.h"

static void put_manifest(bl_arena *arena, cJSON *parent, const bl_record *record) {
    bl_json_put(parent, "manifest",
                record && record->manifest ? bl_json_copy(arena, record->manifest)
                                           : bl_json_new(arena, cJSON_NULL));
}

/* A run's operation is its workload's, and its stack is its configuration's. */
static bl_status put_references(bl_view *view, bl_arena *arena, const bl_record *record,
                                cJSON *references, bl_error *error) {
    for (size_t i = 0; i < record->reference_count; i++) {
        const bl_reference *reference = &record->references[i];
        const bl_logged *target = NULL;
        BL_TRY(bl_view_follow(view, arena, record, reference->role, &target, error));
        cJSON *member = bl_json_put_object(arena, references, bl_role_name(reference->role));
        bl_json_put_digest(arena, member, "digest", &reference->digest);
        bl_json_put_optional(arena, member, "index", target, target ? (double)target->index : 0);
        bl_json_put_text(arena, member, "kind", target ? bl_kind_name(target->record.kind) : NULL);
        put_manifest(arena, member, target ? &target->record : NULL);
        if (target &&
            (reference->role == BL_ROLE_WORKLOAD || reference->role == BL_ROLE_CONFIGURATION))
            BL_TRY(put_references(view, arena, &target->record, references, error));
    }
    return BL_OK;
}

static bl_status put_remarks(bl_view *view, bl_arena *arena, const bl_hash *digest, cJSON *result,
                             bl_error *error) {
    static const struct {
        const char *key;
        bl_role role;
        bl_kind kind;
    } lists[] = {
        {"attestations", BL_ROLE_SUBJECT, BL_KIND_ATTESTATION},
        {"corrections", BL_ROLE_SUBJECT, BL_KIND_CORRECTION},
        {"supersedes", BL_ROLE_REPLACEMENT, BL_KIND_CORRECTION},
    };
    for (size_t i = 0; i < BL_COUNT(lists); i++) {
        const bl_logged *remark = NULL;
        BL_TRY(bl_view_remarks(view, arena, digest, lists[i].role, lists[i].kind, &remark, error));
        cJSON *list = bl_json_put_array(arena, result, lists[i].key);
        for (; remark; remark = remark->next) {
            cJSON *member = bl_json_put_object(arena, list, NULL);
            bl_json_put_digest(arena, member, "digest", &remark->record.digest);
            bl_json_put_uint(arena, member, "index", remark->index);
            put_manifest(arena, member, &remark->record);
        }
    }
    return BL_OK;
}

static bl_status put_label(bl_view *view, bl_arena *arena, const bl_hash *digest, uint64_t index,
                           cJSON *labels, bl_error *error) {
    bl_arena scratch = {0};
    bl_record record;
    bl_status status = bl_view_record(view, &scratch, index, &record, error);
    if (status == BL_OK && record.manifest && bl_hash_equal(&record.digest, digest)) {
        cJSON *label = bl_json_put_object(arena, labels, NULL);
        bl_json_put_uint(arena, label, "index", index);
        bl_json_put_text(arena, label, "name", bl_json_text(record.manifest, "metadata.name"));
        bl_json_put_text(arena, label, "title", bl_json_text(record.manifest, "metadata.title"));
    }
    bl_arena_free(&scratch);
    return status;
}

static bl_status put_relabels(bl_view *view, bl_arena *arena, const bl_hash *digest, cJSON *result,
                              bl_error *error) {
    cJSON *labels = bl_json_put_array(arena, result, "relabels");
    bl_numbers indexes = {0};
    bl_status status =
        bl_store_candidates(view->txn, BL_BY_DIGEST, digest, bl_view_range(view), &indexes, error);
    for (size_t i = 0; status == BL_OK && indexes.count > 1 && i < indexes.count; i++)
        status = put_label(view, arena, digest, indexes.items[i], labels, error);
    if (labels->child && !labels->child->next)
        labels->child = NULL;
    free(indexes.items);
    return status;
}

/* 0 unless a quorum of the witnesses of `trust` cosigned the head. */
static uint64_t witnessed_time(const bl_trust *trust, const bl_head *head) {
    bl_assurance assurance;
    bl_error unproven;
    if (!trust || bl_trust_check(trust, &head->checkpoint, &assurance, &unproven) != BL_OK)
        return 0;
    return assurance.time;
}

static bl_status put_logged(bl_view *view, bl_arena *arena, uint64_t index, const bl_trust *trust,
                            cJSON *result, bl_error *error) {
    bl_head first;
    BL_TRY(bl_head_find(view->txn, arena, index + 1, &first, error));
    /* A mirror knows no arrivals, only when each head was stored. */
    bl_arrival arrival;
    bl_status status = bl_arrival_find(view->txn, arena, index, &arrival, error);
    if (status == BL_NO)
        arrival = (bl_arrival){.time = first.time};
    else
        BL_TRY(status);
    /* A cosignature dates the entry only if its head is of this history. */
    BL_TRY(bl_view_extends(view, &first.checkpoint.tree, error));
    uint64_t witnessed = witnessed_time(trust, &first);
    if (!witnessed)
        witnessed = witnessed_time(trust, &view->head);

    cJSON *logged = bl_json_put_object(arena, result, "logged");
    bl_json_put_uint(arena, logged, "size", first.checkpoint.tree.size);
    bl_json_put_text(arena, logged, "time",
                     arrival.time ? bl_time_format(arrival.time).text : NULL);
    bl_json_put_text(arena, logged, "submitter", arrival.submitter);
    bl_json_put_text(arena, logged, "witnessed", witnessed ? bl_time_format(witnessed).text : NULL);
    return BL_OK;
}

static bl_status put_item(bl_view *view, bl_arena *arena, const bl_logged *entry, cJSON *result,
                          bl_error *error) {
    bl_lookup lookup = {view};
    bl_group group = {0};
    bl_status status = BL_OK;
    if (bl_kind_is_run(entry->record.kind))
        status = bl_group_read(view, arena, &entry->record, NULL, &group, error);
    bl_lookup_learn(&lookup, &group);
    if (status == BL_OK)
        status = bl_item_fill(&lookup, arena, entry, NULL, result, error);
    bl_json_put_text(arena, result, "leader",
                     group.ordered ? bl_digest_text(&group.runs.items[0].digest).text : NULL);
    bl_group_free(&group);
    bl_lookup_free(&lookup);
    return status;
}

bl_status bl_query_show(bl_view *view, bl_arena *arena, const bl_logged *entry,
                        const bl_trust *trust, cJSON **result, bl_error *error) {
    const bl_record *record = &entry->record;
    cJSON *shown = bl_json_new(arena, cJSON_Object);
    BL_TRY(put_item(view, arena, entry, shown, error));
    bl_json_put_text(arena, shown, "origin", view->settings.origin);
    bl_json_put_uint(arena, shown, "size", view->size);
    bl_json_put_text(arena, shown, "permalink",
                     record->manifest ? bl_permalink(arena, &view->settings, &record->digest)
                                      : NULL);
    put_manifest(arena, shown, record);
    bl_json_put_text(arena, shown, "flaw", record->form == BL_FORM_VALID ? NULL : record->flaw);
    BL_TRY(
        put_references(view, arena, record, bl_json_put_object(arena, shown, "references"), error));
    BL_TRY(put_remarks(view, arena, &record->digest, shown, error));
    BL_TRY(put_relabels(view, arena, &record->digest, shown, error));
    BL_TRY(put_logged(view, arena, entry->index, trust, shown, error));
    *result = shown;
    return BL_OK;
}
