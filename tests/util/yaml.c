#include "util/yaml.h"
#include "tests/support.h"

START_TEST(keeps_lines_and_follows_aliases_and_merges)
{
    struct document document;
    struct error error;
    const char *text = "\xef\xbb\xbf# comment\r\na: &x {p: 1, q: 2}\r\nb: {<<: *x, q: [3]}\r\n";
    assert_ok(document_load(&document, scratch_file("t.yaml", text), &error), error);
    const struct node *b = node_get(document.root, "b");
    ck_assert_uint_eq(b->line, 3);
    ck_assert_str_eq(node_get(b, "p")->text, "1");
    ck_assert_str_eq(node_get(b, "q")->items.items[0]->text, "3");
    document_free(&document);
}
END_TEST

START_TEST(the_first_of_several_merged_maps_wins)
{
    struct document document;
    struct error error;
    const char *text = "a: &x {p: 1}\nb: &y {p: 2, q: 3}\nc: {<<: [*x, *y]}";
    assert_ok(document_parse(&document, "t", text, &error), error);
    const struct node *c = node_get(document.root, "c");
    ck_assert_str_eq(node_get(c, "p")->text, "1");
    ck_assert_str_eq(node_get(c, "q")->text, "3");
    document_free(&document);
}
END_TEST

static const char *const refusals[][2] = {
    {"a: 1\nb: 2\na: 3", "t:3: 'a' is given twice, here and on line 1"},
    {"a:\n\tb: 1", "not tabs"},
    {"a: [1, 2\nb: 3", "t:2: "},
    {"a: 1\nb: caf\xe9 au lait", "t:2: invalid trailing UTF-8"},
    {"a: 1\nb:\xc2\xa0x\nc: 2", "no-break space"},
    {"a: 1\n  b: c: 2", "in 'b: c: 2'"},
    {"# nothing", "t is empty"},
    {"a: 1\n---\nb: 2", "a second YAML document"},
    {"a: &x [*x]", "no finished anchor is named 'x'"},
    {"a: !!python/object b", "tags"},
    {"[a]: 1", "a key must be a word"},
    {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "limit of 32 levels"},
};

START_TEST(refuses_with_the_cause)
{
    struct document document;
    struct error error;
    ck_assert(!document_parse(&document, "t", refusals[_i][0], &error));
    assert_contains(error.message, refusals[_i][1]);
    document_free(&document);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, keeps_lines_and_follows_aliases_and_merges);
    tcase_add_test(tests, the_first_of_several_merged_maps_wins);
    tcase_add_loop_test(tests, refuses_with_the_cause, 0, COUNT_OF(refusals));
}
