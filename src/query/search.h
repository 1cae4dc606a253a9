/* A snapshot made ready to be searched: its index, and what follows from all of its links. */
#ifndef BL_QUERY_SEARCH_H
#define BL_QUERY_SEARCH_H

#include "base/bits.h"
#include "base/map.h"
#include "log/snapshot.h"
#include "store/search_index.h"

typedef struct {
    uint64_t index, target;
} bl_pointer;

/* Opening costs a pass over the links, so keep one for many searches. For one thread at a time. */
typedef struct {
    bl_snapshot *snapshot;
    uint64_t size;
    bl_search_index *index;
    bl_bits *runs;                  /* of either kind */
    bl_bits *children;              /* workloads, implementations and configurations */
    bl_bits *relabelled;            /* the entries that are not the first with their digest */
    BL_VECTOR(bl_pointer) relabels; /* each of those, and that first entry */
    BL_VECTOR(bl_pointer) remarks;  /* each remark, and the first entry of its subject */
    bl_state *states;               /* of each entry */
} bl_search;

/* The snapshot must outlive it. */
BL_MUST_USE bl_status bl_search_open(bl_snapshot *snapshot, bl_search **search, bl_error *error);
void bl_search_close(bl_search *search);

/* A link's key, in the form that a bl_map takes. */
static inline bl_hash bl_map_key(uint64_t key) {
    bl_hash hash = {0};
    memcpy(&hash, &key, sizeof key);
    return hash;
}

static inline uint64_t *bl_key_get(const bl_map *map, uint64_t key) {
    bl_hash hash = bl_map_key(key);
    return map->count > 0 ? bl_map_get(map, &hash) : NULL;
}

static inline uint64_t *bl_key_put(bl_map *map, uint64_t key, uint64_t value) {
    bl_hash hash = bl_map_key(key);
    return bl_map_put(map, &hash, value);
}

#endif
