/* What is stored about an entry beside its bytes. */
#ifndef BL_STORE_DERIVE_H
#define BL_STORE_DERIVE_H

#include "store/scan.h"
#include "store/store.h"

bl_hash bl_kind_key(bl_kind kind);

/* Whether the first release lacks the kind. It files such an entry by leaf and digest alone. */
static inline bool bl_kind_is_later(bl_kind kind) {
    return kind > BL_KIND_STANDINGS;
}

/* From its commit on, the first release refuses the store, as it does one with such an entry. */
void bl_store_require_later(bl_txn *txn);

bl_derived bl_derive(const bl_record *record);

/* A scanner's `work`, for a scratch of BL_SPAN_SIZE bl_derived. */
BL_MUST_USE bl_status bl_derive_span(void *context, const bl_span *span, bl_error *error);

BL_MUST_USE bl_status bl_store_append(bl_txn *txn, bl_slice entry, const bl_derived *derived,
                                      bl_error *error);

BL_MUST_USE bl_status bl_store_summary(bl_txn *txn, uint64_t index, bl_summary *summary,
                                       bl_error *error);

/* Derives what the first release left out. A commit does this by itself. */
BL_MUST_USE bl_status bl_store_catch_up(bl_txn *txn, bl_error *error);

/* Discards all that is derived, Standings rows included, and derives the rest again. */
BL_MUST_USE bl_status bl_store_rederive(bl_txn *txn, bl_error *error);

#endif
