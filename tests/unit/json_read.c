#include "support/unit.h"

#include "json/read.h"
#include "json/write.h"

static bl_arena arena;
static bl_error error;

static bl_status parse(bl_slice text, cJSON **value) {
    return bl_json_read(&arena, text, (bl_place){"in.json", 1}, value, &error);
}

static const char *canonical(const cJSON *value) {
    bl_buf text = {0};
    bl_json_write_canonical(&text, value);
    return bl_arena_adopt(&arena, &text).data;
}

static void assert_refused(bl_slice text, const char *code, const char *words) {
    cJSON *value = NULL;
    assert_fails(parse(text, &value), &error, BL_NO, code);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" does not say \"%s\"", error.message, words);
}

static void refuses_all_that_cjson_lets_through(void **state) {
    static const char *const cases[][2] = {
        {"{\"a\":1,\"a\":2}", "\"a\" is repeated"},
        {"{\"b\":1,\"a\":2,\"\\u0062\":3}", "\"b\" is repeated"},
        {"\"\xff\"", "not UTF-8"},
        {"\"\xc0\xaf\"", "not UTF-8"},
        {"\"\xed\xa0\x80\"", "not UTF-8"},
        {"\"\xf4\x90\x80\x80\"", "not UTF-8"},
        {"\"\xe2\x82\"", "not UTF-8"},
        {"\"a\tb\"", "control character"},
        {"\"a\nb\"", "not closed"},
        {"\x01 1", "expected a JSON value"},
        {"01", "number"},
        {"1.", "number"},
        {"-.5", "number"},
        {"1e999", "number"},
        {"{} junk", "nothing after"},
        {"\"a\\u0000b\"", "\\u0000"},
        {"\"a\\uZZZZb\"", "escape"},
        {"\xef\xbb\xbf{}", "expected a JSON value"},
    };
    (void)state;
    for (size_t i = 0; i < BL_COUNT(cases); i++)
        assert_refused(bl_str(cases[i][0]), "json", cases[i][1]);
}

static void refuses_what_is_not_json(void **state) {
    static const char *const cases[] = {
        "",
        " ",
        "[1,]",
        "{\"a\":1,}",
        "{a:1}",
        "{\"a\" 1}",
        "[1 2]",
        "'a'",
        "+1",
        "1e",
        "-",
        "NaN",
        "Infinity",
        "0x10",
        "tru",
        "True",
        "nulll",
        "\"\\x41\"",
        "\"\\",
        "\"\\u12\"",
        "\"\\ud800\"",
        "[1]]",
        "//\n1",
        "\"\\udc00\"",
        "\"\\ud800\\u0041\"",
        "\"\\udc00\\ud800\"",
        "\f1",
    };
    (void)state;
    for (size_t i = 0; i < BL_COUNT(cases); i++)
        assert_refused(bl_str(cases[i]), "json", "in.json:1: ");
    assert_refused((bl_slice){"1\0", 2}, "json", "nothing after");
    assert_refused((bl_slice){"\"a\0\"", 4}, "json", "control character");
}

static void refuses_every_document_that_is_cut_short(void **state) {
    bl_slice whole = bl_str("{\"a\": [1.5e3, true, null], \"\\u00e9\\ud83d\\ude00\": \"µs\"}");
    cJSON *value = NULL;
    (void)state;
    assert_ok(parse(whole, &value), &error);
    for (size_t size = 0; size < whole.size; size++)
        assert_refused(bl_slice_part(whole, 0, size), "json", "in.json:1: ");
}

static void names_the_line_of_a_value_and_of_a_mistake(void **state) {
    cJSON *value = NULL;
    (void)state;
    assert_ok(parse(bl_str("{\r\n\"z\": 1,\r\n\r\n\"a\":\r\n[\n2]}"), &value), &error);
    assert_int_equal(bl_json_line(bl_json_get(value, "z")), 2);
    assert_int_equal(bl_json_line(bl_json_get(value, "a")), 4);
    assert_int_equal(bl_json_line(bl_json_get(value, "a")->child), 6);
    assert_refused(bl_str("[1,\n2,\n\x1b[31m]"), "json",
                   "in.json:3: expected a JSON value, found `\\u001b[31m]`");
    assert_refused(bl_str("{\"a\":1,\n\"b\":2,\n\"a\":3\n}"), "json", "in.json:3: ");
}

static bl_slice repeated(char first, char second, size_t count) {
    char *text = bl_arena_reserve(&arena, 2 * count);
    memset(text, first, count);
    memset(&text[count], second, count);
    return (bl_slice){text, 2 * count};
}

static void takes_a_document_at_each_limit_and_none_past_it(void **state) {
    cJSON *value = NULL;
    (void)state;
    assert_ok(parse(repeated('[', ']', 64), &value), &error);
    assert_refused(repeated('[', ']', 65), "limit", "64");
    assert_refused(repeated('[', '[', 1 << 20), "limit", "64");
    bl_slice padded = repeated(' ', '1', 4 << 20);
    assert_ok(parse(bl_slice_part(padded, 1, 4 << 20), &value), &error);
    assert_refused(bl_slice_part(padded, 0, (4 << 20) + 1), "limit", "4 MiB");
}

static void sorts_fifty_thousand_keys_and_finds_one_repeated(void **state) {
    bl_buf text = {0};
    cJSON *value = NULL;
    (void)state;
    for (unsigned i = 0; i < 50000; i++)
        bl_buf_printf(&text, "%c\"%05u\":0", i ? ',' : '{', i * 7919 % 50000);
    const char *open = bl_arena_adopt(&arena, &text).data;
    assert_ok(parse(bl_str(bl_arena_printf(&arena, "%s}", open)), &value), &error);
    unsigned long count = 0;
    for (const cJSON *member = value->child; member; member = member->next)
        assert_int_equal(strtoul(member->string, NULL, 10), count++);
    assert_int_equal(count, 50000);
    assert_refused(bl_str(bl_arena_printf(&arena, "%s,\"31337\":0}", open)), "json", "\"31337\"");
}

static void add_random_string(bl_buf *text, uint64_t *seed) {
    static const char *const pieces[] = {
        "a", "longer than a word", " ", "\\n",     "\\\"", "\\\\", "\\/", "\\u001f", "\\u00E9", "é",
        "€", "\\ud83d\\ude00",     "😀", "\\ufb33", "\x7f",
    };
    bl_buf_add_byte(text, '"');
    for (size_t count = unit_below(seed, 6); count > 0; count--)
        bl_buf_add_str(text, pieces[unit_below(seed, BL_COUNT(pieces))]);
    bl_buf_printf(text, "%zu\"", text->size);
}

static void add_random_value(bl_buf *text, uint64_t *seed, int depth) {
    static const char *const words[] = {"true", "false", "null", "-0", "0.1", "1E+2", " \r\n\t7"};
    size_t choice = unit_below(seed, depth < 4 ? 6 : 3);
    if (choice == 0) {
        bl_buf_add_str(text, words[unit_below(seed, BL_COUNT(words))]);
    } else if (choice == 1) {
        bl_buf_printf(text, "%zu", unit_below(seed, SIZE_MAX) >> unit_below(seed, 64));
        bl_buf_printf(text, ".%zu", unit_below(seed, 100000));
        bl_buf_printf(text, "e%d", (int)unit_below(seed, 600) - 330);
    } else if (choice == 2) {
        add_random_string(text, seed);
    } else {
        bool object = choice > 3;
        bl_buf_add_byte(text, object ? '{' : '[');
        for (size_t count = unit_below(seed, 5); count > 0; count--) {
            if (object) {
                add_random_string(text, seed);
                bl_buf_add_byte(text, ':');
            }
            add_random_value(text, seed, depth + 1);
            bl_buf_add_str(text, count > 1 ? ", " : "");
        }
        bl_buf_add_byte(text, object ? '}' : ']');
    }
}

/* Whether the gate takes the text. If so, cJSON must read the same, and each writer's text must
 * read back as it. */
static bool agrees_with_cjson(bl_slice text) {
    cJSON *ours = NULL, *again = NULL;
    if (parse(text, &ours) != BL_OK)
        return false;
    cJSON *theirs = cJSON_ParseWithLength(text.data, text.size);
    assert_non_null(theirs);
    assert_true(cJSON_Compare(ours, theirs, true));
    assert_string_equal(canonical(ours), canonical(theirs));
    cJSON_Delete(theirs);

    void (*const writers[])(bl_buf *, const cJSON *) = {bl_json_write_canonical, bl_json_write_line,
                                                        bl_json_write_indented};
    for (size_t i = 0; i < BL_COUNT(writers); i++) {
        bl_buf written = {0};
        writers[i](&written, ours);
        assert_ok(parse(bl_arena_adopt(&arena, &written), &again), &error);
        assert_string_equal(canonical(again), canonical(ours));
    }
    return true;
}

/* The reader must call canonical exactly what the writer gives back. Returns whether it is. */
static bool form_agrees_with_writer(bl_slice text) {
    cJSON *value = NULL, *plainly = NULL;
    bool is_canonical = true;
    bl_error refusal;
    bl_status status =
        bl_json_read_form(&arena, text, (bl_place){"in.json", 1}, &value, &is_canonical, &refusal);
    assert_int_equal(status, parse(text, &plainly));
    if (status != BL_OK)
        assert_string_equal(refusal.message, error.message);
    if (is_canonical != (status == BL_OK && bl_slice_is(text, canonical(plainly))))
        fail_msg("%.*s", BL_SLICE_ARGS(text));
    if (!is_canonical || !cJSON_IsObject(value) || !value->child)
        return is_canonical;
    bl_buf joined = {0};
    for (const cJSON *member = value->child; member; member = member->next) {
        bl_buf_add_byte(&joined, member == value->child ? '{' : ',');
        bl_buf_add(&joined, bl_json_member_text(text, value, member));
    }
    bl_buf_add_byte(&joined, '}');
    assert_true(bl_slice_equal(bl_arena_adopt(&arena, &joined), text));
    return true;
}

static void calls_no_other_spelling_canonical(void **state) {
    static const char *const cases[] = {
        " 1",
        "1\n",
        "[1, 2]",
        "{\"a\" :1}",
        "{ }",
        "{\"b\":1,\"a\":2}",
        "[{\"a\":1,\"c\":2,\"b\":3}]",
        "{\"\xef\xac\xb3\":1,\"😀\":2}",
        "-0",
        "1.0",
        "1e2",
        "1E+21",
        "1e21",
        "0.0000001",
        "9007199254740993",
        "0.10000000000000001",
        "\"\\/\"",
        "\"\\u0041\"",
        "\"\\u000a\"",
        "\"\\u001F\"",
        "\"\\u007f\"",
        "{\"\\u00e9\":1}",
    };
    cJSON *value = NULL;
    (void)state;
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        assert_false(form_agrees_with_writer(bl_str(cases[i])));
        assert_ok(parse(bl_str(cases[i]), &value), &error);
        assert_true(form_agrees_with_writer(bl_str(canonical(value))));
    }
}

static void calls_canonical_what_the_writer_gives_back(void **state) {
    static const char noise[] = " \n\\/u019aAfeE.-+\"\x7f";
    uint64_t seed = 2;
    size_t accepted = 0;
    bl_buf text = {0};
    cJSON *value = NULL;
    (void)state;
    for (int round = 0; round < 1500; round++) {
        bl_buf_truncate(&text, 0);
        add_random_value(&text, &seed, 1);
        (void)form_agrees_with_writer(bl_buf_slice(&text));
        assert_ok(parse(bl_buf_slice(&text), &value), &error);
        bl_slice good = bl_str(canonical(value));
        assert_true(form_agrees_with_writer(good));
        for (int mutant = 0; mutant < 4; mutant++) {
            size_t at = unit_below(&seed, good.size);
            bl_buf_truncate(&text, 0);
            bl_buf_add(&text, bl_slice_part(good, 0, at));
            bl_buf_add_byte(&text, noise[unit_below(&seed, sizeof noise - 1)]);
            bl_buf_add(&text, bl_slice_part(good, at + unit_below(&seed, 2), SIZE_MAX));
            accepted += form_agrees_with_writer(bl_buf_slice(&text));
        }
        bl_arena_reset(&arena);
    }
    assert_in_range(accepted, 1000, 5000);
    bl_buf_free(&text);
}

/* Objects of every size about the point where the reader stops sorting as it goes. */
static void sorts_members_in_any_order_and_names_the_least_repeated_key(void **state) {
    uint64_t seed = 3;
    bl_buf text = {0};
    cJSON *value = NULL;
    (void)state;
    for (size_t round = 0; round < 2000; round++) {
        size_t count = 1 + round % 40, seen[999] = {0}, key = 0;
        bl_buf_truncate(&text, 0);
        for (size_t i = 0; i < count; i++) {
            key = unit_below(&seed, BL_COUNT(seen));
            bl_buf_printf(&text, "%c\"%03zu\":0", i ? ',' : '{', key);
            seen[key]++;
        }
        bl_buf_add_byte(&text, '}');
        for (key = 0; key < BL_COUNT(seen) && seen[key] < 2;)
            key++;
        if (key < BL_COUNT(seen)) {
            assert_refused(bl_buf_slice(&text), "json", bl_arena_printf(&arena, "%03zu", key));
            continue;
        }
        assert_ok(parse(bl_buf_slice(&text), &value), &error);
        const cJSON *member = value->child;
        for (; member->next; member = member->next, count--)
            assert_true(strcmp(member->string, member->next->string) < 0 &&
                        member->next->prev == member);
        assert_true(count == 1 && value->child->prev == member);
        bl_arena_reset(&arena);
    }
    bl_buf_free(&text);
}

static void reads_short_decimals_as_strtod_does(void **state) {
    uint64_t seed = 4;
    cJSON *value = NULL;
    (void)state;
    for (int round = 0; round < 20000; round++) {
        size_t digits = unit_below(&seed, (size_t)1 << 54) >> unit_below(&seed, 2) * 30;
        const char *text = bl_arena_printf(&arena, "%zue-%zu", digits, unit_below(&seed, 26));
        assert_ok(parse(bl_str(text), &value), &error);
        assert_true(value->valuedouble == strtod(text, NULL));
        bl_arena_reset(&arena);
    }
}

static void reads_random_documents_and_their_mutants_as_cjson_does(void **state) {
    static const char noise[] = "{}[]\",:\\u0123456789eE.-+ tfn\x80\xe2";
    uint64_t seed = 1;
    size_t accepted = 0;
    bl_buf text = {0};
    (void)state;
    for (int round = 0; round < 1500; round++) {
        bl_buf_truncate(&text, 0);
        add_random_value(&text, &seed, 0);
        assert_true(agrees_with_cjson(bl_buf_slice(&text)));
        for (int mutant = 0; mutant < 3; mutant++) {
            size_t at = unit_below(&seed, text.size);
            text.data[at] = noise[unit_below(&seed, sizeof noise)];
            accepted += agrees_with_cjson(bl_buf_slice(&text));
        }
        bl_arena_reset(&arena);
    }
    assert_in_range(accepted, 300, 4000);
    bl_buf_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_all_that_cjson_lets_through),
        cmocka_unit_test(refuses_what_is_not_json),
        cmocka_unit_test(refuses_every_document_that_is_cut_short),
        cmocka_unit_test(names_the_line_of_a_value_and_of_a_mistake),
        cmocka_unit_test(takes_a_document_at_each_limit_and_none_past_it),
        cmocka_unit_test(sorts_fifty_thousand_keys_and_finds_one_repeated),
        cmocka_unit_test(reads_random_documents_and_their_mutants_as_cjson_does),
        cmocka_unit_test(calls_no_other_spelling_canonical),
        cmocka_unit_test(calls_canonical_what_the_writer_gives_back),
        cmocka_unit_test(sorts_members_in_any_order_and_names_the_least_repeated_key),
        cmocka_unit_test(reads_short_decimals_as_strtod_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
