/* proofs LOG COUNT
 *
 * Makes COUNT inclusion proofs of random entries on one thread, and prints how many a second. */
#include "../unit/support/unit.h"
#include "base/clock.h"
#include "log/snapshot.h"

#include <stdio.h>

#define CHECK_EVERY 1000

static bl_status check(bl_snapshot *snapshot, uint64_t index, const bl_proof *proof,
                       bl_error *error) {
    bl_hash leaf;
    BL_TRY(bl_store_hashes(snapshot->txn, 0, index, 1, &leaf, error));
    return bl_inclusion_check(proof, &snapshot->head.checkpoint.tree, index, &leaf, error);
}

static bl_status measure(bl_snapshot *snapshot, uint64_t count, bl_error *error) {
    uint64_t seed = 1;
    double start = bl_clock_steady();
    for (uint64_t i = 0; i < count; i++) {
        uint64_t index = unit_below(&seed, snapshot->size);
        bl_proof proof;
        BL_TRY(bl_snapshot_prove(snapshot, index, &proof, error));
        if (i % CHECK_EVERY == 0)
            BL_TRY(check(snapshot, index, &proof, error));
    }
    printf("%.0f\n", (double)count / (bl_clock_steady() - start));
    return BL_OK;
}

int main(int argc, char **argv) {
    bl_error error = {BL_USAGE, "usage", "usage: proofs LOG COUNT"};
    bl_log *log = NULL;
    bl_snapshot snapshot = {0};
    uint64_t count = 0;
    bool measured = argc == 3 && bl_decimal_parse(bl_str(argv[2]), &count) &&
                    bl_log_open(argv[1], false, &log, &error) == BL_OK &&
                    bl_snapshot_open(log, BL_LATEST, &snapshot, &error) == BL_OK &&
                    measure(&snapshot, count, &error) == BL_OK;
    bl_snapshot_close(&snapshot);
    bl_log_close(log);
    if (!measured)
        (void)fprintf(stderr, "proofs: %s\n", error.message);
    return measured ? 0 : (int)error.status;
}
