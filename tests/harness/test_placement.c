/* Tests the order in which workers get CPUs, mostly on machines that hwloc simulates. Linux numbers
 * the first thread of every core before any SMT sibling, and so does SMT_16. */
#include <hwloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/runtime/team.h"
#include "strategies/cpus.h"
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
}

TEST(compact_fills_a_core_then_a_cache_then_a_package)
{
    static const int expected[] = {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15};
    struct placement placement = load(SMT_16, PIN_COMPACT);
    assert_int_equal(placement.cpu_count, 16);
    assert_memory_equal(placement.cpus, expected, sizeof expected);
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
}

/* Describes a machine with two fast cores with SMT, four slower ones, and two of low power that
 * share no cache with them. */
static void write_hybrid_machine(const char *path)
{
    static const char *const kinds[] = {"8,10", "4-7", "0-3"};
    hwloc_topology_t topology;
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(
        topology,
        "l3:2 core:6 pu:2(indexes=0,1,2,3,4,12,5,13,6,14,7,15,8,16,10,17,9,18,11,19,20,21,22,23)");
    hwloc_topology_load(topology);
    hwloc_bitmap_list_sscanf(set, "0-8,10");
    assert_int_equal(hwloc_topology_restrict(topology, set, 0), 0);
    for (int speed = 0; speed < 3; speed++) {
        hwloc_bitmap_list_sscanf(set, kinds[speed]);
        assert_int_equal(hwloc_cpukinds_register(topology, set, speed, 0, NULL, 0), 0);
    }
    assert_int_equal(hwloc_topology_export_xml(topology, path, 0), 0);
    hwloc_bitmap_free(set);
    hwloc_topology_destroy(topology);
}

TEST(a_hybrid_processor_uses_its_fastest_cores_first)
{
    static const int expected[][10] = {[PIN_SPREAD] = {0, 2, 4, 5, 6, 7, 8, 10, 1, 3},
                                       [PIN_COMPACT] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 10}};
    char path[] = "/tmp/sudoku-bench-XXXXXX";
    close(mkstemp(path));
    write_hybrid_machine(path);
    setenv("HWLOC_XMLFILE", path, 1);
    for (enum pin_policy policy = PIN_SPREAD; policy <= PIN_COMPACT; policy++) {
        struct placement placement;
        assert_int_equal(placement_load(&placement, policy), 0);
        assert_memory_equal(placement.cpus, expected[policy], sizeof *expected);
        assert_int_equal(placement.alike, policy == PIN_SPREAD ? 2 : 4);
    }
    unsetenv("HWLOC_XMLFILE");
    unlink(path);
}

TEST(cpus_past_the_1024_of_a_cpu_set_can_be_named)
{
    struct affinity last = affinity_of_cpu(MAX_CPUS - 1);
    assert_int_equal(affinity_count(&last), 1);
    assert_true(affinity_has(&last, MAX_CPUS - 1));
    assert_false(affinity_has(&last, 1023));
}

/* tests/commands/environment.sh does the same with only some of the CPUs allowed. */
TEST(on_this_machine_each_allowed_cpu_is_used_once)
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
}

TEST(a_worker_that_is_not_to_be_pinned_loses_a_binding_from_elsewhere)
{
    struct team team;
    const struct team_options options = {.strategy = &seq_entry.strategy};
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
        cmocka_unit_test(a_hybrid_processor_uses_its_fastest_cores_first),
        cmocka_unit_test(cpus_past_the_1024_of_a_cpu_set_can_be_named),
        cmocka_unit_test(on_this_machine_each_allowed_cpu_is_used_once),
        cmocka_unit_test(a_worker_that_is_not_to_be_pinned_loses_a_binding_from_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
