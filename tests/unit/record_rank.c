#include "support/unit.h"

#include "record/rank.h"

static uint8_t serial;

static bl_group_member run(double value) {
    return (bl_group_member){
        .digest = {{++serial}}, .value = value, .kernel = true, .passed = true, .has_value = true};
}

static bl_group_member spanning(double value, double low, double high) {
    bl_group_member member = run(value);
    member.has_interval = true;
    member.low = low;
    member.high = high;
    return member;
}

/* `expected` has a digit for each rank, in order. */
static void assert_ranks(bl_group_member *runs, const char *expected) {
    char ranks[16] = {0};
    bl_rank(runs, strlen(expected));
    for (size_t i = 0; expected[i]; i++)
        ranks[i] = (char)('0' + runs[i].rank);
    assert_string_equal(ranks, expected);
}

static void ranks_are_dense_and_equal_values_tie(void **state) {
    (void)state;
    assert_ranks((bl_group_member[]){run(30), run(10), run(20), run(10), run(-1)}, "12234");
}

static void intervals_that_touch_tie(void **state) {
    (void)state;
    assert_ranks((bl_group_member[]){spanning(10, 8, 12), spanning(14, 12, 16)}, "11");
    assert_ranks((bl_group_member[]){spanning(10, 8, 12), spanning(14, 13, 16)}, "12");
}

static void a_tie_does_not_chain_through_a_middle_run(void **state) {
    (void)state;
    assert_ranks(
        (bl_group_member[]){spanning(10, 8, 12), spanning(13, 11, 15), spanning(16, 14, 18)},
        "112");
}

static void a_run_without_an_interval_closes_its_tie(void **state) {
    (void)state;
    assert_ranks((bl_group_member[]){run(10), spanning(10, 0, 99), spanning(11, 0, 99)}, "112");
    assert_ranks((bl_group_member[]){spanning(10, 0, 99), run(11), spanning(12, 0, 99)}, "123");
}

static void equal_values_tie_whatever_their_intervals(void **state) {
    (void)state;
    assert_ranks(
        (bl_group_member[]){spanning(10, 8, 12), spanning(14, 11, 15), spanning(14, 13, 15)},
        "111");
}

static void only_a_ranked_source_native_run_turns_intervals_off(void **state) {
    bl_group_member runs[] = {spanning(10, 8, 12), spanning(11, 9, 13), run(50)};
    (void)state;
    runs[2].source_native = true;
    assert_ranks(runs, "123");
    runs[2].state = BL_STATE_RETRACTED;
    assert_ranks(runs, "110");
}

static void unranked_runs_come_last_with_a_reason(void **state) {
    bl_group_member runs[] = {run(1), run(2), run(3), run(4), run(5), run(6)};
    (void)state;
    runs[0].state = BL_STATE_RETRACTED;
    runs[1].state = BL_STATE_SUPERSEDED;
    runs[2].passed = runs[3].has_value = runs[4].kernel = false;
    assert_ranks(runs, "100000");
    assert_true(runs[0].value == 6 && runs[0].of == 1 && !bl_unranked_reason(&runs[0]));
    for (size_t i = 1; i < BL_COUNT(runs); i++)
        assert_true(runs[i].of == 0 && bl_unranked_reason(&runs[i]));
}

/* The rule as it is written: each run against every member of the tie before it. */
static bool joins(const bl_group_member *runs, size_t first, size_t at) {
    bool overlaps = runs[at].has_interval;
    for (size_t i = first; i < at; i++)
        overlaps = overlaps && runs[i].has_interval && runs[i].low <= runs[at].high &&
                   runs[at].low <= runs[i].high;
    return overlaps || runs[at].value == runs[at - 1].value;
}

static void random_groups_agree_with_the_pairwise_rule(void **state) {
    uint64_t seed = 1;
    (void)state;
    for (int round = 0; round < 2000; round++) {
        bl_group_member runs[24];
        uint32_t sizes[3] = {0}, rank = 0;
        for (size_t i = 0; i < BL_COUNT(runs); i++) {
            double value = (double)unit_below(&seed, 20);
            runs[i] = spanning(value, value + 1 - (double)unit_below(&seed, 6),
                               value - 1 + (double)unit_below(&seed, 6));
            runs[i].has_interval = unit_below(&seed, 8) > 0;
            runs[i].group.bytes[31] = (uint8_t)unit_below(&seed, BL_COUNT(sizes));
            sizes[runs[i].group.bytes[31]]++;
        }
        bl_rank(runs, BL_COUNT(runs));
        for (size_t i = 0, first = 0; i < BL_COUNT(runs); i++) {
            bool opens = i == 0 || !bl_hash_equal(&runs[i].group, &runs[i - 1].group);
            assert_true(opens || runs[i - 1].value <= runs[i].value);
            if (opens || !joins(runs, first, i)) {
                rank = opens ? 1 : rank + 1;
                first = i;
            }
            assert_int_equal(runs[i].rank, rank);
            assert_int_equal(runs[i].of, sizes[runs[i].group.bytes[31]]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_are_dense_and_equal_values_tie),
        cmocka_unit_test(intervals_that_touch_tie),
        cmocka_unit_test(a_tie_does_not_chain_through_a_middle_run),
        cmocka_unit_test(a_run_without_an_interval_closes_its_tie),
        cmocka_unit_test(equal_values_tie_whatever_their_intervals),
        cmocka_unit_test(only_a_ranked_source_native_run_turns_intervals_off),
        cmocka_unit_test(unranked_runs_come_last_with_a_reason),
        cmocka_unit_test(random_groups_agree_with_the_pairwise_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
