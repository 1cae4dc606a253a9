#include "query/search.h"

#include "store/derive.h"
#include "store/facts.h"
#include "store/find.h"

/* A Bloom filter of the digests so far spares all but a few entries a lookup. */
#define FILTER_BITS 32 /* for each entry */

typedef struct {
    bl_search *search;
    bl_bits *seen;
    bl_map subjects; /* first entries, by key */
} survey;

static bool may_repeat(survey *all, const bl_hash *digest) {
    uint64_t parts[2];
    memcpy(parts, digest, sizeof parts);
    bl_bits *word = &all->seen[parts[0] % bl_bits_words(all->search->size * FILTER_BITS)];
    uint64_t marks = 0;
    for (unsigned shift = 0; shift < 24; shift += 6)
        marks |= (uint64_t)1 << (parts[1] >> shift) % 64;
    bool seen = (*word & marks) == marks;
    *word |= marks;
    return seen;
}

static bl_status note_relabel(survey *all, uint64_t index, bl_error *error) {
    bl_search *search = all->search;
    bl_summary summary;
    bl_target first = {0};
    BL_TRY(bl_store_summary(search->snapshot->txn, index, &summary, error));
    if (may_repeat(all, &summary.digest))
        BL_TRY(bl_store_find_digest(search->snapshot->txn, &summary.digest, (bl_range){0, index},
                                    &first, error));
    if (first.found) {
        bl_bits_add(search->relabelled, index);
        *BL_PUSH(&search->relabels) = (bl_pointer){.index = index, .target = first.index};
    }
    return BL_OK;
}

static bl_status note_remark(survey *all, uint64_t index, const bl_links *links, bl_error *error) {
    bl_search *search = all->search;
    const uint64_t *subject = bl_key_get(&all->subjects, links->parent);
    if (!subject) {
        bl_summary summary;
        bl_facts facts;
        bl_target run;
        BL_TRY(bl_store_facts(search->snapshot->txn, index, &summary, &facts, NULL, error));
        BL_TRY(bl_snapshot_resolve(search->snapshot, &facts.remark.subject, &run, error));
        if (!run.found || !bl_kind_is_run(run.kind))
            return BL_OK;
        subject = bl_key_put(&all->subjects, links->parent, run.index);
    }
    *BL_PUSH(&search->remarks) = (bl_pointer){.index = index, .target = *subject};
    search->states[*subject] = BL_MAX(search->states[*subject], links->state);
    return BL_OK;
}

static bl_status note_entries(survey *all, bl_error *error) {
    bl_search *search = all->search;
    for (uint64_t index = 0; index < search->size; index++) {
        const bl_links *links = NULL;
        BL_TRY(bl_search_index_links(search->index, index, &links, error));
        BL_TRY(note_relabel(all, index, error));
        if (bl_kind_is_run(links->kind))
            bl_bits_add(search->runs, index);
        else if (links->kind == BL_KIND_ATTESTATION || links->kind == BL_KIND_CORRECTION)
            BL_TRY(note_remark(all, index, links, error));
        else if (links->kind != BL_KIND_SIGNATURE && links->parent)
            bl_bits_add(search->children, index);
    }
    for (size_t i = 0; i < search->relabels.count; i++) {
        bl_pointer relabel = search->relabels.items[i];
        search->states[relabel.index] = search->states[relabel.target];
    }
    return BL_OK;
}

bl_status bl_search_open(bl_snapshot *snapshot, bl_search **search, bl_error *error) {
    uint64_t size = snapshot->size;
    bl_search *made = bl_alloc(1, sizeof *made);
    *made = (bl_search){.snapshot = snapshot,
                        .size = size,
                        .runs = bl_bits_new(size),
                        .children = bl_bits_new(size),
                        .relabelled = bl_bits_new(size),
                        .states = bl_alloc(size + 1, sizeof(bl_state))};
    survey all = {.search = made, .seen = bl_bits_new(size * FILTER_BITS)};
    bl_status status = bl_search_index_open(snapshot->txn, size, &made->index, error);
    if (status == BL_OK)
        status = note_entries(&all, error);
    free(all.seen);
    bl_map_free(&all.subjects);
    if (status != BL_OK)
        bl_search_close(made);
    *search = status == BL_OK ? made : NULL;
    return status;
}

void bl_search_close(bl_search *search) {
    if (!search)
        return;
    bl_search_index_close(search->index);
    free(search->runs);
    free(search->children);
    free(search->relabelled);
    free(search->relabels.items);
    free(search->remarks.items);
    free(search->states);
    free(search);
}
