/* Reading many entries: the caller's thread copies blocks out of the database, and any thread
 * unpacks and hashes them. */
#include "store/scan.h"

#include "store/txn.h"

#define SPAN_BLOCKS (BL_SPAN_SIZE / BL_BLOCK_SIZE)

/* A span of more bytes than this is handled alone and not kept, which bounds memory. */
#define HEAVY_SPAN ((size_t)4 << 20)

typedef struct {
    const bl_scanner *scanner;
    void *context;
    const char *folder;
} scan;

typedef struct {
    const bl_scanner *scanner;
    bl_span span;
    size_t block_count;
    bl_block blocks[SPAN_BLOCKS];
    ZSTD_DCtx *unpacker;
    bl_slice entries[BL_SPAN_SIZE];
    bl_hash leaves[BL_SPAN_SIZE];
} job;

static bl_status work(void *context, void *argument, bl_error *error) {
    const scan *all = context;
    job *part = argument;
    for (size_t i = 0; i < part->block_count; i++)
        BL_TRY(bl_block_unpack(&part->blocks[i], &part->unpacker, all->folder,
                               &part->entries[i * BL_BLOCK_SIZE], error));
    part->span.entries = &part->entries[part->span.first % BL_BLOCK_SIZE];
    part->span.leaves = part->leaves;
    for (size_t i = 0; i < part->span.count; i++)
        part->leaves[i] = bl_leaf_hash(part->span.entries[i]);
    return all->scanner->work ? all->scanner->work(all->context, &part->span, error) : BL_OK;
}

static bl_status finish(void *context, void *argument, bl_error *error) {
    const scan *all = context;
    const job *part = argument;
    return all->scanner->finish(all->context, &part->span, error);
}

static void release(void *argument) {
    job *part = argument;
    if (part->span.scratch && part->scanner->release)
        part->scanner->release(part->span.scratch);
    free(part->span.scratch);
    for (size_t i = 0; i < SPAN_BLOCKS; i++)
        bl_block_free(&part->blocks[i]);
    ZSTD_freeDCtx(part->unpacker);
    memset(part, 0, sizeof *part);
}

static bl_status submit_span(bl_txn *txn, bl_pipeline *pipeline, const bl_scanner *scanner,
                             bl_range range, bl_error *error) {
    job *part = bl_pipeline_job(pipeline);
    if (!part->span.scratch)
        part->span.scratch = bl_alloc(scanner->scratch_size, 1);
    part->scanner = scanner;
    part->span.first = range.from;
    part->span.count = range.to - range.from;
    part->block_count = 0;
    size_t bytes = 0;
    for (uint64_t index = range.from; index < range.to;) {
        bl_block *block = &part->blocks[part->block_count++];
        BL_TRY(bl_block_fetch(txn, index, block, error));
        bytes += block->plain_size;
        index = block->first + block->count;
    }
    BL_TRY(bl_pipeline_submit(pipeline, error));
    if (bytes > HEAVY_SPAN) {
        BL_TRY(bl_pipeline_drain(pipeline, error));
        release(part);
    }
    return BL_OK;
}

bl_status bl_store_scan(bl_txn *txn, uint64_t from, uint64_t to, const bl_scanner *scanner,
                        void *context, bl_error *error) {
    static const bl_stages stages = {
        .job_size = sizeof(job), .work = work, .finish = finish, .release = release};
    scan all = {.scanner = scanner, .context = context, .folder = txn->tapes.folder};
    bl_pipeline *pipeline = bl_pipeline_new(&stages, &all);
    bl_status status = BL_OK;
    while (status == BL_OK && from < to) {
        uint64_t end = BL_MIN(to, from - from % BL_SPAN_SIZE + BL_SPAN_SIZE);
        status = submit_span(txn, pipeline, scanner, (bl_range){from, end}, error);
        from = end;
    }
    if (status == BL_OK)
        status = bl_pipeline_drain(pipeline, error);
    bl_pipeline_free(pipeline);
    return status;
}
