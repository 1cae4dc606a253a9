#include "support/unit.h"

#include "tlog/tile.h"

static void paths_are_written_and_read_as_specified(void **state) {
    (void)state;
    static const struct {
        bl_tile tile;
        const char *path;
    } cases[] = {
        {{0, 0, 256}, "tile/0/000"},
        {{63, 999, 255}, "tile/63/999.p/255"},
        {{1, 1000, 1}, "tile/1/x001/000.p/1"},
        {{BL_TILE_ENTRIES, 1234067, 256}, "tile/entries/x001/x234/067"},
        {{0, INT64_MAX / 256, 255}, "tile/0/x036/x028/x797/x018/x963/967.p/255"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        bl_buf path = {0};
        bl_tile tile;
        bl_tile_format(&path, &cases[i].tile);
        assert_string_equal(path.data, cases[i].path);
        assert_true(bl_tile_parse(bl_buf_slice(&path), &tile));
        assert_int_equal(tile.level, cases[i].tile.level);
        assert_int_equal(tile.index, cases[i].tile.index);
        assert_int_equal(tile.width, cases[i].tile.width);
        bl_buf_free(&path);
    }
}

static void no_tile_has_a_second_path(void **state) {
    (void)state;
    bl_slice paths = bl_str(
        "tile/ tile/0 tile/0/ tile/0/0 tile/00/000 tile/64/000 tile/-1/000 tile/data/000 "
        "/tile/0/000 tile/0/000/ tile/0/x000/001 tile/0/001/002 tile/0/x001 tile/0/000.p/0 "
        "tile/0/000.p/01 tile/0/000.p/256 tile/0/000.p/4294967297 tile/0/000.p/ tile/0/../000 "
        "tile/0/x036/x028/x797/x018/x963/968 tile/0/x018/x446/x744/x073/x709/x551/616");
    bl_tile tile;
    for (bl_slice path; bl_take_field(&paths, ' ', &path);)
        if (bl_tile_parse(path, &tile))
            fail_msg("%.*s", BL_SLICE_ARGS(path));
}

static void a_tree_of_70000_has_the_tiles_of_the_specs_example(void **state) {
    (void)state;
    static const bl_tile tiles[] = {
        {0, 272, 256}, {0, 273, 112}, {0, 274, 0}, {1, 0, 256}, {1, 1, 17},
        {2, 0, 1},     {3, 0, 0},     {8, 0, 0},   {63, 0, 0},  {BL_TILE_ENTRIES, 273, 112},
    };
    for (size_t i = 0; i < BL_COUNT(tiles); i++)
        assert_int_equal(bl_tile_of(70000, tiles[i].level, tiles[i].index).width, tiles[i].width);
    assert_int_equal(bl_tile_of(256, 0, 1).width, 0);
    assert_int_equal(bl_tile_of(70000, 0, (uint64_t)1 << 56).width, 0);
}

static void a_bundle_gives_back_whole_entries_only(void **state) {
    (void)state;
    bl_buf bundle = {0};
    bl_slice entry;
    bl_bundle_add(&bundle, bl_str(""));
    bl_bundle_add(&bundle, bl_str("abc"));
    assert_memory_equal(bundle.data, "\0\0\0\3abc", 8);

    bl_slice cut = {bundle.data, bundle.size - 1};
    assert_true(bl_take_entry(&cut, &entry) && entry.size == 0);
    assert_false(bl_take_entry(&cut, &entry));
    cut.size++;
    assert_true(bl_take_entry(&cut, &entry) && bl_slice_is(entry, "abc") && cut.size == 0);
    bl_buf_free(&bundle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_written_and_read_as_specified),
        cmocka_unit_test(no_tile_has_a_second_path),
        cmocka_unit_test(a_tree_of_70000_has_the_tiles_of_the_specs_example),
        cmocka_unit_test(a_bundle_gives_back_whole_entries_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
