#include "mirror/copy_entries.h"

#include "base/pipeline.h"
#include "store/derive.h"

#define WINDOW 6 /* bundles on their way; each may be 16 MiB */
#define COMMIT_WEIGHT ((uint64_t)192 << 20)
#define ENTRY_WEIGHT 256 /* what the store holds in memory for an entry, beside its bytes */

bl_status bl_copy_txn_grow(bl_copy_txn *copy_txn, uint64_t bytes, bl_error *error) {
    copy_txn->weight += bytes;
    if (copy_txn->weight < COMMIT_WEIGHT)
        return BL_OK;
    bl_status status = bl_txn_commit(copy_txn->txn, error);
    bl_txn_close(copy_txn->txn);
    *copy_txn = (bl_copy_txn){.store = copy_txn->store};
    return status == BL_OK ? bl_txn_open(copy_txn->store, true, &copy_txn->txn, error) : status;
}

typedef struct {
    bl_tile_fetch leaves, bundle;
} fetch_pair;

typedef struct {
    bl_remote *remote;
    bl_copy_txn *copy_txn;
    const bl_sync *sync;
    bl_pipeline *pipeline;
    bool store_failed;
    fetch_pair window[WINDOW];
} copier;

typedef struct {
    bl_tile tile;
    bl_hash leaves[BL_TILE_WIDTH]; /* checked against the root */
    bl_buf bundle;
    bl_slice entries[BL_TILE_WIDTH];
    bl_derived derived[BL_TILE_WIDTH];
    bl_arena arena;
} bundle_job;

static bl_status read_bundle(void *context, void *argument, bl_error *error) {
    const copier *self = context;
    bundle_job *job = argument;
    bl_slice rest = bl_buf_slice(&job->bundle);
    unsigned good = 0;
    for (; good < job->tile.width && bl_take_entry(&rest, &job->entries[good]); good++) {
        bl_hash leaf = bl_leaf_hash(job->entries[good]);
        if (!bl_hash_equal(&leaf, &job->leaves[good]))
            break;
        bl_record record;
        bl_arena_reset(&job->arena);
        bl_record_read_in_place(&job->arena, job->entries[good], &leaf, &record);
        job->derived[good] = bl_derive(&record);
    }
    if (good < job->tile.width || rest.size > 0)
        return bl_tile_refuse(self->remote->site, &job->tile, error);
    return BL_OK;
}

static bl_status append_bundle(void *context, void *argument, bl_error *error) {
    copier *self = context;
    const bundle_job *job = argument;
    bl_txn *txn = self->copy_txn->txn;
    uint64_t first = job->tile.index * BL_TILE_WIDTH;
    self->store_failed = true;
    for (uint64_t i = bl_store_size(txn) - first; i < job->tile.width; i++)
        BL_TRY(bl_store_append(txn, job->entries[i], &job->derived[i], error));
    BL_TRY(bl_copy_txn_grow(self->copy_txn,
                            job->bundle.size + (size_t)job->tile.width * ENTRY_WEIGHT, error));
    self->store_failed = false;
    if (self->sync->progress)
        self->sync->progress(first + job->tile.width, self->remote->head.tree.size);
    return BL_OK;
}

static void release_job(void *argument) {
    bundle_job *job = argument;
    bl_buf_free(&job->bundle);
    bl_arena_free(&job->arena);
}

static void start_pair(copier *self, uint64_t index) {
    fetch_pair *pair = &self->window[index % WINDOW];
    uint64_t size = self->remote->head.tree.size;
    bl_tile_fetch_start(self->remote->site, &pair->leaves, bl_tile_of(size, 0, index));
    bl_tile_fetch_start(self->remote->site, &pair->bundle,
                        bl_tile_of(size, BL_TILE_ENTRIES, index));
}

static bl_status fill_job(copier *self, fetch_pair *pair, bl_error *error) {
    BL_TRY(bl_tile_fetch_finish(self->remote->site, &pair->leaves, error));
    BL_TRY(bl_tiles_check(self->remote->tiles, &pair->leaves, error));
    BL_TRY(bl_tile_fetch_finish(self->remote->site, &pair->bundle, error));
    bundle_job *job = bl_pipeline_job(self->pipeline);
    bl_buf spare = job->bundle;
    job->tile = pair->bundle.tile;
    job->bundle = pair->bundle.transfer.bytes;
    pair->bundle.transfer.bytes = spare;
    memcpy(job->leaves, pair->leaves.transfer.bytes.data, pair->leaves.transfer.bytes.size);
    return BL_OK;
}

static bl_status copy_bundles(copier *self, uint64_t first, uint64_t end, bl_error *error) {
    bl_status status = BL_OK;
    for (uint64_t index = first, started = first; status == BL_OK && index < end; index++) {
        while (started < BL_MIN(end, index + WINDOW))
            start_pair(self, started++);
        status = fill_job(self, &self->window[index % WINDOW], error);
        if (status == BL_OK)
            BL_TRY(bl_pipeline_submit(self->pipeline, error));
    }
    BL_TRY(bl_pipeline_drain(self->pipeline, error));
    return status;
}

bl_status bl_copy_entries(bl_remote *remote, bl_copy_txn *copy_txn, const bl_sync *sync,
                          bl_error *error) {
    static const bl_stages stages = {.job_size = sizeof(bundle_job),
                                     .work = read_bundle,
                                     .finish = append_bundle,
                                     .release = release_job};
    uint64_t have = bl_store_size(copy_txn->txn), size = remote->head.tree.size;
    if (have >= size)
        return BL_OK;
    copier *self = bl_alloc(1, sizeof *self);
    *self = (copier){.remote = remote,
                     .copy_txn = copy_txn,
                     .sync = sync,
                     .pipeline = bl_pipeline_new(&stages, self)};
    bl_status status =
        copy_bundles(self, have / BL_TILE_WIDTH, (size - 1) / BL_TILE_WIDTH + 1, error);
    bl_pipeline_free(self->pipeline);
    if (status != BL_OK && !self->store_failed && bl_txn_commit(copy_txn->txn, error) != BL_OK)
        status = error->status;
    for (size_t i = 0; i < WINDOW; i++) {
        bl_transfer_free(&self->window[i].leaves.transfer);
        bl_transfer_free(&self->window[i].bundle.transfer);
    }
    free(self);
    return status;
}
