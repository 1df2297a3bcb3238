#include "harness/measure/experiment.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/program.h"
#include "harness/base/progress.h"
#include "harness/measure/warnings.h"
#include "harness/runtime/grain.h"

static bool same_grids(const struct source *a, const struct source *b)
{
    const int *x = a->asked.axis, *y = b->asked.axis;
    return !a->from_file && !b->from_file && sudoku_shape_equal(a->inputs.shape, b->inputs.shape) &&
           x[AXIS_INVALID] == y[AXIS_INVALID] && x[AXIS_DIFFICULTY] == y[AXIS_DIFFICULTY] &&
           (x[AXIS_DIFFICULTY] == NOT_APPLICABLE || x[AXIS_BATCH] == y[AXIS_BATCH]) &&
           strcmp(a->asked.input, b->asked.input) == 0;
}

struct source *experiment_source(struct experiment *experiment, const struct source *wanted)
{
    for (struct source *each = experiment->sources; each; each = each->next)
        if (same_grids(each, wanted))
            return each;
    struct source *source = must_alloc(1, sizeof *source);
    *source = *wanted;
    source->next = experiment->sources;
    return experiment->sources = source;
}

void experiment_add(struct experiment *experiment, const struct bench_case *asked, int slot,
                    struct effort effort, struct source *source)
{
    results_add(&experiment->results, asked)->slot = slot;
    size_t count = (size_t)experiment->results.count;
    experiment->plans = must_resize(experiment->plans, count, sizeof *experiment->plans);
    experiment->plans[count - 1] = (struct plan){effort, source, 0};
}

void experiment_drop(struct experiment *experiment, int index)
{
    struct results *results = &experiment->results;
    for (results->count--; index < results->count; index++) {
        results->records[index] = results->records[index + 1];
        results->records[index].number = index + 1;
        experiment->plans[index] = experiment->plans[index + 1];
    }
}

int experiment_trial_request(struct experiment *experiment, int index, struct trial_request *recipe)
{
    const struct bench_case *asked = &experiment->results.records[index].asked;
    const struct plan *plan = &experiment->plans[index];
    struct source *source = plan->source;
    if (source->fd <= 0 && asked->axis[AXIS_WORKLOAD] != WORKLOAD_EMPTY) {
        if (!source->inputs.count)
            inputs_generate(&source->inputs, asked, &source->kinds, experiment->seed,
                            plan->effort.runs);
        if ((source->fd = inputs_share(&source->inputs)) < 0)
            return fail(EXIT_UNFINISHED, "cannot write the inputs to memory: %s", strerror(errno));
    }
    /* Once, so that every trial and every strategy gets the same work. */
    if (asked->axis[AXIS_GRAIN] > 0 && experiment->steps_per_ns == 0)
        experiment->steps_per_ns = grain_calibrate();
    *recipe = (struct trial_request){
        .asked = *asked,
        .inputs = source->inputs,
        .inputs_fd = source->fd,
        .grain_steps = (int64_t)ceil(fmax(asked->axis[AXIS_GRAIN], 0) * experiment->steps_per_ns),
        .timeout = plan->effort.timeout,
    };
    return 0;
}

static void mark(struct record *record, enum case_status status, const char *reason)
{
    if (status > record->status) {
        record->status = status;
        escape_text(record->reason, sizeof record->reason, reason);
    }
}

static void absorb(struct record *record, const struct trial_report *order, int round)
{
    size_t runs = (size_t)order->trial.runs;
    struct sample *samples =
        reallocarray(record->samples, record->sample_count + runs, sizeof *samples);
    if (!samples) {
        mark(record, CASE_FAILED, "out of memory");
        return;
    }
    record->samples = samples;
    for (size_t i = 0; i < runs; i++) {
        samples[record->sample_count++] = order->samples[i];
        if (order->samples[i].outcome == OUTCOME_TIMEOUT)
            mark(record, CASE_TIMEOUT, "");
    }
    if (*order->fault)
        mark(record, CASE_WRONG, order->fault);
    record->trials[record->trial_count] = order->trial;
    record->trials[record->trial_count++].round = round;
    record->unpinned |= order->unpinned;
    record->asked.axis[AXIS_THREADS] = order->workers;
}

static int trials_of(const struct experiment *experiment, int index)
{
    int runs = experiment->plans[index].effort.runs;
    return runs < experiment->trials ? runs : experiment->trials;
}

static void run_trial(struct experiment *experiment, int index, struct trial_request recipe,
                      int round, struct progress *progress)
{
    struct record *record = &experiment->results.records[index];
    struct plan *plan = &experiment->plans[index];
    const struct effort *effort = &plan->effort;
    int trials = trials_of(experiment, index);
    if (round >= trials || record->status >= CASE_FAILED)
        return;
    if (round > 0 && effort->budget > 0 && plan->spent >= effort->budget) {
        mark(record, CASE_BUDGET, "");
        return;
    }
    recipe.first_run = (size_t)((int64_t)effort->runs * round / trials);
    recipe.runs = (int)((int64_t)effort->runs * (round + 1) / trials - (int64_t)recipe.first_run);
    /* Each trial gets its share of what is left, so that a budget costs runs before trials. */
    double share = effort->budget > 0 ? (effort->budget - plan->spent) / (trials - round) : 0;
    bool sliced = effort->slice > 0 && (share == 0 || effort->slice < share);
    recipe.seconds = sliced ? effort->slice : share;

    int64_t start = now_ns();
    struct trial_report *order = trial_launch(&recipe, progress_tick, progress);
    plan->spent += (double)(now_ns() - start) / 1e9;
    if (!order) {
        experiment->interrupted = true;
        return;
    }
    if (!order->finished)
        mark(record, CASE_FAILED, order->fault);
    else
        absorb(record, order, round);
    if (order->finished && order->trial.runs < recipe.runs && !sliced)
        mark(record, CASE_BUDGET, "");
    trial_report_free(order);
}

static void run_rounds(struct experiment *experiment, const struct trial_request *recipes,
                       int count)
{
    int first = experiment->measured, rounds = 0;
    for (int index = first; index < first + count; index++) {
        int trials = trials_of(experiment, index);
        experiment->results.records[index].trials =
            must_alloc((size_t)trials, sizeof(struct trial));
        rounds = trials > rounds ? trials : rounds;
    }
    int *order = must_alloc((size_t)count, sizeof *order);
    struct sudoku_random random = {experiment->seed + (uint64_t)first};
    struct progress progress = progress_start((double)rounds * count);
    for (int round = 0; round < rounds && !experiment->interrupted; round++) {
        sudoku_random_order(&random, order, count);
        for (int i = 0; i < count && !experiment->interrupted; i++) {
            run_trial(experiment, first + order[i], recipes[order[i]], round, &progress);
            progress_step(&progress);
        }
    }
    progress_end(&progress);
    free(order);
}

int experiment_run(struct experiment *experiment)
{
    struct results *results = &experiment->results;
    int first = experiment->measured, count = results->count - first, status = 0;
    struct trial_request *recipes = must_alloc((size_t)count, sizeof *recipes);
    for (int i = 0; i < count && !status; i++)
        status = experiment_trial_request(experiment, first + i, &recipes[i]);
    if (!status) {
        interrupts_hold();
        int64_t start = now_ns();
        double others = others_cpu_seconds();
        run_rounds(experiment, recipes, count);
        experiment->seconds += (double)(now_ns() - start) / 1e9;
        experiment->others_seconds += others_cpu_seconds() - others;
        for (int i = first; i < results->count && experiment->interrupted; i++)
            if (results->records[i].trial_count < trials_of(experiment, i))
                mark(&results->records[i], CASE_PARTIAL, "");
        experiment->measured = results->count;
        results_summarise(results);
    }
    free(recipes);
    return status;
}

int experiment_status(const struct experiment *experiment, bool timeouts_expected)
{
    int status = experiment->interrupted ? EXIT_UNFINISHED : EXIT_GOOD;
    for (int i = 0; i < experiment->results.count; i++) {
        enum case_status each = experiment->results.records[i].status;
        if (each == CASE_WRONG)
            return EXIT_BAD_ANSWER;
        if (each == CASE_FAILED || (each == CASE_TIMEOUT && !timeouts_expected))
            status = EXIT_UNFINISHED;
    }
    return status;
}

void experiment_free(struct experiment *experiment)
{
    for (struct source *source = experiment->sources, *next; source; source = next) {
        next = source->next;
        if (source->fd > 0)
            close(source->fd);
        inputs_free(&source->inputs);
        free(source);
    }
    free(experiment->plans);
    results_free(&experiment->results);
}
