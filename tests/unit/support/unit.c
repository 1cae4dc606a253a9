#include "unit.h"

#include "base/file.h"

void unit_expect(bl_status got, const bl_error *error, bl_status wanted, const char *code,
                 const char *file, int line) {
    if (got == wanted && (got == BL_OK || bl_error_is(error, code)))
        return;
    print_error("expected status %d %s, got %d\n", wanted, code ? code : "", got);
    if (got != BL_OK)
        print_error("%s: %s\n", error->code, error->message);
    _fail(file, line);
}

static const char *setting(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value ? value : fallback;
}

bl_slice unit_data(bl_arena *arena, const char *name) {
    const char *folder = setting("TEST_DATA", "../shared/data");
    bl_buf bytes = {0};
    bl_error error;
    if (!bl_folder_exists(folder))
        skip();
    const char *path = bl_arena_printf(arena, "%s/%s", folder, name);
    assert_ok(bl_file_read(path, SIZE_MAX, &bytes, &error), &error);
    return bl_arena_adopt(arena, &bytes);
}

const char *unit_folder(bl_arena *arena) {
    char *path = bl_arena_printf(arena, "%s/benchlog-XXXXXX", setting("TMPDIR", "/tmp"));
    assert_non_null(mkdtemp(path));
    return path;
}

/* SplitMix64. */
uint64_t unit_random(uint64_t *seed) {
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

size_t unit_below(uint64_t *seed, size_t bound) {
    return unit_random(seed) % bound;
}
