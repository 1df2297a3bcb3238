#include "harness/experiment/traced_copies.h"

#include <stdlib.h>

#include "harness/results/context.h"
#include "harness/results/shares.h"

void traced_copies_add(struct experiment *experiment)
{
    for (int index = experiment->measured, count = experiment->results.count; index < count;
         index++) {
        if (!experiment->plans[index].explained)
            continue;
        experiment_add_like(experiment, index, NULL, 0);
        experiment->plans[experiment->results.count - 1].copy_of = index + 1;
    }
}

static const struct trial *trial_in(const struct record *record, int round)
{
    for (int i = 0; i < record->trial_count; i++)
        if (record->trials[i].round == round)
            return &record->trials[i];
    return NULL;
}

static void set_shares(struct record *record, const struct record *copy,
                       const struct record *baseline, int cpus)
{
    for (struct trial *trial = record->trials; trial < record->trials + record->trial_count;
         trial++) {
        const struct trial *traced = trial_in(copy, trial->round),
                           *alone = trial_in(baseline, trial->round);
        if (!traced || !alone)
            continue;
        struct task_time time = {.sum = traced->metrics[METRIC_IN_TASKS],
                                 .most = traced->metrics[METRIC_MOST_IN_TASKS],
                                 .tasks = traced->metrics[METRIC_TASKS]};
        if (record == baseline)
            time = (struct task_time){.sum = trial->median_ns, .most = trial->median_ns};
        shares_of(time, trial->median_ns, alone->median_ns,
                  record->workers < cpus ? record->workers : cpus, &trial->metrics[METRIC_SHARES]);
    }
}

void traced_copies_fold(struct experiment *experiment)
{
    struct results *results = &experiment->results;
    for (; results->count > 0 && experiment->plans[results->count - 1].copy_of; results->count--) {
        struct record *copy = &results->records[results->count - 1];
        struct record *record =
            &results->records[experiment->plans[results->count - 1].copy_of - 1];
        const struct record *baseline = results_baseline(results, record);
        if (copy->status >= CASE_FAILED)
            record_mark(record, copy->status, copy->reason);
        else if (baseline || case_is_baseline(&record->asked))
            set_shares(record, copy, baseline ? baseline : record, context_cpus(results->context));
        free(copy->samples);
        free(copy->trials);
    }
}
