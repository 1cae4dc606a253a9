#include "import/signatures.h"

#include "import/stage.h"
#include "record/signature.h"

typedef struct {
    bl_import *import;
    const bl_run_signature *next, *end;
    bool seal;
    uint64_t position;
    bl_stager stager;
    bl_arena arena;
} restaging;

static bl_status restage(void *context, const bl_staged *staged, bl_error *error) {
    restaging *self = context;
    if (self->next < self->end && self->next->position == self->position) {
        cJSON *manifest =
            bl_signature_manifest(&self->arena, &staged->derived.leaf, self->next++->blob);
        BL_TRY(bl_stager_make(&self->stager, &self->arena, manifest, staged->place, error));
        self->stager.rejected = self->stager.problems.count > 0;
        bl_arena_reset(&self->arena);
    }
    self->position++;
    if (!self->seal)
        bl_stager_keep(&self->stager, staged);
    return bl_stager_deliver(&self->stager, self->import, error);
}

bl_status bl_import_add_signatures(bl_import *import, const bl_run_signature *signatures,
                                   size_t count, bool seal, bl_error *error) {
    restaging self = {.import = import,
                      .next = signatures,
                      .end = count ? &signatures[count] : signatures,
                      .seal = seal};
    BL_TRY(bl_stager_open(&self.stager, import, error));
    bl_spool before = import->records;
    import->records = (bl_spool){.folder = before.folder};
    import->count = 0;
    bl_status status = bl_staged_each(&before, restage, &self, error);
    bl_spool_clear(&before);
    bl_stager_free(&self.stager);
    bl_arena_free(&self.arena);
    return status;
}
