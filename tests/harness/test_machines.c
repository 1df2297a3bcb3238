/* Tests what is said and done on machines unlike the usual one: hybrid, large, or not x86. */
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/experiment/headroom.h"
#include "harness/experiment/request.h"
#include "harness/experiment/warnings.h"
#include "harness/results/context.h"
#include "support/program.h"
#include "tests/unit.h"
#include "workloads/registry.h"

static void add_cases(struct experiment *experiment, const char *strategies,
                      const struct axis *axis, int value)
{
    struct request request = request_new(&bench_schema);
    request.workloads = "empty";
    request.strategies = strategies;
    *request_list(&request, axis) = (struct int_list){.count = 1, .values = {value}};
    assert_int_equal(request_add_cases(&request, experiment), 0);
    request_free(&request);
}

/* Returns the warnings for six threads of each strategy, as JSON text that the caller frees. The
 * machine has eight cores of three kinds, the CPUs and capacities of which are given slowest
 * first. */
static char *warnings_on(const char *const cpus[3], const char *const capacities[3],
                         const char *strategies)
{
    char path[] = "/tmp/sudoku-bench-XXXXXX";
    close(mkstemp(path));
    hwloc_topology_t topology;
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, "core:8 pu:1");
    hwloc_topology_load(topology);
    for (int kind = 0; kind < 3; kind++) {
        struct hwloc_info_s capacity = {.name = g_strdup("LinuxCapacity"),
                                        .value = g_strdup(capacities[kind])};
        hwloc_bitmap_list_sscanf(set, cpus[kind]);
        assert_int_equal(hwloc_cpukinds_register(topology, set, kind, 1, &capacity, 0), 0);
        free(capacity.name);
        free(capacity.value);
    }
    assert_int_equal(hwloc_topology_export_xml(topology, path, 0), 0);
    hwloc_bitmap_free(set);
    hwloc_topology_destroy(topology);

    struct experiment experiment = {
        .results = {.schema = &bench_schema, .context = json_pack("{si}", "num_cpus", 8)},
        .warnings = json_array()};
    add_cases(&experiment, strategies, &threads_axis, 6);
    setenv("HWLOC_XMLFILE", path, 1);
    warn_beforehand(experiment.warnings, &experiment);
    unsetenv("HWLOC_XMLFILE");
    unlink(path);
    char *text = json_dumps(experiment.warnings, 0);
    experiment_free(&experiment);
    return text;
}

static const char *const three_kinds[] = {"0-3", "4-6", "7"};

TEST(cores_that_hardly_differ_are_of_one_kind)
{
    char *text = warnings_on(three_kinds, (const char *const[]){"997", "1017", "1024"}, "pool");
    assert_null(strstr(text, "slow cores"));
    free(text);
}

TEST(on_a_hybrid_each_strategy_is_advised_only_the_options_that_it_takes)
{
    char *text = warnings_on(three_kinds, (const char *const[]){"400", "1000", "1024"},
                             "seq,spec,unit,pool,omp,queue");
    assert_non_null(strstr(text, "For spec, unit, use taskset"));
    assert_non_null(strstr(text, "For pool, omp, use --threads 4, or --schedule=dynamic."));
    assert_non_null(strstr(text, "For queue, use --threads 4."));
    assert_null(strstr(text, "seq"));
    free(text);
}

TEST(one_fastest_core_is_no_reason_to_advise_one_thread)
{
    char *text = warnings_on(three_kinds, (const char *const[]){"400", "800", "1024"}, "pool");
    assert_non_null(strstr(text, "For pool, use --schedule=dynamic."));
    free(text);
}

static size_t load_warnings(double other_cpus, int cpus)
{
    json_t *list = json_array(), *context = json_pack("{si}", "num_cpus", cpus);
    warn_of_load(list, (struct load){.seconds = 100, .others_seconds = 100 * other_cpus}, context);
    size_t count = json_array_size(list);
    json_decref(list);
    json_decref(context);
    return count;
}

TEST(other_load_is_judged_against_the_cpus_in_use)
{
    const struct load one_cpu = {.seconds = 1, .others_seconds = 1};
    const struct load forty_cpus = {.seconds = 1, .others_seconds = 40};
    assert_true(load_crowds(one_cpu, 2, 2));
    assert_true(load_crowds(one_cpu, 27, 2));
    assert_false(load_crowds(one_cpu, 64, 64));
    assert_true(load_crowds(forty_cpus, 64, 64));
    assert_false(load_crowds(forty_cpus, 2, 64));
    assert_int_equal(load_warnings(1, 2), 1);
    assert_int_equal(load_warnings(1, 64), 0);
    assert_int_equal(load_warnings(40, 64), 1);
}

/* Returns whether there is a warning when the times of `scattered` cases out of 8 are uncertain. */
static bool warns_of_scatter(int scattered, bool of_a_sweep)
{
    struct experiment experiment = {.trials = 1, .results.schema = &bench_schema};
    add_cases(&experiment, "seq,spec,unit,split,fork,pool,steal,queue", &threads_axis, 2);
    assert_int_equal(experiment.results.count, 8);
    for (int i = 0; i < 8; i++) {
        experiment.plans[i].of_a_sweep = of_a_sweep;
        experiment.results.records[i].summary.median =
            (struct estimate){100, 90, i < scattered ? 190 : 170};
    }
    json_t *list = json_array();
    warn_afterwards(list, &experiment);
    bool warned = json_array_size(list) > 0;
    json_decref(list);
    experiment_free(&experiment);
    return warned;
}

TEST(a_few_uncertain_cases_earn_a_warning_only_if_the_user_chose_them)
{
    assert_false(warns_of_scatter(0, false));
    assert_true(warns_of_scatter(1, false));
    assert_false(warns_of_scatter(2, true));
    assert_true(warns_of_scatter(3, true));
}

TEST(only_in_a_sweep_do_busy_processes_keep_to_the_workers_cpus)
{
    struct experiment experiment = {.trials = 1, .results.schema = &bench_schema};
    add_cases(&experiment, "seq,pool", &threads_axis, 5);
    assert_int_equal(experiment_trial(&experiment, 1, 0).request.busy_cpus, 0);
    experiment.plans[0].of_a_sweep = experiment.plans[1].of_a_sweep = true;
    assert_int_equal(experiment_trial(&experiment, 0, 0).request.busy_cpus, 2);
    assert_int_equal(experiment_trial(&experiment, 1, 0).request.busy_cpus, 5);
    experiment_free(&experiment);
}

/* Starts a real trial, and looks at its busy process while the trial is paused. */
TEST(a_busy_process_is_confined_to_the_cpus_that_its_trial_names)
{
    struct experiment experiment = {.trials = 1, .results.schema = &bench_schema};
    add_cases(&experiment, "seq", &busy_axis, 1);
    assert_int_equal(experiment_prepare(&experiment), 0);
    struct live_trial trial = experiment_trial(&experiment, 0, 0);
    trial.request.takes_turns = true;
    trial.request.busy_cpus = 1;
    trial_start(&trial);
    assert_int_equal(trial.state, TRIAL_PAUSED);
    assert_true(threads_of_process(trial.child.pid) >= 1);

    char children[32] = "";
    FILE *file =
        fopen(phrase("/proc/%d/task/%d/children", trial.child.pid, trial.child.pid).text, "re");
    bool listed = file && fgets(children, sizeof children, file);
    if (file)
        fclose(file);
    struct affinity actual = {0}, expected = affinity_of_cpu(trial.request.placement->cpus[0]);
    sched_getaffinity((pid_t)strtol(children, NULL, 10), sizeof actual, actual.set);
    trial_free(&trial);
    experiment_free(&experiment);
    if (!listed)
        skip(); /* This kernel does not list a process's children. */
    assert_memory_equal(&actual, &expected, sizeof actual);
}

static void assert_name(const char *cpuinfo, const char *expected)
{
    char path[] = "/tmp/sudoku-bench-XXXXXX";
    int fd = mkstemp(path);
    dprintf(fd, "processor\t: 0\n%s", cpuinfo);
    close(fd);
    json_t *name = processor_name(path, "aarch64");
    unlink(path);
    assert_string_equal(json_string_value(name), expected);
    json_decref(name);
}

TEST(a_processor_is_named_even_without_a_model_name)
{
    assert_name("cpu family\t: 25\nmodel name\t: AMD EPYC\n", "AMD EPYC");
    assert_name("CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n", "Arm Neoverse N1");
    assert_name("CPU implementer\t: 0x61\nCPU part\t: 0x023\n", "Apple aarch64, part 0x023");
    assert_name("CPU implementer\t: 0x01\nCPU part\t: 0xd0c\n",
                "aarch64, implementer 0x01, part 0xd0c");
    assert_name("cpu\t\t: POWER9\n", "POWER9");
    assert_name("cpu family\t: 25\n", "aarch64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cores_that_hardly_differ_are_of_one_kind),
        cmocka_unit_test(on_a_hybrid_each_strategy_is_advised_only_the_options_that_it_takes),
        cmocka_unit_test(one_fastest_core_is_no_reason_to_advise_one_thread),
        cmocka_unit_test(other_load_is_judged_against_the_cpus_in_use),
        cmocka_unit_test(a_few_uncertain_cases_earn_a_warning_only_if_the_user_chose_them),
        cmocka_unit_test(only_in_a_sweep_do_busy_processes_keep_to_the_workers_cpus),
        cmocka_unit_test(a_busy_process_is_confined_to_the_cpus_that_its_trial_names),
        cmocka_unit_test(a_processor_is_named_even_without_a_model_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
