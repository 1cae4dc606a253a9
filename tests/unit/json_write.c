#include "support/unit.h"

#include "json/read.h"
#include "json/write.h"

#include <math.h>

static bl_arena arena;
static bl_error error;

static cJSON *parsed(bl_slice text) {
    cJSON *value = NULL;
    assert_ok(bl_json_read(&arena, text, (bl_place){"in.json", 1}, &value, &error), &error);
    return value;
}

static const char *written(void (*write)(bl_buf *, const cJSON *), const cJSON *value) {
    bl_buf text = {0};
    write(&text, value);
    return bl_arena_adopt(&arena, &text).data;
}

static const char *number_text(double number) {
    return written(bl_json_write_canonical, bl_json_new_number(&arena, number));
}

static double from_bits(uint64_t bits) {
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static void gives_the_rfc_8785_reference_outputs(void **state) {
    static const char *const names[] = {"arrays",  "french", "structures",
                                        "unicode", "values", "weird"};
    (void)state;
    for (size_t i = 0; i < BL_COUNT(names); i++) {
        bl_slice input = unit_data(&arena, bl_arena_printf(&arena, "jcs/input/%s.json", names[i]));
        bl_slice output =
            unit_data(&arena, bl_arena_printf(&arena, "jcs/output/%s.json", names[i]));
        assert_string_equal(written(bl_json_write_canonical, parsed(input)), output.data);
    }
}

static void writes_and_reads_numbers_as_node_does(void **state) {
    bl_slice rest = unit_data(&arena, "jcs/numbers.tsv"), line, bits;
    size_t count = 0;
    (void)state;
    for (; bl_take_field(&rest, '\n', &line); count++) {
        assert_true(bl_take_until(&line, '\t', &bits));
        double number = from_bits(strtoull(bits.data, NULL, 16));
        assert_string_equal(number_text(number), bl_arena_copy(&arena, line));
        assert_true(parsed(line)->valuedouble == number);
    }
    assert_true(count > 1000);
}

/* The significant digits of a number's text. */
static const char *digits_of(const char *text) {
    char *digits = bl_arena_alloc(&arena, strlen(text) + 1, 1);
    size_t count = 0;
    for (size_t i = 0; text[i] && text[i] != 'e'; i++)
        if (text[i] > '0' || (text[i] == '0' && count > 0))
            digits[count++] = text[i];
    while (count > 0 && digits[count - 1] == '0')
        digits[--count] = '\0';
    return digits;
}

/* Against the C library: no shorter text reads back, and of its length ours is the nearest. */
static void assert_shortest(double number) {
    const char *text = number_text(number), *digits = digits_of(text);
    int count = (int)strlen(digits);
    assert_true(strtod(text, NULL) == number);
    assert_true(parsed(bl_str(text))->valuedouble == number);
    if (count > 1)
        assert_true(strtod(bl_arena_printf(&arena, "%.*e", count - 2, number), NULL) != number);
    const char *nearest = bl_arena_printf(&arena, "%.*e", count - 1, number);
    if (strtod(nearest, NULL) == number)
        assert_string_equal(digits, digits_of(nearest));
    bl_arena_reset(&arena);
}

static void writes_the_shortest_nearest_text_of_any_double(void **state) {
    uint64_t seed = 2;
    (void)state;
    for (int power = -1073; power <= 1023; power++) {
        assert_shortest(ldexp(1, power));
        assert_shortest(nextafter(ldexp(1, power), 0));
        assert_shortest(nextafter(ldexp(1, power), INFINITY));
    }
    for (int round = 0; round < 20000; round++) {
        double fraction = from_bits(unit_random(&seed) >> 12 | 0x3ff0000000000000U);
        assert_shortest(ldexp(fraction, (int)unit_below(&seed, 130) - 60));
        double measured = (double)(1 + unit_below(&seed, 10000000));
        assert_shortest(measured / pow(10, (double)unit_below(&seed, 16)));
    }
}

static void writes_huge_and_tiny_doubles_as_shortly(void **state) {
    uint64_t seed = 14;
    (void)state;
    for (uint64_t bits = 1; bits < 1000; bits++)
        assert_shortest(from_bits(bits));
    for (int round = 0; round < 30000; round++) {
        assert_shortest(from_bits(1 + unit_random(&seed) % 0x7fefffffffffffffU));
        size_t digits = 1 + unit_below(&seed, 999);
        int power = (int)unit_below(&seed, 629) - 323;
        assert_shortest(strtod(bl_arena_printf(&arena, "%zue%d", digits, power), NULL));
    }
    assert_string_equal(number_text(1e23), "1e+23");
    assert_string_equal(number_text(5e-324), "5e-324");
    assert_string_equal(number_text(1.7976931348623157e308), "1.7976931348623157e+308");
}

static void switches_to_an_exponent_where_ecmascript_does(void **state) {
    (void)state;
    assert_string_equal(number_text(1e20), "100000000000000000000");
    assert_string_equal(number_text(1e21), "1e+21");
    assert_string_equal(number_text(0.0000015), "0.0000015");
    assert_string_equal(number_text(-1.5e-7), "-1.5e-7");
    assert_string_equal(number_text(-0.0), "0");
}

static void rounds_a_long_number_once(void **state) {
    (void)state;
    assert_true(parsed(bl_str("9007199254740993"))->valuedouble == 0x1p53);
    assert_true(parsed(bl_str("9007199254740993.00000000000000000001"))->valuedouble == 0x1p53 + 2);
    assert_true(parsed(bl_str("1e-99999999999999999999999"))->valuedouble == 0);
    assert_true(parsed(bl_str("0e99999999999999999999999"))->valuedouble == 0);
}

static void sorts_a_built_object_by_utf16_without_changing_it(void **state) {
    cJSON *object = bl_json_new(&arena, cJSON_Object);
    (void)state;
    bl_json_put_uint(&arena, object, "\ufb33", 1);
    bl_json_put_text(&arena, object, "😀", NULL);
    bl_json_put_bool(&arena, bl_json_put_array(&arena, object, "a"), NULL, true);
    assert_string_equal(written(bl_json_write_canonical, object),
                        "{\"a\":[true],\"😀\":null,\"\ufb33\":1}");
    assert_string_equal(written(bl_json_write_line, object),
                        "{\"\ufb33\":1,\"😀\":null,\"a\":[true]}\n");
}

static void escapes_for_a_terminal_except_in_the_canonical_form(void **state) {
    const cJSON *text = parsed(bl_str("\"\\u001b\\u007f\\u009b\\u2028\""));
    (void)state;
    assert_string_equal(written(bl_json_write_canonical, text),
                        "\"\\u001b\x7f\xc2\x9b\xe2\x80\xa8\"");
    assert_string_equal(written(bl_json_write_line, text), "\"\\u001b\\u007f\\u009b\\u2028\"\n");
    assert_string_equal(written(bl_json_write_line, bl_json_new_text(&arena, bl_str("\xff!"))),
                        "\"\ufffd!\"\n");
}

static void indents_by_two_spaces(void **state) {
    (void)state;
    assert_string_equal(written(bl_json_write_indented, parsed(bl_str("{\"a\":[1,{}],\"b\":[]}"))),
                        "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": []\n}\n");
}

static void looks_keys_up_exactly(void **state) {
    const cJSON *tree = parsed(bl_str("{\"Kind\":1,\"kinds\":2,\"a\":{\"b\":\"c\"},\"\":3}"));
    (void)state;
    assert_null(bl_json_get(tree, "kind"));
    assert_null(bl_json_at(tree, "a.b.c"));
    assert_null(bl_json_text(tree, "Kind"));
    assert_null(bl_json_get(NULL, "a"));
    assert_non_null(bl_json_get(tree, ""));
    assert_string_equal(bl_json_text(bl_json_copy(&arena, tree), "a.b"), "c");
}

static void takes_only_safe_whole_numbers_as_integers(void **state) {
    static const char *const refused[] = {"-1",    "0.5",   "9007199254740992",
                                          "1e300", "\"1\"", "true"};
    uint64_t number = 0;
    (void)state;
    for (size_t i = 0; i < BL_COUNT(refused); i++)
        assert_false(bl_json_as_uint(parsed(bl_str(refused[i])), &number));
    assert_true(bl_json_as_uint(parsed(bl_str("9007199254740991.0")), &number));
    assert_int_equal(number, 9007199254740991);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_rfc_8785_reference_outputs),
        cmocka_unit_test(writes_and_reads_numbers_as_node_does),
        cmocka_unit_test(writes_the_shortest_nearest_text_of_any_double),
        cmocka_unit_test(writes_huge_and_tiny_doubles_as_shortly),
        cmocka_unit_test(switches_to_an_exponent_where_ecmascript_does),
        cmocka_unit_test(rounds_a_long_number_once),
        cmocka_unit_test(sorts_a_built_object_by_utf16_without_changing_it),
        cmocka_unit_test(escapes_for_a_terminal_except_in_the_canonical_form),
        cmocka_unit_test(indents_by_two_spaces),
        cmocka_unit_test(looks_keys_up_exactly),
        cmocka_unit_test(takes_only_safe_whole_numbers_as_integers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
