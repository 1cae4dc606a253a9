#include "query/signers.h"

#include "base/clock.h"
#include "store/derive.h"
#include "store/facts.h"
#include "store/find.h"
#include "store/list.h"

#define HEADS_IN_TURN 16 /* after these, ever longer steps */
#define COSIGNATURE_SIZE (8 + 64)

/* The first release files a Signature under no name. So a mirror that it filled is searched entry
 * by entry, until the next commit files them again. */
static bl_status add_unfiled(bl_snapshot *snapshot, const bl_hash *leaf, bl_range range,
                             size_t most, bl_numbers *indexes, bl_error *error) {
    for (uint64_t index = BL_MAX(range.from, bl_facts_stored(snapshot->txn));
         index < range.to && indexes->count < most; index++) {
        bl_summary summary;
        BL_TRY(bl_store_summary(snapshot->txn, index, &summary, error));
        if (summary.kind != BL_KIND_UNKNOWN)
            continue;
        bl_arena arena = {0};
        bl_record record;
        bl_hash named;
        bl_status status = bl_snapshot_record(snapshot, &arena, index, &record, error);
        if (status == BL_OK && bl_signature_leaf(&record, &named) && bl_hash_equal(&named, leaf))
            *BL_PUSH(indexes) = index;
        bl_arena_free(&arena);
        BL_TRY(status);
    }
    return BL_OK;
}

bl_status bl_signature_indexes(bl_snapshot *snapshot, const bl_hash *leaf, bl_range range,
                               bl_numbers *indexes, bl_error *error) {
    bl_hash key = bl_sha256(bl_str(bl_signature_name(leaf).text));
    bl_numbers named = {0};
    size_t most = indexes->count + BL_SIGNATURES_SEARCHED;
    bl_status status = bl_store_candidates(snapshot->txn, BL_BY_NAME, &key, range, &named, error);
    for (size_t i = 0; status == BL_OK && i < named.count && indexes->count < most; i++) {
        bl_summary summary;
        status = bl_store_summary(snapshot->txn, named.items[i], &summary, error);
        if (status == BL_OK && summary.kind == BL_KIND_SIGNATURE)
            *BL_PUSH(indexes) = named.items[i];
    }
    free(named.items);
    BL_TRY(status);
    return snapshot->settings.mirror ? add_unfiled(snapshot, leaf, range, most, indexes, error)
                                     : BL_OK;
}

static bool has_key(const bl_run_signers *signers, const bl_ssh_key *key) {
    for (size_t i = 0; i < signers->count; i++)
        if (memcmp(&signers->items[i].key, key, sizeof *key) == 0)
            return true;
    return false;
}

static bl_status add_if_counted(bl_snapshot *snapshot, bl_arena *arena, const bl_logged *run,
                                uint64_t index, bl_run_signers *signers, bl_error *error) {
    bl_run_signer signer = {.signature.index = index};
    const bl_record *signature = &signer.signature.record;
    bl_error flaw;
    BL_TRY(bl_snapshot_record(snapshot, arena, index, &signer.signature.record, error));
    if (bl_signature_key(signature, &signer.key) && !has_key(signers, &signer.key) &&
        bl_signature_check(signature, index, &run->record, run->index, run->index, &signer.key,
                           &flaw) == BL_OK)
        signers->items[signers->count++] = signer;
    return BL_OK;
}

bl_status bl_signers_find(bl_snapshot *snapshot, bl_arena *arena, const bl_logged *entry,
                          bl_run_signers *signers, bl_error *error) {
    signers->count = 0;
    if (!bl_kind_is_run(entry->record.kind))
        return BL_OK;
    bl_target first;
    BL_TRY(bl_snapshot_resolve(snapshot, &entry->record.digest, &first, error));
    if (first.index != entry->index)
        return BL_OK;
    bl_numbers indexes = {0};
    bl_status status = bl_signature_indexes(snapshot, &entry->record.leaf,
                                            (bl_range){.to = entry->index}, &indexes, error);
    for (size_t i = 0; status == BL_OK && i < indexes.count && signers->count < BL_SIGNATURES_MAX;
         i++)
        status = add_if_counted(snapshot, arena, entry, indexes.items[i], signers, error);
    free(indexes.items);
    return status;
}

/* By their form alone. */
static size_t count_cosignatures(const bl_checkpoint *checkpoint) {
    bl_buf scratch = {0};
    bl_signature_line line;
    size_t count = 0;
    for (bl_slice rest = checkpoint->signatures; bl_take_signature(&rest, &scratch, &line);)
        count += line.body.size == COSIGNATURE_SIZE;
    bl_buf_free(&scratch);
    return count;
}

bl_status bl_earlier_head_find(bl_snapshot *snapshot, bl_arena *arena, uint64_t signature,
                               uint64_t run, const bl_trust *trust, bl_earlier_head *earlier,
                               bl_error *error) {
    uint64_t from = 0, to = 0;
    size_t most = 0;
    *earlier = (bl_earlier_head){0};
    BL_TRY(bl_list_search(snapshot->txn, BL_LIST_HEADS, signature, &from, error));
    BL_TRY(bl_list_search(snapshot->txn, BL_LIST_HEADS, run, &to, error));
    /* Months of heads may lie between a seal and its run. The last is always tried. */
    for (uint64_t at = from; at < to && !earlier->witnessed;
         at = at - from < HEADS_IN_TURN ? at + 1 : BL_MIN(2 * at - from, BL_MAX(to - 1, at + 1))) {
        bl_head head;
        bl_assurance assurance;
        bl_error unproven;
        BL_TRY(bl_head_get(snapshot->txn, arena, at, &head, error));
        size_t count = count_cosignatures(&head.checkpoint);
        if (count && trust &&
            bl_trust_check(trust, &head.checkpoint, &assurance, &unproven) == BL_OK)
            earlier->witnessed = assurance.time;
        if (earlier->witnessed || count > most)
            earlier->checkpoint = head.checkpoint;
        most = BL_MAX(most, count);
    }
    /* A cosignature dates the Signature only if its head is of this history. */
    return most ? bl_snapshot_extends(snapshot, &earlier->checkpoint.tree, error) : BL_OK;
}

bl_status bl_signers_json(bl_snapshot *snapshot, bl_arena *arena, const bl_logged *entry,
                          const bl_trust *trust, cJSON **list, bl_error *error) {
    bl_run_signers signers;
    BL_TRY(bl_signers_find(snapshot, arena, entry, &signers, error));
    *list = bl_json_new(arena, cJSON_Array);
    for (size_t i = 0; i < signers.count; i++) {
        uint64_t index = signers.items[i].signature.index;
        bl_earlier_head earlier = {0};
        if (trust && trust->quorum)
            BL_TRY(
                bl_earlier_head_find(snapshot, arena, index, entry->index, trust, &earlier, error));
        cJSON *signer = bl_json_put_object(arena, *list, NULL);
        bl_json_put_text(arena, signer, "fingerprint",
                         bl_ssh_fingerprint(&signers.items[i].key).text);
        bl_json_put_text(arena, signer, "name", NULL);
        bl_json_put_uint(arena, signer, "index", index);
        bl_json_put_text(arena, signer, "witnessed",
                         earlier.witnessed ? bl_time_format(earlier.witnessed).text : NULL);
    }
    return BL_OK;
}
