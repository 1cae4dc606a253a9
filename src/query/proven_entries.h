/* Putting a log's entries, with their proofs, into a citation or a table. */
#ifndef BL_QUERY_PROVEN_ENTRIES_H
#define BL_QUERY_PROVEN_ENTRIES_H

#include "base/map.h"
#include "log/snapshot.h"
#include "verify/citation.h"

BL_MUST_USE bl_status bl_entry_prove(bl_snapshot *snapshot, const bl_logged *entry,
                                     bl_proven *proven, bl_error *error);

/* Release `digests` with bl_map_free. */
typedef struct {
    bl_snapshot *snapshot;
    bl_arena *arena;
    cJSON *file;
    bl_map digests; /* of its entries */
} bl_proven_entries;

/* Adds an entry, unless the file has it already, and with `deep` all that it refers to. */
BL_MUST_USE bl_status bl_proven_entries_add(bl_proven_entries *entries, const bl_logged *entry,
                                            bool deep, bl_error *error);

/* Adds the Signatures that count for a run, each with the head that bl_earlier_head_find gives. */
BL_MUST_USE bl_status bl_proven_signatures_add(const bl_proven_entries *entries,
                                               const bl_logged *run, const bl_trust *trust,
                                               bl_error *error);

#endif
