#include "support/unit.h"

#include "base/file.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bl_arena arena;
static bl_error error;
static const char *folder, *path;

static int new_folder(void **state) {
    (void)state;
    folder = unit_folder(&arena);
    path = bl_arena_printf(&arena, "%s/file", folder);
    return 0;
}

static bl_status put(const char *text, bl_file_mode how) {
    return bl_file_write(path, bl_str(text), how, 0600, &error);
}

static void assert_only_file_holds(const char *text) {
    bl_buf bytes = {0};
    glob_t found;
    assert_ok(bl_file_read(path, 100, &bytes, &error), &error);
    assert_string_equal(bl_arena_adopt(&arena, &bytes).data, text);
    assert_int_equal(glob(bl_arena_printf(&arena, "%s/*", folder), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    globfree(&found);
}

static void replacing_swaps_in_a_whole_new_file(void **state) {
    char seen[8] = {0};
    struct stat about;
    (void)state;
    assert_ok(put("old", BL_FILE_REPLACE), &error);
    int reader = open(path, O_RDONLY | O_CLOEXEC);
    assert_ok(put("newer", BL_FILE_REPLACE), &error);
    assert_only_file_holds("newer");
    assert_int_equal(read(reader, seen, sizeof seen), 3);
    assert_string_equal(seen, "old");
    assert_int_equal(stat(path, &about), 0);
    assert_int_equal(about.st_mode & 0777, 0600);
    bl_file_close(&reader);
}

static void creating_never_replaces(void **state) {
    (void)state;
    assert_ok(put("first", BL_FILE_CREATE), &error);
    assert_fails(put("second", BL_FILE_CREATE), &error, BL_NO, "exists");
    assert_only_file_holds("first");
}

static void a_write_that_fails_half_way_leaves_the_old_bytes(void **state) {
    struct rlimit usual;
    (void)state;
    assert_ok(put("old", BL_FILE_REPLACE), &error);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    bl_status status = put("more than four bytes", BL_FILE_REPLACE);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(status, &error, BL_TROUBLE, "io");
    assert_non_null(strstr(error.message, path));
    assert_only_file_holds("old");
}

static void reading_stops_at_its_limit(void **state) {
    bl_buf bytes = {0};
    (void)state;
    assert_fails(bl_file_read(path, 5, &bytes, &error), &error, BL_TROUBLE, "no-file");
    assert_fails(bl_file_read(folder, 5, &bytes, &error), &error, BL_TROUBLE, "io");
    assert_ok(put("12345", BL_FILE_CREATE), &error);
    assert_ok(bl_file_read(path, 5, &bytes, &error), &error);
    assert_fails(bl_file_read(path, 4, &bytes, &error), &error, BL_NO, "too-large");
    assert_fails(bl_file_read("/dev/zero", 1 << 20, &bytes, &error), &error, BL_NO, "too-large");
    bl_buf_free(&bytes);
}

static void a_folder_is_made_with_its_parents_but_not_over_a_file(void **state) {
    const char *deep = bl_arena_printf(&arena, "%s/a/b/c/", folder);
    (void)state;
    assert_ok(bl_folder_make(deep, &error), &error);
    assert_ok(bl_folder_make(deep, &error), &error);
    assert_true(bl_folder_exists(deep));
    assert_ok(put("", BL_FILE_CREATE), &error);
    assert_fails(bl_folder_make(path, &error), &error, BL_TROUBLE, "io");
}

static void a_lock_excludes_others_until_it_is_closed(void **state) {
    const char *const targets[] = {path, folder};
    (void)state;
    for (size_t i = 0; i < BL_COUNT(targets); i++) {
        int lock = -1;
        assert_ok(bl_file_lock(targets[i], &lock, &error), &error);
        int other = open(targets[i], O_RDONLY | O_CLOEXEC);
        assert_int_equal(flock(other, LOCK_SH | LOCK_NB), -1);
        bl_file_close(&lock);
        assert_int_equal(flock(other, LOCK_EX | LOCK_NB), 0);
        bl_file_close(&other);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(replacing_swaps_in_a_whole_new_file, new_folder),
        cmocka_unit_test_setup(creating_never_replaces, new_folder),
        cmocka_unit_test_setup(a_write_that_fails_half_way_leaves_the_old_bytes, new_folder),
        cmocka_unit_test_setup(reading_stops_at_its_limit, new_folder),
        cmocka_unit_test_setup(a_folder_is_made_with_its_parents_but_not_over_a_file, new_folder),
        cmocka_unit_test_setup(a_lock_excludes_others_until_it_is_closed, new_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
