/* Tests the reading of CPU quotas, on the made-up machines in tests/cgroups. */
#include "strategies/cpus.h"
#include "tests/unit.h"

TEST(version_2_takes_the_tightest_of_a_group_and_those_above_it)
{
    struct quota quota = quota_read("tests/cgroups/v2");
    assert_true(quota.cpus == 1.5);
    assert_int_equal(quota.throttled, 7 + 5);
}

TEST(version_1_is_found_where_a_container_mounts_its_own_group)
{
    struct quota quota = quota_read("tests/cgroups/v1");
    assert_true(quota.cpus == 0.5);
    assert_int_equal(quota.throttled, 3);
}

TEST(no_limit_and_no_files_are_no_quota)
{
    assert_true(quota_read("tests/cgroups/unlimited").cpus == 0);
    assert_true(quota_read("tests/cgroups/missing").cpus == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_of_a_group_and_those_above_it),
        cmocka_unit_test(version_1_is_found_where_a_container_mounts_its_own_group),
        cmocka_unit_test(no_limit_and_no_files_are_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
