/* The half of remote/batch.h that holds a server to its reply. The reply only says where to look: a
 * record counts as logged once the signed tree is seen to hold it there. */
#include "remote/check_receipts.h"

#include "base/map.h"
#include "json/write.h"

#include <inttypes.h>

/* What the tree holds at each index that the reply names, and where each is in that list. */
typedef struct {
    BL_VECTOR(bl_receipt) receipts;
    bl_map by_identity;
} findings;

static bl_status refuse(const bl_batch *batch, const char *flaw, bl_error *error) {
    return bl_fail(error, BL_NO, BL_E_NOT_INCLUDED,
                   "%s accepted the submission, but %s; do not count on what was sent",
                   bl_site_name(batch->remote->site), flaw);
}

/* The server puts the token's name in an Attestation, so that one is known by all the rest. */
static bl_hash without_author(bl_arena *arena, bl_slice entry, bl_hash *digest) {
    bl_record record;
    bl_record_read(arena, entry, &record);
    *digest = record.digest;
    if (record.kind != BL_KIND_ATTESTATION)
        return record.leaf;
    cJSON *manifest = bl_json_copy(arena, record.manifest);
    cJSON *spec = cJSON_GetObjectItemCaseSensitive(manifest, "spec");
    (void)cJSON_DetachItemFromObjectCaseSensitive(spec, "author");
    return bl_json_hash(manifest);
}

/* Completes a receipt that has only what the server claimed. */
static bl_status look_up(bl_batch *batch, size_t position, findings *found, bl_error *error) {
    bl_tiles *tiles = batch->remote->tiles;
    bl_hash_reader tree = bl_tiles_reader(tiles);
    bl_receipt *receipt = &found->receipts.items[position];
    BL_TRY(tree.read(tree.context, 0, receipt->index, &receipt->leaf, error));
    bl_hash identity = receipt->leaf;
    if (receipt->kind == BL_KIND_ATTESTATION) {
        bl_slice entry;
        BL_TRY(bl_tiles_entry(tiles, receipt->index, &entry, error));
        identity = without_author(&batch->arena, entry, &receipt->digest);
    }
    (void)bl_map_put(&found->by_identity, &identity, position);
    return BL_OK;
}

static bl_receipt *receipt_of(bl_batch *batch, const bl_batched *record, const findings *found) {
    bl_hash identity = record->leaf, unused;
    if (record->kind == BL_KIND_ATTESTATION)
        identity = without_author(
            &batch->arena, bl_slice_part(bl_buf_slice(&batch->lines), record->offset, record->size),
            &unused);
    const uint64_t *position = bl_map_get(&found->by_identity, &identity);
    return position && found->receipts.items ? &found->receipts.items[*position] : NULL;
}

static bl_status check_relabel(bl_batch *batch, const bl_receipt *receipt, bl_error *error) {
    bl_record first = {0};
    if (receipt->first < receipt->index) {
        bl_slice entry;
        BL_TRY(bl_tiles_entry(batch->remote->tiles, receipt->first, &entry, error));
        bl_record_read(&batch->arena, entry, &first);
    }
    if (!bl_hash_equal(&first.digest, &receipt->digest))
        return refuse(batch, "calls a record a relabel of an entry that is another record", error);
    return BL_OK;
}

static bl_status count_record(bl_batch *batch, const bl_batched *record, bl_receipt *receipt,
                              bl_error *error) {
    bl_import_result *result = batch->result;
    if (receipt->kind != BL_KIND_ATTESTATION)
        receipt->digest = record->digest;
    receipt->kind = record->kind;
    if (bl_kind_is_run(record->kind))
        batch->runs_end = BL_MAX(batch->runs_end, bl_receipt_first(receipt) + 1);
    if (receipt->relabel && (batch->receipts || batch->submission->standings))
        BL_TRY(check_relabel(batch, receipt, error));
    *(receipt->added ? &result->added : &result->duplicates) += 1;
    result->added_by_kind[record->kind] += receipt->added;
    if (batch->receipts)
        *BL_PUSH(&result->receipts) = *receipt;
    receipt->added = false; /* should the batch hold it again */
    return BL_OK;
}

/* By index, so that each tile is fetched once; and of one index, the claim to have added it. */
static int compare_receipts(const void *left, const void *right) {
    const bl_receipt *a = left, *b = right;
    return a->index == b->index ? b->added - a->added : a->index < b->index ? -1 : 1;
}

static bl_status check_claims(bl_batch *batch, size_t count, const cJSON *reply, bool repeated,
                              findings *found, bl_error *error) {
    uint64_t before = batch->remote->head.tree.size;
    const char *note = bl_json_text(reply, "checkpoint");
    bl_checkpoint head;
    if (!note || bl_checkpoint_parse(bl_str(note), &head, error) != BL_OK)
        return refuse(batch, "gave no checkpoint", error);
    BL_TRY(bl_remote_confirm(batch->remote, &head, error));
    const cJSON *claims = bl_json_get(reply, "entries"), *claim = NULL;
    cJSON_ArrayForEach (claim, claims) {
        uint64_t index = 0;
        if (found->receipts.count == count)
            return refuse(batch, "lists more records than were sent", error);
        if (!bl_json_as_uint(bl_json_get(claim, "index"), &index) || index >= head.tree.size)
            return refuse(batch, "names an index outside its signed tree", error);
        uint64_t first = 0;
        bool relabel = bl_json_as_uint(bl_json_get(claim, "relabelOf"), &first);
        const char *kind = bl_json_text(claim, "kind");
        bool attests = kind && strcmp(kind, bl_kind_name(BL_KIND_ATTESTATION)) == 0;
        *BL_PUSH(&found->receipts) = (bl_receipt){
            .index = index,
            .kind = attests ? BL_KIND_ATTESTATION : BL_KIND_UNKNOWN,
            .added = index >= before && (repeated || cJSON_IsTrue(bl_json_get(claim, "added"))),
            .relabel = relabel,
            .first = first};
    }
    if (found->receipts.items)
        qsort(found->receipts.items, found->receipts.count, sizeof(bl_receipt), compare_receipts);
    for (size_t i = 0; i < found->receipts.count; i++)
        BL_TRY(look_up(batch, i, found, error));
    return BL_OK;
}

/* That the entry is there and comes after the runs. Their rows are proved by their citations. */
static bl_status check_standings(bl_batch *batch, const cJSON *reply, bl_error *error) {
    uint64_t index = 0;
    bl_record record = {0};
    bool named = bl_json_as_uint(bl_json_at(reply, "standings.index"), &index);
    if (!named && batch->runs_end == 0) {
        *batch->standings = (bl_standings){
            .index = UINT64_MAX, .policy = BL_POLICY_LATEST, .rows.root = bl_root_of(NULL, 0)};
        return BL_OK;
    }
    if (named && index >= batch->runs_end && index < batch->remote->head.tree.size) {
        bl_slice entry;
        BL_TRY(bl_tiles_entry(batch->remote->tiles, index, &entry, error));
        bl_record_read(&batch->arena, entry, &record);
    }
    bl_standings_spec spec;
    if (!bl_standings_parse(&record, &spec))
        return bl_fail(error, BL_NO, BL_E_NOT_INCLUDED,
                       "%s logged the records, but shows no Standings entry that covers them",
                       bl_site_name(batch->remote->site));
    *batch->standings = (bl_standings){.added = cJSON_IsTrue(bl_json_at(reply, "standings.added")),
                                       .index = index,
                                       .digest = record.digest,
                                       .policy = spec.policy,
                                       .rows = spec.rows};
    return BL_OK;
}

size_t bl_reply_rejected(const cJSON *reply) {
    uint64_t rejected = 0;
    if (bl_json_as_uint(bl_json_get(reply, "rejected"), &rejected) && rejected > 0)
        return rejected;
    return (size_t)cJSON_GetArraySize(bl_json_get(reply, "errors"));
}

bl_status bl_batch_confirm(bl_batch *batch, size_t first, size_t count, const cJSON *reply,
                           bool repeated, bl_error *error) {
    findings found = {0};
    uint64_t allowed = batch->result->rejected + bl_reply_rejected(reply);
    if (allowed > batch->result->rejected && !batch->submission->keep_going)
        return refuse(batch, "lists refusals too", error);
    bl_status status = check_claims(batch, count, reply, repeated, &found, error);
    for (size_t i = first; status == BL_OK && i < first + count; i++) {
        const bl_batched *record = &batch->records.items[i];
        bl_receipt *receipt = receipt_of(batch, record, &found);
        if (receipt)
            status = count_record(batch, record, receipt, error);
        else if (batch->result->rejected < allowed) /* which the user will hear of */
            batch->result->rejected++;
        else
            status = refuse(batch,
                            bl_arena_printf(&batch->arena,
                                            "its signed tree does not hold %s (%s:%" PRIu64
                                            ") where it says",
                                            bl_digest_text(&record->digest).text,
                                            record->place.name, record->place.line),
                            error);
    }
    if (status == BL_OK && batch->submission->standings)
        status = check_standings(batch, reply, error);
    free(found.receipts.items);
    bl_map_free(&found.by_identity);
    return status;
}
