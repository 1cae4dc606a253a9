/* Several handles on one folder. */
#include "support/unit.h"

#include "base/file.h"
#include "benchlog.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static bl_arena arena;
static bl_error error;

static const char *new_log(void) {
    char *key = NULL;
    const char *folder = bl_arena_printf(&arena, "%s/log", unit_folder(&arena));
    assert_ok(bl_create(folder, NULL, "example.org/runs", &key, &error), &error);
    free(key);
    return folder;
}

/* As another process sees it: only that tells it not to reset the table of readers. */
static bool holds_lmdb_lock(const char *folder) {
    const char *path = bl_arena_printf(&arena, "%s/lock.mdb", folder);
    pid_t child = fork();
    if (child == 0) {
        struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
        _exit(fcntl(open(path, O_RDWR), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK);
    }
    int how = 0;
    assert_int_equal(waitpid(child, &how, 0), child);
    return WEXITSTATUS(how) == 1;
}

static void the_locks_last_until_the_last_handle_is_closed(void **state) {
    const char *folder = new_log();
    bl_handle *first = NULL, *second = NULL;
    char *key = NULL, *citation = NULL;
    bl_buf bundle = {0};
    bl_appended appended;
    (void)state;
    assert_ok(bl_file_read("tests/examples/bundle.yaml", SIZE_MAX, &bundle, &error), &error);
    assert_ok(bl_open(folder, NULL, BL_READ_WRITE, &first, &error), &error);
    const char *alias = bl_arena_printf(&arena, "%s/../log/", folder);
    assert_ok(bl_open(alias, NULL, BL_READ_ONLY, &second, &error), &error);
    assert_fails(bl_create(folder, NULL, "example.org/runs", &key, &error), &error, BL_NO,
                 "exists");
    assert_ok(bl_append(first, "bundle", bundle.data, bundle.size, &appended, &error), &error);
    bl_close(first);
    assert_true(holds_lmdb_lock(folder));
    assert_ok(bl_cite(second, appended.ref, &citation, &error), &error);
    bl_close(second);
    assert_false(holds_lmdb_lock(folder));
    free(citation);
    free(appended.json);
    bl_buf_free(&bundle);
}

static void a_log_that_is_open_for_reading_only_cannot_be_opened_for_writing(void **state) {
    const char *folder = new_log();
    bl_handle *reader = NULL, *writer = NULL;
    (void)state;
    assert_ok(bl_open(folder, NULL, BL_READ_ONLY, &reader, &error), &error);
    assert_fails(bl_open(folder, NULL, BL_READ_WRITE, &writer, &error), &error, BL_USAGE,
                 "already-open");
    assert_true(holds_lmdb_lock(folder));
    bl_close(reader);
    assert_ok(bl_open(folder, NULL, BL_READ_WRITE, &writer, &error), &error);
    bl_close(writer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_locks_last_until_the_last_handle_is_closed),
        cmocka_unit_test(a_log_that_is_open_for_reading_only_cannot_be_opened_for_writing),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    bl_arena_free(&arena);
    return failed;
}
