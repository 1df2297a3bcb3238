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
#include "harness/results/summary.h"
#include "harness/runtime/grain.h"
#include "libsudoku/random.h"

void experiment_add(struct experiment *experiment, const struct bench_case *asked, int slot,
                    const struct plan *plan)
{
    struct record *record = results_add(&experiment->results, asked);
    struct task_counts tasks = asked->workload->needs(asked).tasks;
    record->slot = slot;
    record->workers = team_size(plan->cut, plan->flags, case_get(asked, &threads_axis), tasks);
    record->default_threads = record->workers == team_size(plan->cut, plan->flags, 0, tasks);
    size_t index = (size_t)experiment->results.count - 1;
    experiment->plans = must_grow(experiment->plans, index, sizeof *experiment->plans);
    experiment->plans[index] = *plan;
}

void experiment_add_like(struct experiment *experiment, int index, const struct axis *axis,
                         int value)
{
    struct bench_case asked = experiment->results.records[index].asked;
    struct plan plan = experiment->plans[index];
    case_set(&asked, axis, value);
    plan.spent = 0;
    experiment_add(experiment, &asked, experiment->results.records[index].slot, &plan);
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

int experiment_trial_request(struct experiment *experiment, int index,
                             struct trial_request *request)
{
    const struct bench_case *asked = &experiment->results.records[index].asked;
    const struct plan *plan = &experiment->plans[index];
    if (input_make(plan->input, experiment->seed) != 0)
        return EXIT_UNFINISHED;
    /* Once, so that every trial and every strategy gets the same work. */
    if (asked->workload->needs(asked).added_ns > 0 && experiment->steps_per_ns == 0)
        experiment->steps_per_ns = grain_calibrate();
    *request = (struct trial_request){
        .asked = *asked,
        .input_fd = plan->input ? plan->input->fd : 0,
        .seed = experiment->seed,
        .steps_per_ns = experiment->steps_per_ns,
        .timeout = plan->effort.timeout,
    };
    while (experiment->results.schema->workloads[request->workload] != asked->workload)
        request->workload++;
    return 0;
}

static void absorb(struct record *record, const struct trial_report *report, int round)
{
    size_t runs = (size_t)report->trial.runs;
    struct sample *samples =
        reallocarray(record->samples, record->sample_count + runs, sizeof *samples);
    if (!samples) {
        record_mark(record, CASE_FAILED, "out of memory");
        return;
    }
    record->samples = samples;
    for (size_t i = 0; i < runs; i++) {
        samples[record->sample_count++] = report->samples[i];
        if (report->samples[i].outcome == OUTCOME_TIMEOUT)
            record_mark(record, CASE_TIMEOUT, "");
    }
    if (*report->fault)
        record_mark(record, CASE_WRONG, report->fault);
    record->trials[record->trial_count] = report->trial;
    record->trials[record->trial_count++].round = round;
    record->unpinned |= report->unpinned;
    record->workers = report->workers;
}

static int trials_of(const struct experiment *experiment, int index)
{
    int runs = experiment->plans[index].effort.runs;
    return runs < experiment->trials ? runs : experiment->trials;
}

static void run_trial(struct experiment *experiment, int index, struct trial_request request,
                      int round, struct progress *progress)
{
    struct record *record = &experiment->results.records[index];
    struct plan *plan = &experiment->plans[index];
    const struct effort *effort = &plan->effort;
    int trials = trials_of(experiment, index);
    if (round >= trials || record->status >= CASE_FAILED)
        return;
    if (round > 0 && effort->budget > 0 && plan->spent >= effort->budget) {
        record_mark(record, CASE_BUDGET, "");
        return;
    }
    request.first_run = (size_t)((int64_t)effort->runs * round / trials);
    request.runs = (int)((int64_t)effort->runs * (round + 1) / trials - (int64_t)request.first_run);
    /* Each trial gets its share of what is left, so that a budget costs runs before trials. */
    double share = effort->budget > 0 ? (effort->budget - plan->spent) / (trials - round) : 0;
    bool sliced = effort->slice > 0 && (share == 0 || effort->slice < share);
    request.seconds = sliced ? effort->slice : share;

    int64_t start = now_ns();
    struct trial_report *report = trial_launch(&request, progress_tick, progress);
    plan->spent += (double)(now_ns() - start) / 1e9;
    if (!report) {
        experiment->interrupted = true;
        return;
    }
    if (!report->finished)
        record_mark(record, CASE_FAILED, report->fault);
    else
        absorb(record, report, experiment->rounds + round);
    if (report->finished && report->trial.runs < request.runs && !sliced)
        record_mark(record, CASE_BUDGET, "");
    trial_report_free(report);
}

static void run_rounds(struct experiment *experiment, const struct trial_request *requests,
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
    progress.stage = experiment->stage;
    for (int round = 0; round < rounds && !experiment->interrupted; round++) {
        sudoku_random_order(&random, order, count);
        for (int i = 0; i < count && !experiment->interrupted; i++) {
            run_trial(experiment, first + order[i], requests[order[i]], round, &progress);
            progress_step(&progress);
        }
    }
    progress_end(&progress);
    free(order);
    experiment->rounds += rounds;
}

int experiment_run(struct experiment *experiment)
{
    struct results *results = &experiment->results;
    int first = experiment->measured, count = results->count - first, status = 0;
    struct trial_request *requests = must_alloc((size_t)count, sizeof *requests);
    for (int i = 0; i < count && !status; i++)
        status = experiment_trial_request(experiment, first + i, &requests[i]);
    if (!status) {
        interrupts_hold();
        int64_t start = now_ns();
        double others = others_cpu_seconds();
        run_rounds(experiment, requests, count);
        experiment->seconds += (double)(now_ns() - start) / 1e9;
        experiment->others_seconds += others_cpu_seconds() - others;
        for (int i = first; i < results->count && experiment->interrupted; i++)
            if (results->records[i].trial_count < trials_of(experiment, i))
                record_mark(&results->records[i], CASE_PARTIAL, "");
        experiment->measured = results->count;
        results_summarise(results);
    }
    free(requests);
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
    inputs_free(experiment->inputs);
    free(experiment->plans);
    results_free(&experiment->results);
}
