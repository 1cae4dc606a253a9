#include "query/prove.h"

#include "verify/proof.h"

/* Adds the members that both kinds of proof have, and frees `text`. */
static void put_proof(bl_arena *arena, const bl_proof *proof, const bl_checkpoint *head,
                      bl_buf *text, cJSON *result) {
    bl_json_put_uint(arena, result, "size", head->tree.size);
    bl_json_put_base64(arena, result, "root", &head->tree.root);
    cJSON *hashes = bl_json_put_array(arena, result, "proof");
    for (size_t i = 0; i < proof->count; i++)
        bl_json_put_base64(arena, hashes, NULL, &proof->hashes[i]);
    bl_json_put(result, "checkpoint", bl_json_new_text(arena, head->note));
    bl_json_put(result, "text", bl_json_new_text(arena, bl_buf_slice(text)));
    bl_buf_free(text);
}

/* A proof that a damaged store gave would fail only in the hands of someone else. */
static bl_status fail_damaged(bl_error *error) {
    return bl_fail(error, BL_TROUBLE, BL_E_DAMAGED,
                   "the stored tree does not lead to the signed root; run benchlog audit");
}

cJSON *bl_inclusion_answer(bl_arena *arena, const bl_record *record, uint64_t index,
                           const bl_proof *proof, const bl_checkpoint *head) {
    bl_buf text = {0};
    bl_inclusion_write(&text, record->entry, index, proof, head->note);
    cJSON *result = bl_json_new(arena, cJSON_Object);
    bl_json_put_text(arena, result, "digest",
                     record->manifest ? bl_digest_text(&record->digest).text : NULL);
    bl_json_put_uint(arena, result, "index", index);
    put_proof(arena, proof, head, &text, result);
    return result;
}

bl_status bl_query_prove(bl_snapshot *snapshot, bl_arena *arena, const bl_logged *entry,
                         cJSON **result, bl_error *error) {
    const bl_checkpoint *head = &snapshot->head.checkpoint;
    bl_proof proof;
    BL_TRY(bl_snapshot_prove(snapshot, entry->index, &proof, error));
    if (bl_inclusion_check(&proof, &head->tree, entry->index, &entry->record.leaf, error) != BL_OK)
        return fail_damaged(error);
    *result = bl_inclusion_answer(arena, &entry->record, entry->index, &proof, head);
    return BL_OK;
}

bl_status bl_query_consistency(bl_snapshot *snapshot, bl_arena *arena, uint64_t from,
                               cJSON **result, bl_error *error) {
    const bl_checkpoint *head = &snapshot->head.checkpoint;
    if (from > snapshot->size)
        return bl_fail(error, BL_NO, BL_E_NOT_FOUND,
                       "the log's size is %ju, which is less than %ju", (uintmax_t)snapshot->size,
                       (uintmax_t)from);
    bl_hash_reader reader = bl_store_tree(snapshot->txn);
    bl_tree older;
    bl_proof proof;
    bl_head earlier;
    BL_TRY(bl_tree_read(reader, from, &older, error));
    BL_TRY(bl_consistency_prove(reader, from, head->tree.size, &proof, error));
    BL_TRY(bl_head_find(snapshot->txn, arena, from, &earlier, error));
    if (bl_consistency_check(&proof, &older, &head->tree, error) != BL_OK)
        return fail_damaged(error);
    bl_buf text = {0};
    bl_consistency_write(
        &text, &older, earlier.checkpoint.tree.size == from ? earlier.checkpoint.note : bl_str(""),
        &proof, head->note);
    *result = bl_json_new(arena, cJSON_Object);
    bl_json_put_uint(arena, *result, "from", from);
    bl_json_put_base64(arena, *result, "fromRoot", &older.root);
    put_proof(arena, &proof, head, &text, *result);
    return BL_OK;
}
