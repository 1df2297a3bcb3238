#include "harness/analyse/compare.h"

#include "harness/results/overview.h"
#include "harness/results/ratio.h"
#include "support/program.h"

/* Estimates the ratio of two times from different invocations. It has three independent errors,
 * which in logarithms add as squares: one for each time, and the drift of the machine's speed. */
static struct estimate unpaired_ratio(double old, double old_error, double new, double new_error,
                                      double drift)
{
    double factor = exp(hypot(hypot(old_error, new_error), log1p(drift / 100)));
    return (struct estimate){new / old, new / old / factor, new / old *factor};
}

static double error_below(struct estimate time)
{
    return log(time.value / time.low);
}

static double error_either_way(struct estimate time)
{
    return fmax(error_below(time), log(time.high / time.value));
}

/* The upper end of a mean's interval allows for stalls that were never seen. Those are no reason to
 * excuse a build for the stalls that were, so a mean's error is taken from the lower end. */
static void estimate_unpaired(struct judgement *judgement, const struct summary *old,
                              const struct summary *new, double drift)
{
    judgement->ratio = unpaired_ratio(old->median.value, error_either_way(old->median),
                                      new->median.value, error_either_way(new->median), drift);
    judgement->total = unpaired_ratio(old->mean.value, error_below(old->mean), new->mean.value,
                                      error_below(new->mean), drift);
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
    /* Paired cases share the risk, so that all their intervals hold at once (Bonferroni). */
    double risk = INTERVAL_RISK / fmax(how->cases, 1);
    double limit = 1 + how->threshold / 100;
    bool had_time = old && record_has_time(old);
    if (had_time && record_has_time(new) && how->paired)
        estimate_paired(&judgement, old, new,
                        (struct confidence){.risk = risk, .repeated_looks = how->repeated_looks});
    else if (had_time && record_has_time(new))
        estimate_unpaired(&judgement, &old->summary, &new->summary, how->drift);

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
    g_autofree char *label = case_label(asked, NULL), *title = case_title(asked, NULL);
    table_row(table,
              (const char *const[]){label, title, time_phrase(old).text, time_phrase(new).text,
                                    number_phrase(judgement->ratio.value).text,
                                    interval_phrase(judgement->ratio, ratio_phrase).text,
                                    number_phrase(judgement->total.value).text, verdict});
}

static void tell_failure(const char *side, const struct record *record)
{
    if (!record || record->status < CASE_FAILED || !*record->reason)
        return;
    g_autofree char *label = case_label(&record->asked, NULL);
    tell("%s %s on the %s side: %s", label, record->status == CASE_WRONG ? "is wrong" : "failed",
         side, record->reason);
}

/* What the lines below the table need to know about the cases. */
struct counts {
    int of_verdict[VERDICT_COUNT];
    int judged, too_few, undecided;
    int unsure;         /* cases that are not shown to be slower, but may be */
    int untimed;        /* those of them whose old side has no time, which no budget would cure */
    double most_missed; /* the largest ratio at which a case would not have been called slower */
};

static void print_closing(const struct judging *how, const struct counts *counts)
{
    printf("\nOf %d case%s:", counts->judged, plural(counts->judged));
    for (int verdict = 0, listed = 0; verdict < VERDICT_COUNT; verdict++)
        if (counts->of_verdict[verdict])
            printf("%s %d %s", listed++ ? "," : "", counts->of_verdict[verdict],
                   verdict_names[verdict]);
    printf(".\nThe threshold is %g%%, and the intervals ", how->threshold);
    if (how->paired)
        puts("hold for all the cases at once.");
    else
        printf("allow for %g%% of drift between invocations.\n", how->drift);
    if (!how->paired && counts->most_missed > 1)
        printf(
            "So this comparison could have missed a slowdown of up to %.0f%%. To see smaller ones, "
            "measure\nin turns: compare OLD.c NEW.c, compare --against OLD_BENCH, or program ./OLD "
            "./NEW.\n",
            ceil(100 * (counts->most_missed - 1)));
    if (how->repeated_looks &&
        (how->is_strict ? counts->unsure > counts->untimed : counts->undecided))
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
    g_autofree bool *matched = g_new0(bool, (size_t)olds->count);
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
        counts.untimed += old && judgement.verdict < VERDICT_SLOWER && !record_has_time(old);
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
