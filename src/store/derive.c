#include "store/derive.h"

#include "store/facts.h"
#include "store/list.h"
#include "store/node.h"
#include "store/relabels.h"
#include "store/scan.h"
#include "store/txn.h"

typedef struct {
    bl_hash digest;
    uint8_t kind;
} stored_summary;

bl_hash bl_kind_key(bl_kind kind) {
    return bl_sha256(bl_str(bl_kind_name(kind)));
}

static void add_key(bl_derived *derived, bl_table table, const bl_hash *hash) {
    if (!hash)
        return;
    uint64_t key = bl_posting_key(table, hash);
    for (size_t i = 0; i < derived->key_count; i++)
        if (derived->keys[i] == key)
            return;
    derived->keys[derived->key_count++] = key;
}

static void add_name(bl_derived *derived, const char *name) {
    if (!name)
        return;
    bl_hash key = bl_sha256(bl_str(name));
    add_key(derived, BL_BY_NAME, &key);
}

bl_derived bl_derive(const bl_record *record) {
    bl_derived derived = {.leaf = record->leaf};
    derived.terms_size = (uint32_t)bl_terms_write(record, derived.terms, sizeof derived.terms);
    add_key(&derived, BL_BY_LEAF, &record->leaf);
    if (record->form == BL_FORM_FOREIGN)
        return derived;
    derived.digest = record->digest;
    derived.kind = (uint8_t)record->kind;
    bl_facts_derive(record, &derived);
    derived.links = bl_links_of(record, &derived.facts.run);
    add_key(&derived, BL_BY_DIGEST, &record->digest);
    add_name(&derived, record->name);
    add_name(&derived, record->external_id);
    add_key(&derived, BL_BY_GROUP, bl_kind_is_run(record->kind) ? &record->group : NULL);
    add_key(&derived, BL_BY_SUBJECT, bl_record_reference(record, BL_ROLE_SUBJECT));
    add_key(&derived, BL_BY_SUBJECT, bl_record_reference(record, BL_ROLE_REPLACEMENT));
    if (record->kind == BL_KIND_CORRECTION || record->kind == BL_KIND_STANDINGS) {
        bl_hash key = bl_kind_key(record->kind);
        add_key(&derived, BL_BY_KIND, &key);
    }
    return derived;
}

/* Each takes the entry only if it has all before it. */
static bl_status supplement(bl_txn *txn, uint64_t index, bl_slice entry, const bl_derived *derived,
                            bl_error *error) {
    BL_TRY(bl_facts_add(txn, index, entry, derived, error));
    return bl_search_tapes_add(txn, index, entry, derived, error);
}

static bl_status add_derived(bl_txn *txn, bl_slice entry, const bl_derived *derived,
                             bl_error *error) {
    stored_summary summary = {.digest = derived->digest, .kind = derived->kind};
    txn->tapes.later_kinds |= bl_kind_is_later((bl_kind)derived->kind);
    BL_TRY(bl_tape_append(&txn->tapes, BL_TAPE_SUMMARIES, &summary, sizeof summary, error));
    BL_TRY(supplement(txn, txn->index.size, entry, derived, error));
    BL_TRY(bl_nodes_add(txn, &derived->leaf, error));
    return bl_index_add(txn, derived, error);
}

bl_status bl_store_append(bl_txn *txn, bl_slice entry, const bl_derived *derived, bl_error *error) {
    BL_TRY(bl_blocks_add(txn, entry, error));
    return add_derived(txn, entry, derived, error);
}

void bl_store_require_later(bl_txn *txn) {
    txn->tapes.later_kinds = true;
}

bl_status bl_store_summary(bl_txn *txn, uint64_t index, bl_summary *summary, bl_error *error) {
    stored_summary stored;
    BL_TRY(bl_tape_read(&txn->tapes, BL_TAPE_SUMMARIES, index * sizeof stored, &stored,
                        sizeof stored, error));
    if (stored.kind >= BL_KIND_COUNT)
        return bl_fail_damaged(error, txn->tapes.folder, "an entry's stored kind is impossible");
    *summary = (bl_summary){.digest = stored.digest, .kind = (bl_kind)stored.kind};
    return BL_OK;
}

bl_status bl_derive_span(void *context, const bl_span *span, bl_error *error) {
    (void)context, (void)error;
    bl_derived *derived = span->scratch;
    bl_arena arena = {0};
    for (size_t i = 0; i < span->count; i++) {
        bl_record record;
        bl_record_read_in_place(&arena, span->entries[i], &span->leaves[i], &record);
        derived[i] = bl_derive(&record);
        bl_arena_reset(&arena);
    }
    bl_arena_free(&arena);
    return BL_OK;
}

static bl_status store_span(void *context, const bl_span *span, bl_error *error) {
    const bl_derived *derived = span->scratch;
    for (size_t i = 0; i < span->count; i++)
        BL_TRY(add_derived(context, span->entries[i], &derived[i], error));
    return BL_OK;
}

bl_status bl_store_rederive(bl_txn *txn, bl_error *error) {
    static const bl_scanner scanner = {.scratch_size = BL_SPAN_SIZE * sizeof(bl_derived),
                                       .work = bl_derive_span,
                                       .finish = store_span};
    bl_search_writer_free(&txn->search);
    for (bl_tape tape = 0; tape < BL_TAPE_COUNT; tape++)
        if (tape < BL_TAPE_LISTS || tape >= BL_TAPE_SUPPLEMENT)
            BL_TRY(bl_tape_truncate(&txn->tapes, tape, 0, error));
    bl_index_free(&txn->index);
    BL_TRY(bl_list_truncate(txn, BL_LIST_ROWS, 0, error));
    return bl_store_scan(txn, 0, bl_store_size(txn), &scanner, txn, error);
}

typedef struct {
    bl_txn *txn;
    bool misfiled; /* the first release stored an entry of a kind that it did not know */
} completion;

static bl_status supplement_span(void *context, const bl_span *span, bl_error *error) {
    completion *state = context;
    const bl_derived *derived = span->scratch;
    for (size_t i = 0; i < span->count; i++) {
        bl_summary summary;
        BL_TRY(bl_store_summary(state->txn, span->first + i, &summary, error));
        state->misfiled |= summary.kind == BL_KIND_UNKNOWN && bl_kind_is_later(derived[i].kind);
        BL_TRY(supplement(state->txn, span->first + i, span->entries[i], &derived[i], error));
    }
    return BL_OK;
}

bl_status bl_store_catch_up(bl_txn *txn, bl_error *error) {
    static const bl_scanner scanner = {.scratch_size = BL_SPAN_SIZE * sizeof(bl_derived),
                                       .work = bl_derive_span,
                                       .finish = supplement_span};
    completion state = {.txn = txn};
    uint64_t from = BL_MIN(bl_facts_stored(txn), bl_search_tapes_entries(txn)),
             to = bl_store_size(txn);
    if (from < to)
        BL_TRY(bl_store_scan(txn, from, to, &scanner, &state, error));
    if (state.misfiled)
        BL_TRY(bl_store_rederive(txn, error));
    return bl_relabels_catch_up(txn, error);
}
