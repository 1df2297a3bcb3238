/* Tests the running of a command. The tests of ./sudoku grade cover its limits and its signals. */
#include <errno.h>
#include <signal.h>

#include "support/command.h"
#include "tests/unit.h"

static struct command_result run_script(const char *script, struct command command)
{
    g_auto(GStrv) argv = g_strdupv((char **)(const char *[]){"sh", "-c", script, NULL});
    command.argv = argv;
    return command_run(&command);
}

TEST(the_start_of_the_output_and_the_end_of_the_errors_are_kept)
{
    struct capture output = {.limit = 4}, errors = {.limit = 7, .keeps_end = true};
    struct command_result result =
        run_script("seq 100000; seq 100000 >&2; exit 7",
                   (struct command){.child = {.output = &output, .errors = &errors}});
    assert_int_equal(result.child.end, CHILD_EXITED);
    assert_int_equal(result.child.status, 7);
    assert_string_equal(output.text->str, "1\n2\n");
    assert_string_equal(errors.text->str, "100000\n");
    assert_int_equal(output.printed, 588895);
    g_string_free(output.text, true);
    g_string_free(errors.text, true);
}

static int set_variable(void *value, const char *path)
{
    (void)path;
    return value ? setenv("ANSWER", value, true) : EPERM;
}

TEST(a_command_can_be_prepared_or_refused)
{
    struct command command = {.prepare = set_variable, .context = (char[]){"42"}};
    assert_int_equal(run_script("exit $ANSWER", command).child.status, 42);
    command.context = NULL;
    assert_int_equal(run_script("", command).child.end, CHILD_NOT_PREPARED);
}

TEST(a_process_in_another_session_does_not_outlive_the_command)
{
    struct capture output = {.limit = 100};
    struct command_result result =
        run_script("setsid -f sh -c 'echo $$; exec sleep 1000' | head -n 1",
                   (struct command){.child.output = &output});
    assert_int_equal(result.child.end, CHILD_EXITED);
    pid_t pid = (pid_t)strtol(output.text->str, NULL, 10);
    assert_true(pid > 0 && kill(pid, 0) != 0);
    g_string_free(output.text, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_start_of_the_output_and_the_end_of_the_errors_are_kept),
        cmocka_unit_test(a_command_can_be_prepared_or_refused),
        cmocka_unit_test(a_process_in_another_session_does_not_outlive_the_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
