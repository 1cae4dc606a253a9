#include "store/search_index.h"

#include "store/derive.h"
#include "store/search_tapes.h"

#define JOB_BYTES 65536 /* stored; less is not worth a thread's while */

typedef struct {
    bl_buf parts[BL_PART_COUNT];
    bl_block_filter filter;
} unstored_block;

struct bl_search_index {
    bl_txn *txn;
    uint64_t size, full;            /* entries, and blocks on the tapes */
    BL_VECTOR(unstored_block) rest; /* the blocks after those */
    bool lacks_terms; /* of the stored tail, which may be large, until a search needs them */
    bl_buf part;
};

static void keep_block(bl_search_index *index, const bl_search_block *block) {
    unstored_block *copy = BL_PUSH(&index->rest);
    *copy = (unstored_block){.filter = block->filter};
    for (size_t part = 0; part < BL_PART_COUNT; part++)
        bl_buf_add(&copy->parts[part], bl_buf_slice(&block->parts[part]));
}

typedef struct {
    bl_derived derived[BL_SPAN_SIZE];
    bl_search_block block;
} parsed_span;

static bl_status parse_span(void *index, const bl_span *span, bl_error *error) {
    parsed_span *parsed = span->scratch;
    BL_TRY(bl_derive_span(index, span, error));
    for (size_t i = 0; i < span->count; i++) {
        const bl_links *links = &parsed->derived[i].links;
        bl_buf_add(&parsed->block.links,
                   (bl_slice){.data = (const char *)links, .size = sizeof *links});
        bl_search_terms_add(&parsed->derived[i], span->entries[i], &parsed->block.terms);
    }
    return bl_search_block_pack(&parsed->block, error);
}

static bl_status keep_span(void *index, const bl_span *span, bl_error *error) {
    (void)error;
    keep_block(index, &((parsed_span *)span->scratch)->block);
    return BL_OK;
}

static void release_span(void *scratch) {
    bl_search_block_free(&((parsed_span *)scratch)->block);
}

static void drop_rest(bl_search_index *index) {
    for (; index->rest.count > 0; index->rest.count--)
        for (size_t part = 0; part < BL_PART_COUNT; part++)
            bl_buf_free(&index->rest.items[index->rest.count - 1].parts[part]);
}

static bl_status read_tail(bl_search_index *index, bool terms, bl_error *error) {
    bl_search_block tail = {0};
    bl_status status = bl_search_tapes_tail(index->txn, terms, &tail, error);
    if (status == BL_OK)
        status = bl_search_block_pack(&tail, error);
    drop_rest(index);
    keep_block(index, &tail);
    bl_search_block_free(&tail);
    index->lacks_terms = !terms || status != BL_OK;
    return status;
}

static bl_status read_rest(bl_search_index *index, bl_error *error) {
    static const bl_scanner scanner = {.scratch_size = sizeof(parsed_span),
                                       .work = parse_span,
                                       .finish = keep_span,
                                       .release = release_span};
    uint64_t first = index->full * BL_SPAN_SIZE;
    if (index->size <= first)
        return BL_OK;
    if (index->size > bl_search_tapes_entries(index->txn))
        return bl_store_scan(index->txn, first, index->size, &scanner, index, error);
    return read_tail(index, false, error);
}

bl_status bl_search_index_open(bl_txn *txn, uint64_t size, bl_search_index **index,
                               bl_error *error) {
    *index = NULL;
    BL_TRY(bl_search_tapes_flush(txn, error));
    bl_search_index *made = bl_alloc(1, sizeof *made);
    *made = (bl_search_index){.txn = txn, .size = size, .full = bl_search_tapes_blocks(txn)};
    bl_status status = read_rest(made, error);
    if (status == BL_OK)
        *index = made;
    else
        bl_search_index_close(made);
    return status;
}

void bl_search_index_close(bl_search_index *index) {
    if (!index)
        return;
    drop_rest(index);
    free(index->rest.items);
    bl_buf_free(&index->part);
    free(index);
}

bl_status bl_search_index_probe(bl_search_index *index, const bl_numbers *bits, bl_bits *blocks,
                                bl_error *error) {
    for (uint64_t from = 0; from < BL_MIN(index->full, bl_blocks_of(index->size));
         from += BL_ROW_BLOCKS) {
        uint64_t row = 0;
        BL_TRY(bl_search_tapes_probe(index->txn, from, bits, &row, error));
        blocks[from / BL_ROW_BLOCKS] |= row;
    }
    if (index->lacks_terms && bits->count > 0 && bits->items[0] >= BL_KIND_BITS)
        BL_TRY(read_tail(index, true, error));
    for (size_t i = 0; i < index->rest.count; i++) {
        size_t had = 0;
        while (had < bits->count &&
               bl_bits_has(index->rest.items[i].filter.words, bits->items[had]))
            had++;
        if (had == bits->count)
            bl_bits_add(blocks, index->full + i);
    }
    return BL_OK;
}

static bl_status add_part(bl_search_index *index, uint64_t block, size_t part, bl_buf *bytes,
                          bl_error *error) {
    if (block >= bl_blocks_of(index->size))
        return bl_search_tapes_fail(index->txn, error);
    if (block < index->full)
        return bl_search_tapes_part(index->txn, block, part, bytes, error);
    if (index->lacks_terms && bl_part_needs_terms(part))
        BL_TRY(read_tail(index, true, error));
    bl_buf_add(bytes, bl_buf_slice(&index->rest.items[block - index->full].parts[part]));
    return BL_OK;
}

bl_status bl_search_index_column(bl_search_index *index, bl_column column, uint64_t entry,
                                 bl_column_part *part, bl_error *error) {
    bl_buf_truncate(&index->part, 0);
    BL_TRY(add_part(index, entry / BL_SPAN_SIZE, column, &index->part, error));
    return bl_column_read(bl_buf_slice(&index->part), part)
               ? BL_OK
               : bl_search_tapes_fail(index->txn, error);
}

typedef struct {
    uint64_t block;
    size_t part, size;
} fetched_part;

/* The parts of some blocks on their way to a visitor. A block's traits come before its families. */
typedef struct {
    BL_VECTOR(fetched_part) parts;
    bl_buf bytes, plain;
    ZSTD_DCtx *unpacker;
} terms_job;

typedef struct {
    bl_search_index *index;
    bl_terms_visitor *visit;
    void *context;
} terms_scan;

static bool visit_part(const terms_scan *scan, terms_job *job, const fetched_part *part,
                       bl_slice bytes, bl_block_terms *block) {
    if (part->part == BL_COLUMN_TRAITS)
        return bl_column_read(bytes, &block->traits);
    if (!bl_unpack(&job->unpacker, bytes, BL_PART_MAX, &job->plain) ||
        !bl_family_read(bl_buf_slice(&job->plain), &block->terms))
        return false;
    block->first = part->block * BL_SPAN_SIZE;
    block->family = (bl_family)(part->part - BL_COLUMN_COUNT);
    scan->visit(scan->context, block);
    return true;
}

static bl_status visit_parts(void *context, void *argument, bl_error *error) {
    const terms_scan *scan = context;
    terms_job *job = argument;
    bl_block_terms block;
    bl_slice rest = bl_buf_slice(&job->bytes), bytes;
    for (size_t i = 0; i < job->parts.count; i++)
        if (!bl_take(&rest, job->parts.items[i].size, &bytes) ||
            !visit_part(scan, job, &job->parts.items[i], bytes, &block))
            return bl_search_tapes_fail(scan->index->txn, error);
    return BL_OK;
}

static bl_status empty_job(void *context, void *argument, bl_error *error) {
    (void)context, (void)error;
    terms_job *job = argument;
    job->parts.count = 0;
    bl_buf_truncate(&job->bytes, 0);
    return BL_OK;
}

static void release_job(void *argument) {
    terms_job *job = argument;
    free(job->parts.items);
    bl_buf_free(&job->bytes);
    bl_buf_free(&job->plain);
    ZSTD_freeDCtx(job->unpacker);
}

static bl_status fetch(bl_search_index *index, uint64_t block, size_t part, terms_job *job,
                       bl_error *error) {
    size_t before = job->bytes.size;
    BL_TRY(add_part(index, block, part, &job->bytes, error));
    *BL_PUSH(&job->parts) =
        (fetched_part){.block = block, .part = part, .size = job->bytes.size - before};
    return BL_OK;
}

static bl_status submit_blocks(bl_search_index *index, bl_bits *const *blocks,
                               bl_pipeline *pipeline, bl_error *error) {
    terms_job *job = bl_pipeline_job(pipeline);
    for (uint64_t block = 0; block < bl_blocks_of(index->size); block++) {
        size_t before = job->parts.count;
        for (size_t family = 0; family < BL_FAMILY_COUNT; family++) {
            if (!bl_bits_has(blocks[family], block))
                continue;
            if (job->parts.count == before)
                BL_TRY(fetch(index, block, BL_COLUMN_TRAITS, job, error));
            BL_TRY(fetch(index, block, BL_COLUMN_COUNT + family, job, error));
        }
        if (job->bytes.size >= JOB_BYTES) {
            BL_TRY(bl_pipeline_submit(pipeline, error));
            job = bl_pipeline_job(pipeline);
        }
    }
    BL_TRY(bl_pipeline_submit(pipeline, error));
    return bl_pipeline_drain(pipeline, error);
}

bl_status bl_search_index_scan(bl_search_index *index, bl_bits *const blocks[BL_FAMILY_COUNT],
                               bl_terms_visitor *visit, void *context, bl_error *error) {
    static const bl_stages stages = {.job_size = sizeof(terms_job),
                                     .work = visit_parts,
                                     .finish = empty_job,
                                     .release = release_job};
    terms_scan scan = {.index = index, .visit = visit, .context = context};
    bl_pipeline *pipeline = bl_pipeline_new(&stages, &scan);
    bl_status status = submit_blocks(index, blocks, pipeline, error);
    bl_pipeline_free(pipeline);
    return status;
}
