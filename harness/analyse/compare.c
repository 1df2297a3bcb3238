#include "harness/analyse/compare.h"

#include <limits.h>
#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/results/overview.h"
#include "harness/results/ratio.h"

/* Each pair of trials takes a place in memory; more than these would add little. */
enum { MOST_RANKED_TRIALS = 1000 };

static size_t list_medians(const struct record *record, double *medians)
{
    size_t count = 0;
    for (; count < (size_t)record->trial_count && count < MOST_RANKED_TRIALS; count++)
        medians[count] = record->trials[count].median_ns;
    return count;
}

static struct estimate ranked_ratio(const struct record *old, const struct record *new, double risk)
{
    double olds[MOST_RANKED_TRIALS], news[MOST_RANKED_TRIALS];
    size_t old_count = list_medians(old, olds), new_count = list_medians(new, news);
    if (old_count < FEWEST_TRIALS || new_count < FEWEST_TRIALS ||
        old->summary.timeouts + new->summary.timeouts > 0)
        return NO_ESTIMATE;
    double *room = must_alloc(old_count * new_count, sizeof *room);
    struct estimate ratio = stats_factor(news, new_count, olds, old_count, risk, room);
    free(room);
    double value = new->summary.median.value / old->summary.median.value;
    return isnan(ratio.low)
               ? ratio
               : (struct estimate){value, fmin(ratio.low, value), fmax(ratio.high, value)};
}

/* From two 95% intervals alone. Their errors are independent, so they add as squares, in
 * logarithms. Each width is itself uncertain, so the sum is stretched as Student's t is, with
 * `degrees`. */
static struct estimate stretched_ratio(struct estimate old, struct estimate new, double risk,
                                       int degrees)
{
    double ratio = new.value / old.value;
    double stretch =
        stats_student_bound(risk, degrees) / stats_student_bound(INTERVAL_RISK, INT_MAX);
    double error = stretch * hypot(fmax(log(new.value / new.low), log(new.high / new.value)),
                                   fmax(log(old.value / old.low), log(old.high / old.value)));
    return (struct estimate){ratio, ratio / exp(error), ratio * exp(error)};
}

static struct estimate with_drift(struct estimate ratio, double percent)
{
    double moved = log1p(percent / 100);
    return (struct estimate){ratio.value,
                             ratio.value / exp(hypot(log(ratio.value / ratio.low), moved)),
                             ratio.value * exp(hypot(log(ratio.high / ratio.value), moved))};
}

/* Returns a case's mean, with the lower half of its interval mirrored as the upper half. The stored
 * upper half allows for stalls that were never seen, and those are no reason to excuse a build for
 * the stalls that were. */
static struct estimate measured_mean(const struct record *record)
{
    struct estimate mean = record->summary.mean;
    mean.high = mean.value * mean.value / mean.low;
    return mean;
}

static void estimate_unpaired(struct judgement *it, const struct record *old,
                              const struct record *new, double risk, double drift)
{
    double trials = fmax(fmin(old->summary.trials, new->summary.trials), FEWEST_TRIALS);
    it->ratio = ranked_ratio(old, new, risk);
    if (isnan(it->ratio.low)) {
        /* The width of a median's interval rests on the few trials near the middle. */
        it->ratio = stretched_ratio(old->summary.median, new->summary.median, risk,
                                    (int)(2 * sqrt(trials)));
        it->approximate = !isnan(it->ratio.low);
    }
    /* Ranks assume that both sides scatter alike, so they may only widen what the two intervals
     * say. */
    struct estimate least =
        stretched_ratio(old->summary.median, new->summary.median, risk, INT_MAX);
    it->ratio.low = fmin(it->ratio.low, least.low);
    it->ratio.high = fmax(it->ratio.high, least.high);
    it->ratio = with_drift(it->ratio, drift);
    it->total = with_drift(
        stretched_ratio(measured_mean(old), measured_mean(new), risk, (int)trials - 1), drift);
    /* A total that the median's interval could explain shows no stalls. */
    if (it->total.value <= it->ratio.high)
        it->total.low = fmin(it->total.low, it->ratio.low);
}

static void estimate_paired(struct judgement *it, const struct record *old,
                            const struct record *new, struct confidence confidence)
{
    it->ratio = ratio_of_medians(new, old, confidence);
    /* The total's interval holds for one look only, so each gets a share of the risk. From
     * FEWEST_TRIALS onward these shares add up to 1. */
    double n = fmax(new->trial_count, FEWEST_TRIALS);
    it->total = ratio_of_totals(
        new, old,
        confidence.risk * (confidence.repeated_looks ? (double)FEWEST_TRIALS / (n * (n + 1)) : 1));
}

struct judgement judge(const struct judging *how, const struct record *old,
                       const struct record *new)
{
    struct judgement it = {
        .verdict = VERDICT_INCONCLUSIVE, .ratio = NO_ESTIMATE, .total = NO_ESTIMATE};
    double risk = INTERVAL_RISK / fmax(how->cases, 1),
           limit = 1 + how->threshold / 100; /* Bonferroni */
    bool had_time = old && record_has_time(old);
    if (had_time && record_has_time(new) && how->paired)
        estimate_paired(&it, old, new, (struct confidence){risk, how->repeated_looks});
    else if (had_time && record_has_time(new))
        estimate_unpaired(&it, old, new, risk, how->drift);

    if (new->status == CASE_WRONG)
        it.verdict = VERDICT_WRONG;
    else if (new->status == CASE_FAILED || (had_time && !record_has_time(new)))
        it.verdict = VERDICT_UNFINISHED;
    else if (it.ratio.low > limit)
        it.verdict = VERDICT_SLOWER;
    else if (it.total.low > limit)
        it.verdict = VERDICT_SLOWER_IN_TOTAL;
    else if (it.ratio.high < 1 / limit)
        it.verdict = VERDICT_FASTER;
    else if (it.ratio.low >= 1 / limit && it.ratio.high <= limit)
        it.verdict = VERDICT_SAME;
    return it;
}

static const char *const verdict_names[VERDICT_COUNT] = {[VERDICT_FASTER] = "faster",
                                                         [VERDICT_SAME] = "the same",
                                                         [VERDICT_INCONCLUSIVE] = "inconclusive",
                                                         [VERDICT_SLOWER] = "slower",
                                                         [VERDICT_SLOWER_IN_TOTAL] =
                                                             "slower in total",
                                                         [VERDICT_WRONG] = "wrong",
                                                         [VERDICT_UNFINISHED] = "unfinished"};

/* A good verdict waits while the total time looks bad, since stalls take more rounds to be sure of.
 */
bool comparison_is_clear(const void *context, const struct record *old, const struct record *new,
                         int cases)
{
    struct judging how = *(const struct judging *)context;
    how.cases = cases;
    how.repeated_looks = true;
    struct judgement it = judge(&how, old, new);
    if (isnan(it.ratio.value) || it.verdict >= VERDICT_SLOWER)
        return true;
    return it.verdict != VERDICT_INCONCLUSIVE && !(it.total.value > 1 + how.threshold / 100);
}

static struct phrase time_phrase(const struct record *record)
{
    if (record && record->summary.runs > 0 && record->status < CASE_FAILED &&
        !record_has_time(record))
        return phrase("timeout");
    if (record && record->status >= CASE_FAILED)
        return phrase("%s", case_status_names[record->status]);
    return duration_phrase(record ? record->summary.median.value : NAN);
}

static struct phrase ratio_phrase(double ratio)
{
    return ratio > 0.9 && ratio < 1.1 ? phrase("%.3f", ratio) : number_phrase(ratio);
}

static void add_row(struct table *table, const struct record *old, const struct record *new,
                    const struct bench_case *asked, const struct judgement *it, const char *verdict)
{
    char *label = case_label(asked, NULL), *title = case_title(asked, NULL);
    table_row(table,
              (const char *const[]){label, title, time_phrase(old).text, time_phrase(new).text,
                                    number_phrase(it->ratio.value).text,
                                    interval_phrase(it->ratio, ratio_phrase).text,
                                    number_phrase(it->total.value).text, verdict});
    free(label);
    free(title);
}

static void tell_failure(const char *side, const struct record *record)
{
    if (!record || record->status != CASE_FAILED || !*record->reason)
        return;
    char *label = case_label(&record->asked, NULL);
    tell("%s failed on the %s side: %s", label, side, record->reason);
    free(label);
}

struct counts {
    int of_verdict[VERDICT_COUNT];
    int judged, too_few, approximate, undecided;
};

static void print_closing(const struct judging *how, const struct counts *counts)
{
    printf("\nOf %d case%s:", counts->judged, plural(counts->judged));
    for (int verdict = 0, listed = 0; verdict < VERDICT_COUNT; verdict++)
        if (counts->of_verdict[verdict])
            printf("%s %d %s", listed++ ? "," : "", counts->of_verdict[verdict],
                   verdict_names[verdict]);
    printf(".\nThe threshold is %g%%, and the intervals hold for all the cases at once.\n",
           how->threshold);
    if (counts->approximate)
        printf("For %d of them that is approximate, since they come from a summary or from few "
               "trials.\n",
               counts->approximate);
    if (!how->paired)
        printf(
            "They allow for %g%% of drift between invocations; --against sees smaller changes.\n",
            how->drift);
    if (how->repeated_looks && counts->undecided)
        puts("The budget ended before every verdict was clear; raise --budget or --threshold.");
    size_t needed = FEWEST_TRIALS;
    while (how->paired && stats_interval_rank(
                              needed, (struct confidence){.risk = INTERVAL_RISK / how->cases}) == 0)
        needed++;
    if (counts->too_few && !how->repeated_looks)
        tell("warning: %d case%s had too few trials for any verdict; raise --trials to %zu or more",
             counts->too_few, plural(counts->too_few), needed);
}

int comparison_print(const struct results *olds, const struct results *news, struct judging how,
                     enum table_style style)
{
    static const char *const headers[] = {"strategy",  "work",     ">old",
                                          ">new",      ">new/old", ">95% interval",
                                          ">in total", "verdict",  NULL};
    int *old_of = results_match(news, olds);
    bool *matched = must_alloc((size_t)olds->count, sizeof *matched);
    how.cases = 0;
    for (int i = 0; i < news->count; i++) {
        if (old_of[i] >= 0) {
            matched[old_of[i]] = true;
            how.cases++;
        }
    }
    struct table table = {headers};
    struct counts counts = {0};
    for (int i = 0; i < news->count; i++) {
        const struct record *new = &news->records[i],
                            *old = old_of[i] < 0 ? NULL : &olds->records[old_of[i]];
        struct judgement it = judge(&how, old, new);
        bool judged = old || it.verdict >= VERDICT_WRONG;
        counts.of_verdict[it.verdict] += judged;
        counts.judged += judged;
        counts.too_few += isfinite(it.ratio.value) && isnan(it.ratio.low);
        counts.approximate += it.approximate;
        counts.undecided += it.verdict == VERDICT_INCONCLUSIVE && isfinite(it.ratio.value);
        tell_failure("old", old);
        tell_failure("new", new);
        add_row(&table, old, new, &new->asked, &it,
                judged ? verdict_names[it.verdict] : "only in new");
    }
    for (int i = 0; i < olds->count; i++)
        if (!matched[i])
            add_row(&table, &olds->records[i], NULL, &olds->records[i].asked,
                    &(struct judgement){.ratio = NO_ESTIMATE, .total = NO_ESTIMATE}, "only in old");
    free(old_of);
    free(matched);
    table_print(stdout, &table, style);
    if (how.cases)
        print_closing(&how, &counts);
    else
        tell("the two sides have no case in common; measure both with the same options");
    if (counts.of_verdict[VERDICT_SLOWER] || counts.of_verdict[VERDICT_SLOWER_IN_TOTAL] ||
        counts.of_verdict[VERDICT_WRONG])
        return EXIT_BAD_ANSWER;
    return !how.cases                              ? EXIT_USAGE
           : counts.of_verdict[VERDICT_UNFINISHED] ? EXIT_UNFINISHED
                                                   : EXIT_GOOD;
}
