/* Tests how the grader reads a program's answer, and which criteria it then passes. */
#include "grader/answer.h"
#include "grader/assess.h"
#include "tests/unit.h"

static void assert_all_read_as(enum validator_result expected, const char *const *outputs)
{
    for (; *outputs; outputs++)
        if (read_verdict(*outputs).result != expected)
            fail_msg("read as %d, not %d: %s", read_verdict(*outputs).result, expected, *outputs);
}

TEST(the_ways_to_say_valid)
{
    static const char *const outputs[] = {
        "valid!",
        "Valid Solution\r\n",
        "Sudoku Solution Validator\nThe solution is VALID.\n",
        "\033[1;32mValid\033[0m\n",
        "invalid.txt is legal\n",
        "Correct \u2705",
        "It is solved correctly",
        "Values in valid range",
        "Is it valid?\nYes",
        "Enter the grid: Valid",
        "Checking whether it is valid or invalid...\nIt is valid\n",
        "Is the grid valid? Yes\n",
        "Complete? true\nValid? true\n",
        "is_valid = 1",
        "Invalid? No",
        "RESULT: YES (0.1 seconds)",
        "True\n",
        "Results (1 valid, 0 invalid): 1 1 1\nVerdict: valid\n",
        "Puzzle has errors: no\nPuzzle is valid\n",
        "OK\n",
        "No errors found, the grid is valid",
        "Digits are not repeated so it is valid",
        "Verdict: valid\nTotal invalid entries: 0\n",
        "Found 0 invalid rows",
        "Valid row: 0\nValid row: 1\n",
        "No duplicates in any row",
        "Row 1: valid\nRow 2: valid\n",
        "Row 3 is invalid\nThe grid is valid\n",
        "Invalid rows:\nInvalid boxes: \r\n\nTotal invalid entries: 0\n",
        "Invalid digits:\nTime: 3 ms\nAll rows are valid\n",
        NULL,
    };
    assert_all_read_as(RESULT_VALID, outputs);
}

TEST(the_ways_to_say_invalid)
{
    static const char *const outputs[] = {
        "The solution is not valid",
        "Invalid Solution",
        "Sudoku Solution Validator\nNOT_VALID\n",
        "Valid Sudoku Checker\nRow 3 is invalid\n",
        "It isn't a valid grid",
        "It isn\u2019t valid",
        "This does not seem to be a valid solution",
        "\033[31minvalid\033[0m",
        "valid.txt is \033[1mnot\033[0m correct",
        "Enter a valid grid: Incorrect. Please try again.",
        "Checking if the grid is valid... no",
        "Is it valid?\nNo\n",
        "Complete? true\nValid? false\n",
        "isValid false",
        "Valid: 0",
        "isValid 0",
        "Invalid row: 0",
        "Valid rows: 0",
        "No, that is no sudoku",
        "Wrong!",
        "It is solved incorrectly",
        "Sudoku is in-valid",
        "Valid Sudoku false",
        "Is Sudoku valid:\nfalse",
        "Validation failed",
        "There is no valid solution",
        "Row 0 invalid\nRow 1 valid\n",
        "Thread 1, Row 1, Invalid\nThread 2, Row 2, Valid\n",
        "Column 2 is invalid\nGrid 9 is valid\n",
        "Rows are valid\nDuplicate in box 3\n",
        "1 valid\n2 invalid\n3 valid\n",
        "The grid is invalid\nRow 9 is valid\n",
        "Row 9 is valid\nThe grid is invalid\n",
        "Invalid rows:\nInvalid boxes:\n  3, 4\n",
        "Invalid cells:\nRow 3, column 4\n",
        "Invalid rows: 3 4\n",
        "The grid is invalid:\n",
        NULL,
    };
    assert_all_read_as(RESULT_INVALID, outputs);
}

TEST(what_is_no_verdict)
{
    static const char *const outputs[] = {
        "",
        "Sudoku Solution Validator\n",
        "Valid Sudoku Checker\n",
        "Validating...\nvalidation done\n",
        "Checks if rows, columns and boxes are valid\n",
        "Prints valid or invalid\n",
        "Result (valid/invalid):\n",
        "Is it valid?\n",
        "Invalid rows:\nInvalid columns:\n",
        "Valid rows: 9\nValid columns: 7\n",
        "Complete puzzle? true\n",
        "Please enter a valid file name\n",
        "Cannot open /home/valid/invalid.txt\n",
        "Failed to create thread\n",
        "Failed to read row 3\n",
        "Something went wrong\n",
        "1 2 3\n0\n",
        "\033[",
        NULL,
    };
    assert_all_read_as(RESULT_UNCLEAR, outputs);
}

TEST(the_line_that_decided_is_given)
{
    const char *output = "Row 1 invalid\nResult: invalid\n3 ms\n";
    assert_string_equal(read_verdict(output).line, "Result: invalid\n3 ms\n");
}

static enum validator_result result_of_exit(int status, const char *output, bool by_status)
{
    const struct process_result process = {.end = CHILD_EXITED, .code = status, .output = output};
    return answer_of_program(&(struct answer_rules){.by_status = by_status}, &process).result;
}

TEST(a_shell_reports_a_crash_in_its_exit_status)
{
    const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        assert_int_equal(result_of_exit(128 + signals[i], "valid", false), RESULT_CRASH);
    assert_int_equal(result_of_exit(255, "valid", false), RESULT_VALID);
}

TEST(a_crash_report_counts_only_if_the_program_failed)
{
    const char *const outputs[] = {"Exception in thread \"main\"\ninvalid\n",
                                   "ERROR: AddressSanitizer: heap-use-after-free\ninvalid\n",
                                   "Traceback (most recent call last):\ninvalid\n"};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        assert_int_equal(result_of_exit(1, outputs[i], false), RESULT_CRASH);
        assert_int_equal(result_of_exit(0, outputs[i], false), RESULT_INVALID);
    }
}

TEST(by_status_only_0_is_valid)
{
    assert_int_equal(result_of_exit(0, "invalid", true), RESULT_VALID);
    assert_int_equal(result_of_exit(1, "valid", true), RESULT_INVALID);
    assert_int_equal(result_of_exit(2, "valid", true), RESULT_INVALID);
}

TEST(leaving_a_process_running_is_a_time_out)
{
    const struct process_result process = {.end = CHILD_LEFT_CHILDREN, .output = "valid"};
    assert_int_equal(answer_of_program(&(struct answer_rules){0}, &process).result, RESULT_TIMEOUT);
}

static enum failure_reason threads_failure(int expected, int made, int at_once)
{
    struct grade_case test = {.kind = KIND_VALID};
    const struct grading grading = {
        .request = &(struct grade_request){.expected_threads = {.count = 1, .values = {expected}}},
        .list = {.cases = &test, .count = 1},
        .threads = {.seen = true, .made = made, .at_once = at_once}};
    return assess(&grading).criteria[KIND_COUNT].reason;
}

TEST(the_number_of_threads_must_be_exact)
{
    assert_int_equal(threads_failure(11, 10, 10), FAILURE_THREAD_COUNT);
    assert_int_equal(threads_failure(11, 11, 11), FAILURE_NONE);
    assert_int_equal(threads_failure(11, 12, 12), FAILURE_THREAD_COUNT);
}

TEST(one_thread_need_not_overlap_with_another)
{
    assert_int_equal(threads_failure(1, 1, 1), FAILURE_NONE);
    assert_int_equal(threads_failure(2, 2, 1), FAILURE_JOINS_ONE_BY_ONE);
}

TEST(a_crash_or_a_hang_does_not_hide_that_all_verdicts_were_the_same)
{
    struct grade_case cases[] = {
        {.kind = KIND_VALID, .answer.result = RESULT_VALID},
        {.kind = KIND_ROWS, .invalid_units = 3, .answer.result = RESULT_VALID},
        {.kind = KIND_RANGE, .invalid_units = 1, .answer.result = RESULT_CRASH},
        {.kind = KIND_RANGE, .invalid_units = 1, .answer.result = RESULT_TIMEOUT},
    };
    const struct grading grading = {.request = &(struct grade_request){0},
                                    .list = {.cases = cases, .count = 4}};
    assert_int_equal(assess(&grading).criteria[KIND_VALID].reason, FAILURE_SAME_RESULT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ways_to_say_valid),
        cmocka_unit_test(the_ways_to_say_invalid),
        cmocka_unit_test(what_is_no_verdict),
        cmocka_unit_test(the_line_that_decided_is_given),
        cmocka_unit_test(a_shell_reports_a_crash_in_its_exit_status),
        cmocka_unit_test(a_crash_report_counts_only_if_the_program_failed),
        cmocka_unit_test(by_status_only_0_is_valid),
        cmocka_unit_test(leaving_a_process_running_is_a_time_out),
        cmocka_unit_test(the_number_of_threads_must_be_exact),
        cmocka_unit_test(one_thread_need_not_overlap_with_another),
        cmocka_unit_test(a_crash_or_a_hang_does_not_hide_that_all_verdicts_were_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
