#include "harness/analyse/verdict.h"

#include <limits.h>
#include <stdlib.h>

#include "harness/base/program.h"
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
        stretched_ratio(old->summary.mean, new->summary.mean, risk, (int)trials - 1), drift);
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
    struct judgement it = {.verdict = INCONCLUSIVE, .ratio = NO_ESTIMATE, .total = NO_ESTIMATE};
    double risk = INTERVAL_RISK / fmax(how->cases, 1),
           limit = 1 + how->threshold / 100; /* Bonferroni */
    bool had_time = old && record_has_time(old);
    if (had_time && record_has_time(new) && how->paired)
        estimate_paired(&it, old, new, (struct confidence){risk, how->repeated_looks});
    else if (had_time && record_has_time(new))
        estimate_unpaired(&it, old, new, risk, how->drift);

    if (new->status == CASE_WRONG)
        it.verdict = WRONG;
    else if (new->status == CASE_FAILED || (had_time && !record_has_time(new)))
        it.verdict = UNFINISHED;
    else if (it.ratio.low > limit)
        it.verdict = SLOWER;
    else if (it.total.low > limit)
        it.verdict = SLOWER_IN_TOTAL;
    else if (it.ratio.high < 1 / limit)
        it.verdict = FASTER;
    else if (it.ratio.low >= 1 / limit && it.ratio.high <= limit)
        it.verdict = SAME;
    return it;
}
