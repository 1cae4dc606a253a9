#include "support/unit.h"

#include "web/template.h"
#include "json/read.h"

#define TEXT(literal)                                                                              \
    { literal, sizeof(literal) - 1 }

static const bl_web_file partials[] = {{"item", TEXT("[{{name}}]")}, {NULL}};

static void assert_fills(const char *template, const char *json, const char *expected) {
    bl_arena arena = {0};
    bl_buf out = {0};
    bl_error error;
    cJSON *model = NULL;
    assert_int_equal(bl_json_read(&arena, bl_str(json), (bl_place){"model", 1}, &model, &error),
                     BL_OK);
    bl_template_fill(&out, bl_str(template), partials, model);
    assert_string_equal(bl_buf_slice(&out).data, expected);
    bl_buf_free(&out);
    bl_arena_free(&arena);
}

static void values_cannot_leave_an_element_or_an_attribute(void **state) {
    (void)state;
    assert_fills("{{a}}", "{\"a\": \"<b c='d'>\\\"&\"}", "&#60;b c=&#39;d&#39;&#62;&#34;&#38;");
    assert_fills("{{a}}", "{\"a\": \"{{b}}\", \"b\": 1}", "{{b}}");
}

static void characters_that_reorder_text_are_shown_as_escapes(void **state) {
    (void)state;
    assert_fills("{{a}}", "{\"a\": \"1\\u202e2\\u001b\\né\"}", "1\\u202e2\\u001b\né");
}

static void sections_repeat_nest_and_invert(void **state) {
    (void)state;
    const char *template = "{{#a}}{{>item}}{{#b}}{{.}}{{@c}}{{/b}}{{^b}}none{{/b}}{{/a}}.";
    assert_fills(template, "{\"a\": [{\"name\": \"x\", \"b\": [1, 2]}, {\"b\": []}], \"c\": \";\"}",
                 "[x]1;2;[]none.");
}

static void a_missing_member_is_not_taken_from_an_outer_value(void **state) {
    (void)state;
    assert_fills("{{#a}}<{{url}}>{{/a}}", "{\"a\": {}, \"url\": \"outer\"}", "<>");
}

static void zero_is_present_and_empty_text_is_not(void **state) {
    (void)state;
    assert_fills("{{?a}}{{a}}{{/a}}{{?b}}b{{/b}}{{?c}}c{{/c}}{{?d}}d{{/d}}",
                 "{\"a\": 0, \"b\": \"\", \"c\": null, \"d\": false}", "0");
}

static void only_https_addresses_become_links(void **state) {
    (void)state;
    assert_fills("{{#.}}({{.|https}}){{/.}}",
                 "[\"https://a.example/\", \"http://a.example/\", \"javascript:1\", \"//a\", 7]",
                 "(https://a.example/)()()()()");
}

static void filters_group_shorten_and_encode(void **state) {
    (void)state;
    assert_fills("{{n|grouped}} {{d|short}} {{q|encoded}}",
                 "{\"n\": 19770, \"d\": \"sha256:0123456789abcdef\", \"q\": \"a/b &é\"}",
                 "19,770 sha256:0123456789ab… a%2Fb%20%26%C3%A9");
}

/* The engine forgives a mistake in a template, so this is where one is caught. */
static void every_template_closes_its_sections_and_names_real_partials(void **state) {
    (void)state;
    for (const bl_web_file *file = bl_web_templates; file->name; file++) {
        bl_slice open[16] = {{0}}, rest = file->bytes, tag;
        size_t depth = 0;
        while (bl_take_until(&rest, '{', &tag) && bl_take_literal(&rest, "{") &&
               bl_take_until(&rest, '}', &tag)) {
            bl_slice name = bl_slice_part(tag, 1, SIZE_MAX);
            if (strchr("#?^", tag.data[0]) && depth < BL_COUNT(open))
                open[depth++] = name;
            else if ((tag.data[0] == '/' && (depth == 0 || !bl_slice_equal(open[--depth], name))) ||
                     (tag.data[0] == '>' && !bl_web_file_find(bl_web_templates, name)))
                fail_msg("%s: {{%.*s}}", file->name, BL_SLICE_ARGS(tag));
        }
        assert_int_equal(depth, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_cannot_leave_an_element_or_an_attribute),
        cmocka_unit_test(characters_that_reorder_text_are_shown_as_escapes),
        cmocka_unit_test(sections_repeat_nest_and_invert),
        cmocka_unit_test(a_missing_member_is_not_taken_from_an_outer_value),
        cmocka_unit_test(zero_is_present_and_empty_text_is_not),
        cmocka_unit_test(only_https_addresses_become_links),
        cmocka_unit_test(filters_group_shorten_and_encode),
        cmocka_unit_test(every_template_closes_its_sections_and_names_real_partials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
