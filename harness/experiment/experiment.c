#include "harness/experiment/experiment.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/experiment/rounds.h"
#include "harness/experiment/traced_copies.h"
#include "harness/results/summary.h"
#include "harness/runtime/grain.h"
#include "harness/trial/facts.h"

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

int experiment_prepare(struct experiment *experiment)
{
    for (enum pin_policy policy = PIN_SPREAD; policy < PIN_NONE; policy++)
        if (!experiment->placements[policy].cpus)
            placement_load(&experiment->placements[policy], policy); /* or the trials go unpinned */
    for (int i = experiment->measured; i < experiment->results.count; i++) {
        const struct bench_case *asked = &experiment->results.records[i].asked;
        if (input_make(experiment->plans[i].input, experiment->seed) != 0)
            return EXIT_UNFINISHED;
        /* Once, so that every trial and every strategy gets the same work. */
        if (asked->workload->needs(asked).added_ns > 0 && experiment->steps_per_ns == 0)
            experiment->steps_per_ns = grain_calibrate();
    }
    return 0;
}

int experiment_trials_of(const struct experiment *experiment, int index)
{
    const struct effort *effort = &experiment->plans[index].effort;
    int trials = experiment->trials * (effort->trial_factor > 1 ? effort->trial_factor : 1);
    return effort->runs < trials ? effort->runs : trials;
}

struct trial_request experiment_trial_request(const struct experiment *experiment, int index,
                                              int round)
{
    const struct record *record = &experiment->results.records[index];
    const struct plan *plan = &experiment->plans[index];
    const struct effort *effort = &plan->effort;
    int64_t trials = experiment_trials_of(experiment, index),
            first_run = (int64_t)effort->runs * round / trials;
    /* Each trial gets its share of what is left, so that a budget costs runs before trials. */
    double share =
        fmax(effort->budget - plan->spent, 1e-9) / (double)(round < trials ? trials - round : 1);
    share = effort->budget > 0 ? share : INFINITY;
    struct trial_request request = {
        .asked = record->asked,
        .input_fd = plan->input ? plan->input->fd : 0,
        .placement = &experiment->placements[case_get(&record->asked, &pin_axis)],
        .seed = experiment->seed,
        .steps_per_ns = experiment->steps_per_ns,
        .timeout = effort->timeout,
        .runs = (int)((int64_t)effort->runs * (round + 1) / trials - first_run),
        .first_run = (size_t)first_run,
        .seconds = effort->slice > 0    ? fmin(effort->slice, share)
                   : effort->budget > 0 ? share
                                        : 0,
        .crowded = experiment->crowded || case_get(&record->asked, &busy_axis) > 0,
        .inspects = record->trial_count == 0 && !plan->copy_of,
        .traced = plan->copy_of,
    };
    while (experiment->results.schema->workloads[request.workload] != record->asked.workload)
        request.workload++;
    return request;
}

void experiment_absorb(struct experiment *experiment, int index, const struct live_trial *trial,
                       int round)
{
    struct record *record = &experiment->results.records[index];
    const struct trial_report *report = trial->report;
    if (!report->finished) {
        record_mark(record, CASE_FAILED, report->fault);
        return;
    }
    struct trial done = report->trial;
    done.round = experiment->rounds + round;
    if (!record_add_trial(record, &done, report->samples))
        return;
    if (*report->fault)
        record_mark(record, CASE_WRONG, report->fault);
    if (done.runs < trial->request.runs &&
        trial->request.seconds != experiment->plans[index].effort.slice)
        record_mark(record, CASE_BUDGET, "");
    record->workers = report->workers;
    record->unpinned |= report->facts.unpinned;
    if (trial->request.inspects)
        facts_record(&report->facts, &record->asked, experiment->results.context);
}

int experiment_run(struct experiment *experiment)
{
    struct results *results = &experiment->results;
    int status = experiment_prepare(experiment);
    if (status)
        return status;
    interrupts_hold();
    results->precision = experiment->precision;
    struct load before = load_read();
    int cases = results->count;
    traced_copies_add(experiment);
    rounds_run(experiment);
    load_add_since(before, &experiment->load);
    if (results->count > cases) {
        results_summarise(results);
        traced_copies_fold(experiment);
    }
    for (; experiment->measured < results->count; experiment->measured++) {
        const struct record *record = &results->records[experiment->measured];
        if (record->trial_count &&
            record->trials[record->trial_count - 1].round >= experiment->rounds)
            experiment->rounds = record->trials[record->trial_count - 1].round + 1;
    }
    results_summarise(results);
    return 0;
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
    for (enum pin_policy policy = PIN_SPREAD; policy < PIN_NONE; policy++)
        placement_free(&experiment->placements[policy]);
    json_decref(experiment->warnings);
    free(experiment->plans);
    results_free(&experiment->results);
}
