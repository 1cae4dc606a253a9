/* bl_sort against qsort. */
#include "base/sort.h"
#include "support/unit.h"

typedef struct {
    double value;
    uint64_t number;
} item;

static uint32_t key_of(const void *argument) {
    return bl_sort_key(((const item *)argument)->value);
}

static int compare(const void *first, const void *second) {
    const item *a = first, *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static void gives_the_order_of_qsort(void **state) {
    static const double scales[] = {0.0, -0.0, 1, -1, 1e-310, -1e-310, 1e300, -1e300};
    uint64_t seed = 1;
    (void)state;
    for (size_t count = 1; count < 20000; count *= 3) {
        item *items = bl_alloc(2 * count, sizeof *items), *expected = &items[count];
        for (size_t i = 0; i < count; i++) {
            double size = (double)unit_below(&seed, 50) + (double)unit_below(&seed, 3) * 1e-12;
            items[i] = expected[i] =
                (item){.value = size * scales[unit_below(&seed, BL_COUNT(scales))], .number = i};
        }
        bl_sort(items, count, sizeof *items, key_of, compare);
        qsort(expected, count, sizeof *expected, compare);
        assert_memory_equal(items, expected, count * sizeof *items);
        free(items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gives_the_order_of_qsort)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
