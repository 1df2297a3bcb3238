#include "harness/trial/sampling.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/trial/cpu_time.h"
#include "libsudoku/random.h"
#include "strategies/affinity.h"

enum {
    SHORTEST_SAMPLE_NS = 2000,     /* reading the clock then costs about 1% */
    LONGEST_OPENING_NS = 20000000, /* for all instances, which bounds the memory that they touch */
    WARM_RUNS = 3,
    WARM_NS = 2000000,
    LONGEST_WARM_NS = 20000000,
    REWARM_NS = 300000, /* after a pause */
    LONGEST_REWARMED_RUN_NS = 20000000,
    SETTLE_NS = 20000000,
    TIME_SLICE_NS = 4000000,
    BURST_NS = 1000000,
};

struct sampler {
    struct runner *runner;
    const struct trial_request *request;
    struct trial_report *report;
    int gap_us;
    struct meter meter;           /* knows the threads that live across runs */
    size_t warm_runs;             /* so far */
    double fastest_ns;            /* of those */
    int64_t turns_ns;             /* that the timed samples have taken, with all around them */
    struct usage used;            /* by those */
    struct task_time *task_times; /* of each, if they are traced */
};

/* On later inputs, or the timed runs would meet branches that are already learnt. It counts for
 * nothing, and a search is cut short. */
static bool warm_sample(struct sampler *it, int gap_us, struct sample *sample)
{
    struct runner *runner = it->runner;
    const struct trial_request *request = it->request;
    int64_t wall_ns = runner->wall_ns, aside_ns = runner->aside_ns;
    runner->setup.timeout =
        fmin(request->timeout > 0 ? request->timeout : INFINITY, (double)LONGEST_WARM_NS / 1e9);
    bool good = runner_sample(runner, request->first_run + (size_t)request->runs + it->warm_runs++,
                              gap_us, sample);
    it->report->sample_ns =
        (double)(runner->wall_ns - wall_ns + runner->aside_ns - aside_ns) + it->gap_us * 1e3;
    it->fastest_ns = fmin(it->fastest_ns, sample->wall_ns);
    runner->setup.timeout = request->timeout;
    runner->wall_ns = wall_ns;
    runner->aside_ns = aside_ns;
    return good;
}

/* Fills caches and stack pools, and finds how many runs a sample needs. */
static bool warm_up(struct sampler *it)
{
    struct runner *runner = it->runner;
    bool may_repeat = !it->gap_us && runner->workload->repeats && !it->request->traced;
    int64_t start = runner_clock_ns(runner);
    /* Of the first run. */
    double timed_ns = it->fastest_ns > (double)LONGEST_WARM_NS ? it->fastest_ns : 0;
    for (int run = 1; timed_ns < (run < WARM_RUNS ? LONGEST_WARM_NS : WARM_NS); run++) {
        struct sample sample;
        if (!warm_sample(it, 0, &sample))
            return false;
        timed_ns += sample.wall_ns * runner->inner;
        bool too_short =
            may_repeat && it->fastest_ns * runner->inner < (double)SHORTEST_SAMPLE_NS &&
            runner->inner < MOST_INSTANCES && 2 * runner->opening_ns < LONGEST_OPENING_NS;
        if (too_short && !runner_open(runner, 2 * runner->inner))
            return false;
        if (too_short)
            timed_ns = 0; /* the new instances are cold */
        else if (run >= WARM_RUNS &&
                 (!runner->workload->repeats || runner_clock_ns(runner) - start > WARM_NS))
            break;
    }
    return true;
}

/* The scheduler favours a thread that has been asleep, and takes a while to spread out those that
 * compete. So a crowded trial first runs until that is over. It then adds a random number of runs,
 * or its timed ones would tend to start just after a stall. */
static bool settle(struct sampler *it, int turn)
{
    double usual_ns = INFINITY;
    struct sample sample;
    for (int64_t until = runner_clock_ns(it->runner) + SETTLE_NS;
         runner_clock_ns(it->runner) < until;) {
        if (!warm_sample(it, 0, &sample))
            return false;
        usual_ns = fmin(usual_ns, it->report->sample_ns);
    }
    struct sudoku_random random = {it->request->seed + it->request->first_run + (uint64_t)turn};
    for (int runs = (int)(sudoku_random_below(&random, TIME_SLICE_NS) / usual_ns); runs > 0; runs--)
        if (!warm_sample(it, 0, &sample))
            return false;
    return true;
}

/* Another trial has had the CPUs and their caches; or the runs so far had no gap. The number of
 * runs here varies from turn to turn, so that a stall which comes every so many runs cannot always
 * fall among them. */
static bool warm_again(struct sampler *it, int turn)
{
    struct sample sample;
    if (it->fastest_ns + it->gap_us * 1e3 > (double)LONGEST_REWARMED_RUN_NS)
        return true;
    if (it->gap_us)
        return warm_sample(it, it->gap_us, &sample) &&
               (turn > 0 || warm_sample(it, it->gap_us, &sample));
    if (it->request->crowded)
        return settle(it, turn);
    int least = 1 + (turn % 7 == 3);
    int64_t until = runner_clock_ns(it->runner) + REWARM_NS;
    for (int run = 0; run < least || runner_clock_ns(it->runner) < until; run++)
        if (!warm_sample(it, 0, &sample))
            return false;
    return true;
}

/* Keeps what the last run's trace shows, if its time is about the middle one so far. */
static void keep_typical_trace(struct trial_report *report, struct trace *trace)
{
    enum { MOST_COMPARED = 64 };
    int runs = report->trial.runs, compared = runs < MOST_COMPARED ? runs : MOST_COMPARED,
        faster = 0;
    double wall_ns = report->samples[runs - 1].wall_ns;
    for (int i = runs - compared; i < runs; i++)
        faster += report->samples[i].wall_ns < wall_ns;
    if (abs(2 * faster - (compared - 1)) > compared / 3)
        return;
    report->span_count = trace->count < MOST_KEPT_SPANS ? (int)trace->count : MOST_KEPT_SPANS;
    memcpy(report->spans, trace->spans, (size_t)report->span_count * sizeof *report->spans);
}

/* A trial has the median of each part. */
static void record_task_time(struct sampler *it)
{
    struct trial *trial = &it->report->trial;
    double *values = must_alloc((size_t)trial->runs, sizeof *values);
    for (int metric = METRIC_IN_TASKS; metric <= METRIC_TASKS; metric++) {
        for (int i = 0; i < trial->runs; i++)
            values[i] = metric == METRIC_IN_TASKS ? it->task_times[i].sum
                        : metric == METRIC_TASKS  ? it->task_times[i].tasks
                                                  : it->task_times[i].most;
        stats_sort(values, (size_t)trial->runs);
        trial->metrics[metric] = stats_quantile(values, (size_t)trial->runs, 0.5);
    }
    free(values);
}

static void read_trace(struct sampler *it, const struct sample *sample)
{
    struct trace *trace = it->runner->team.trace;
    keep_typical_trace(it->report, trace);
    struct task_time *time = &it->task_times[it->report->trial.runs - 1];
    *time = task_time_of(trace->spans, (size_t)trace_kept(trace), sample->wall_ns);
    if (trace->count > TRACE_CAPACITY)
        time->tasks = INFINITY; /* too many to split the run by */
}

/* A caller that makes its workers anew for each run is not pinned, but tends to stay where it is,
 * and CPUs differ. So in each turn the callers of all trials start on the same CPU. */
static void place_caller(const struct sampler *it, int turn)
{
    const struct strategy_setup *setup = &it->runner->team.setup;
    if (it->request->takes_turns && setup->cpus && it->meter.count == 1)
        affinity_move_to(setup->cpus[turn % setup->cpu_count]);
}

/* By the end of a turn, a trial has had that share of its runs, or of its time. */
static bool take_turn(struct sampler *it, int turn, int turns)
{
    struct runner *runner = it->runner;
    const struct trial_request *request = it->request;
    struct trial *trial = &it->report->trial;
    int runs = (int)((int64_t)request->runs * (turn + 1) / turns);
    double left_ns = request->seconds > 0
                         ? request->seconds * 1e9 * (turn + 1) / turns - (double)it->turns_ns
                         : INFINITY;
    if (trial->runs >= runs || left_ns <= 0)
        return true;
    place_caller(it, turn);
    if ((request->takes_turns || request->crowded || it->gap_us) && !warm_again(it, turn))
        return false;
    int64_t start = runner_clock_ns(runner);
    struct usage before = meter_read(&it->meter);
    runner->aside_ns += runner_clock_ns(runner) - start;
    do {
        struct sample *sample = &it->report->samples[trial->runs];
        if (!runner_sample(runner, request->first_run + (size_t)trial->runs, it->gap_us, sample))
            return false;
        sample->turn = turn;
        trial->runs++;
        if (request->traced)
            read_trace(it, sample);
    } while (trial->runs < runs && (double)(runner_clock_ns(runner) - start) < left_ns);
    meter_add_since(&it->meter, before, &it->used);
    it->turns_ns += runner_clock_ns(runner) - start;
    return true;
}

/* Takes the loading and verifying out of the CPU time. Main was busy with them, and cannot have had
 * more than the timed runs lasted. Workers that live across hot runs spun through them. */
static void record_usage(const struct sampler *it)
{
    const struct runner *runner = it->runner;
    struct trial *trial = &it->report->trial;
    double wall_ns = (double)runner->wall_ns, aside_ns = (double)runner->aside_ns;
    double timed_share = wall_ns / (wall_ns + aside_ns), main_ns = (double)it->used.own_cpu_ns;
    double others_ns = fmax((double)it->used.cpu_ns - main_ns, 0);
    double runs = (double)trial->runs * runner->inner;
    /* If main slept while it loaded or verified, there is no telling how much to take out, but no
     * worker can have had more than the timed runs lasted. */
    bool slept = main_ns < aside_ns / 2;
    main_ns = fmin(slept ? main_ns : fmax(main_ns - aside_ns, main_ns * timed_share), wall_ns);
    if (runner->waker && slept)
        others_ns = fmin(others_ns, wall_ns * runner->team.setup.workers - main_ns);
    else if (runner->waker)
        others_ns *= timed_share;
    trial->metrics[METRIC_CPU] = (main_ns + others_ns) / runs;
    /* Each gap is a switch of its own. */
    trial->metrics[METRIC_SWITCHES] = fmax((double)it->used.switches / runs - (it->gap_us > 0), 0);
}

/* Where verifying takes much of the time, that correction is too rough. Then a burst of runs with
 * nothing in between shows how many CPUs a run keeps busy. Its own speed is no guide, since it
 * repeats its inputs. */
static bool meter_burst(struct sampler *it)
{
    struct runner *runner = it->runner;
    struct trial *trial = &it->report->trial;
    if (it->gap_us || it->request->traced || !runner->workload->reruns ||
        runner->aside_ns < runner->wall_ns / 4)
        return true;
    int64_t rounds = 1 + BURST_NS * (int64_t)trial->runs / (runner->wall_ns + 1);
    int error = runner_run(runner);
    struct usage before = meter_read(&it->meter), used = {0};
    int64_t start = runner_clock_ns(runner);
    for (int64_t round = 0; round < rounds && !error; round++)
        error = runner_run(runner);
    meter_add_since(&it->meter, before, &used);
    double busy_cpus = (double)used.cpu_ns / (double)(runner_clock_ns(runner) - start);
    trial->metrics[METRIC_CPU] = busy_cpus * (double)runner->wall_ns / trial->runs / runner->inner;
    trial->metrics[METRIC_SWITCHES] = (double)used.switches / (double)rounds / runner->inner;
    struct sample sample = sample_new(NAN);
    return runner_verify(runner, error, &sample);
}

static int do_nothing(struct job *job, int task, int worker)
{
    (void)job, (void)task, (void)worker;
    return 1;
}

static bool take_turns(struct sampler *it)
{
    struct trial_report *report = it->report;
    for (int turn = 0; turn == 0 || turn < report->turns; turn++) {
        if (it->request->takes_turns) {
            report->trial.metrics[METRIC_MEMORY] = turn ? NAN : peak_rss_kb();
            child_pause(&report->link);
        }
        if (!take_turn(it, turn, report->turns))
            return false;
    }
    record_usage(it);
    if (it->request->traced)
        record_task_time(it);
    return meter_burst(it);
}

bool take_all_samples(struct runner *runner)
{
    struct sampler it = {.runner = runner,
                         .request = runner->request,
                         .report = runner->report,
                         .gap_us = case_get(&runner->request->asked, &gap_axis),
                         .fastest_ns = INFINITY};
    struct sample first;
    if (!warm_sample(&it, 0, &first))
        return false;
    if (first.outcome == OUTCOME_OK)
        it.report->trial.metrics[METRIC_FIRST] = (double)runner->team.open_ns + first.wall_ns;

    struct arena arena = team_arena(&runner->team);
    it.meter = meter_new();
    it.task_times =
        must_alloc(it.request->traced ? (size_t)it.request->runs : 0, sizeof *it.task_times);
    if (!it.gap_us && it.meter.count > 1 &&
        !(runner->waker = work_for_each_worker(&runner->team, &arena, do_nothing)))
        out_of_memory();
    bool good = warm_up(&it);
    it.report->trial.inner = runner->inner;
    good = good && take_turns(&it);
    runner->waker = NULL;
    arena_free(arena);
    free(it.meter.tids);
    free(it.task_times);
    return good;
}
