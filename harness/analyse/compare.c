#include "harness/analyse/compare.h"

#include <limits.h>
#include <stdlib.h>

#include "harness/results/overview.h"
#include "harness/results/ratio.h"
#include "support/program.h"

/* Ranking needs memory for every pair of trials, and more trials than this would add little. */
enum { MOST_RANKED_TRIALS = 1000 };

static size_t list_medians(const struct record *record, double *medians)
{
    size_t count = 0;
    for (; count < (size_t)record->trial_count && count < MOST_RANKED_TRIALS; count++)
        medians[count] = record->trials[count].median_ns;
    return count;
}

/* Estimates the ratio of two unpaired cases from the ranks of their trials' medians. There is no
 * estimate if either has too few trials, or a time-out. */
static struct estimate ranked_ratio(const struct record *old, const struct record *new, double risk)
{
    double olds[MOST_RANKED_TRIALS], news[MOST_RANKED_TRIALS];
    size_t old_count = list_medians(old, olds), new_count = list_medians(new, news);
    if (old_count < FEWEST_TRIALS || new_count < FEWEST_TRIALS ||
        old->summary.timeouts + new->summary.timeouts > 0)
        return NO_ESTIMATE;
    double *scratch = must_alloc(old_count * new_count, sizeof *scratch);
    struct estimate ratio = stats_factor(news, new_count, olds, old_count, risk, scratch);
    free(scratch);
    double value = new->summary.median.value / old->summary.median.value;
    return isnan(ratio.low)
               ? ratio
               : (struct estimate){value, fmin(ratio.low, value), fmax(ratio.high, value)};
}

/* Estimates the ratio from nothing but two 95% intervals. Their errors are independent, so in
 * logarithms they add as squares. The sum is then stretched from 95% to the wanted risk. The widths
 * are themselves uncertain, so the stretch uses Student's t with `degrees` of freedom. */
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

/* Widens the interval by a further independent error: the machine's speed may have changed by
 * `percent` between the two invocations. */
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

static void estimate_unpaired(struct judgement *judgement, const struct record *old,
                              const struct record *new, double risk, double drift)
{
    double trials = fmax(fmin(old->summary.trials, new->summary.trials), FEWEST_TRIALS);
    judgement->ratio = ranked_ratio(old, new, risk);
    if (isnan(judgement->ratio.low)) {
        /* The width of a median's interval depends only on the trials near the middle, so it has
         * few degrees of freedom. */
        judgement->ratio = stretched_ratio(old->summary.median, new->summary.median, risk,
                                           (int)(2 * sqrt(trials)));
        judgement->approximate = !isnan(judgement->ratio.low);
    }
    /* The rank method assumes that both builds scatter alike, which may not be so. Its interval is
     * therefore never allowed to be narrower than the medians' own intervals imply. */
    struct estimate narrowest =
        stretched_ratio(old->summary.median, new->summary.median, risk, INT_MAX);
    judgement->ratio.low = fmin(judgement->ratio.low, narrowest.low);
    judgement->ratio.high = fmax(judgement->ratio.high, narrowest.high);
    judgement->ratio = with_drift(judgement->ratio, drift);
    judgement->total = with_drift(
        stretched_ratio(measured_mean(old), measured_mean(new), risk, (int)trials - 1), drift);
    /* A total that lies within the interval of the medians' ratio is no evidence of stalls, so it
     * must not fail a case that the medians would pass. */
    if (judgement->total.value <= judgement->ratio.high)
        judgement->total.low = fmin(judgement->total.low, judgement->ratio.low);
}

static void estimate_paired(struct judgement *judgement, const struct record *old,
                            const struct record *new, struct confidence confidence)
{
    judgement->ratio = ratio_of_medians(new, old, confidence);
    /* The interval of the totals is valid for a single look. With repeated looks, the look after n
     * rounds gets FEWEST_TRIALS / (n (n + 1)) of the risk, and those fractions add up to 1. */
    double n = fmax(new->trial_count, FEWEST_TRIALS);
    judgement->total = ratio_of_totals(
        new, old,
        confidence.risk * (confidence.repeated_looks ? (double)FEWEST_TRIALS / (n * (n + 1)) : 1));
}

struct judgement judge(const struct judging *how, const struct record *old,
                       const struct record *new)
{
    struct judgement judgement = {
        .verdict = VERDICT_INCONCLUSIVE, .ratio = NO_ESTIMATE, .total = NO_ESTIMATE};
    /* The cases share the risk, so that all their intervals hold at once (Bonferroni). */
    double risk = INTERVAL_RISK / fmax(how->cases, 1);
    double limit = 1 + how->threshold / 100;
    bool had_time = old && record_has_time(old);
    if (had_time && record_has_time(new) && how->paired)
        estimate_paired(&judgement, old, new,
                        (struct confidence){.risk = risk, .repeated_looks = how->repeated_looks});
    else if (had_time && record_has_time(new))
        estimate_unpaired(&judgement, old, new, risk, how->drift);

    if (new->status == CASE_WRONG)
        judgement.verdict = VERDICT_WRONG;
    else if (new->status == CASE_FAILED || (had_time && !record_has_time(new)))
        judgement.verdict = VERDICT_UNFINISHED;
    else if (judgement.ratio.low > limit)
        judgement.verdict = VERDICT_SLOWER;
    else if (judgement.total.low > limit)
        judgement.verdict = VERDICT_SLOWER_IN_TOTAL;
    else if (judgement.ratio.high < 1 / limit)
        judgement.verdict = VERDICT_FASTER;
    else if (judgement.ratio.low >= 1 / limit && judgement.ratio.high <= limit)
        judgement.verdict = VERDICT_SAME;
    return judgement;
}

static const char *const verdict_names[VERDICT_COUNT] = {[VERDICT_FASTER] = "faster",
                                                         [VERDICT_SAME] = "the same",
                                                         [VERDICT_INCONCLUSIVE] = "inconclusive",
                                                         [VERDICT_SLOWER] = "slower",
                                                         [VERDICT_SLOWER_IN_TOTAL] =
                                                             "slower in total",
                                                         [VERDICT_WRONG] = "wrong",
                                                         [VERDICT_UNFINISHED] = "unfinished"};

/* A passing verdict is not clear while the total time is over the threshold, because stalls take
 * more rounds to confirm than a slower median does. */
bool comparison_is_clear(const struct judging *how, const struct record *old,
                         const struct record *new)
{
    struct judgement judgement = judge(how, old, new);
    /* Until the typical run has an interval, a plain slowdown would be put down to stalls. */
    if (judgement.verdict == VERDICT_SLOWER_IN_TOTAL && isnan(judgement.ratio.low))
        return false;
    if (isnan(judgement.ratio.value) || judgement.verdict >= VERDICT_SLOWER)
        return true;
    /* A strict comparison asks only whether the new side is slower. */
    bool is_no_slower = how->is_strict && judgement.ratio.high <= 1 + how->threshold / 100;
    return (judgement.verdict != VERDICT_INCONCLUSIVE || is_no_slower) &&
           !(judgement.total.value > 1 + how->threshold / 100);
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
                    const struct bench_case *asked, const struct judgement *judgement,
                    const char *verdict)
{
    char *label = case_label(asked, NULL), *title = case_title(asked, NULL);
    table_row(table,
              (const char *const[]){label, title, time_phrase(old).text, time_phrase(new).text,
                                    number_phrase(judgement->ratio.value).text,
                                    interval_phrase(judgement->ratio, ratio_phrase).text,
                                    number_phrase(judgement->total.value).text, verdict});
    free(label);
    free(title);
}

static void tell_failure(const char *side, const struct record *record)
{
    if (!record || record->status < CASE_FAILED || !*record->reason)
        return;
    char *label = case_label(&record->asked, NULL);
    tell("%s %s on the %s side: %s", label, record->status == CASE_WRONG ? "is wrong" : "failed",
         side, record->reason);
    free(label);
}

/* What the lines below the table need to know about the cases. */
struct counts {
    int of_verdict[VERDICT_COUNT];
    int judged, too_few, approximate, undecided;
    int unsure;         /* cases that are not shown to be slower, but may be */
    double most_missed; /* the largest ratio at which a case would not have been called slower */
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
        printf("They allow for %g%% of drift between invocations.\n", how->drift);
    if (!how->paired && counts->most_missed > 1)
        printf(
            "So this comparison could have missed a slowdown of up to %.0f%%. To see smaller ones, "
            "measure\nin turns: compare ./OLD.so ./NEW.so, or compare --against OLD_BENCH.\n",
            ceil(100 * (counts->most_missed - 1)));
    if (how->repeated_looks && (how->is_strict ? counts->unsure : counts->undecided))
        puts("The budget ended before every verdict was clear; raise --budget or --threshold.");
    size_t needed = FEWEST_TRIALS;
    while (how->paired && stats_interval_rank(
                              needed, (struct confidence){.risk = INTERVAL_RISK / how->cases}) == 0)
        needed++;
    if (counts->too_few && !how->repeated_looks)
        tell("warning: %d case%s had too few trials for any verdict; raise --trials to %zu or more",
             counts->too_few, plural(counts->too_few), needed);
}

int comparison_print(const struct comparison *sides, struct judging how, enum table_style style)
{
    static const char *const headers[] = {"strategy",  "work",     ">old",
                                          ">new",      ">new/old", ">95% interval",
                                          ">in total", "verdict",  NULL};
    const struct results *olds = &sides->old, *news = &sides->new;
    const int *old_of = sides->old_of;
    bool *matched = must_alloc((size_t)olds->count, sizeof *matched);
    how.cases = 0;
    for (int i = 0; i < news->count; i++) {
        if (old_of[i] >= 0) {
            matched[old_of[i]] = true;
            how.cases++;
        }
    }
    struct table table = {.headers = headers};
    struct counts counts = {0};
    for (int i = 0; i < news->count; i++) {
        const struct record *new = &news->records[i],
                            *old = old_of[i] < 0 ? NULL : &olds->records[old_of[i]];
        struct judgement judgement = judge(&how, old, new);
        bool judged = old || judgement.verdict >= VERDICT_WRONG;
        counts.of_verdict[judgement.verdict] += judged;
        counts.judged += judged;
        counts.too_few += isfinite(judgement.ratio.value) && isnan(judgement.ratio.low);
        counts.unsure += old && judgement.verdict < VERDICT_SLOWER &&
                         !(judgement.ratio.high <= 1 + how.threshold / 100);
        counts.approximate += judgement.approximate;
        counts.undecided +=
            judgement.verdict == VERDICT_INCONCLUSIVE && isfinite(judgement.ratio.value);
        counts.most_missed =
            fmax(counts.most_missed,
                 (1 + how.threshold / 100) * judgement.ratio.value / judgement.ratio.low);
        tell_failure("old", old);
        tell_failure("new", new);
        add_row(&table, old, new, &new->asked, &judgement,
                judged ? verdict_names[judgement.verdict] : "only in new");
    }
    for (int i = 0; i < olds->count; i++)
        if (!matched[i])
            add_row(&table, &olds->records[i], NULL, &olds->records[i].asked,
                    &(struct judgement){.ratio = NO_ESTIMATE, .total = NO_ESTIMATE}, "only in old");
    free(matched);
    table_print(stdout, &table, style);
    if (how.cases)
        print_closing(&how, &counts);
    else
        tell("the two sides have no case in common; measure both with the same options");
    if (counts.of_verdict[VERDICT_SLOWER] || counts.of_verdict[VERDICT_SLOWER_IN_TOTAL] ||
        counts.of_verdict[VERDICT_WRONG])
        return EXIT_BAD_ANSWER;
    if (!how.cases)
        return EXIT_USAGE;
    return counts.of_verdict[VERDICT_UNFINISHED] || (how.is_strict && counts.unsure)
               ? EXIT_UNFINISHED
               : EXIT_GOOD;
}
