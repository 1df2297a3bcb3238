/* How many turns a trial asks for. Its times are written here, never read from a clock. */
#include "harness/experiment/experiment.h"
#include "tests/unit.h"

static int turns_of(struct trial_request request, double sample_ns, int gap_us)
{
    request.asked.values[AXIS_GAP] = gap_us;
    return trial_wanted_turns(&request, sample_ns);
}

TEST(a_trial_has_ten_turns_or_more_but_no_more_than_it_has_runs)
{
    assert_int_equal(turns_of((struct trial_request){.runs = 20}, 1e3, 0), 10);
    assert_int_equal(turns_of((struct trial_request){.runs = 300}, 1e6, 0), 30);
    assert_int_equal(turns_of((struct trial_request){.runs = 4}, 1e9, 0), 4);
}

TEST(a_time_limit_a_crowd_and_a_gap_each_make_turns_fewer)
{
    assert_int_equal(turns_of((struct trial_request){.runs = 300, .seconds = 0.0055}, 1e6, 0), 5);
    assert_int_equal(turns_of((struct trial_request){.runs = 300, .crowded = true}, 1e6, 0), 6);
    assert_int_equal(turns_of((struct trial_request){.runs = 20, .crowded = true}, 1e3, 0), 1);
    assert_int_equal(turns_of((struct trial_request){.runs = 30}, 1e6, 1000), 3);
}

TEST(intervals_are_looked_at_ever_less_often)
{
    struct group group = {0};
    assert_true(group_look_is_due(&group, 15));
    assert_true(group_look_is_due(&group, 16));
    assert_false(group_look_is_due(&group, 17));
    assert_true(group_look_is_due(&group, 18));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trial_has_ten_turns_or_more_but_no_more_than_it_has_runs),
        cmocka_unit_test(a_time_limit_a_crowd_and_a_gap_each_make_turns_fewer),
        cmocka_unit_test(intervals_are_looked_at_ever_less_often),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
