/* A full block is two zstd frames, links and then terms, on one tape; another says
 * where each frame ends. The entries after the last full block lie unpacked on two more. */
#include "store/search_index.h"

#include "store/pack.h"
#include "store/txn.h"

typedef enum { LINKS, TERMS, PARTS } part;

#define TAPE_TAIL(part) ((part) == LINKS ? BL_TAPE_LAST_LINKS : BL_TAPE_LAST_TERMS)

/* An entry has at most 64 KiB, and its terms repeat some of that. */
#define FRAME_MAX ((size_t)BL_SPAN_SIZE << 17)
/* A search passes over the links several times, so this many blocks of them stay unpacked. */
#define BLOCKS_KEPT 2048

typedef struct {
    bl_buf parts[PARTS];
} block;

struct bl_search_index {
    bl_txn *txn;
    uint64_t size, full;     /* entries, and blocks on the tape */
    BL_VECTOR(block) parsed; /* the frames of the blocks after those, if the store lags behind */
    bl_buf kept[BLOCKS_KEPT + 1];
    uint64_t last_kept; /* the block in the last of those */
    bl_buf frame, terms, expected;
    bl_slice uncompared; /* of `terms` */
    ZSTD_DCtx *unpacker;
};

static uint64_t full_blocks(const bl_txn *txn) {
    return txn->tapes.sizes[BL_TAPE_SEARCH_ENDS] / (PARTS * sizeof(uint64_t));
}

uint64_t bl_search_index_stored(const bl_txn *txn) {
    return full_blocks(txn) * BL_SPAN_SIZE + txn->tapes.sizes[TAPE_TAIL(LINKS)] / sizeof(bl_links);
}

static bl_status fail_unsound(const bl_txn *txn, bl_error *error) {
    return bl_fail_damaged(error, txn->tapes.folder, "its search index cannot be read");
}

static bl_status read_range(bl_txn *txn, bl_tape tape, bl_range range, bl_buf *bytes,
                            bl_error *error) {
    if (range.to - range.from > FRAME_MAX)
        return fail_unsound(txn, error);
    size_t size = range.to - range.from;
    bl_buf_truncate(bytes, 0);
    return bl_tape_read(&txn->tapes, tape, range.from, bl_buf_extend(bytes, size), size, error);
}

static bl_status read_tail(bl_txn *txn, part which, bl_buf *bytes, bl_error *error) {
    bl_tape tape = TAPE_TAIL(which);
    return read_range(txn, tape, (bl_range){0, txn->tapes.sizes[tape]}, bytes, error);
}

/* Replaces `bytes` with their frame. */
static bl_status pack_part(bl_buf *bytes, bl_error *error) {
    bl_buf frame = {0};
    ZSTD_CCtx *packer = bl_allocated(ZSTD_createCCtx());
    bl_status status = bl_pack(packer, 1, bl_buf_slice(bytes), &frame, error);
    ZSTD_freeCCtx(packer);
    bl_buf_truncate(bytes, 0);
    bl_buf_add(bytes, bl_buf_slice(&frame));
    bl_buf_free(&frame);
    return status;
}

static bl_status pack_tail(bl_txn *txn, part which, bl_buf *bytes, bl_error *error) {
    BL_TRY(read_tail(txn, which, bytes, error));
    BL_TRY(pack_part(bytes, error));
    BL_TRY(bl_tape_append(&txn->tapes, BL_TAPE_SEARCH_FRAMES, bytes->data, bytes->size, error));
    uint64_t end = txn->tapes.sizes[BL_TAPE_SEARCH_FRAMES];
    BL_TRY(bl_tape_append(&txn->tapes, BL_TAPE_SEARCH_ENDS, &end, sizeof end, error));
    return bl_tape_truncate(&txn->tapes, TAPE_TAIL(which), 0, error);
}

static void add_terms(bl_buf *terms, const bl_record *record) {
    size_t size = bl_terms_write(record, NULL, 0);
    (void)bl_terms_write(record, bl_buf_extend(terms, size), size);
}

static bool holds_terms(const bl_derived *derived) {
    return derived->terms_size <= sizeof derived->terms;
}

/* Terms that are too long for a bl_derived are made again, in `space`. */
static bl_slice terms_of(const bl_derived *derived, bl_slice entry, bl_buf *space) {
    if (holds_terms(derived))
        return (bl_slice){derived->terms, derived->terms_size};
    bl_arena arena = {0};
    bl_record record;
    bl_record_read_in_place(&arena, entry, &derived->leaf, &record);
    bl_buf_truncate(space, 0);
    add_terms(space, &record);
    bl_arena_free(&arena);
    return bl_buf_slice(space);
}

bl_status bl_search_index_add(bl_txn *txn, uint64_t number, bl_slice entry,
                              const bl_derived *derived, bl_error *error) {
    if (number != bl_search_index_stored(txn))
        return BL_OK;
    bl_buf space = {0};
    bl_slice terms = terms_of(derived, entry, &space);
    bl_status status = bl_tape_append(&txn->tapes, TAPE_TAIL(TERMS), terms.data, terms.size, error);
    if (status == BL_OK)
        status = bl_tape_append(&txn->tapes, TAPE_TAIL(LINKS), &derived->links,
                                sizeof derived->links, error);
    bool full = (number + 1) % BL_SPAN_SIZE == 0;
    for (part which = 0; status == BL_OK && full && which < PARTS; which++)
        status = pack_tail(txn, which, &space, error);
    bl_buf_free(&space);
    return status;
}

static bl_status parse_span(void *context, const bl_span *span, bl_error *error) {
    (void)context;
    bl_buf *parts = ((block *)span->scratch)->parts;
    bl_arena arena = {0};
    bl_buf_truncate(&parts[LINKS], 0);
    bl_buf_truncate(&parts[TERMS], 0);
    for (size_t i = 0; i < span->count; i++) {
        bl_record record;
        bl_record_read_in_place(&arena, span->entries[i], &span->leaves[i], &record);
        bl_score score = bl_kind_is_run(record.kind) ? bl_score_of(&record) : (bl_score){0};
        bl_links links = bl_links_of(&record, &score);
        bl_buf_add(&parts[LINKS], (bl_slice){(const char *)&links, sizeof links});
        add_terms(&parts[TERMS], &record);
        bl_arena_reset(&arena);
    }
    bl_arena_free(&arena);
    BL_TRY(pack_part(&parts[LINKS], error));
    return pack_part(&parts[TERMS], error);
}

static bl_status keep_span(void *context, const bl_span *span, bl_error *error) {
    (void)error;
    const block *made = span->scratch;
    block *copy = BL_PUSH(&((bl_search_index *)context)->parsed);
    *copy = (block){0};
    for (part which = 0; which < PARTS; which++)
        bl_buf_add(&copy->parts[which], bl_buf_slice(&made->parts[which]));
    return BL_OK;
}

static void block_free(void *scratch) {
    for (part which = 0; which < PARTS; which++)
        bl_buf_free(&((block *)scratch)->parts[which]);
}

bl_status bl_search_index_open(bl_txn *txn, uint64_t size, bl_search_index **index,
                               bl_error *error) {
    static const bl_scanner scanner = {.scratch_size = sizeof(block),
                                       .work = parse_span,
                                       .finish = keep_span,
                                       .release = block_free};
    bl_search_index *made = bl_alloc(1, sizeof *made);
    made->txn = txn;
    made->size = size;
    made->full = full_blocks(txn);
    bl_status status = BL_OK;
    if (bl_search_index_stored(txn) < size)
        status = bl_store_scan(txn, made->full * BL_SPAN_SIZE, size, &scanner, made, error);
    if (status != BL_OK)
        bl_search_index_close(made);
    *index = status == BL_OK ? made : NULL;
    return status;
}

void bl_search_index_close(bl_search_index *index) {
    if (!index)
        return;
    for (size_t i = 0; i < index->parsed.count; i++)
        block_free(&index->parsed.items[i]);
    for (size_t i = 0; i < BL_COUNT(index->kept); i++)
        bl_buf_free(&index->kept[i]);
    free(index->parsed.items);
    bl_buf_free(&index->frame);
    bl_buf_free(&index->terms);
    bl_buf_free(&index->expected);
    ZSTD_freeDCtx(index->unpacker);
    free(index);
}

static bl_status read_part(bl_search_index *index, uint64_t number, part which, bl_buf *bytes,
                           bl_error *error) {
    const bl_buf *frame = &index->frame;
    if (number < index->full) {
        uint64_t ends[2] = {0}, place = number * PARTS + which;
        size_t skipped = place == 0;
        BL_TRY(bl_tape_read(&index->txn->tapes, BL_TAPE_SEARCH_ENDS,
                            (place + skipped - 1) * sizeof *ends, &ends[skipped],
                            (2 - skipped) * sizeof *ends, error));
        BL_TRY(read_range(index->txn, BL_TAPE_SEARCH_FRAMES, (bl_range){ends[0], ends[1]},
                          &index->frame, error));
    } else if (number - index->full < index->parsed.count) {
        frame = &index->parsed.items[number - index->full].parts[which];
    } else {
        return read_tail(index->txn, which, bytes, error);
    }
    bool sound = bl_unpack(&index->unpacker, bl_buf_slice(frame), FRAME_MAX, bytes);
    return sound ? BL_OK : fail_unsound(index->txn, error);
}

bl_status bl_search_index_links(bl_search_index *index, uint64_t entry, const bl_links **links,
                                bl_error *error) {
    uint64_t number = entry / BL_SPAN_SIZE, place = entry % BL_SPAN_SIZE;
    bl_buf *kept = &index->kept[BL_MIN(number, BLOCKS_KEPT)];
    if (kept->size == 0 || (number >= BLOCKS_KEPT && number != index->last_kept)) {
        BL_TRY(read_part(index, number, LINKS, kept, error));
        index->last_kept = number >= BLOCKS_KEPT ? number : index->last_kept;
    }
    if (place >= kept->size / sizeof **links)
        return fail_unsound(index->txn, error);
    *links = &((const bl_links *)(const void *)kept->data)[place];
    return (*links)->kind < BL_KIND_COUNT ? BL_OK : fail_unsound(index->txn, error);
}

bl_status bl_search_index_terms(bl_search_index *index, uint64_t first, bl_slice *terms,
                                bl_error *error) {
    BL_TRY(read_part(index, first / BL_SPAN_SIZE, TERMS, &index->terms, error));
    *terms = bl_buf_slice(&index->terms);
    bool framed = terms->size > 0 && (unsigned char)terms->data[0] < ' ' &&
                  terms->data[terms->size - 1] == BL_TERMS_END;
    return framed ? BL_OK : fail_unsound(index->txn, error);
}

bl_status bl_search_index_compare(bl_search_index *index, uint64_t entry, const bl_derived *derived,
                                  bool *same, bl_error *error) {
    if (entry % BL_SPAN_SIZE == 0) {
        BL_TRY(bl_search_index_terms(index, entry, &index->uncompared, error));
        BL_TRY(read_part(index, entry / BL_SPAN_SIZE, LINKS, &index->kept[0], error));
    }
    bl_slice bytes = {0}, terms = {0};
    if (!holds_terms(derived))
        BL_TRY(bl_store_entry(index->txn, entry, &bytes, error));
    bl_slice expected = terms_of(derived, bytes, &index->expected);
    bl_slice links = bl_slice_part(bl_buf_slice(&index->kept[0]),
                                   entry % BL_SPAN_SIZE * sizeof(bl_links), sizeof(bl_links));
    *same = bl_slice_equal(links, (bl_slice){(const char *)&derived->links, sizeof(bl_links)}) &&
            bl_take(&index->uncompared, expected.size, &terms) && bl_slice_equal(terms, expected);
    return BL_OK;
}
