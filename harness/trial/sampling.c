/* A trial goes through these steps, which take_all_samples at the end of this file sets in order:
 *
 *   1. The first run, whose time with the strategy's start-up is a figure of its own.
 *   2. A warm-up, which also finds how many runs a sample needs.
 *   3. Its turns. Each starts with a shorter warm-up, and then takes timed samples.
 *   4. The CPU time of a run, from what the meter showed around the timed samples. */
#include "harness/trial/sampling.h"

#include <stdlib.h>
#include <string.h>

#include "harness/results/stats.h"
#include "harness/trial/cpu_time.h"
#include "libsudoku/random.h"
#include "support/program.h"

enum {
    SHORTEST_SAMPLE_NS = 2000,     /* reading the clock then costs about 1% of a sample */
    LONGEST_OPENING_NS = 20000000, /* for all instances together, which also bounds their memory */

    /* A warm-up has three runs unless they are slow. Short runs go on for WARM_UP_NS. */
    WARM_UP_RUNS = 3,
    WARM_UP_NS = 2000000,
    SLOW_RUN_NS = 20000000,

    /* A processor can learn the branches of some tens of thousands of items. The instances in a
     * rotation take this long in all, which is far more, unless they would outgrow its cache. */
    ROTATION_NS = 500000,
    ROTATION_BYTES = 512 << 10,

    TURN_WARM_UP_NS = 300000,
    CROWDED_WARM_UP_NS = 20000000,
    TIME_SLICE_NS = 4000000, /* about how long the kernel lets one of two competing threads run */
    BURST_NS = 1000000,
};

/* What the traces of a traced trial's runs showed. `explain` needs to know how long the CPUs spent
 * in tasks, and a timeline needs the spans of one typical run, which go straight to the report. */
struct traced_runs {
    size_t count;
    /* The parts of each run's struct task_time. The three arrays share one allocation. */
    double *in_tasks_ns, *most_in_tasks_ns, *tasks;
};

struct sampler {
    struct stopwatch *watch;
    const struct trial_request *request;
    struct trial_report *report;
    int gap_us;
    struct cpu_meter meter;
    struct traced_runs traced;

    size_t warm_samples; /* how many untimed samples there have been */
    double fastest_ns;   /* the time of a run in the fastest of them */

    /* These are sums over the timed samples. */
    int64_t timed_ns, untimed_ns; /* as in struct stopwatch */
    int64_t elapsed_ns;           /* all of their wall time, gaps included */
    struct cpu_usage used;
};

/* Takes one sample that is not recorded. It uses inputs that come after those of the timed runs, so
 * that it does not train their branches. A search is cut short, since its answer is not needed. */
static bool warm_sample(struct sampler *sampler, struct sample *sample)
{
    struct stopwatch *watch = sampler->watch;
    const struct trial_request *request = sampler->request;
    size_t run = request->first_run + (size_t)request->runs + sampler->warm_samples++;
    watch->setup.timeout =
        fmin(request->timeout > 0 ? request->timeout : INFINITY, (double)SLOW_RUN_NS / 1e9);
    bool good = stopwatch_sample(watch, run, 0, sample);
    watch->setup.timeout = request->timeout;
    sampler->report->sample_ns =
        (double)(watch->timed_ns + watch->untimed_ns) + sampler->gap_us * 1e3;
    sampler->fastest_ns = fmin(sampler->fastest_ns, sample->wall_ns);
    return good;
}

static bool time_first_run(struct sampler *sampler)
{
    struct sample first;
    if (!warm_sample(sampler, &first))
        return false;
    if (first.outcome == OUTCOME_OK)
        sampler->report->trial.metrics[METRIC_FIRST] =
            (double)sampler->watch->team.open_ns + first.wall_ns;
    return true;
}

/* Returns whether a sample is too short for the clock, and can be given twice as many runs. After a
 * gap only the first run would be cold, and a trace holds one run, so those samples stay single. */
static bool needs_more_instances(const struct sampler *sampler)
{
    const struct stopwatch *watch = sampler->watch;
    return watch->runner->repeats && !sampler->gap_us && !sampler->request->traced &&
           sampler->fastest_ns * watch->inner < (double)SHORTEST_SAMPLE_NS &&
           watch->inner < MOST_INSTANCES && 2 * watch->opening_ns < LONGEST_OPENING_NS;
}

/* Returns the time for a step that prepares or follows the timed runs. A brief trial gives such a
 * step only a part of its own time limit. */
static double within_limit(const struct sampler *sampler, double usual_ns)
{
    const double part = 0.125;
    double seconds = sampler->request->seconds;
    return seconds > 0 ? fmin(usual_ns, part * seconds * 1e9) : usual_ns;
}

/* Fills the caches and the pools of stacks, and opens as many instances as a sample needs. */
static bool warm_up(struct sampler *sampler)
{
    struct stopwatch *watch = sampler->watch;
    if (sampler->fastest_ns > (double)SLOW_RUN_NS)
        return true; /* A slow first run counts as the warm-up. */
    int64_t start = stopwatch_now_ns(watch);
    double in_runs_ns = 0, longest_ns = within_limit(sampler, SLOW_RUN_NS),
           usual_ns = within_limit(sampler, WARM_UP_NS);
    for (int run = 1; in_runs_ns < (run < WARM_UP_RUNS ? longest_ns : usual_ns); run++) {
        struct sample sample;
        if (!warm_sample(sampler, &sample))
            return false;
        in_runs_ns += (double)watch->timed_ns;
        if (needs_more_instances(sampler)) {
            if (!stopwatch_open_instances(watch, 2 * watch->inner))
                return false;
            watch->inner *= 2;
            in_runs_ns = 0; /* The new instances are cold. */
        } else if (run >= WARM_UP_RUNS && (!watch->runner->repeats ||
                                           (double)(stopwatch_now_ns(watch) - start) > usual_ns)) {
            break;
        }
    }
    return true;
}

/* Runs untimed samples for `duration_ns`, and at least `least` of them. `*shortest_ns` is lowered
 * to the whole time of the quickest. */
static bool keep_warm(struct sampler *sampler, int64_t duration_ns, int least, double *shortest_ns)
{
    int64_t until = stopwatch_now_ns(sampler->watch) + duration_ns;
    for (int run = 0; run < least || stopwatch_now_ns(sampler->watch) < until; run++) {
        struct sample sample;
        if (!warm_sample(sampler, &sample))
            return false;
        *shortest_ns = fmin(*shortest_ns, sampler->report->sample_ns);
    }
    return true;
}

/* Runs each instance of a rotation once. */
static bool warm_rotation(struct sampler *sampler)
{
    double unused = INFINITY;
    int samples = sampler->watch->instance_count / sampler->watch->inner;
    return samples == 1 || keep_warm(sampler, 0, samples, &unused);
}

/* If each instance keeps one input, repeating it would teach the processor its branches, and make
 * the work look quicker than on real data. So this opens more instances for the runs to go through.
 */
static bool open_rotation(struct sampler *sampler)
{
    struct stopwatch *watch = sampler->watch;
    while (watch->runner->rotates && watch->instance_count < MOST_INSTANCES &&
           watch->instance_count * sampler->fastest_ns < (double)ROTATION_NS &&
           2 * (size_t)watch->instance_count * watch->setup.instance_bytes <= ROTATION_BYTES &&
           2 * watch->opening_ns < LONGEST_OPENING_NS)
        if (!stopwatch_open_instances(watch, 2 * watch->instance_count))
            return false;
    return warm_rotation(sampler);
}

/* Warms the trial up again, since another trial has had the CPUs and their caches. */
static bool warm_up_for_turn(struct sampler *sampler, int turn)
{
    const struct trial_request *request = sampler->request;
    double shortest_ns = INFINITY;
    if (sampler->fastest_ns + sampler->gap_us * 1e3 > (double)SLOW_RUN_NS)
        return true;
    if (!warm_rotation(sampler))
        return false;

    /* Every seventh turn gets an extra run, so that a stall which comes every so many runs cannot
     * always fall on an untimed one. */
    int least_runs = turn % 7 == 3 ? 2 : 1;
    if (!request->crowded)
        return keep_warm(sampler, TURN_WARM_UP_NS, least_runs, &shortest_ns);

    /* The kernel favours a thread that has been asleep, and takes a while to spread out threads
     * that compete. So a crowded trial runs until that is over. It then adds a random number of
     * runs, since its timed runs would otherwise tend to start just after a stall. */
    struct sudoku_random random = {request->seed + request->first_run + (uint64_t)turn};
    return keep_warm(sampler, CROWDED_WARM_UP_NS, 1, &shortest_ns) &&
           keep_warm(sampler, 0, (int)(sudoku_random_below(&random, TIME_SLICE_NS) / shortest_ns),
                     &shortest_ns);
}

/* Returns whether the latest sample's time is in the middle third of the recent ones. */
static bool latest_is_typical(const struct trial_report *report)
{
    enum { MOST_COMPARED = 64 };
    int runs = report->trial.runs, compared = runs < MOST_COMPARED ? runs : MOST_COMPARED;
    int faster = 0;
    for (int i = runs - compared; i < runs; i++)
        faster += report->samples[i].wall_ns < report->samples[runs - 1].wall_ns;
    return abs(2 * faster - (compared - 1)) <= compared / 3;
}

/* Reads the trace of the report's latest sample, and keeps its spans if that sample is typical. */
static void traced_runs_add(struct traced_runs *runs, struct trace *trace,
                            struct trial_report *report)
{
    if (latest_is_typical(report)) {
        report->span_count = trace->count < MOST_KEPT_SPANS ? (int)trace->count : MOST_KEPT_SPANS;
        memcpy(report->spans, trace->spans, (size_t)report->span_count * sizeof *report->spans);
    }
    if (runs->count == 0) {
        size_t most = (size_t)report->request.runs;
        if (!(runs->in_tasks_ns = calloc(3 * most, sizeof(double))))
            out_of_memory();
        runs->most_in_tasks_ns = runs->in_tasks_ns + most;
        runs->tasks = runs->most_in_tasks_ns + most;
    }
    struct task_time time = task_time_of(trace->spans, (size_t)trace_kept(trace),
                                         report->samples[report->trial.runs - 1].wall_ns);
    runs->in_tasks_ns[runs->count] = time.sum;
    runs->most_in_tasks_ns[runs->count] = time.most;
    /* A trace that overflowed has too many tasks to split the run by. */
    runs->tasks[runs->count++] = trace->count > TRACE_CAPACITY ? INFINITY : time.tasks;
}

/* Gives the trial the median of each part, if any run was traced, and frees the arrays. */
static void traced_runs_finish(struct traced_runs *runs, struct trial *trial)
{
    if (runs->count == 0)
        return;
    trial->metrics[METRIC_IN_TASKS] = stats_plain_median(runs->in_tasks_ns, runs->count);
    trial->metrics[METRIC_MOST_IN_TASKS] = stats_plain_median(runs->most_in_tasks_ns, runs->count);
    trial->metrics[METRIC_TASKS] = stats_plain_median(runs->tasks, runs->count);
    free(runs->in_tasks_ns);
}

/* Moves the calling thread to the CPU on which every trial starts this turn. A caller that makes
 * new workers for each run is not pinned, but it tends to stay where it is, and CPUs differ. */
static void move_caller(const struct sampler *sampler, int turn)
{
    const struct strategy_setup *setup = &sampler->watch->team.setup;
    if (sampler->request->takes_turns && setup->cpus && sampler->meter.thread_count == 1)
        affinity_move_to(setup->cpus[turn % setup->cpu_count]);
}

static bool take_turn(struct sampler *sampler, struct trial_turn turn)
{
    struct stopwatch *watch = sampler->watch;
    const struct trial_request *request = sampler->request;
    struct trial *trial = &sampler->report->trial;
    int runs_by_end = (int)(request->runs * turn.done / turn.total);
    double left_ns = INFINITY;
    if (request->seconds > 0)
        left_ns = request->seconds * 1e9 * (double)turn.done / (double)turn.total -
                  (double)sampler->elapsed_ns;
    if (trial->runs >= runs_by_end || left_ns <= 0)
        return true;

    move_caller(sampler, turn.number);
    if ((request->takes_turns || request->crowded || sampler->gap_us) &&
        !warm_up_for_turn(sampler, turn.number))
        return false;

    int64_t start = stopwatch_now_ns(watch);
    struct cpu_usage before = cpu_meter_read(&sampler->meter);
    sampler->untimed_ns += stopwatch_now_ns(watch) - start;
    do {
        struct sample *sample = &sampler->report->samples[trial->runs];
        size_t run = request->first_run + (size_t)trial->runs;
        if (!stopwatch_sample(watch, run, sampler->gap_us, sample))
            return false;
        sample->turn = turn.number;
        trial->runs++;
        sampler->timed_ns += watch->timed_ns;
        sampler->untimed_ns += watch->untimed_ns;
        if (request->traced)
            traced_runs_add(&sampler->traced, watch->team.trace, sampler->report);
    } while (trial->runs < runs_by_end && (double)(stopwatch_now_ns(watch) - start) < left_ns);
    cpu_meter_add_since(&sampler->meter, before, &sampler->used);
    sampler->elapsed_ns += stopwatch_now_ns(watch) - start;
    return true;
}

static bool take_turns(struct sampler *sampler)
{
    struct trial_report *report = sampler->report;
    if (!sampler->request->takes_turns)
        return take_turn(sampler, (struct trial_turn){.done = 1, .total = 1});
    /* The parent needs this to decide how many trials can be alive at once. */
    report->trial.metrics[METRIC_MEMORY] = peak_rss_kb();
    do {
        child_pause(&report->link);
        if (!take_turn(sampler, report->turn))
            return false;
    } while (report->turn.done < report->turn.total);
    return true;
}

static void set_cpu_time(const struct sampler *sampler)
{
    const struct stopwatch *watch = sampler->watch;
    struct trial *trial = &sampler->report->trial;
    double runs = (double)trial->runs * watch->inner;
    double cpu_ns =
        cpu_time_in_runs(sampler->used, (double)sampler->timed_ns, (double)sampler->untimed_ns,
                         watch->wake_job ? watch->team.setup.workers : 0);
    trial->metrics[METRIC_CPU] = cpu_ns / runs;
    /* Sleeping for the gap is a context switch, but not one that the strategy caused. */
    trial->metrics[METRIC_SWITCHES] =
        fmax((double)sampler->used.switches / runs - (sampler->gap_us > 0), 0);
}

/* Where loading and verifying take much of the time, subtracting them is too rough. Then a burst of
 * runs with nothing between them shows how many CPUs a run keeps busy, and the CPU time is that
 * many times the mean timed run. The burst's own speed is no guide, since it repeats its inputs. */
static bool refine_cpu_time(struct sampler *sampler)
{
    struct stopwatch *watch = sampler->watch;
    struct trial *trial = &sampler->report->trial;
    if (sampler->gap_us || sampler->request->traced || !watch->runner->reruns ||
        sampler->untimed_ns < sampler->timed_ns / 4)
        return true;
    int64_t samples =
        1 + (int64_t)within_limit(sampler, BURST_NS) * trial->runs / (sampler->timed_ns + 1);
    int error = stopwatch_run_instances(watch); /* This run wakes the workers. */
    struct cpu_usage before = cpu_meter_read(&sampler->meter), used = {0};
    int64_t start = stopwatch_now_ns(watch);
    for (int64_t i = 0; i < samples && !error; i++)
        error = stopwatch_run_instances(watch);
    cpu_meter_add_since(&sampler->meter, before, &used);

    double busy_cpus = (double)used.total_ns / (double)(stopwatch_now_ns(watch) - start);
    double mean_run_ns = (double)sampler->timed_ns / trial->runs / watch->inner;
    trial->metrics[METRIC_CPU] = busy_cpus * mean_run_ns;
    trial->metrics[METRIC_SWITCHES] = (double)used.switches / (double)samples / watch->inner;
    struct sample unused = sample_new(NAN);
    return stopwatch_verify(watch, error, &unused);
}

static int do_nothing(struct job *job, int task, int worker)
{
    (void)job, (void)task, (void)worker;
    return 1;
}

bool take_all_samples(struct stopwatch *watch)
{
    struct sampler sampler = {.watch = watch,
                              .request = watch->request,
                              .report = watch->report,
                              .gap_us = watch->request->asked.values[AXIS_GAP],
                              .fastest_ns = INFINITY};
    if (!time_first_run(&sampler))
        return false;

    /* Threads that are still there after a run belong to a pool. */
    sampler.meter = cpu_meter_new();
    if (!sampler.gap_us && sampler.meter.thread_count > 1 &&
        !(watch->wake_job = work_for_each_worker(&watch->team, do_nothing)))
        out_of_memory();

    bool good = warm_up(&sampler) && open_rotation(&sampler);
    sampler.report->trial.inner = watch->inner;
    good = good && take_turns(&sampler);
    if (good)
        set_cpu_time(&sampler);
    good = good && refine_cpu_time(&sampler);
    traced_runs_finish(&sampler.traced, &sampler.report->trial);

    work_free(watch->wake_job);
    watch->wake_job = NULL;
    cpu_meter_free(&sampler.meter);
    return good;
}
