#include "harness/results/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/workload.h"

struct estimate record_ratio(const struct record *a, const struct record *b, double risk)
{
    double *ratios = must_alloc((size_t)a->trial_count, sizeof *ratios);
    size_t count = 0;
    bool timed = true;
    for (int i = 0, j = 0; i < a->trial_count; i++) {
        while (j < b->trial_count && b->trials[j].round < a->trials[i].round)
            j++;
        if (j < b->trial_count && b->trials[j].round == a->trials[i].round) {
            timed &= isfinite(a->trials[i].median_ns) && isfinite(b->trials[j].median_ns);
            ratios[count++] = a->trials[i].median_ns / b->trials[j].median_ns;
        }
    }
    /* Leaving out only the rounds with a time-out would flatter the slower side. */
    struct estimate ratio = stats_median(ratios, timed ? count : 0, risk);
    free(ratios);
    return ratio;
}

/* Of the values that are not NAN, which it moves to the front and sorts. */
static double reduce(double *values, size_t count, enum reduction reduction)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[kept++] = values[i];
    if (reduction == REDUCE_MEAN)
        return stats_mean(values, kept);
    stats_sort(values, kept);
    return stats_quantile(values, kept, reduction == REDUCE_MAX ? 1 : 0.5);
}

/* A time-out is slower than any time, so it still counts in a median. */
static void sort_times(const struct sample *samples, size_t count, double *times)
{
    for (size_t i = 0; i < count; i++)
        times[i] = samples[i].outcome == OUTCOME_TIMEOUT ? INFINITY : samples[i].wall_ns;
    stats_sort(times, count);
}

static void summarise_runs(struct record *record, double *room)
{
    struct summary *summary = &record->summary;
    size_t count = record->sample_count;
    for (int m = 0; m < MOST_RUN_METRICS; m++) {
        const struct metric *metric = record->asked.workload->metrics[m];
        for (size_t i = 0; i < count; i++)
            room[i] = record->samples[i].metrics[m];
        summary->of_runs[m] =
            metric && metric->in_summary ? reduce(room, count, metric->reduction) : NAN;
    }
    sort_times(record->samples, count, room);
    for (size_t i = 0; i < count; i++)
        summary->timeouts += isinf(room[i]) != 0;
    summary->mean_ns = stats_mean(room, count);
    summary->min_ns = stats_quantile(room, count, 0);
    summary->p95_ns = stats_quantile(room, count, 0.95);
    summary->p99_ns = stats_quantile(room, count, 0.99);
    summary->max_ns = stats_quantile(room, count, 1);
}

static void summarise_trials(struct record *record, double *room)
{
    struct summary *summary = &record->summary;
    size_t count = (size_t)record->trial_count;
    const struct sample *samples = record->samples;
    summary->inner = NAN;
    for (struct trial *trial = record->trials; trial < record->trials + count; trial++) {
        sort_times(samples, (size_t)trial->runs, room);
        trial->median_ns = stats_quantile(room, (size_t)trial->runs, 0.5);
        samples += trial->runs;
        summary->inner = fmax(summary->inner, trial->inner);
    }
    for (int m = 0; m < TRIAL_METRIC_COUNT; m++) {
        for (size_t i = 0; i < count; i++)
            room[i] = record->trials[i].metrics[m];
        summary->of_trials[m] = reduce(room, count, trial_metrics[m].reduction);
    }
    for (size_t i = 0; i < count; i++)
        room[i] = record->trials[i].median_ns;
    summary->median = stats_median(room, count, INTERVAL_RISK);
}

static bool share_rounds(const struct record *a, const struct record *b)
{
    return !a->trial_count || !b->trial_count ||
           (a->trials[0].round <= b->trials[b->trial_count - 1].round &&
            b->trials[0].round <= a->trials[a->trial_count - 1].round);
}

/* Of the cases that did the same work in the same rounds: the first seq, or else the first of all.
 * NULL if they all come from one strategy. */
static const struct record *find_baseline(const struct results *results, const struct record *of)
{
    const struct record *first = NULL, *seq = NULL;
    bool several = false;
    for (int i = 0; i < results->count; i++) {
        const struct record *each = &results->records[i];
        if (!case_same_work(&each->asked, &of->asked) || !share_rounds(each, of))
            continue;
        first = first ? first : each;
        if (!seq && case_is_baseline(&each->asked))
            seq = each;
        several |= each->slot != of->slot || strcmp(each->asked.strategy, of->asked.strategy) != 0;
    }
    return !several ? NULL : seq ? seq : first;
}

void results_summarise(struct results *results)
{
    for (int i = 0; i < results->count; i++) {
        struct record *record = &results->records[i];
        record->summary = (struct summary){.runs = (double)record->sample_count,
                                           .trials = record->trial_count,
                                           .speedup = NO_ESTIMATE,
                                           .baseline = NAN};
        double *room = must_alloc(record->sample_count, sizeof *room);
        summarise_runs(record, room);
        summarise_trials(record, room);
        free(room);
    }
    for (int i = 0; i < results->count; i++) {
        struct record *record = &results->records[i];
        const struct record *baseline = find_baseline(results, record);
        if (baseline && record_has_time(baseline) && record_has_time(record)) {
            record->summary.speedup = record_ratio(baseline, record, INTERVAL_RISK);
            record->summary.baseline = baseline->number;
        }
    }
}
