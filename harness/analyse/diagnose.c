#include "harness/analyse/diagnose.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/experiment/headroom.h"
#include "harness/results/context.h"
#include "strategies/registry.h"
#include "support/program.h"

static int items_of(const struct bench_case *asked)
{
    return case_get(asked, asked->workload->items);
}

/* When an experiment is run. */

static bool has_time(const struct evidence *evidence)
{
    return record_has_time(evidence->record) && !(evidence->record->summary.caveats & CAVEAT_RACY);
}

static bool is_wrong_in_parallel(const struct evidence *evidence)
{
    return evidence->record->status == CASE_WRONG && evidence->baseline->status != CASE_WRONG;
}

/* Returns whether the first experiments are done, and have found none of their causes. */
static bool is_ordinary(const struct evidence *evidence)
{
    struct diagnosis diagnosis = diagnosis_of(evidence);
    bool ordinary = diagnosis.count == 0 || diagnosis.causes[0] > CAUSE_INNER_THREADS;
    diagnosis_free(&diagnosis);
    return ordinary && has_time(evidence) && evidence->of[TEST_ALONE].state == READING_TAKEN;
}

static bool contends(const struct evidence *evidence)
{
    return is_ordinary(evidence) && evidence_shows_contention(evidence);
}

static bool is_uneven(const struct evidence *evidence)
{
    return is_ordinary(evidence) && evidence_shows_imbalance(evidence);
}

static bool contends_or_is_uneven(const struct evidence *evidence)
{
    return contends(evidence) || is_uneven(evidence);
}

/* What an experiment changes in the case, beside its probe. */

static void take_other_size(struct bench_case *asked, int cpus)
{
    enum { FACTOR = 16, FEW_ITEMS = 4096 };
    int items = items_of(asked);
    (void)cpus;
    case_set(asked, asked->workload->items, items >= FACTOR ? items / FACTOR : FEW_ITEMS);
}

static void take_small_chunks(struct bench_case *asked, int cpus)
{
    enum { CHUNKS_A_WORKER = 256 };
    case_set(asked, &schedule_axis, SCHEDULE_DYNAMIC);
    case_set(asked, &chunk_axis, 1 + items_of(asked) / cpus / CHUNKS_A_WORKER);
}

/* Each experiment runs under `seq` or `pool`, whatever the case's own strategy, so that only the
 * loop shows in it. causes.c has the rules that read them. */
static const struct test_plan {
    const char *name; /* for the note that it was skipped */
    bool (*is_needed)(const struct evidence *evidence);
    enum probe_kind probe;
    bool on_pool;
    int threads_a_cpu; /* 0 for a single worker */
    void (*change)(struct bench_case *asked, int cpus);
} tests[TEST_COUNT] = {
    [TEST_ALONE] = {"one worker", has_time, PROBE_AS_IS},
    [TEST_OWN_THREADS] = {"counting its threads", has_time, PROBE_COUNT_THREADS},
    [TEST_OTHER_SIZE] = {"another size", evidence_shows_short_run, PROBE_AS_IS,
                         .change = take_other_size},
    [TEST_4X_THREADS] = {"more threads", evidence_shows_blocking, PROBE_AS_IS, true, 4},
    [TEST_16X_THREADS] = {"more threads", evidence_shows_blocking, PROBE_AS_IS, true, 16},
    [TEST_64X_THREADS] = {"more threads", evidence_shows_blocking, PROBE_AS_IS, true, 64},
    [TEST_AS_IS] = {"a plain pool", contends_or_is_uneven, PROBE_AS_IS, true, 1},
    [TEST_SLOTS_APART] = {"slots far apart", contends, PROBE_SLOTS_APART, true, 1},
    [TEST_STATE_EACH] = {"a state for each worker", contends, PROBE_STATE_EACH, true, 1},
    [TEST_PROCESS_EACH] = {"a process for each worker", contends, PROBE_PROCESS_EACH, false, 1},
    [TEST_SMALL_CHUNKS] = {"small chunks", is_uneven, PROBE_AS_IS, true, 1, take_small_chunks},
    [TEST_ONE_THREAD] = {"one thread as all workers", is_wrong_in_parallel, PROBE_ONE_THREAD, false,
                         1},
};

/* Returns the case without what only its strategy cares about. Cases that are then equal can share
 * their experiments. */
static struct bench_case bare_case(const struct evidence *evidence)
{
    struct bench_case asked = evidence->record->asked;
    const struct axis *const dropped[] = {&schedule_axis, &chunk_axis, &wait_axis, &gap_axis};
    for (size_t i = 0; i < sizeof dropped / sizeof(struct axis *); i++)
        case_set(&asked, dropped[i], NOT_APPLICABLE);
    case_set(&asked, &threads_axis, evidence->cpus);
    snprintf(asked.strategy, sizeof asked.strategy, "%s", BASELINE_STRATEGY);
    return asked;
}

/* Returns whether the workers of an experiment fit in memory, if each has a state of its own. Two
 * such experiments are alive together, and between them they may take half of the machine's memory,
 * or what a container has left. */
static bool fits_in_memory(const struct evidence *evidence, const struct test_plan *test)
{
    if (test->probe != PROBE_STATE_EACH && test->probe != PROBE_PROCESS_EACH)
        return true;
    double machine_kb = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 1024;
    double room_kb = fmin(machine_kb / 2, headroom_read("").memory_kb);
    return !(2 * evidence->baseline->summary.of_trials[METRIC_MEMORY] * evidence->cpus > room_kb);
}

static void add_test(struct experiment *probes, const struct evidence *evidence, enum test test,
                     double timeout)
{
    enum { MOST_RUNS = 2400, MOST_THREADS = 1024 };
    const struct test_plan *how = &tests[test];
    struct bench_case asked = bare_case(evidence);
    int threads = how->threads_a_cpu *
                  (how->probe == PROBE_ONE_THREAD ? evidence->record->workers : evidence->cpus);
    threads = (int)fmax(fmin(fmin(threads, MOST_THREADS), items_of(&asked)), 1);
    case_set(&asked, &threads_axis, threads);
    if (how->change)
        how->change(&asked, evidence->cpus);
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
    double *values = must_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = samples[i].metrics[metric];
    double median = stats_median(values, count, USUAL_CONFIDENCE).value;
    free(values);
    return median;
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
                              .items = items_of(&record->asked),
                              .time_ns = summary->median.value,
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
    bool needed[TEST_COUNT], any = false;
    for (enum test test = 0; test < TEST_COUNT; test++) {
        needed[test] = evidence->of[test].state == READING_NONE && tests[test].is_needed(evidence);
        any |= needed[test];
    }
    if (!any)
        return false;
    needed[TEST_ALONE] = true;
    needed[TEST_AS_IS] |= needed[TEST_SLOTS_APART];
    /* The first experiments look only for large effects, so two trials are enough. */
    struct experiment probes = {.trials = needed[TEST_OWN_THREADS] ? 2 : TEST_TRIALS,
                                .seed = experiment->seed,
                                .results.schema = experiment->results.schema,
                                .steps_per_ns = experiment->steps_per_ns,
                                .stage = "finding the cause"};
    for (enum test test = 0; test < TEST_COUNT; test++) {
        if (needed[test] && fits_in_memory(evidence, &tests[test])) {
            add_test(&probes, evidence, test, timeout);
        } else if (needed[test]) {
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
    struct evidence *all = must_alloc((size_t)count, sizeof *all);
    for (int i = 0; i < count; i++) {
        const struct record *record = &results->records[first + i];
        struct evidence *evidence = &all[i];
        evidence->record = record;
        evidence->baseline = baseline_of(results, record);
        evidence->cpus = (int)fmax(fmin(record->workers, context_usable_cpus(results->context)), 1);
        const struct bench_case bare = bare_case(evidence);
        for (int earlier = 0; earlier < i; earlier++) {
            const struct bench_case other = bare_case(&all[earlier]);
            if (case_equal(&bare, &other))
                memcpy(evidence->of, all[earlier].of, sizeof evidence->of);
        }
        /* The baseline gets its experiments only if there is no other case to carry them. */
        bool is_probed =
            record->asked.workload->probe && (record != evidence->baseline || results->count == 1);
        while (is_probed && !experiment->interrupted &&
               run_needed_tests(experiment, evidence, experiment->plans[first + i].effort.timeout))
            continue;
        diagnoses[i] = diagnosis_of(evidence);
    }
    free(all);
}

/* Prints a text as one word of a shell command. */
static void print_shell_word(FILE *out, const char *text)
{
    char *safe = text_format("%s", text);
    putc('\'', out);
    for (const char *at = safe; *at; at++)
        if (*at == '\'')
            fputs("'\\''", out);
        else
            putc(*at, out);
    putc('\'', out);
    free(safe);
}

/* Under `split`, threads meet only in pthread_create and pthread_join, which the sanitizer sees
 * even though this program was built without it. Some versions of it need addresses that are not
 * random. */
void print_race_commands(FILE *out, const struct bench_case *asked)
{
    fputs("    gcc -g -O1 -fsanitize=thread -shared -fPIC -Iworkloads -o YOUR_LOOP.tsan.so "
          "YOUR_LOOP.c\n"
          "    setarch -R env LD_PRELOAD=\"$(gcc -print-file-name=libtsan.so)\" \\\n        ",
          out);
    print_shell_word(out, program_invocation_name);
    fprintf(out, " verify --workload=./YOUR_LOOP.tsan.so --strategy=split%s",
            *asked->params ? " \\\n       " : "");
    char *params = must_format("%s", asked->params);
    for (char *rest = params; rest && *rest;) {
        fputs(" --param ", out);
        print_shell_word(out, strsep(&rest, ";"));
    }
    putc('\n', out);
    free(params);
}
