/* What a trial reports when every duration is known.
 *
 * This file defines clock_gettime, nanosleep, getrusage and a few more, so the linker gives the
 * trial a scripted machine in place of the C library's. The product's code is the same as ever, and
 * pays nothing for being testable. Time passes only when the scripted workload says so. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "harness/results/summary.h"
#include "harness/trial/cpu_time.h"
#include "harness/trial/trial.h"
#include "harness/workload.h"
#include "tests/unit.h"

enum { US = 1000, MS = 1000000, SECOND = 1000000000, MOST_INPUTS = 64 };

/* How long each thing takes, in nanoseconds, and what the trial is asked for. */
struct script {
    int64_t timed[MOST_INPUTS]; /* the run on each input; 0 for an input that is never timed */
    int64_t first, warm;        /* the first run of all, and any other run on an untimed input */
    int64_t open, load, verify, read_clock;
    int64_t pin;         /* each call of sched_setaffinity; if not 0, the trial is pinned */
    int64_t asleep;      /* the part of each run for which the caller does not use its CPU */
    int64_t child;       /* the CPU time that a child process adds to each run */
    int switches;        /* the context switches of each run */
    bool worker_spins;   /* another thread uses a CPU all the time */
    int suspended_input; /* if not 0, Ctrl-Z falls in the first run on this input */
    int wrong_input;     /* if not 0, the answer for this input is wrong */
    int lost_run;        /* if not 0, the strategy breaks its contract in this run of all */
    bool repeats, reruns, rotates, crowded;
    size_t instance_bytes;
    int runs, gap_us, turns;
    size_t first_run;
    double seconds;
};

/* The C library's functions take no context, so the machine is global. */
static struct {
    struct script script;
    struct trial_report *report;
    int64_t wall_ns, caller_ns, worker_ns, children_ns, switches;
    int runs, sleeps, turns, pinnings, instances;
    void *loaded[4]; /* the instances of the last four runs */
} machine;

static void pass_time(int64_t wall_ns, int64_t caller_ns)
{
    machine.wall_ns += wall_ns;
    machine.caller_ns += caller_ns;
    machine.worker_ns += machine.script.worker_spins ? wall_ns : 0;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int64_t ns = clock_id == CLOCK_PROCESS_CPUTIME_ID  ? machine.caller_ns + machine.worker_ns
                 : clock_id == CLOCK_THREAD_CPUTIME_ID ? machine.caller_ns
                                                       : machine.wall_ns;
    *tp = (struct timespec){ns / SECOND, ns % SECOND};
    machine.wall_ns += machine.script.read_clock;
    return 0;
}

int nanosleep(const struct timespec *requested_time, struct timespec *remaining)
{
    (void)remaining;
    pass_time(requested_time->tv_sec * SECOND + requested_time->tv_nsec, 0);
    machine.switches++;
    machine.sleeps++;
    return 0;
}

int getrusage(__rusage_who_t who, struct rusage *usage)
{
    *usage = (struct rusage){0};
    if (who == RUSAGE_CHILDREN)
        usage->ru_utime =
            (struct timeval){machine.children_ns / SECOND, machine.children_ns % SECOND / US};
    else
        usage->ru_nvcsw = machine.switches;
    return 0;
}

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    (void)pid, (void)cpusetsize, (void)cpuset;
    pass_time(machine.script.pin, machine.script.pin);
    machine.pinnings++;
    return 0;
}

/* A trial pauses by stopping itself. This plays the parent, which lets another trial have a second,
 * and then gives this one its next turn. */
int kill(pid_t pid, int sig)
{
    (void)pid;
    assert_int_equal(sig, SIGSTOP);
    machine.wall_ns += SECOND;
    machine.report->turn = (struct trial_turn){
        .number = machine.turns, .done = machine.turns + 1, .total = machine.script.turns};
    machine.turns++;
    machine.report->link.resumes++;
    return 0;
}

/* An instance of the scripted workload is the number of the input that it holds. */
static int scripted_open(struct trial_setup *setup, void **instance)
{
    setup->instance_bytes = machine.script.instance_bytes;
    assert_int_equal(setup->instance, machine.instances++);
    pass_time(machine.script.open, machine.script.open);
    *instance = test_calloc(1, sizeof(size_t));
    return 0;
}

static void scripted_load(void *instance, size_t input)
{
    pass_time(machine.script.load, machine.script.load);
    *(size_t *)instance = input;
    machine.loaded[machine.runs % 4] = instance;
}

static int scripted_run(void *instance)
{
    struct script *script = &machine.script;
    size_t input = *(size_t *)instance;
    int64_t ns = input < MOST_INPUTS && script->timed[input] ? script->timed[input] : script->warm;
    if (machine.runs++ == 0 && script->first)
        ns = script->first;
    pass_time(ns, ns - script->asleep);
    machine.children_ns += script->child;
    machine.switches += script->switches;
    if (input && input == (size_t)script->suspended_input) {
        script->suspended_input = 0;
        machine.wall_ns += SECOND;
        machine.report->link.suspended_ns += SECOND;
    }
    return machine.runs == script->lost_run ? EPROTO : 0;
}

static const char *scripted_verify(void *instance, struct sample *sample)
{
    size_t input = *(size_t *)instance;
    pass_time(machine.script.verify, machine.script.verify);
    sample->metrics[0] = (double)input;
    return input && input == (size_t)machine.script.wrong_input ? "scripted to be wrong" : NULL;
}

static void scripted_close(void *instance)
{
    test_free(instance);
}

static struct needs scripted_needs(const struct bench_case *asked)
{
    (void)asked;
    return (struct needs){.tasks = {1, 1, 1}};
}

static const struct workload workload = {.name = "scripted", .needs = scripted_needs};
static const struct schema schema = {.workloads = (const struct workload *[]){&workload, NULL}};
static struct results results = {.schema = &schema};

/* Runs a trial of the script in this process, as the trial's program would, and adds it to the
 * results as a case of its own. Returns that case's summary. */
static struct summary measure(struct script script)
{
    int fd = memory_file(sizeof(struct trial_report) + (size_t)script.runs * sizeof(struct sample));
    assert_int_equal(dup2(fd, TRIAL_REPORT_FD), TRIAL_REPORT_FD);
    close(fd);
    memset(&machine, 0, sizeof machine);
    machine.script = script;
    struct trial_report *report = machine.report = memory_file_map(TRIAL_REPORT_FD, true);
    report->placement = (struct placement){.real = script.pin > 0, .cpu_count = 1};
    const struct runner runner = {.repeats = script.repeats,
                                  .reruns = script.reruns,
                                  .rotates = script.rotates,
                                  .open = scripted_open,
                                  .load = scripted_load,
                                  .run = scripted_run,
                                  .verify = scripted_verify,
                                  .close = scripted_close};
    struct bench_case asked = case_new(&workload, "scripted");
    strcpy(asked.strategy, "seq"); // NOLINT: the name fits
    case_set(&asked, &gap_axis, script.gap_us);
    report->request = (struct trial_request){.asked = case_for_trial(&asked),
                                             .placement = &report->placement,
                                             .runs = script.runs,
                                             .first_run = script.first_run,
                                             .seconds = script.seconds,
                                             .takes_turns = script.turns > 0,
                                             .crowded = script.crowded};
    assert_int_equal(trial_main((const struct runner *[]){&runner}), 0);
    assert_true(report->finished);

    struct record *record = results_add(&results, &asked);
    record->slot = results.count;
    record_add_trial(record, &report->trial, report->samples);
    results_summarise(&results);
    return record->summary;
}

static int forget_results(void **state)
{
    (void)state;
    results_free(&results);
    return 0;
}

/* Unlike assert_float_equal, this fails for NAN, and keeps all the digits of a double. */
#define assert_exactly(got, expected) assert_true(fabs((got) - (expected)) < 1e-6)

/* Five runs whose median is 30 us and whose mean is 40 us. Warm-up runs take 700 us. */
#define FIVE_RUNS                                                                                  \
    .runs = 5, .timed = {10 * US, 100 * US, 30 * US, 20 * US, 40 * US}, .warm = 700 * US

static void assert_five_runs(struct summary summary)
{
    assert_exactly(summary.runs, 5);
    assert_exactly(summary.median.value, 30 * US);
    assert_exactly(summary.mean.value, 40 * US);
    assert_exactly(summary.min_ns, 10 * US);
    assert_exactly(summary.max_ns, 100 * US);
    assert_exactly(summary.of_trials[METRIC_CPU], 40 * US);
}

TEST(warming_up_shows_in_no_figure_but_the_first_run)
{
    struct summary summary = measure((struct script){FIVE_RUNS, .first = 900 * US});
    assert_five_runs(summary);
    assert_exactly(summary.of_trials[METRIC_FIRST], 900 * US);
    assert_int_equal(machine.runs, 1 + 3 + 5); /* the first run, the warm-up, the timed runs */
}

TEST(pinning_the_caller_is_no_part_of_the_first_run)
{
    struct summary summary = measure((struct script){FIVE_RUNS, .pin = 60 * US});
    assert_true(machine.pinnings > 0);
    assert_exactly(summary.of_trials[METRIC_SETUP], 0);
    assert_exactly(summary.of_trials[METRIC_FIRST], 700 * US);
}

TEST(the_first_run_includes_the_start_up_of_the_strategy)
{
    /* Opening seq takes only the time of the clock readings within it. */
    struct summary summary = measure((struct script){FIVE_RUNS, .read_clock = US});
    assert_true(summary.of_trials[METRIC_SETUP] > 0);
    assert_exactly(summary.of_trials[METRIC_FIRST], summary.of_trials[METRIC_SETUP] + 701 * US);
}

TEST(a_first_run_that_was_wrong_has_no_time)
{
    struct summary summary = measure((struct script){FIVE_RUNS, .wrong_input = 5});
    assert_true(isnan(summary.of_trials[METRIC_FIRST]));
}

TEST(a_slow_first_run_counts_as_the_warm_up)
{
    assert_five_runs(measure((struct script){FIVE_RUNS, .first = 21 * MS}));
    assert_int_equal(machine.runs, 1 + 5);
}

TEST(opening_loading_and_verifying_are_not_timed)
{
    struct summary summary =
        measure((struct script){FIVE_RUNS, .open = MS, .load = 7 * US, .verify = 11 * US});
    assert_five_runs(summary);
    assert_exactly(summary.of_trials[METRIC_FIRST], 700 * US);
}

TEST(the_gap_is_slept_before_each_run_and_is_not_timed)
{
    struct summary summary = measure(
        (struct script){FIVE_RUNS, .gap_us = 1500, .load = 7 * US, .verify = US, .switches = 2});
    assert_five_runs(summary);
    assert_exactly(summary.of_trials[METRIC_SWITCHES], 2);
    assert_int_equal(machine.sleeps, 5);
    assert_int_equal(machine.wall_ns - machine.caller_ns, 5 * 1500 * US);
}

TEST(short_runs_go_back_to_back_and_every_figure_is_for_one_run)
{
    struct summary summary = measure((struct script){
        .runs = 3,
        .repeats = true,
        .warm = 600, /* so four runs make up the shortest sample, of 2 us */
        .first_run = 10,
        .timed = {[40] = 100, 200, 300, 400, 500, 500, 500, 500, 900, 900, 2000, 1000},
        .load = 50,
        .verify = 70,
        .switches = 3});
    assert_exactly(summary.inner, 4);
    assert_exactly(summary.min_ns, 250);
    assert_exactly(summary.median.value, 500);
    assert_exactly(summary.mean.value, 650);
    assert_exactly(summary.of_trials[METRIC_CPU], 650);
    assert_exactly(summary.of_trials[METRIC_SWITCHES], 3);
    assert_exactly(summary.of_trials[METRIC_FIRST], 600);
    assert_exactly(results.records->samples[1].metrics[0], 45.5); /* the mean of inputs 44 to 47 */
}

TEST(runs_rotate_through_as_many_instances_as_take_half_a_millisecond_and_fit_the_cache)
{
    struct script script = {FIVE_RUNS, .rotates = true};
    script.warm = 200 * US;
    assert_five_runs(measure(script));
    assert_int_equal(machine.instances, 4);
    for (int i = 1; i < 4; i++)
        assert_ptr_not_equal(machine.loaded[0], machine.loaded[i]);
    script.instance_bytes = 200 << 10;
    measure(script);
    assert_int_equal(machine.instances, 2);
}

TEST(runs_after_a_gap_never_go_back_to_back)
{
    struct script script = {.runs = 3, .repeats = true, .warm = 600, .gap_us = 10};
    assert_exactly(measure(script).inner, 1);
}

TEST(a_later_trial_goes_on_with_later_inputs)
{
    struct script script = {FIVE_RUNS, .first_run = 3};
    script.runs = 2;
    assert_exactly(measure(script).median.value, 30 * US);
    assert_exactly(results.records->samples[0].wall_ns, 20 * US);
}

TEST(a_run_that_ctrl_z_falls_in_is_timed_again)
{
    /* The time limit shows that the second spent suspended is not counted either. */
    assert_five_runs(measure(
        (struct script){FIVE_RUNS, .suspended_input = 2, .verify = 5 * US, .seconds = 0.5}));
    assert_int_equal(machine.runs, 1 + 3 + 6);
}

TEST(a_trial_ends_once_its_time_is_used_up)
{
    assert_exactly(measure((struct script){FIVE_RUNS, .seconds = 135e-6}).runs, 3);
}

TEST(cpu_time_leaves_out_what_the_caller_sleeps_and_takes_in_its_children)
{
    struct script script = {FIVE_RUNS, .gap_us = 10, .asleep = 8 * US, .child = 50 * US,
                            .load = 3 * US};
    struct summary summary = measure(script);
    assert_exactly(summary.median.value, 30 * US);
    /* The caller's share of loading cannot be told exactly, so the lesser correction is made. */
    assert_exactly(summary.of_trials[METRIC_CPU], 35.0 * US * 40 / 43 + 50 * US);
}

static void *wait_at(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

TEST(a_spinning_worker_is_billed_for_the_timed_runs_only)
{
    pthread_barrier_t barrier;
    pthread_t worker; /* It only has to exist, as a pool's worker does between runs. */
    pthread_barrier_init(&barrier, NULL, 2);
    assert_int_equal(pthread_create(&worker, NULL, wait_at, &barrier), 0);
    struct summary summary =
        measure((struct script){FIVE_RUNS, .worker_spins = true, .verify = 9 * US});
    wait_at(&barrier);
    pthread_join(worker, NULL);
    assert_exactly(summary.of_trials[METRIC_CPU], 80 * US);
}

TEST(where_verifying_is_slow_a_burst_of_runs_shows_the_cpu_time)
{
    /* The burst repeats the last input, which keeps the caller busy for 36 us of its 40. */
    struct script script = {.runs = 2,
                            .timed = {200 * US, 40 * US},
                            .warm = MS,
                            .asleep = 4 * US,
                            .verify = MS,
                            .switches = 2,
                            .reruns = true};
    struct summary summary = measure(script);
    assert_exactly(summary.of_trials[METRIC_CPU], 0.9 * 120 * US);
    assert_exactly(summary.of_trials[METRIC_SWITCHES], 2);
}

TEST(a_burst_of_short_runs_gives_figures_for_one_run)
{
    struct summary summary = measure((struct script){
        .runs = 3, .repeats = true, .reruns = true, .warm = 600, .verify = US, .switches = 2});
    assert_exactly(summary.inner, 4);
    assert_exactly(summary.of_trials[METRIC_CPU], 600);
    assert_exactly(summary.of_trials[METRIC_SWITCHES], 2);
}

TEST(if_the_caller_slept_while_verifying_a_pool_is_billed_no_more_than_its_runs_lasted)
{
    struct cpu_usage used = {.total_ns = 1100, .caller_ns = 90};
    assert_exactly(cpu_time_in_runs(used, 100, 900, 2), 200);
}

TEST(a_stall_shows_in_the_sustained_speed_up_and_not_in_the_typical_one)
{
    measure((struct script){.runs = 4, .warm = MS, .timed = {8 * US, 8 * US, 8 * US, 8 * US}});
    struct summary stalled =
        measure((struct script){.runs = 4, .warm = MS, .timed = {4 * US, 4 * US, 52 * US, 4 * US}});
    assert_exactly(stalled.speedup.value, 2);
    assert_exactly(stalled.sustained.value, 0.5);
}

TEST(a_wrong_answer_marks_its_sample_even_among_runs_that_went_back_to_back)
{
    measure((struct script){.runs = 3, .repeats = true, .warm = 600, .wrong_input = 5});
    const struct sample *samples = results.records->samples;
    assert_int_equal(samples[0].outcome, OUTCOME_OK);
    assert_int_equal(samples[1].outcome, OUTCOME_WRONG);
    assert_string_equal(machine.report->fault, "scripted to be wrong");
}

TEST(a_breach_of_the_contract_in_an_untimed_run_is_a_wrong_answer)
{
    struct script script = {FIVE_RUNS, .verify = MS, .reruns = true};
    measure(script);
    assert_string_equal(machine.report->fault, "");
    assert_true(machine.runs > 1 + 3 + 5);
    script.lost_run = machine.runs; /* the last run of the burst */
    measure(script);
    assert_string_equal(machine.report->fault, team_error_text(EPROTO));
}

TEST(runs_are_shared_evenly_among_turns_and_pauses_are_not_timed)
{
    assert_five_runs(measure((struct script){FIVE_RUNS, .turns = 3, .seconds = 0.5}));
    const int expected[] = {0, 1, 1, 2, 2};
    for (int i = 0; i < 5; i++)
        assert_int_equal(machine.report->samples[i].turn, expected[i]);
    assert_int_equal(machine.turns, 3);
    assert_int_equal(machine.runs, 1 + 3 + 3 + 5); /* each turn starts with an untimed run */
}

TEST(a_time_limit_is_shared_evenly_among_turns)
{
    measure((struct script){.runs = 50, .warm = MS, .turns = 2, .seconds = 0.0055});
    assert_int_equal(machine.report->trial.runs, 6);
    assert_int_equal(machine.report->samples[2].turn, 0);
    assert_int_equal(machine.report->samples[3].turn, 1);
}

TEST(a_crowded_trial_runs_for_20_ms_before_it_is_timed)
{
    assert_five_runs(measure((struct script){FIVE_RUNS, .crowded = true}));
    int extra = machine.runs - (1 + 3 + 5);
    assert_in_range(extra, 29, 29 + 5); /* 29 runs of 700 us, and up to 4 ms of them at random */
}

#define SCRIPTED(name) cmocka_unit_test_teardown(name, forget_results)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRIPTED(warming_up_shows_in_no_figure_but_the_first_run),
        SCRIPTED(pinning_the_caller_is_no_part_of_the_first_run),
        SCRIPTED(the_first_run_includes_the_start_up_of_the_strategy),
        SCRIPTED(a_first_run_that_was_wrong_has_no_time),
        SCRIPTED(a_slow_first_run_counts_as_the_warm_up),
        SCRIPTED(opening_loading_and_verifying_are_not_timed),
        SCRIPTED(the_gap_is_slept_before_each_run_and_is_not_timed),
        SCRIPTED(short_runs_go_back_to_back_and_every_figure_is_for_one_run),
        SCRIPTED(
            runs_rotate_through_as_many_instances_as_take_half_a_millisecond_and_fit_the_cache),
        SCRIPTED(runs_after_a_gap_never_go_back_to_back),
        SCRIPTED(a_later_trial_goes_on_with_later_inputs),
        SCRIPTED(a_run_that_ctrl_z_falls_in_is_timed_again),
        SCRIPTED(a_trial_ends_once_its_time_is_used_up),
        SCRIPTED(cpu_time_leaves_out_what_the_caller_sleeps_and_takes_in_its_children),
        SCRIPTED(a_spinning_worker_is_billed_for_the_timed_runs_only),
        SCRIPTED(where_verifying_is_slow_a_burst_of_runs_shows_the_cpu_time),
        SCRIPTED(a_burst_of_short_runs_gives_figures_for_one_run),
        SCRIPTED(if_the_caller_slept_while_verifying_a_pool_is_billed_no_more_than_its_runs_lasted),
        SCRIPTED(a_stall_shows_in_the_sustained_speed_up_and_not_in_the_typical_one),
        SCRIPTED(a_wrong_answer_marks_its_sample_even_among_runs_that_went_back_to_back),
        SCRIPTED(a_breach_of_the_contract_in_an_untimed_run_is_a_wrong_answer),
        SCRIPTED(runs_are_shared_evenly_among_turns_and_pauses_are_not_timed),
        SCRIPTED(a_time_limit_is_shared_evenly_among_turns),
        SCRIPTED(a_crowded_trial_runs_for_20_ms_before_it_is_timed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
