/* The trial's own side: warm up, time the runs, verify each. */
#include "harness/measure/trial.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "harness/base/clock.h"
#include "harness/base/program.h"
#include "harness/measure/usage.h"
#include "harness/runtime/guard.h"
#include "harness/runtime/work.h"
#include "strategies/registry.h"

enum {
    SHORTEST_SAMPLE_NS = 2000, /* reading the clock then costs about 1% */
    MOST_INSTANCES = 256,
    LONGEST_OPENING_NS = 20000000, /* for them all, which also bounds the memory that they touch */
    WARM_RUNS = 3,
    WARM_NS = 2000000,
    LONGEST_WARM_NS = 20000000,
    BURST_NS = 1000000,
};

struct runner {
    struct trial_report *report;
    const struct trial_request *request;
    const struct workload *workload;
    struct team team;
    struct trial_setup setup;
    void *instances[MOST_INSTANCES];
    int inner;          /* how many of those are open; a sample runs each once */
    int64_t opening_ns; /* that they took to open */
    bool hot;           /* runs are to follow each other as if nothing came between */
    struct meter meter; /* knows the threads that live across runs */
    struct work *waker; /* an empty job for them; NULL if there are none, or they are to go cold */
    int64_t wall_ns, aside_ns; /* so far: inside timed runs, and loading or verifying */
};

static bool give_up(struct runner *runner, int error)
{
    snprintf(runner->report->fault, sizeof runner->report->fault, "%s",
             *runner->setup.why ? runner->setup.why : team_error_text(error));
    return false;
}

static bool open_instances(struct runner *runner, int count)
{
    int64_t start = now_ns();
    for (; runner->inner < count; runner->inner++) {
        int error = runner->workload->open(&runner->setup, &runner->instances[runner->inner]);
        if (error)
            return give_up(runner, error);
        runner->report->progress++;
    }
    runner->opening_ns += now_ns() - start;
    return true;
}

static int run_instances(struct runner *runner)
{
    int (*run)(void *) = runner->workload->run;
    int error = 0;
    for (int i = 0; i < runner->inner && !error; i++)
        error = run(runner->instances[i]);
    return error;
}

static void note_wrong_answer(struct runner *runner, const char *fault)
{
    if (!*runner->report->fault)
        snprintf(runner->report->fault, sizeof runner->report->fault, "%s",
                 *fault ? fault : "the workload did not say what was wrong");
}

/* Fills in all of the sample but its time. */
static void verify_instances(struct runner *runner, struct sample *sample)
{
    double totals[MOST_RUN_METRICS] = {0};
    for (int i = 0; i < runner->inner; i++) {
        struct sample one = sample_new(NAN);
        const char *fault = runner->workload->verify(runner->instances[i], &one);
        if (fault) {
            one.outcome = OUTCOME_WRONG;
            note_wrong_answer(runner, fault);
        }
        sample->outcome = one.outcome > sample->outcome ? one.outcome : sample->outcome;
        for (int m = 0; m < MOST_RUN_METRICS; m++)
            totals[m] += one.metrics[m];
    }
    for (int m = 0; m < MOST_RUN_METRICS; m++)
        sample->metrics[m] = totals[m] / runner->inner;
}

static bool take_sample(struct runner *runner, size_t run, int gap_us, struct sample *sample)
{
    int64_t began = now_ns();
    size_t first = run * (size_t)runner->inner;
    for (int i = 0; i < runner->inner && runner->workload->load; i++)
        runner->workload->load(runner->instances[i], first + (size_t)i);
    /* Workers may have gone to sleep during the last verification. */
    int error = runner->waker ? work_run(runner->waker) : 0;
    int64_t loaded = now_ns();
    struct timespec gap = {gap_us / 1000000, gap_us % 1000000 * 1000L};
    while (gap_us && nanosleep(&gap, &gap) != 0 && errno == EINTR)
        continue;

    int64_t start = now_ns();
    error = error ? error : run_instances(runner);
    int64_t end = now_ns();

    if (error && error != EPROTO)
        return give_up(runner, error);
    *sample = sample_new((double)(end - start) / runner->inner);
    if (error) {
        /* A strategy that broke its contract has left no answer to look at. */
        sample->outcome = OUTCOME_WRONG;
        note_wrong_answer(runner, team_error_text(error));
    } else {
        verify_instances(runner, sample);
    }
    runner->report->progress++;
    runner->wall_ns += end - start;
    runner->aside_ns += loaded - began + now_ns() - end;
    return true;
}

/* Loads libraries, fills caches and stack pools, and finds how many runs a sample needs. */
static bool warm_up(struct runner *runner)
{
    const struct trial_request *request = runner->request;
    double most = LONGEST_WARM_NS / 1e9, fastest = INFINITY;
    runner->setup.timeout =
        request->timeout > 0 && request->timeout < most ? request->timeout : most;
    bool may_repeat = runner->hot && runner->workload->repeats && !request->traced;
    struct sample sample;
    for (size_t run = 0; runner->wall_ns < (run < WARM_RUNS ? LONGEST_WARM_NS : WARM_NS); run++) {
        /* On later inputs, or the timed runs would meet branches that are already learnt. */
        if (!take_sample(runner, request->first_run + (size_t)request->runs + run, 0, &sample))
            return false;
        fastest = fmin(fastest, sample.wall_ns);
        int inner = runner->inner;
        if (may_repeat && fastest * runner->inner < SHORTEST_SAMPLE_NS &&
            runner->inner < MOST_INSTANCES && 2 * runner->opening_ns < LONGEST_OPENING_NS &&
            !open_instances(runner, 2 * runner->inner))
            return false;
        if (run >= WARM_RUNS && runner->inner == inner &&
            (runner->aside_ns > WARM_NS || !runner->workload->repeats))
            break;
    }
    runner->setup.timeout = request->timeout;
    runner->wall_ns = runner->aside_ns = 0;
    return true;
}

/* Keeps the spans of this run if it is the middle one so far. */
static void keep_typical_trace(struct runner *runner)
{
    struct trial_report *report = runner->report;
    struct trace *trace = runner->team.trace;
    int runs = report->trial.runs, faster = 0;
    for (int i = 0; i < runs; i++)
        faster += report->samples[i].wall_ns < report->samples[runs - 1].wall_ns;
    if (abs(2 * faster - (runs - 1)) <= runs / 3) {
        report->span_count = trace->count < MOST_KEPT_SPANS ? (int)trace->count : MOST_KEPT_SPANS;
        memcpy(report->spans, trace->spans, (size_t)report->span_count * sizeof *report->spans);
    }
}

/* Takes the loading and verifying out of the CPU time. Main was busy with them, and cannot have had
 * more than the timed runs lasted. Workers that live across hot runs spun through them. */
static double timed_cpu_ns(const struct runner *runner, struct usage used)
{
    double wall_ns = (double)runner->wall_ns, aside_ns = (double)runner->aside_ns;
    double timed_share = wall_ns / (wall_ns + aside_ns), main_ns = (double)used.own_cpu_ns;
    double others_ns = fmax((double)used.cpu_ns - main_ns, 0);
    main_ns = fmin(fmax(main_ns - aside_ns, main_ns * timed_share), wall_ns);
    return main_ns + others_ns * (runner->waker ? timed_share : 1);
}

static bool take_samples(struct runner *runner)
{
    struct trial_report *report = runner->report;
    const struct trial_request *request = runner->request;
    struct trial *trial = &report->trial;
    int gap_us = case_get(&request->asked, &gap_axis);
    int64_t deadline = deadline_after(request->seconds);
    struct usage before = meter_read(&runner->meter);
    do {
        if (request->traced)
            runner->team.trace->count = 0;
        if (!take_sample(runner, request->first_run + (size_t)trial->runs, gap_us,
                         &report->samples[trial->runs]))
            return false;
        trial->runs++;
        if (request->traced)
            keep_typical_trace(runner);
    } while (trial->runs < request->runs && now_ns() < deadline);
    struct usage used = meter_since(&runner->meter, before);

    double runs = (double)trial->runs * runner->inner;
    trial->metrics[METRIC_CPU] = timed_cpu_ns(runner, used) / runs;
    trial->metrics[METRIC_SWITCHES] =
        fmax((double)used.switches / runs - (gap_us > 0), 0); /* not the gap's own */
    return true;
}

/* Where verifying takes much of the time, that correction is too rough. Then a burst of runs with
 * nothing in between shows how many CPUs a run keeps busy. Its own speed is no guide, since it
 * repeats its inputs. */
static bool meter_burst(struct runner *runner)
{
    struct trial *trial = &runner->report->trial;
    if (!runner->hot || !runner->workload->reruns || runner->aside_ns < runner->wall_ns / 4)
        return true;
    int64_t rounds = 1 + BURST_NS * (int64_t)trial->runs / (runner->wall_ns + 1);
    int error = run_instances(runner);
    struct usage before = meter_read(&runner->meter);
    int64_t start = now_ns();
    for (int64_t round = 0; round < rounds && !error; round++)
        error = run_instances(runner);
    struct usage used = meter_since(&runner->meter, before);
    double busy_cpus = (double)used.cpu_ns / (double)(now_ns() - start);
    trial->metrics[METRIC_CPU] = busy_cpus * (double)runner->wall_ns / trial->runs / runner->inner;
    trial->metrics[METRIC_SWITCHES] = (double)used.switches / (double)rounds / runner->inner;
    return !error || error == EPROTO || give_up(runner, error);
}

static int do_nothing(struct job *job, int task, int worker)
{
    (void)job, (void)task, (void)worker;
    return 1;
}

static struct work *new_waker(struct team *team, struct arena *arena)
{
    struct work *work = arena_alloc(arena, 1, sizeof *work);
    int tasks = team_ranges(team, team->setup.workers, 1);
    if (work)
        work_init(work, team, arena, tasks, do_nothing);
    if (!work || arena->failed)
        out_of_memory();
    work_arrange(work, (struct work_rules){.tasks = tasks, .first_cancellable = tasks});
    return work;
}

static void measure(struct runner *runner)
{
    struct trial_report *report = runner->report;
    struct team *team = &runner->team;
    struct arena arena = team_arena(team);
    runner->hot = case_get(&runner->request->asked, &gap_axis) == 0;
    runner->meter = meter_new();
    if (runner->hot && runner->meter.count > 1 && !runner->request->traced)
        runner->waker = new_waker(team, &arena);
    report->finished =
        open_instances(runner, 1) && warm_up(runner) && take_samples(runner) && meter_burst(runner);
    arena_free(arena);
    free(runner->meter.tids);
    report->trial.inner = runner->inner;
    report->trial.metrics[METRIC_SETUP] = (double)team->open_ns;
    report->trial.metrics[METRIC_MEMORY] = peak_rss_kb();
    report->unpinned = *team->setup.unpinned;
    report->workers = team_ranges(team, team->tasks.most, 1);
    for (int i = 0; i < runner->inner; i++)
        runner->workload->close(runner->instances[i]);
    free(runner->setup.shared);
}

/* Maps the whole of a file in memory. One that has a name is not ours. NULL on failure. */
static void *map_file(int fd, int protection)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_nlink != 0)
        return NULL;
    void *memory = mmap(NULL, (size_t)file.st_size, protection, MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static void carry_out(struct trial_report *report, const struct trial_request *request)
{
    const struct bench_case *asked = &request->asked;
    struct runner runner = {
        .report = report,
        .request = request,
        .workload = asked->workload,
        .setup = {.asked = asked,
                  .team = &runner.team,
                  .input = request->input_fd ? map_file(TRIAL_INPUT_FD, PROT_READ) : NULL,
                  .seed = request->seed,
                  .steps_per_ns = request->steps_per_ns},
    };
    const struct needs needs = asked->workload->needs(asked);
    struct strategy strategy;
    if (!strategy_load(&strategy, asked->strategy, report->fault, sizeof report->fault))
        return;
    bool schedules = case_has(asked, &schedule_axis);
    const struct team_options options = {
        .strategy = &strategy,
        .threads = case_get(asked, &threads_axis),
        .pin = (enum pin_policy)case_get(asked, &pin_axis),
        .schedule =
            schedules ? (enum strategy_schedule)case_get(asked, &schedule_axis) : SCHEDULE_STATIC,
        .wait = (enum strategy_wait)case_get(asked, &wait_axis),
        .stack_size = needs.stack_size,
        .trace = request->traced ? trace_new() : NULL,
    };
    bool no_room =
        (request->traced && !options.trace) || (request->input_fd && !runner.setup.input);
    int error = no_room ? ENOMEM : guarded_team_open(&runner.team, &options, needs.tasks);
    if (error) {
        give_up(&runner, error);
        return;
    }
    measure(&runner);
    team_close(&runner.team);
}

int trial_main(const struct schema *schema)
{
    struct trial_report *report = map_file(TRIAL_REPORT_FD, PROT_READ | PROT_WRITE);
    if (!report)
        return fail(EXIT_USAGE, "`trial` is only for the benchmark itself to run");
    prctl(PR_SET_NAME, program_invocation_short_name); /* or ps would call it "exe" */
    struct trial_request request = report->request;
    request.asked.workload = schema->workloads[request.workload];
    report->trial = trial_new(0, 1);
    carry_out(report, &request);
    return EXIT_GOOD;
}
