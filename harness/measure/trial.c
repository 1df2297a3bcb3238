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
#include "strategies/registry.h"
#include "workloads/empty.h"
#include "workloads/sudoku/measured.h"
#include "workloads/sudoku/tasks.h"

enum {
    SHORTEST_SAMPLE_NS = 2000, /* reading the clock then costs about 1% */
    MOST_LANES = 256,
    WARM_RUNS = 3,
    WARM_NS = 2000000,
    LONGEST_WARM_NS = 20000000,
    BURST_NS = 1000000,
};

struct runner {
    struct trial_report *order;
    const struct driver *driver;
    struct rig rig;
    struct lane lanes[MOST_LANES];
    int inner;
    bool hot;            /* runs are to follow each other as if nothing came between */
    struct meter meter;  /* knows the threads that live across runs */
    struct empty *waker; /* an empty job for them; NULL if there are none, or they are to go cold */
    int64_t wall_ns, aside_ns; /* so far: inside timed runs, and loading or verifying */
};

static bool give_up(struct runner *runner, int error)
{
    snprintf(runner->order->fault, sizeof runner->order->fault, "%s", team_error_text(error));
    return false;
}

static bool add_lanes(struct runner *runner, int count)
{
    while (runner->inner < count) {
        struct lane *lane = &runner->lanes[runner->inner++];
        lane->rig = &runner->rig;
        if (sudoku_grid_blank(&lane->grid, runner->rig.recipe->inputs.shape) != SUDOKU_OK ||
            !(lane->work = runner->driver->open(lane)))
            return give_up(runner, ENOMEM);
    }
    return true;
}

static int run_lanes(struct runner *runner)
{
    int (*run)(struct lane *) = runner->driver->run;
    int error = 0;
    for (int i = 0; i < runner->inner && !error; i++)
        error = run(&runner->lanes[i]);
    return error;
}

/* A strategy that broke its contract has given a wrong answer, and left none to look at. */
static void verify_lanes(struct runner *runner, bool broken, struct sample *sample)
{
    const char *fault = broken ? team_error_text(EPROTO) : NULL;
    float cancelled = 0;
    for (int i = 0; i < runner->inner && !broken; i++) {
        const char *found = runner->driver->verify(&runner->lanes[i], sample);
        fault = found ? found : fault;
        cancelled += sample->cancelled;
    }
    sample->cancelled = cancelled / (float)runner->inner;
    if (fault) {
        sample->outcome = OUTCOME_WRONG;
        snprintf(runner->order->fault, sizeof runner->order->fault, "%s", fault);
    }
}

static bool take_sample(struct runner *runner, size_t run, int gap_us, struct sample *sample)
{
    int64_t began = now_ns();
    size_t first = run * (size_t)runner->inner;
    for (int i = 0; i < runner->inner; i++)
        runner->driver->load(&runner->lanes[i], first + (size_t)i);
    /* Workers may have gone to sleep during the last verification. */
    int error = runner->waker ? work_run(&runner->waker->work) : 0;
    int64_t loaded = now_ns();
    struct timespec gap = {gap_us / 1000000, gap_us % 1000000 * 1000L};
    while (gap_us && nanosleep(&gap, &gap) != 0 && errno == EINTR)
        continue;

    int64_t start = now_ns();
    error = error ? error : run_lanes(runner);
    int64_t end = now_ns();

    if (error && error != EPROTO)
        return give_up(runner, error);
    *sample = (struct sample){(double)(end - start) / runner->inner, NAN, NAN, NAN, 0, OUTCOME_OK};
    verify_lanes(runner, error, sample);
    runner->order->pulse++;
    runner->wall_ns += end - start;
    runner->aside_ns += loaded - began + now_ns() - end;
    return true;
}

/* Loads libraries, fills caches and stack pools, and finds how many runs a sample needs. */
static bool warm_up(struct runner *runner)
{
    const struct trial_request *recipe = runner->rig.recipe;
    double most = LONGEST_WARM_NS / 1e9, fastest = INFINITY;
    runner->rig.timeout = recipe->timeout > 0 && recipe->timeout < most ? recipe->timeout : most;
    bool may_repeat = runner->hot && runner->driver->repeats && !recipe->traced;
    struct sample sample;
    for (size_t run = 0; runner->wall_ns < (run < WARM_RUNS ? LONGEST_WARM_NS : WARM_NS); run++) {
        /* On later inputs, or the timed runs would meet branches that are already learnt. */
        if (!take_sample(runner, recipe->first_run + (size_t)recipe->runs + run, 0, &sample))
            return false;
        fastest = fmin(fastest, sample.wall_ns);
        int lanes = runner->inner;
        if (may_repeat && fastest * runner->inner < SHORTEST_SAMPLE_NS &&
            runner->inner < MOST_LANES && !add_lanes(runner, 2 * runner->inner))
            return false;
        if (run >= WARM_RUNS && runner->inner == lanes &&
            (runner->aside_ns > WARM_NS || !runner->driver->repeats))
            break;
    }
    runner->rig.timeout = recipe->timeout;
    runner->rig.runs_alone = 0;
    runner->wall_ns = runner->aside_ns = 0;
    return true;
}

/* Keeps the spans of this run if it is the middle one so far. */
static void keep_typical_trace(struct runner *runner)
{
    struct trial_report *order = runner->order;
    struct trace *trace = runner->rig.team.trace;
    int runs = order->trial.runs, faster = 0;
    for (int i = 0; i < runs; i++)
        faster += order->samples[i].wall_ns < order->samples[runs - 1].wall_ns;
    if (abs(2 * faster - (runs - 1)) <= runs / 3) {
        order->span_count = trace->count < ORDER_MOST_SPANS ? (int)trace->count : ORDER_MOST_SPANS;
        memcpy(order->spans, trace->spans, (size_t)order->span_count * sizeof *order->spans);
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
    struct trial_report *order = runner->order;
    const struct trial_request *recipe = &order->recipe;
    struct trial *trial = &order->trial;
    int gap_us = recipe->asked.axis[AXIS_GAP];
    int64_t deadline = deadline_after(recipe->seconds);
    struct usage before = meter_read(&runner->meter);
    do {
        if (recipe->traced)
            runner->rig.team.trace->count = 0;
        if (!take_sample(runner, recipe->first_run + (size_t)trial->runs, gap_us,
                         &order->samples[trial->runs]))
            return false;
        trial->runs++;
        if (recipe->traced)
            keep_typical_trace(runner);
    } while (trial->runs < recipe->runs && now_ns() < deadline);
    struct usage used = meter_since(&runner->meter, before);

    double runs = (double)trial->runs * runner->inner;
    trial->cpu_ns = timed_cpu_ns(runner, used) / runs;
    trial->switches = fmax((double)used.switches / runs - (gap_us > 0), 0); /* not the gap's own */
    trial->alone = runner->rig.runs_alone / runs;
    return true;
}

/* Where verifying takes much of the time, that correction is too rough. Then a burst of runs with
 * nothing in between shows how many CPUs a run keeps busy. Its own speed is no guide, since it
 * repeats its inputs. */
static bool meter_burst(struct runner *runner)
{
    struct trial *trial = &runner->order->trial;
    if (!runner->hot || !runner->driver->repeats || runner->aside_ns < runner->wall_ns / 4)
        return true;
    int64_t rounds = 1 + BURST_NS * (int64_t)trial->runs / (runner->wall_ns + 1);
    int error = run_lanes(runner);
    struct usage before = meter_read(&runner->meter);
    int64_t start = now_ns();
    for (int64_t round = 0; round < rounds && !error; round++)
        error = run_lanes(runner);
    struct usage used = meter_since(&runner->meter, before);
    double busy_cpus = (double)used.cpu_ns / (double)(now_ns() - start);
    trial->cpu_ns = busy_cpus * (double)runner->wall_ns / trial->runs / runner->inner;
    trial->switches = (double)used.switches / (double)rounds / runner->inner;
    return !error || error == EPROTO || give_up(runner, error);
}

static void measure(struct runner *runner)
{
    struct trial_report *order = runner->order;
    struct team *team = &runner->rig.team;
    runner->hot = order->recipe.asked.axis[AXIS_GAP] == 0;
    runner->meter = meter_new();
    if (runner->hot && runner->meter.count > 1 && !order->recipe.traced &&
        !(runner->waker = empty_new(team, team->setup.workers, 0)))
        out_of_memory();
    order->finished =
        add_lanes(runner, 1) && warm_up(runner) && take_samples(runner) && meter_burst(runner);
    empty_free(runner->waker);
    free(runner->meter.tids);
    order->trial.inner = runner->inner;
    order->trial.setup_ns = (double)team->open_ns;
    order->trial.max_rss_kb = peak_rss_kb();
    order->unpinned = *team->setup.unpinned;
    order->workers = team->strategy->cut == CUT_SHARED ? team->setup.workers
                                                       : order->recipe.asked.axis[AXIS_THREADS];
    for (int i = 0; i < runner->inner; i++) {
        runner->driver->close(&runner->lanes[i]);
        sudoku_grid_free(&runner->lanes[i].grid);
    }
    free(runner->rig.ring);
    free(runner->rig.verdicts);
}

static void carry_out(struct trial_report *order)
{
    const struct bench_case *asked = &order->recipe.asked;
    struct sudoku_shape shape = order->recipe.inputs.shape;
    struct runner runner = {order, driver_for(asked), {&order->recipe}};
    int schedule = asked->axis[AXIS_SCHEDULE], wait = asked->axis[AXIS_WAIT];
    struct strategy strategy;
    const struct team_options options = {
        .strategy = &strategy,
        .threads = asked->axis[AXIS_THREADS],
        .pin = (enum pin_policy)asked->axis[AXIS_PIN],
        .schedule = schedule == SCHEDULE_DYNAMIC ? SCHEDULE_DYNAMIC : SCHEDULE_STATIC,
        .wait = wait == NOT_APPLICABLE ? WAIT_AUTO : (enum strategy_wait)wait,
        .stack_size = asked->axis[AXIS_WORKLOAD] == WORKLOAD_SOLVE ? 1 << 20 : 0,
        .trace = order->recipe.traced ? trace_new() : NULL,
    };
    if (!strategy_load(&strategy, asked->strategy, order->fault, sizeof order->fault))
        return;
    bool no_room =
        (order->recipe.traced && !options.trace) ||
        (order->recipe.inputs.count && !inputs_map(&order->recipe.inputs, TRIAL_INPUTS_FD));
    int error = no_room ? ENOMEM
                        : guarded_team_open(&runner.rig.team, &options,
                                            grid_tasks(shape, case_tasks(asked, shape)));
    if (error) {
        give_up(&runner, error);
        return;
    }
    measure(&runner);
    team_close(&runner.rig.team);
}

int trial_main(void)
{
    struct stat file;
    struct trial_report *order = MAP_FAILED;
    /* A file that has a name is not one of ours. */
    if (fstat(TRIAL_ORDER_FD, &file) == 0 && file.st_nlink == 0 &&
        (size_t)file.st_size > sizeof *order)
        order =
            mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, TRIAL_ORDER_FD, 0);
    if (order == MAP_FAILED)
        return fail(EXIT_USAGE, "`trial` is only for the benchmark itself to run");
    prctl(PR_SET_NAME, program_invocation_short_name); /* or ps would call it "exe" */
    carry_out(order);
    return EXIT_GOOD;
}
