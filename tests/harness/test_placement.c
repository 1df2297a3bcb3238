/* Linux numbers the first thread of every core before any sibling, and so do these machines. */
#include <stdlib.h>

#include "harness/runtime/team.h"
#include "strategies/affinity.h"
#include "strategies/placement.h"
#include "strategies/registry.h"
#include "tests/unit.h"

#define SMT_16 "pack:2 l3:2 core:2 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"
#define NUMA_512 "pack:2 group:4 numa:1 l3:2 core:16 pu:2"

static struct placement load(const char *machine, enum pin_policy policy)
{
    struct placement placement;
    setenv("HWLOC_SYNTHETIC", machine, 1);
    assert_int_equal(placement_load(&placement, policy), 0);
    unsetenv("HWLOC_SYNTHETIC");
    assert_false(placement.real);
    return placement;
}

TEST(spread_alternates_packages_then_caches_and_takes_siblings_last)
{
    static const int expected[] = {0, 4, 2, 6, 1, 5, 3, 7, 8, 12, 10, 14, 9, 13, 11, 15};
    struct placement placement = load(SMT_16, PIN_SPREAD);
    assert_int_equal(placement.cpu_count, 16);
    assert_memory_equal(placement.cpus, expected, sizeof expected);
    placement_free(&placement);
}

TEST(compact_fills_a_core_then_a_cache_then_a_package)
{
    static const int expected[] = {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15};
    struct placement placement = load(SMT_16, PIN_COMPACT);
    assert_int_equal(placement.cpu_count, 16);
    assert_memory_equal(placement.cpus, expected, sizeof expected);
    placement_free(&placement);
}

TEST(any_number_of_spread_workers_loads_each_level_evenly)
{
    struct placement placement = load(NUMA_512, PIN_SPREAD);
    assert_int_equal(placement.packages, 2);
    assert_int_equal(placement.numa_nodes, 8);
    assert_int_equal(placement.cores, 256);
    assert_int_equal(placement.cpu_count, 512);
    static const int levels[] = {2, 8, 16, 256, 512}; /* packages, nodes, caches, cores, CPUs */
    for (size_t level = 0; level < sizeof levels / sizeof *levels; level++) {
        int workers_in[512] = {0}, parts = levels[level];
        for (int worker = 0; worker < 512; worker++)
            assert_int_equal(workers_in[placement.cpus[worker] / (512 / parts)]++, worker / parts);
    }
    placement_free(&placement);
}

TEST(cpus_past_the_1024_of_a_cpu_set_can_be_named)
{
    struct affinity last = affinity_of_cpu(MAX_CPUS - 1);
    assert_int_equal(affinity_count(&last), 1);
    assert_true(affinity_has(&last, MAX_CPUS - 1));
    assert_false(affinity_has(&last, 1023));
}

/* tests/commands/environment.sh does the same under a narrowed mask. */
TEST(on_this_machine_each_allowed_cpu_is_dealt_once)
{
    struct placement placement;
    assert_int_equal(placement_load(&placement, PIN_SPREAD), 0);
    assert_true(placement.real);
    assert_int_equal(placement.cpu_count, affinity_count(affinity_allowed()));
    for (int i = 0; i < placement.cpu_count; i++) {
        assert_true(affinity_has(affinity_allowed(), placement.cpus[i]));
        for (int j = 0; j < i; j++)
            assert_int_not_equal(placement.cpus[i], placement.cpus[j]);
    }
    placement_free(&placement);
}

TEST(a_worker_that_is_not_to_be_pinned_loses_a_binding_from_elsewhere)
{
    struct team team;
    const struct team_options options = {&seq_entry.strategy, .pin = PIN_NONE};
    assert_int_equal(team_open(&team, &options, (struct task_counts){.most = 1}), 0);
    struct affinity mask = affinity_of_cpu(sched_getcpu());
    assert_true(affinity_apply(&mask));
    team.setup.pin(&team.setup, 0);
    assert_int_equal(sched_getaffinity(0, sizeof mask, mask.set), 0);
    assert_int_equal(affinity_count(&mask), affinity_count(affinity_allowed()));
    team_close(&team);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spread_alternates_packages_then_caches_and_takes_siblings_last),
        cmocka_unit_test(compact_fills_a_core_then_a_cache_then_a_package),
        cmocka_unit_test(any_number_of_spread_workers_loads_each_level_evenly),
        cmocka_unit_test(cpus_past_the_1024_of_a_cpu_set_can_be_named),
        cmocka_unit_test(on_this_machine_each_allowed_cpu_is_dealt_once),
        cmocka_unit_test(a_worker_that_is_not_to_be_pinned_loses_a_binding_from_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
