#include "harness/analyse/diagnose.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "harness/experiment/headroom.h"
#include "harness/results/context.h"
#include "strategies/registry.h"
#include "support/program.h"

/* Each experiment runs under `seq` or `pool`, whatever the case's own strategy, so that only the
 * loop shows in it. causes.c has the rules that call for them and read them. */
static const struct test_plan {
    const char *name; /* for the note that it was skipped */
    enum probe_kind probe;
    bool on_pool;
    int threads_a_cpu; /* 0 for a single worker */
} tests[TEST_COUNT] = {
    [TEST_ALONE] = {"one worker", PROBE_AS_IS},
    [TEST_OWN_THREADS] = {"counting its threads", PROBE_COUNT_THREADS},
    [TEST_OTHER_SIZE] = {"another size", PROBE_AS_IS},
    [TEST_4X_THREADS] = {"more threads", PROBE_AS_IS, true, 4},
    [TEST_16X_THREADS] = {"more threads", PROBE_AS_IS, true, 16},
    [TEST_64X_THREADS] = {"more threads", PROBE_AS_IS, true, 64},
    [TEST_AS_IS] = {"a plain pool", PROBE_AS_IS, true, 1},
    [TEST_SLOTS_APART] = {"slots far apart", PROBE_SLOTS_APART, true, 1},
    [TEST_STATE_EACH] = {"a state for each worker", PROBE_STATE_EACH, true, 1},
    [TEST_PROCESS_EACH] = {"a process for each worker", PROBE_PROCESS_EACH, false, 1},
    [TEST_SMALL_CHUNKS] = {"small chunks", PROBE_AS_IS, true, 1},
    [TEST_ONE_THREAD] = {"one thread as all workers", PROBE_ONE_THREAD, false, 1},
};

/* Returns the case without what only its strategy cares about. Cases that are then equal can share
 * their experiments. */
static struct bench_case bare_case(const struct evidence *evidence)
{
    struct bench_case asked = evidence->record->asked;
    const struct axis *const dropped[] = {&schedule_axis, &chunk_axis, &wait_axis, &gap_axis};
    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        case_set(&asked, dropped[i], NOT_APPLICABLE);
    case_set(&asked, &threads_axis, evidence->cpus);
    snprintf(asked.strategy, sizeof asked.strategy, "%s", BASELINE_STRATEGY);
    return asked;
}

static void add_test(struct experiment *probes, const struct evidence *evidence, enum test test,
                     double timeout)
{
    enum { MOST_RUNS = 2400, MOST_THREADS = 1024 };
    enum { SIZE_FACTOR = 16, FEW_ITEMS = 4096, CHUNKS_A_WORKER = 256 };
    const struct test_plan *how = &tests[test];
    struct bench_case asked = bare_case(evidence);
    int threads = how->threads_a_cpu *
                  (how->probe == PROBE_ONE_THREAD ? evidence->record->workers : evidence->cpus);
    int items = case_get(&asked, asked.workload->items);
    case_set(&asked, &threads_axis, (int)fmax(fmin(fmin(threads, MOST_THREADS), items), 1));
    if (test == TEST_OTHER_SIZE)
        case_set(&asked, asked.workload->items,
                 items >= SIZE_FACTOR ? items / SIZE_FACTOR : FEW_ITEMS);
    if (test == TEST_SMALL_CHUNKS) {
        case_set(&asked, &schedule_axis, SCHEDULE_DYNAMIC);
        case_set(&asked, &chunk_axis, 1 + items / evidence->cpus / CHUNKS_A_WORKER);
    }
    const struct strategy *strategy = how->on_pool ? &pool_entry.strategy : &seq_entry.strategy;
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy->name);
    struct plan plan = {.effort = {.runs = MOST_RUNS, .timeout = timeout, .slice = 0.02},
                        .flags = strategy->flags,
                        .probe = how->probe};
    if (how->probe == PROBE_COUNT_THREADS)
        plan.effort.runs = 1;
    if (how->probe == PROBE_ONE_THREAD)
        plan.effort = (struct effort){.runs = 3 * TEST_TRIALS, .timeout = timeout};
    experiment_add(probes, &asked, (int)test, &plan);
}

/* Returns the median of a metric over `count` samples. */
static double median_metric(const struct sample *samples, size_t count, int metric)
{
    g_autofree double *values = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++)
        values[i] = samples[i].metrics[metric];
    return stats_median(values, count, USUAL_CONFIDENCE).value;
}

/* `alone` is the experiment with one worker that was measured in the same rounds. */
static struct reading read_test(const struct record *record, const struct record *alone)
{
    if (record->status == CASE_WRONG)
        return (struct reading){.state = READING_WRONG};
    if (!record_has_time(record) || record->status == CASE_PARTIAL)
        return (struct reading){.state = READING_SKIPPED};
    const struct summary *summary = &record->summary;
    struct reading reading = {.state = READING_TAKEN,
                              .workers = case_get(&record->asked, &threads_axis),
                              .items = case_get(&record->asked, record->asked.workload->items),
                              .cpu_share = summary->of_trials[METRIC_CPU] / summary->mean.value,
                              .speedup = summary->speedup};
    for (int m = 0; m < MOST_RUN_METRICS; m++)
        reading.metrics[m] = median_metric(record->samples, record->sample_count, m);
    const struct sample *own = record->samples, *others = alone->samples;
    for (int round = 0; round < record->trial_count && round < alone->trial_count; round++) {
        size_t own_runs = (size_t)record->trials[round].runs;
        size_t other_runs = (size_t)alone->trials[round].runs;
        reading.inflation[round] = median_metric(own, own_runs, PROBE_IN_RUN_NS) /
                                   median_metric(others, other_runs, PROBE_IN_RUN_NS);
        own += own_runs;
        others += other_runs;
    }
    return reading;
}

static void tell_skipped(const struct evidence *evidence, enum test test, const char *why)
{
    tell("%s: skipped the experiment with %s: %s", evidence->record->asked.workload_name,
         tests[test].name, why);
}

/* Runs the experiments that the evidence calls for and lacks, in turns with one worker. Returns
 * whether there were any. Experiments that are compared with each other are run together. */
static bool run_needed_tests(struct experiment *experiment, struct evidence *evidence,
                             double timeout)
{
    unsigned needed = evidence_calls_for(evidence);
    for (enum test test = 0; test < TEST_COUNT; test++)
        if (evidence->of[test].state != READING_NONE)
            needed &= ~(1U << test);
    if (!needed)
        return false;
    needed |= 1 << TEST_ALONE | (needed & 1 << TEST_SLOTS_APART ? 1 << TEST_AS_IS : 0);
    /* The first experiments look only for large effects, so two trials are enough. */
    struct experiment probes = {.trials = needed & 1 << TEST_OWN_THREADS ? 2 : TEST_TRIALS,
                                .seed = experiment->seed,
                                .results.schema = experiment->results.schema,
                                .steps_per_ns = experiment->steps_per_ns,
                                .stage = "finding the cause"};
    /* The experiments may take half of the machine's memory, or what a container has left. */
    double machine_kb = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 1024;
    double room_kb = fmin(machine_kb / 2, headroom_read("").memory_kb);
    for (enum test test = 0; test < TEST_COUNT; test++) {
        if (needed & 1U << test && test_fits_in_memory(evidence, test, room_kb)) {
            add_test(&probes, evidence, test, timeout);
        } else if (needed & 1U << test) {
            evidence->of[test].state = READING_SKIPPED;
            tell_skipped(evidence, test, "there is not enough memory");
        }
    }
    experiment_run(&probes); /* It can fail only to make inputs, and these cases have none. */
    experiment->interrupted |= probes.interrupted;
    const struct record *alone = probes.results.records;
    for (const struct record *each = alone; each < alone + probes.results.count; each++) {
        enum test test = (enum test)each->slot;
        evidence->of[test] = read_test(each, alone);
        if (each->status == CASE_FAILED || (each->status == CASE_WRONG && test != TEST_ONE_THREAD))
            tell_skipped(evidence, test, each->reason);
    }
    experiment_free(&probes);
    return true;
}

/* Returns the case that `record` is compared with. A case with no time has none in its summary. */
static const struct record *baseline_of(const struct results *results, const struct record *record)
{
    const struct record *baseline = results_baseline(results, record);
    for (int i = 0; i < results->count && !baseline; i++)
        if (case_is_baseline(&results->records[i].asked) &&
            case_same_work(&results->records[i].asked, &record->asked))
            baseline = &results->records[i];
    return baseline ? baseline : record;
}

void diagnose(struct experiment *experiment, int first, int count, struct diagnosis *diagnoses)
{
    const struct results *results = &experiment->results;
    g_autofree struct evidence *all = g_new0(struct evidence, (size_t)count);
    for (int i = 0; i < count; i++) {
        const struct record *record = &results->records[first + i];
        struct evidence *evidence = &all[i];
        evidence->record = record;
        evidence->baseline = baseline_of(results, record);
        evidence->cpus = (int)fmax(fmin(record->workers, context_usable_cpus(results->context)), 1);
        evidence->cores = (int)fmin(evidence->cpus, context_usable_cores(results->context));
        const struct bench_case bare = bare_case(evidence);
        for (int earlier = 0; earlier < i; earlier++) {
            const struct bench_case other = bare_case(&all[earlier]);
            if (case_equal(&bare, &other))
                memcpy(evidence->of, all[earlier].of, sizeof evidence->of);
        }
        /* The baseline gets its experiments only if there is no other case to carry them. */
        bool is_probed = record->asked.workload->can_probe &&
                         (record != evidence->baseline || results->count == 1);
        while (is_probed && !experiment->interrupted &&
               run_needed_tests(experiment, evidence, experiment->plans[first + i].effort.timeout))
            continue;
        diagnoses[i] = diagnosis_of(evidence);
    }
}
