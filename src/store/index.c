#include "store/index.h"

#include "store/txn.h"

#define GUESSES 6

static bl_status read_number(bl_txn *txn, bl_tape tape, uint64_t position, uint64_t *number,
                             bl_error *error) {
    return bl_tape_read(&txn->tapes, tape, position * sizeof *number, number, sizeof *number,
                        error);
}

/* The postings of segments [from, to) lie at these positions. */
static bl_status locate(bl_txn *txn, uint64_t from, uint64_t to, bl_range *positions,
                        bl_error *error) {
    *positions = (bl_range){0};
    if (from > 0)
        BL_TRY(read_number(txn, BL_TAPE_SEGMENTS, from - 1, &positions->from, error));
    if (to > 0)
        BL_TRY(read_number(txn, BL_TAPE_SEGMENTS, to - 1, &positions->to, error));
    if (positions->from > positions->to ||
        positions->to > txn->tapes.sizes[BL_TAPE_POSTINGS] / sizeof(uint64_t))
        return bl_fail_damaged(error, txn->tapes.folder, "an index has impossible bounds");
    return BL_OK;
}

bl_status bl_index_read(bl_txn *txn, uint64_t from, uint64_t to, bl_numbers *postings,
                        bl_error *error) {
    bl_range positions;
    size_t width = sizeof *postings->items;
    BL_TRY(locate(txn, from, to, &positions, error));
    postings->count = positions.to - positions.from;
    postings->items = bl_grow(postings->items, &postings->capacity, postings->count, width);
    return bl_tape_read(&txn->tapes, BL_TAPE_POSTINGS, positions.from * width, postings->items,
                        postings->count * width, error);
}

/* Takes every segment from `first` on off the tapes, and sorts its postings with the pending. */
static bl_status gather(bl_txn *txn, uint64_t first, bl_numbers *postings, bl_error *error) {
    bl_tapes *tapes = &txn->tapes;
    size_t width = sizeof *postings->items;
    BL_TRY(bl_index_read(txn, first, tapes->sizes[BL_TAPE_SEGMENTS] / width, postings, error));
    BL_TRY(bl_tape_truncate(tapes, BL_TAPE_POSTINGS,
                            tapes->sizes[BL_TAPE_POSTINGS] - postings->count * width, error));
    BL_TRY(bl_tape_truncate(tapes, BL_TAPE_SEGMENTS, first * width, error));
    for (size_t table = 0; table < BL_TABLE_COUNT; table++) {
        bl_pending *pending = &txn->index.pending[table];
        for (size_t i = 0; i < pending->postings.count; i++)
            *BL_PUSH(postings) = pending->postings.items[i];
        bl_pending_free(pending);
    }
    bl_postings_sort(postings);
    return BL_OK;
}

static bl_status append_segment(bl_tapes *tapes, const bl_numbers *postings, bl_error *error) {
    size_t width = sizeof *postings->items;
    BL_TRY(
        bl_tape_append(tapes, BL_TAPE_POSTINGS, postings->items, postings->count * width, error));
    uint64_t end = tapes->sizes[BL_TAPE_POSTINGS] / width;
    return bl_tape_append(tapes, BL_TAPE_SEGMENTS, &end, sizeof end, error);
}

bl_status bl_index_flush(bl_txn *txn, bl_error *error) {
    bl_index *index = &txn->index;
    if (index->stored == index->size)
        return BL_OK;
    uint64_t number = index->stored / BL_WINDOW;
    while (bl_segment_range(index->size, number).to <= index->stored)
        number++;
    bl_numbers postings = {0}, chosen = {0};
    bl_status status = gather(txn, number, &postings, error);
    while (status == BL_OK && index->stored < index->size) {
        bl_range segment = bl_segment_range(index->size, number++);
        bl_postings_select(&postings, segment, &chosen);
        status = append_segment(&txn->tapes, &chosen, error);
        index->stored = segment.to;
    }
    free(postings.items);
    free(chosen.items);
    return status;
}

bl_status bl_index_add(bl_txn *txn, const bl_derived *derived, bl_error *error) {
    bl_index *index = &txn->index;
    for (size_t i = 0; i < derived->key_count; i++) {
        bl_numbers *postings = &index->pending[bl_posting_table(derived->keys[i])].postings;
        *BL_PUSH(postings) = derived->keys[i] + index->size % BL_WINDOW;
    }
    return ++index->size % BL_WINDOW == 0 ? bl_index_flush(txn, error) : BL_OK;
}

void bl_index_free(bl_index *index) {
    for (size_t table = 0; table < BL_TABLE_COUNT; table++)
        bl_pending_free(&index->pending[table]);
    free(index->places.items);
    *index = (bl_index){0};
}

/* Moves `positions->from` to the first posting that is `wanted` or higher. Keys are hashes, so a
 * few guesses by proportion usually find it; halving bounds the worst case. */
static bl_status seek(bl_txn *txn, bl_range *positions, uint64_t wanted, bl_error *error) {
    uint64_t low = positions->from, high = positions->to, least = 0, most = UINT64_MAX;
    for (unsigned step = 0; low < high; step++) {
        double share =
            step < GUESSES || step % 2 ? (double)(wanted - least) / (double)(most - least) : 0.5;
        uint64_t at = low + (uint64_t)((share < 1 ? share : 1) * (double)(high - low - 1)), posting;
        BL_TRY(read_number(txn, BL_TAPE_POSTINGS, at, &posting, error));
        if (posting < wanted) {
            low = at + 1;
            least = posting;
        } else {
            high = at;
            most = posting;
        }
    }
    positions->from = low;
    return BL_OK;
}

static bl_status add_candidate(bl_key_search *search, uint64_t index, bl_error *error) {
    bool wanted = index >= search->range.from && index < search->range.to;
    return wanted ? search->visit(search, index, error) : BL_OK;
}

static bl_status search_segment(bl_key_search *search, uint64_t number, uint64_t window,
                                bl_error *error) {
    uint64_t key = bl_posting_key(search->table, search->key);
    uint64_t loose = search->bits < BL_KEY_BITS ? UINT64_MAX >> search->bits : BL_WINDOW - 1;
    uint64_t least = key & ~loose, most = key | loose;
    if (loose == BL_WINDOW - 1) { /* one key's postings are in the order of their entries */
        least += search->range.from - BL_MIN(search->range.from, window);
        most = key + BL_MIN(search->range.to - 1 - window, loose);
    }
    bl_range positions;
    BL_TRY(locate(search->txn, number, number + 1, &positions, error));
    BL_TRY(seek(search->txn, &positions, least, error));
    for (uint64_t at = positions.from; at < positions.to && !search->done; at++) {
        uint64_t posting;
        BL_TRY(read_number(search->txn, BL_TAPE_POSTINGS, at, &posting, error));
        if (posting > most)
            break;
        if (bl_posting_table(posting) == search->table)
            BL_TRY(add_candidate(search, window + bl_posting_place(posting), error));
    }
    return BL_OK;
}

bl_status bl_index_search(bl_key_search *search, bl_error *error) {
    bl_index *index = &search->txn->index;
    bl_range range = search->range;
    range.to = search->range.to = BL_MIN(range.to, index->size);
    for (uint64_t number = range.from / BL_WINDOW; !search->done; number++) {
        bl_range segment = bl_segment_range(index->stored, number);
        if (segment.from >= BL_MIN(range.to, index->stored))
            break;
        if (segment.to > range.from)
            BL_TRY(search_segment(search, number, segment.from / BL_WINDOW * BL_WINDOW, error));
    }
    if (search->done || range.to <= index->stored || search->bits < BL_KEY_BITS)
        return BL_OK;
    bl_numbers *places = &index->places;
    bl_pending_find(&index->pending[search->table], bl_posting_key(search->table, search->key),
                    places);
    uint64_t window = index->stored / BL_WINDOW * BL_WINDOW;
    while (places->count > 0 && !search->done)
        BL_TRY(add_candidate(search, window + places->items[--places->count], error));
    return BL_OK;
}
