/* Tests which differences in a program's output count, and which are disregarded. */
#include <string.h>

#include "profiler/output.h"
#include "tests/unit.h"

/* Adds a text as the output of one run, in pieces of that size. */
static void add(struct outputs *outputs, const char *text, size_t piece)
{
    struct output output = {0};
    for (size_t at = 0, length = strlen(text); at < length; at += piece)
        output_append(&output, text + at, MIN(piece, length - at));
    outputs_add(outputs, &output, true);
}

/* Returns the verdict on `got` from 4 threads, where the baseline printed the first two texts. */
static enum output_verdict verdict(const char *first, const char *second, const char *got)
{
    struct outputs baseline = {0}, outputs = {0};
    add(&baseline, first, 4093);
    add(&baseline, second ? second : first, 1 << 16);
    add(&outputs, got, 1021);
    struct output_check check = outputs_check(&baseline, &outputs, 4, NULL);
    g_free(check.expected);
    g_free(check.got);
    outputs_free(&baseline);
    outputs_free(&outputs);
    return check.verdict;
}

TEST(another_number_word_or_line_differs)
{
    assert_int_equal(verdict("sum 1000000\n", NULL, "sum 1000001\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("18446744073709551615\n", NULL, "18446744073709551614\n"),
                     OUTPUT_DIFFERS);
    assert_int_equal(verdict("sum 12\n", NULL, "sum -12\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("valid\n", NULL, "invalid\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("a\nb\n", NULL, "a\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("a\n", NULL, "a\na\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("", NULL, "a\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("1 2\n3 4\n", NULL, "1 4\n3 2\n"), OUTPUT_DIFFERS);
}

TEST(the_order_of_lines_is_disregarded)
{
    assert_int_equal(verdict("row 1\nrow 2\nend\n", NULL, "end\nrow 2\nrow 1\n"), OUTPUT_SAME);
}

TEST(only_the_last_digits_of_a_fraction_are_disregarded)
{
    assert_int_equal(verdict("pi 3.14159265359\n", NULL, "pi 3.14159265361\n"), OUTPUT_SAME);
    assert_int_equal(verdict("1.235e+07\n", NULL, "1.234e+07\n"), OUTPUT_SAME);
    assert_int_equal(verdict("pi 3.14159265359\n", NULL, "pi 3.14259265359\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("0.5\n", NULL, "0.4\n"), OUTPUT_DIFFERS);
}

TEST(the_number_of_threads_is_disregarded)
{
    assert_int_equal(verdict("1 thread: 7\n", NULL, "4 threads: 7\n"), OUTPUT_SAME);
    assert_int_equal(verdict("1 thread: 7\n", NULL, "3 threads: 7\n"), OUTPUT_DIFFERS);
}

TEST(a_time_is_disregarded_but_not_the_answer_beside_it)
{
    const char *first = "42 in 0.31 s\n", *second = "42 in 0.33 s\n";
    assert_int_equal(verdict(first, second, "42 in 0.16 s\n"), OUTPUT_SAME);
    assert_int_equal(verdict(first, second, "41 in 0.16 s\n"), OUTPUT_DIFFERS);
}

TEST(a_time_is_disregarded_even_if_the_baseline_always_prints_the_same_one)
{
    assert_int_equal(verdict("42 in 0.3 s\n", NULL, "42 in 0.1 s\n"), OUTPUT_SAME);
    assert_int_equal(verdict("42 in 0.3 s\n", NULL, "41 in 0.1 s\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("Time: 2\nok\n", NULL, "Time: 1\nok\n"), OUTPUT_SAME);
    assert_int_equal(verdict("09:59:59 got 7\n", NULL, "10:00:00 got 7\n"), OUTPUT_SAME);
    assert_int_equal(verdict("09:59:59 got 7\n", NULL, "10:00:00 got 8\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("3 solutions\n", NULL, "2 solutions\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("waiting time 3\n", NULL, "waiting time 2\n"), OUTPUT_DIFFERS);
}

TEST(a_sign_and_padding_belong_to_their_number)
{
    assert_int_equal(verdict("x -0.000\n", NULL, "x 0.000\n"), OUTPUT_SAME);
    assert_int_equal(verdict("x -1.235\n", NULL, "x -1.234\n"), OUTPUT_SAME);
    assert_int_equal(verdict("7 at= 98\n", "7 at= 99\n", "7 at=-10\n"), OUTPUT_SAME);
    assert_int_equal(verdict("7 at 1\n", "7 at -1\n", "8 at 1\n"), OUTPUT_DIFFERS);
}

TEST(only_a_tiny_residual_is_disregarded)
{
    assert_int_equal(verdict("5, residual 0\n", NULL, "5, residual -3e-16\n"), OUTPUT_SAME);
    assert_int_equal(verdict("5, residual 1e-16\n", NULL, "5, residual 1e-3\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("charge 1.6e-19\n", NULL, "charge 3.2e-19\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("errors: 0\n", NULL, "errors: 0\n"), OUTPUT_SAME);
}

TEST(a_checksum_is_not_taken_for_a_fraction)
{
    assert_int_equal(verdict("3e999f\n", NULL, "41f\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("a123456e1\n", NULL, "a123457e1\n"), OUTPUT_DIFFERS);
}

TEST(lines_about_each_thread_are_disregarded)
{
    const char *four = "thread 0\nthread 1\nthread 2\nthread 3\nsum 7\n";
    assert_int_equal(verdict("thread 0\nsum 7\n", NULL, four), OUTPUT_SAME);
    assert_int_equal(verdict("thread 0\nsum 8\n", NULL, four), OUTPUT_DIFFERS);
    assert_int_equal(verdict("sum 7\n", NULL, "sum 7\nsum 7\nsum 7\nsum 7\n"), OUTPUT_DIFFERS);
    const char *straight = "thread 0 row 0\nthread 1 row 1\n";
    const char *crossed = "thread 0 row 1\nthread 1 row 0\n";
    assert_int_equal(verdict(straight, crossed, crossed), OUTPUT_SAME);
}

TEST(what_varies_hides_no_other_difference)
{
    const char *first = "sum\n42\n0.31\n", *second = "sum\n42\n0.33\n";
    assert_int_equal(verdict(first, second, "sum\n42\n0.16\n"), OUTPUT_SAME);
    assert_int_equal(verdict(first, second, "sum\n41\n0.16\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict(".\nok\n", ".\n.\nok\n", ".\nok\nbroken\n"), OUTPUT_DIFFERS);
    assert_int_equal(verdict("Mon\nok\n", "Tue\nok\n", "Wed\nok\n"), OUTPUT_SAME);
}

TEST(one_run_of_the_baseline_shows_no_difference)
{
    struct outputs baseline = {0}, outputs = {0};
    add(&baseline, "seed 17\n", 8);
    add(&outputs, "seed 18\n", 8);
    assert_int_equal(outputs_check(&baseline, &outputs, 4, NULL).verdict, OUTPUT_UNCHECKED);
    outputs_free(&baseline);
    outputs_free(&outputs);
}

TEST(an_output_that_is_empty_or_all_varies_is_unchecked)
{
    assert_int_equal(verdict("", NULL, ""), OUTPUT_UNCHECKED);
    assert_int_equal(verdict("took 0.31 s\n", "took 0.33 s\n", "took 0.16 s\n"), OUTPUT_UNCHECKED);
}

TEST(a_long_output_is_compared_to_its_last_byte_however_it_arrives)
{
    g_autofree char *start = g_strnfill(5 << 20, 'x');
    g_autofree char *one = g_strconcat(start, "\nfirst line\nsecond line\n", NULL);
    g_autofree char *swapped = g_strconcat(start, "\nsecond line\nfirst line\n", NULL);
    g_autofree char *other = g_strconcat(start, "\nfirst line\nsecond lime\n", NULL);
    assert_int_equal(verdict(one, NULL, swapped), OUTPUT_SAME);
    assert_int_equal(verdict(one, NULL, other), OUTPUT_DIFFERS);
    assert_int_equal(verdict(one, other, one), OUTPUT_UNCHECKED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_number_word_or_line_differs),
        cmocka_unit_test(the_order_of_lines_is_disregarded),
        cmocka_unit_test(only_the_last_digits_of_a_fraction_are_disregarded),
        cmocka_unit_test(the_number_of_threads_is_disregarded),
        cmocka_unit_test(a_time_is_disregarded_but_not_the_answer_beside_it),
        cmocka_unit_test(a_time_is_disregarded_even_if_the_baseline_always_prints_the_same_one),
        cmocka_unit_test(a_sign_and_padding_belong_to_their_number),
        cmocka_unit_test(only_a_tiny_residual_is_disregarded),
        cmocka_unit_test(a_checksum_is_not_taken_for_a_fraction),
        cmocka_unit_test(lines_about_each_thread_are_disregarded),
        cmocka_unit_test(what_varies_hides_no_other_difference),
        cmocka_unit_test(one_run_of_the_baseline_shows_no_difference),
        cmocka_unit_test(an_output_that_is_empty_or_all_varies_is_unchecked),
        cmocka_unit_test(a_long_output_is_compared_to_its_last_byte_however_it_arrives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
