/* Every byte of the files in spec/vectors, changed in turn. */
#include "support/unit.h"

#include "base/file.h"
#include "verify/verify.h"
#include "json/write.h"

static bl_error error;

/* Equal for files that differ only in layout and in what is unsigned. */
static bl_hash meaning_of(bl_arena *arena, bl_slice file) {
    cJSON *json = NULL;
    if (!bl_slice_starts(bl_slice_trim(file), "{"))
        return bl_sha256(bl_slice_trim(file));
    assert_ok(bl_json_read(arena, file, (bl_place){"file", 1}, &json, &error), &error);
    for (cJSON *member = json->child; member; member = member->next)
        if (strcmp(member->string, "permalink") == 0 || strcmp(member->string, "accessed") == 0)
            member->type = cJSON_NULL;
    return bl_json_hash(json);
}

/* Whether the verifier believes the file: evidence when it finds the fork proven. */
static bool convinces(bl_arena *arena, bl_slice file, const bl_trust *trust) {
    bl_verified verified;
    bl_status status = bl_verify(arena, file, "file", &(bl_verify_options){.trust = trust}, NULL,
                                 &verified, &error);
    assert_in_range(status, BL_OK, BL_NO);
    assert_true(status == BL_OK || (!verified.subject.manifest && verified.rank == 0));
    return status == BL_OK || bl_error_is(&error, "fork");
}

static void change_each_byte(const char *path, const char *trust_path) {
    bl_arena lasting = {0}, arena = {0};
    bl_buf file = {0};
    bl_trust trust;
    uint64_t seed = 1;
    assert_ok(bl_trust_load(&lasting, trust_path, &trust, &error), &error);
    assert_ok(bl_file_read(path, SIZE_MAX, &file, &error), &error);
    assert_true(convinces(&arena, bl_buf_slice(&file), &trust));
    bl_hash meant = meaning_of(&arena, bl_buf_slice(&file));
    for (size_t at = 0; at < file.size; at++) {
        char kept = file.data[at];
        file.data[at] = (char)(kept ^ 1 << unit_below(&seed, 8));
        bl_arena_reset(&arena);
        if (convinces(&arena, bl_buf_slice(&file), &trust)) {
            bl_hash means = meaning_of(&arena, bl_buf_slice(&file));
            if (!bl_hash_equal(&means, &meant))
                fail_msg("it holds with byte %zu changed: %s", at, &file.data[at]);
        }
        file.data[at] = kept;
    }
    bl_buf_free(&file);
    bl_arena_free(&arena);
    bl_arena_free(&lasting);
}

static void no_changed_citation_holds(void **state) {
    (void)state;
    change_each_byte("spec/vectors/citation.json", "spec/vectors/witnesses.policy");
}

static void no_changed_proof_holds(void **state) {
    (void)state;
    change_each_byte("spec/vectors/run.tlog-proof", "spec/vectors/log.vkey");
    change_each_byte("spec/vectors/consistency.json", "spec/vectors/log.vkey");
}

static void no_changed_evidence_accuses_the_log(void **state) {
    (void)state;
    change_each_byte("spec/vectors/fork.json", "spec/vectors/log.vkey");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_changed_citation_holds),
        cmocka_unit_test(no_changed_proof_holds),
        cmocka_unit_test(no_changed_evidence_accuses_the_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
