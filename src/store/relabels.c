#include "store/relabels.h"

#include "base/bits.h"
#include "store/derive.h"
#include "store/find.h"
#include "store/txn.h"

#define FILTER_BITS 32 /* for each entry */

/* Looking up one digest costs about as much as putting this many through the filter. */
#define LOOKUP_COST 100

/* Adds a digest to a Bloom filter, and says whether it may have been there. */
static bool may_repeat(bl_bits *seen, size_t words, const bl_hash *digest) {
    uint64_t parts[2], marks = 0;
    memcpy(parts, digest, sizeof parts);
    for (unsigned shift = 0; shift < 24; shift += 6)
        marks |= (uint64_t)1 << (parts[1] >> shift) % 64;
    bl_bits *word = &seen[parts[0] % words];
    bool there = (*word & marks) == marks;
    *word |= marks;
    return there;
}

/* With a filter, which has yet to see the entries before `range`, few digests need a lookup. */
static bl_status find_with(bl_txn *txn, bl_range range, bl_bits *seen, bl_pointers *relabels,
                           bl_error *error) {
    size_t words = bl_bits_words(range.to * FILTER_BITS);
    for (uint64_t index = seen ? 0 : range.from; index < range.to; index++) {
        bl_summary summary;
        bl_target first = {0};
        BL_TRY(bl_store_summary(txn, index, &summary, error));
        if ((!seen || may_repeat(seen, words, &summary.digest)) && index >= range.from)
            BL_TRY(
                bl_store_find_digest(txn, &summary.digest, (bl_range){.to = index}, &first, error));
        if (first.found)
            *BL_PUSH(relabels) = (bl_pointer){.index = index, .target = first.index};
    }
    return BL_OK;
}

static bl_status find(bl_txn *txn, bl_range range, bl_pointers *relabels, bl_error *error) {
    bool many = range.from < range.to && (range.to - range.from) * LOOKUP_COST > range.to;
    bl_bits *seen = many ? bl_bits_new(range.to * FILTER_BITS) : NULL;
    bl_status status = find_with(txn, range, seen, relabels, error);
    free(seen);
    return status;
}

static bl_status fail_unsound(const bl_txn *txn, bl_error *error) {
    return bl_fail_damaged(error, txn->tapes.folder, "its list of relabels cannot be read");
}

static bl_status read_covered(bl_txn *txn, uint64_t *covered, bl_error *error) {
    *covered = 0;
    if (txn->tapes.sizes[BL_TAPE_RELABELS_COVER] > 0)
        BL_TRY(
            bl_tape_read(&txn->tapes, BL_TAPE_RELABELS_COVER, 0, covered, sizeof *covered, error));
    return *covered <= bl_store_size(txn) ? BL_OK : fail_unsound(txn, error);
}

static bl_status read_stored(bl_txn *txn, bl_pointers *relabels, bl_error *error) {
    size_t width = sizeof *relabels->items;
    relabels->count = txn->tapes.sizes[BL_TAPE_RELABELS] / width;
    relabels->items = bl_grow(relabels->items, &relabels->capacity, relabels->count, width);
    BL_TRY(bl_tape_read(&txn->tapes, BL_TAPE_RELABELS, 0, relabels->items, relabels->count * width,
                        error));
    for (size_t i = 0; i < relabels->count; i++) {
        const bl_pointer *relabel = &relabels->items[i];
        if (relabel->target >= relabel->index || (i > 0 && relabel->index <= relabel[-1].index))
            return fail_unsound(txn, error);
    }
    return BL_OK;
}

bl_status bl_store_relabels(bl_txn *txn, uint64_t size, bl_pointers *relabels, bl_error *error) {
    uint64_t covered = 0;
    BL_TRY(read_covered(txn, &covered, error));
    BL_TRY(read_stored(txn, relabels, error));
    while (relabels->count > 0 && relabels->items[relabels->count - 1].index >= size)
        relabels->count--;
    return find(txn, (bl_range){.from = covered, .to = size}, relabels, error);
}

bl_status bl_relabels_catch_up(bl_txn *txn, bl_error *error) {
    bl_range rest = {.to = bl_store_size(txn)};
    BL_TRY(read_covered(txn, &rest.from, error));
    if (rest.from == rest.to)
        return BL_OK;
    /* A sorted segment gives a digest's first entry without passing its others. */
    BL_TRY(bl_index_flush(txn, error));
    bl_pointers found = {0};
    bl_status status = find(txn, rest, &found, error);
    if (status == BL_OK && found.count > 0)
        status = bl_tape_append(&txn->tapes, BL_TAPE_RELABELS, found.items,
                                found.count * sizeof *found.items, error);
    free(found.items);
    BL_TRY(status);
    return bl_tape_write(&txn->tapes, BL_TAPE_RELABELS_COVER, 0,
                         (bl_slice){.data = (const char *)&rest.to, .size = sizeof rest.to}, error);
}

bl_status bl_relabels_compare(bl_txn *txn, bool *same, bl_error *error) {
    bl_range covered = {0};
    bl_pointers stored = {0}, due = {0};
    bl_status status = read_covered(txn, &covered.to, error);
    if (status == BL_OK)
        status = read_stored(txn, &stored, error);
    if (status == BL_OK)
        status = find(txn, covered, &due, error);
    *same = stored.count == due.count &&
            (due.count == 0 || memcmp(stored.items, due.items, due.count * sizeof *due.items) == 0);
    free(stored.items);
    free(due.items);
    return status;
}
