#include "support/unit.h"

#include "tlog/merkle.h"
#include "json/read.h"

#define LEAVES 130

static bl_error error;

/* roots[a][b] is over leaves [a, b). This and the next two follow RFC 6962, 2.1 word for word. */
static bl_hash roots[LEAVES + 1][LEAVES + 1];

static size_t split(size_t count) {
    size_t half = 1;
    while (2 * half < count)
        half *= 2;
    return half;
}

static void rfc_path(size_t index, size_t from, size_t to, bl_proof *proof) {
    if (to - from == 1)
        return;
    size_t middle = from + split(to - from);
    rfc_path(index, index < middle ? from : middle, index < middle ? middle : to, proof);
    proof->hashes[proof->count++] = index < middle ? roots[middle][to] : roots[from][middle];
}

static void rfc_subproof(size_t older, size_t from, size_t to, bl_proof *proof) {
    if (older == to && from > 0)
        proof->hashes[proof->count++] = roots[from][to];
    if (older == to)
        return;
    size_t middle = from + split(to - from);
    rfc_subproof(older, older <= middle ? from : middle, older <= middle ? middle : to, proof);
    proof->hashes[proof->count++] = older <= middle ? roots[middle][to] : roots[from][middle];
}

static int fill_roots(void **state) {
    (void)state;
    roots[0][0] = bl_sha256(bl_str(""));
    for (size_t i = 0; i < LEAVES; i++)
        roots[i][i + 1] = bl_sha256((bl_slice){(const char[]){0, (char)i}, 2});
    for (size_t count = 2; count <= LEAVES; count++)
        for (size_t from = 0, half = split(count); from + count <= LEAVES; from++) {
            const bl_slice parts[] = {bl_str("\1"), bl_hash_slice(&roots[from][from + half]),
                                      bl_hash_slice(&roots[from + half][from + count])};
            roots[from][from + count] = bl_sha256_parts(parts, BL_COUNT(parts));
        }
    return 0;
}

static bl_status read_node(void *size, unsigned level, uint64_t index, bl_hash *hash,
                           bl_error *failure) {
    if ((index + 1) << level > *(size_t *)size)
        return bl_fail(failure, BL_TROUBLE, "io", "no such node");
    *hash = roots[index << level][(index + 1) << level];
    return BL_OK;
}

static bl_tree tree_of(size_t size) {
    return (bl_tree){size, roots[0][size]};
}

static void assert_same_proof(const bl_proof *made, const bl_proof *expected) {
    assert_int_equal(made->count, expected->count);
    assert_memory_equal(made->hashes, expected->hashes, made->count * sizeof(bl_hash));
}

static void every_way_to_a_root_gives_the_rfcs(void **state) {
    (void)state;
    bl_hash leaves[LEAVES];
    bl_edge grown = {0};
    for (size_t size = 0; size < LEAVES; size++) {
        bl_edge resumed;
        bl_tree read, tree = bl_edge_tree(&grown);
        bl_hash root = bl_root_of(leaves, size);
        assert_ok(bl_tree_read((bl_hash_reader){read_node, &size}, size, &read, &error), &error);
        assert_ok(bl_edge_read((bl_hash_reader){read_node, &size}, size, &resumed, &error), &error);
        assert_memory_equal(&root, &roots[0][size], sizeof root);
        assert_memory_equal(&tree.root, &root, sizeof root);
        assert_memory_equal(&read, &tree, sizeof tree);

        leaves[size] = bl_leaf_hash((bl_slice){(const char[]){(char)size}, 1});
        bl_edge_add(&grown, 0, &leaves[size]);
        bl_edge_add(&resumed, 0, &leaves[size]);
        tree = bl_edge_tree(&resumed);
        assert_memory_equal(&tree.root, &roots[0][size + 1], sizeof root);
    }
}

static bool includes(const bl_proof *proof, size_t size, size_t index, size_t leaf) {
    bl_tree tree = tree_of(size);
    return bl_inclusion_check(proof, &tree, index, &roots[leaf][leaf + 1], &error) == BL_OK;
}

static bool extends(const bl_proof *proof, bl_tree older, bl_tree newer) {
    return bl_consistency_check(proof, &older, &newer, &error) == BL_OK;
}

/* The proof with a hash less, a hash more or a bit flipped, by turns. */
static const bl_proof *checksum_failed(bl_proof *proof, uint64_t *seed) {
    size_t way = proof->count ? unit_below(seed, 3) : 0;
    if (way == 0)
        proof->hashes[proof->count++] = roots[0][1];
    else if (way == 1)
        proof->count--;
    else
        proof->hashes[unit_below(seed, proof->count)].bytes[unit_below(seed, BL_HASH_SIZE)] ^= 1;
    return proof;
}

static void every_inclusion_proof_is_the_rfcs_and_fits_only_its_leaf(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t size = 1; size <= LEAVES; size++)
        for (size_t index = 0; index < size; index++) {
            bl_proof proof, expected = {0};
            rfc_path(index, 0, size, &expected);
            assert_ok(
                bl_inclusion_prove((bl_hash_reader){read_node, &size}, size, index, &proof, &error),
                &error);
            assert_same_proof(&proof, &expected);
            assert_true(includes(&proof, size, index, index));
            assert_false(includes(&proof, size, index, (index + 1) % LEAVES));
            assert_false(includes(&proof, size, index + 1, index));
            assert_false(includes(&proof, size, index - 1, index));
            assert_false(includes(&proof, size, index + 256, index));
            assert_false(includes(&proof, size - 1, index, index));
            assert_false(includes(checksum_failed(&proof, &seed), size, index, index));
        }
}

static void every_consistency_proof_is_the_rfcs_and_fits_only_its_trees(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t size = 0; size <= LEAVES; size++)
        for (size_t from = 0; from <= size; from++) {
            bl_proof proof, expected = {0};
            bl_tree older = tree_of(from), newer = tree_of(size);
            if (from > 0)
                rfc_subproof(from, 0, size, &expected);
            assert_ok(bl_consistency_prove((bl_hash_reader){read_node, &size}, from, size, &proof,
                                           &error),
                      &error);
            assert_same_proof(&proof, &expected);
            assert_true(extends(&proof, older, newer));
            assert_false(extends(&proof, (bl_tree){from, roots[1][2]}, newer));
            assert_int_equal(extends(&proof, older, (bl_tree){size, roots[1][2]}),
                             from == 0 && size > 0);
            assert_int_equal(extends(&proof, newer, older), from == size);
            assert_false(extends(checksum_failed(&proof, &seed), older, newer));
        }
}

static void a_subtree_cannot_pose_as_a_larger_tree(void **state) {
    (void)state;
    bl_proof none = {0}, one = {1, {roots[1][2]}};
    bl_tree posing = {4, roots[0][2]};
    assert_fails(bl_inclusion_check(&one, &posing, 0, &roots[0][1], &error), &error, BL_NO,
                 "inclusion");
    assert_false(extends(&one, tree_of(1), posing));
    assert_false(extends(&none, tree_of(2), posing));
    assert_false(extends(&none, posing, tree_of(2)));
}

static void a_proof_of_what_is_not_there_is_refused(void **state) {
    (void)state;
    size_t held = 5;
    bl_hash_reader reader = {read_node, &held};
    bl_proof proof;
    assert_fails(bl_inclusion_prove(reader, 5, 5, &proof, &error), &error, BL_NO, "not-found");
    assert_fails(bl_consistency_prove(reader, 6, 5, &proof, &error), &error, BL_NO, "not-found");
    assert_fails(bl_inclusion_prove(reader, 6, 0, &proof, &error), &error, BL_TROUBLE, "io");
    assert_fails(bl_consistency_prove(reader, 6, 7, &proof, &error), &error, BL_TROUBLE, "io");
}

static bool read_hash(const cJSON *object, const char *key, bl_hash *hash) {
    const char *text = bl_json_text(object, key);
    return text && bl_hash_parse_base64(bl_str(text), hash);
}

static uint64_t number_of(const cJSON *object, const char *key) {
    double number = bl_json_get(object, key)->valuedouble;
    return number >= 0x1p64 ? UINT64_MAX : (uint64_t)number;
}

static bool holds(const cJSON *test) {
    bl_proof proof = {0};
    for (const cJSON *hash = bl_json_get(test, "proof")->child; hash; hash = hash->next)
        if (!cJSON_IsString(hash) || !bl_proof_add(&proof, bl_str(hash->valuestring)))
            return false;
    if (bl_json_get(test, "size1")) {
        bl_tree older = {number_of(test, "size1")}, newer = {number_of(test, "size2")};
        return read_hash(test, "root1", &older.root) && read_hash(test, "root2", &newer.root) &&
               extends(&proof, older, newer);
    }
    bl_tree tree = {number_of(test, "treeSize")};
    bl_hash leaf;
    return read_hash(test, "root", &tree.root) && read_hash(test, "leafHash", &leaf) &&
           bl_inclusion_check(&proof, &tree, number_of(test, "leafIdx"), &leaf, &error) == BL_OK;
}

static void the_reference_cases_get_their_verdicts(void **state) {
    (void)state;
    bl_arena arena = {0};
    bl_slice lines = unit_data(&arena, "merkle-proofs.jsonl"), line;
    uint64_t count = 0;
    while (bl_take_field(&lines, '\n', &line)) {
        cJSON *test = NULL;
        assert_ok(bl_json_read(&arena, line, (bl_place){"cases", ++count}, &test, &error), &error);
        /* One good case has a word for its two equal roots, which is no hash here. */
        bool wordy = bl_slice_contains(line, "sizes are equal (one) and proof is empty");
        if (holds(test) != (cJSON_IsFalse(bl_json_get(test, "wantErr")) && !wordy))
            fail_msg("%.*s", BL_SLICE_ARGS(line));
    }
    assert_int_equal(count, 196);
    bl_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_to_a_root_gives_the_rfcs),
        cmocka_unit_test(every_inclusion_proof_is_the_rfcs_and_fits_only_its_leaf),
        cmocka_unit_test(every_consistency_proof_is_the_rfcs_and_fits_only_its_trees),
        cmocka_unit_test(a_subtree_cannot_pose_as_a_larger_tree),
        cmocka_unit_test(a_proof_of_what_is_not_there_is_refused),
        cmocka_unit_test(the_reference_cases_get_their_verdicts),
    };
    return cmocka_run_group_tests(tests, fill_roots, NULL);
}
