#include "harness/results/results.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "strategies/registry.h"
#include "support/text.h"

const struct metric trial_metrics[TRIAL_METRIC_COUNT] = {
    [METRIC_CPU] = {.column = "cpu_ns", .in_summary = true},
    [METRIC_SWITCHES] = {.column = "switches", .in_summary = true},
    [METRIC_SETUP] = {.column = "setup_ns", .in_summary = true},
    [METRIC_MEMORY] = {.column = "max_rss_kb", .reduction = REDUCE_MAX, .in_summary = true},
    [METRIC_FIRST] = {.column = "first_ns", .in_summary = true},
    [METRIC_ROUND_TRIP] = {.column = "round_trip_ns", .in_summary = true},
    /* The shares are summarised by their means, because medians would not add up to 1. */
    [(int)METRIC_SHARES +
        SHARE_WORK] = {.column = "work", .reduction = REDUCE_MEAN, .in_summary = true},
    [(int)METRIC_SHARES +
        SHARE_CONTENTION] = {.column = "contention", .reduction = REDUCE_MEAN, .in_summary = true},
    [(int)METRIC_SHARES +
        SHARE_IMBALANCE] = {.column = "imbalance", .reduction = REDUCE_MEAN, .in_summary = true},
    [(int)METRIC_SHARES +
        SHARE_DISPATCH] = {.column = "dispatch", .reduction = REDUCE_MEAN, .in_summary = true},
};

const char *const run_outcome_names[] = {"ok", "timeout", "wrong", NULL};
const char *const case_status_names[] = {"ok",     "budget", "timeout", "partial",
                                         "failed", "wrong",  NULL};

const char *const cut_names[] = {
    [CUT_SHARED] = "shared", [CUT_COURSE] = "course", [CUT_UNIT] = "unit", NULL};
const char *const caveat_names[] = {"stalls", "above_cpus", "other_work",
                                    "racy",   "over_quota", NULL};

struct record *results_add(struct results *results, const struct bench_case *asked)
{
    results->records = g_renew(struct record, results->records, (size_t)results->count + 1);
    struct record *record = &results->records[results->count++];
    const struct strategy_entry *entry = strategy_find(asked->strategy);
    *record = (struct record){
        .asked = *asked, .number = results->count, .cut = entry ? entry->strategy.cut : CUT_SHARED};
    return record;
}

void results_free(struct results *results)
{
    for (int i = 0; i < results->count; i++) {
        free(results->records[i].samples);
        free(results->records[i].trials);
    }
    free(results->records);
    json_decref(results->context);
    *results = (struct results){.schema = results->schema};
}

bool record_add_trial(struct record *record, const struct trial *trial,
                      const struct sample *samples)
{
    struct sample *all =
        reallocarray(record->samples, record->sample_count + (size_t)trial->runs, sizeof *all);
    if (!all) {
        record_mark(record, CASE_FAILED, "out of memory");
        return false;
    }
    record->samples = all;
    for (int i = 0; i < trial->runs; i++) {
        all[record->sample_count++] = samples[i];
        if (samples[i].outcome == OUTCOME_TIMEOUT)
            record_mark(record, CASE_TIMEOUT, "");
    }
    record->trials = g_renew(struct trial, record->trials, (size_t)record->trial_count + 1);
    record->trials[record->trial_count++] = *trial;
    return true;
}

void record_mark(struct record *record, enum case_status status, const char *reason)
{
    if (status > record->status) {
        record->status = status;
        escape_text(record->reason, sizeof record->reason, reason);
    }
}

bool record_has_time(const struct record *record)
{
    return record->status < CASE_FAILED && isfinite(record->summary.median.value) &&
           record->summary.median.value > 0;
}

bool record_is_explained(const struct record *record)
{
    return record_has_time(record) && !isnan(record->summary.of_trials[METRIC_SHARES]);
}

int results_first_of_work(const struct results *results, int index)
{
    int first = 0;
    while (!case_same_work(&results->records[first].asked, &results->records[index].asked))
        first++;
    return first;
}

const struct record *results_baseline(const struct results *results, const struct record *record)
{
    for (const struct record *each = results->records; each < results->records + results->count;
         each++)
        if (each->number == record->summary.baseline && each->source == record->source)
            return each;
    return NULL;
}

static bool asked_the_same(const struct record *a, const struct record *b)
{
    return case_equal(&a->asked, &b->asked);
}

/* Matches cases by the workers that they had, where the threads that they asked for cannot be
 * compared. That is so when one took the default, which on two CPUs equals --threads 2. It is also
 * so for a file of release 1, which records only the workers. */
static bool had_the_same_workers(const struct record *a, const struct record *b)
{
    bool request_unclear = a->asked_unknown || b->asked_unknown ||
                           !case_has(&a->asked, &threads_axis) ||
                           !case_has(&b->asked, &threads_axis);
    return request_unclear && a->workers == b->workers &&
           case_equal_but(&a->asked, &b->asked, &threads_axis);
}

int *results_match(const struct results *of, const struct results *in)
{
    int *match = g_new(int, (size_t)of->count);
    g_autofree bool *taken = g_new0(bool, (size_t)in->count);
    for (int i = 0; i < of->count; i++)
        match[i] = -1;
    /* Exact matches come first, so that a looser one cannot take their partner. */
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < of->count; i++) {
            for (int j = 0; j < in->count && match[i] < 0; j++) {
                if (!taken[j] && (pass ? had_the_same_workers : asked_the_same)(&of->records[i],
                                                                                &in->records[j])) {
                    match[i] = j;
                    taken[j] = true;
                }
            }
        }
    }
    return match;
}
