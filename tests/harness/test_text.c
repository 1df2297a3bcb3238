/* Tests how sentences are built piece by piece. */
#include <stdlib.h>
#include <string.h>

#include "support/text.h"
#include "tests/unit.h"

TEST(a_separator_goes_only_between_items)
{
    char *text = NULL;
    text_add_item(&text, ", ", "%s", "");
    text_add_item(&text, ", ", "row %d", 1);
    text_add_item(&text, ", ", "row %d", 2);
    text_add(&text, " (%s)", text);
    assert_string_equal(text, "row 1, row 2 (row 1, row 2)");
    free(text);
}

TEST(control_codes_are_escaped_once)
{
    char *name = text_format("%s", "\033[2J\n\xff caf\xc3\xa9 100%s");
    char *text = text_format("For %s.", name);
    assert_string_equal(text, "For \\x1b[2J\\x0a\\xff caf\xc3\xa9 100%s.");
    free(text);
    free(name);
}

TEST(a_long_text_is_kept_whole)
{
    char bells[10001] = "";
    memset(bells, '\a', sizeof bells - 1);
    char *text = text_format("%s", bells);
    assert_int_equal(strlen(text), 40000);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_separator_goes_only_between_items),
        cmocka_unit_test(control_codes_are_escaped_once),
        cmocka_unit_test(a_long_text_is_kept_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
