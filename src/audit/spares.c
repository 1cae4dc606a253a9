#include "audit/spares.h"

void bl_spares_add(bl_spares *spares, const bl_record *record) {
    size_t position = spares->entries.count;
    if (*bl_map_put(&spares->positions, &record->digest, position) == position)
        *BL_PUSH(&spares->entries) = (bl_slice){
            .data = bl_arena_copy(&spares->arena, record->entry), .size = record->entry.size};
}

bl_status bl_spares_follow(const bl_spares *spares, bl_snapshot *snapshot, bl_arena *arena,
                           const bl_record *record, bl_role role, const bl_record **part,
                           bl_error *error) {
    const bl_hash *digest = bl_record_reference(record, role);
    const uint64_t *position = bl_map_get(&spares->positions, digest);
    const bl_record *found = NULL;
    if (position) {
        bl_record *spare = bl_arena_alloc(arena, 1, sizeof *spare);
        bl_record_read(arena, spares->entries.items[*position], spare);
        found = spare;
    } else {
        const bl_logged *logged = NULL;
        BL_TRY(bl_snapshot_follow(snapshot, arena, record, role, &logged, error));
        found = logged ? &logged->record : NULL;
    }
    bool fits =
        found && bl_hash_equal(&found->digest, digest) && bl_role_accepts(role, found->kind);
    *part = fits ? found : NULL;
    return BL_OK;
}

void bl_spares_free(bl_spares *spares) {
    bl_map_free(&spares->positions);
    free(spares->entries.items);
    bl_arena_free(&spares->arena);
}
