/* Reading many entries on all cores. */
#ifndef BL_STORE_SCAN_H
#define BL_STORE_SCAN_H

#include "store/store.h"

/* Consecutive entries, as a scan hands them out. */
typedef struct {
    uint64_t first;
    size_t count;
    const bl_slice *entries;
    const bl_hash *leaves; /* hashed from the entries just now */
    void *scratch;         /* the scanner's own; zeroed at first, then used again for later spans */
} bl_span;

#define BL_SPAN_SIZE 512 /* spans end at multiples of this, and at the end of the scan */

typedef struct {
    size_t scratch_size;
    /* On any thread, so without the transaction. May be NULL. */
    bl_status (*work)(void *context, const bl_span *span, bl_error *error);
    /* On the caller's thread, in order. An error ends the scan. */
    bl_status (*finish)(void *context, const bl_span *span, bl_error *error);
    /* May be NULL. */
    void (*release)(void *scratch);
} bl_scanner;

/* Visits entries [from, to) on all cores. */
BL_MUST_USE bl_status bl_store_scan(bl_txn *txn, uint64_t from, uint64_t to,
                                    const bl_scanner *scanner, void *context, bl_error *error);

#endif
