#include "harness/results/summary.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "harness/results/context.h"
#include "harness/results/ratio.h"
#include "harness/workload.h"

/* Stalls skew total times, and Student's interval then holds less often than it claims. It is
 * therefore taken at 99%. */
static const double SUSTAINED_RISK = 0.01;

/* Trials that met no stall cannot show that there are none. An event that was never seen may still
 * be expected up to three times, at 95% confidence (the "rule of three"). Nothing in the data says
 * how long such a stall would be, so we assume up to 20 ms, which is a few of the scheduler's time
 * slices, or the longest stall that was seen if that is more. */
static const double UNSEEN_STALLS = 3, UNSEEN_STALL_NS = 20e6;

/* A difference must exceed these factors to earn CAVEAT_STALLS, CAVEAT_ABOVE_CPUS and
 * CAVEAT_OTHER_WORK. */
static const double STALL_FACTOR = 1.15, CPU_FACTOR = 1.05, WORK_FACTOR = 1.1;

/* Stalls in no more than this many trials are put down to the machine, and not to the strategy. */
enum { EXCUSED_TRIALS = 2 };

/* Reduces the values to one, leaving out those that are NAN. It overwrites the array. */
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

static void sort_times(const struct sample *samples, size_t count, double *times)
{
    for (size_t i = 0; i < count; i++)
        times[i] = sample_time(&samples[i]);
    stats_sort(times, count);
}

/* Fills in the figures that are taken over all of a case's runs. `scratch` has room for a number
 * for each sample. */
static void summarise_runs(struct record *record, double *scratch)
{
    struct summary *summary = &record->summary;
    size_t count = record->sample_count;
    for (int m = 0; m < MOST_RUN_METRICS; m++) {
        const struct metric *metric = record->asked.workload->metrics[m];
        for (size_t i = 0; i < count; i++)
            scratch[i] = record->samples[i].metrics[m];
        summary->of_runs[m] =
            metric && metric->in_summary ? reduce(scratch, count, metric->reduction) : NAN;
    }
    sort_times(record->samples, count, scratch);
    for (size_t i = 0; i < count; i++)
        summary->timeouts += isinf(scratch[i]) != 0;
    summary->min_ns = stats_quantile(scratch, count, 0);
    summary->p95_ns = stats_quantile(scratch, count, 0.95);
    summary->p99_ns = stats_quantile(scratch, count, 0.99);
    summary->max_ns = stats_quantile(scratch, count, 1);
}

/* The factors by which luck with rare stalls may separate a case's true mean from its measured one.
 */
struct stall_allowance {
    double down; /* The longest stall may have been an exception. */
    double up;   /* The trials may have missed some stalls. */
};

static struct stall_allowance stall_allowance_of(const struct record *record)
{
    double total_ns = 0, longest_stall_ns = 0;
    const struct sample *sample = record->samples;
    for (int i = 0; i < record->trial_count; i++) {
        const struct trial *trial = &record->trials[i];
        total_ns += trial->total_ns * trial->inner;
        for (int run = 0; run < trial->runs; run++, sample++)
            longest_stall_ns =
                fmax(longest_stall_ns, (sample->wall_ns - trial->median_ns) * trial->inner);
    }
    return (struct stall_allowance){
        .down = 1 - longest_stall_ns / total_ns,
        .up = 1 + UNSEEN_STALLS * fmax(longest_stall_ns, UNSEEN_STALL_NS) / total_ns};
}

/* Widens `ratio`, which is from ratio_of_totals(a, b). Student's interval knows only the stalls
 * that happened to be measured, so by itself it is far too narrow when those are none or few. */
static struct estimate allow_for_rare_stalls(struct estimate ratio, const struct record *a,
                                             const struct record *b)
{
    if (isnan(ratio.low))
        return ratio;
    struct stall_allowance above = stall_allowance_of(a);
    struct stall_allowance below = b ? stall_allowance_of(b) : (struct stall_allowance){1, 1};
    ratio.low = fmin(ratio.low, ratio.value * above.down) / below.up;
    ratio.high = fmax(ratio.high, ratio.value / below.down) * above.up;
    return ratio;
}

/* Fills in the figures that are taken over a case's trials, and so can have an interval. */
static void summarise_trials(struct record *record, struct confidence confidence, double *scratch)
{
    struct summary *summary = &record->summary;
    size_t count = (size_t)record->trial_count;
    const struct sample *samples = record->samples;
    summary->inner = NAN;
    for (struct trial *trial = record->trials; trial < record->trials + count; trial++) {
        sort_times(samples, (size_t)trial->runs, scratch);
        trial->median_ns = stats_quantile(scratch, (size_t)trial->runs, 0.5);
        trial->total_ns = stats_mean(scratch, (size_t)trial->runs) * trial->runs;
        samples += trial->runs;
        summary->inner = fmax(summary->inner, trial->inner);
    }
    for (int m = 0; m < TRIAL_METRIC_COUNT; m++) {
        for (size_t i = 0; i < count; i++)
            scratch[i] = record->trials[i].metrics[m];
        summary->of_trials[m] = reduce(scratch, count, trial_metrics[m].reduction);
    }
    for (size_t i = 0; i < count; i++)
        scratch[i] = record->trials[i].median_ns;
    summary->median = stats_median(scratch, count, confidence);
    summary->mean =
        allow_for_rare_stalls(ratio_of_totals(record, NULL, confidence.risk), record, NULL);
}

static bool share_rounds(const struct record *a, const struct record *b)
{
    return !a->trial_count || !b->trial_count ||
           (a->trials[0].round <= b->trials[b->trial_count - 1].round &&
            b->trials[0].round <= a->trials[a->trial_count - 1].round);
}

/* Finds the baseline among the cases that did the same work in the same rounds. It is the first
 * seq, or the first case if there is no seq. Returns NULL if only one strategy was named. */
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

static bool differ(double a, double b, double factor)
{
    return a > b * factor || b > a * factor;
}

static bool is_outside(double value, struct estimate interval)
{
    return value < interval.low || value > interval.high;
}

static bool is_clearly_below(double speedup, struct estimate typical)
{
    return typical.value > STALL_FACTOR * speedup && is_outside(speedup, typical);
}

/* Returns whether stalls clearly cost a case more of its time than they cost the baseline in the
 * same rounds. The loss must still be clear without the case's slowest trials, because one hiccup
 * of the machine can outweigh all the runs of a short case. */
static bool stalls_repeatedly(const struct record *record, const struct record *baseline,
                              struct estimate in_total)
{
    struct estimate typical = record->summary.speedup;
    double without_slowest = ratio_without_slowest_rounds(baseline, record, EXCUSED_TRIALS);
    return is_clearly_below(in_total.value, typical) && is_outside(typical.value, in_total) &&
           is_clearly_below(without_slowest, typical);
}

/* Returns the caveats of a case's speed-up. `in_total` is its speed-up from ratio_of_totals. */
static unsigned find_caveats(const struct results *results, const struct record *record,
                             const struct record *baseline, struct estimate in_total)
{
    const struct summary *own = &record->summary;
    unsigned caveats = 0;
    if (stalls_repeatedly(record, baseline, in_total))
        caveats |= CAVEAT_STALLS;
    double cpus =
        fmin(record->workers, results->context ? context_usable_cpus(results->context) : INFINITY);
    if (case_is_baseline(&baseline->asked) && !case_is_baseline(&record->asked) &&
        (isnan(own->speedup.low) ? own->speedup.value : own->speedup.low) > CPU_FACTOR * cpus)
        caveats |= CAVEAT_ABOVE_CPUS;
    for (int m = 0; m < MOST_RUN_METRICS; m++) {
        const struct metric *metric = record->asked.workload->metrics[m];
        if (metric && metric->counts_work &&
            differ(own->of_runs[m], baseline->summary.of_runs[m], WORK_FACTOR))
            caveats |= CAVEAT_OTHER_WORK;
    }
    return caveats;
}

/* A CPU quota is for all the trials together, and for each 100 ms or so. In a short turn, a trial
 * can therefore spend what the others have left, and run faster than any program could keep up. */
static bool gains_beyond_quota(const struct results *results, const struct record *record)
{
    double usable = context_usable_cpus(results->context);
    return usable < context_cpus(results->context) && record->workers > usable &&
           record->summary.speedup.value > 1;
}

static void compare_with_baseline(const struct results *results, struct record *record,
                                  const struct record *baseline, struct confidence confidence)
{
    struct summary *own = &record->summary;
    own->baseline = baseline->number;
    if (record->asked.workload->needs(&record->asked).racy) {
        own->caveats = CAVEAT_RACY;
        return;
    }
    own->speedup = ratio_of_medians(baseline, record, confidence);
    if (gains_beyond_quota(results, record)) {
        own->caveats = CAVEAT_OVER_QUOTA;
        own->speedup.low = own->speedup.high = NAN;
        return;
    }
    own->once = ratio_of_first_runs(baseline, record);
    struct estimate in_total = ratio_of_totals(baseline, record, SUSTAINED_RISK);
    own->sustained = allow_for_rare_stalls(in_total, baseline, record);
    /* The notes below are about the runs that were measured, so unseen stalls do not count. */
    own->caveats = find_caveats(results, record, baseline, in_total);
    struct estimate speedup = record_speedup(record);
    /* The first run pays for the start-up, and each later run wins some of that back. */
    double gain_ns = baseline->summary.median.value * (1 - 1 / speedup.value);
    double extra_start_ns =
        own->of_trials[METRIC_FIRST] - baseline->summary.of_trials[METRIC_FIRST];
    if (speedup.low > 1 && in_total.low > 1 && !isnan(extra_start_ns))
        own->repaid_runs = 1 + ceil(fmax(extra_start_ns, 0) / gain_ns);
}

void results_summarise_some(struct results *results, const int *indexes, int count)
{
    const struct confidence confidence = {.risk = INTERVAL_RISK,
                                          .repeated_looks = results->precision > 0};
    for (int i = 0; i < count; i++) {
        struct record *record = &results->records[indexes ? indexes[i] : i];
        record->summary = (struct summary){.runs = (double)record->sample_count,
                                           .trials = record->trial_count,
                                           .speedup = NO_ESTIMATE,
                                           .sustained = NO_ESTIMATE,
                                           .once = NO_ESTIMATE,
                                           .repaid_runs = NAN,
                                           .baseline = NAN};
        g_autofree double *scratch = g_new(double, record->sample_count + 1);
        summarise_runs(record, scratch);
        summarise_trials(record, confidence, scratch);
    }
    for (int i = 0; i < count; i++) {
        struct record *record = &results->records[indexes ? indexes[i] : i];
        const struct record *baseline = find_baseline(results, record);
        if (baseline && record_has_time(baseline) && record_has_time(record))
            compare_with_baseline(results, record, baseline, confidence);
    }
}

void results_summarise(struct results *results)
{
    results_summarise_some(results, NULL, results->count);
}

double record_uncertainty(const struct record *record)
{
    const struct summary *summary = &record->summary;
    if (summary->baseline == record->number || summary->caveats & (CAVEAT_RACY | CAVEAT_OVER_QUOTA))
        return 0;
    return stats_uncertainty(isnan(summary->baseline) ? summary->median : summary->speedup);
}

struct estimate record_speedup(const struct record *record)
{
    return record->summary.caveats & CAVEAT_STALLS ? record->summary.sustained
                                                   : record->summary.speedup;
}
