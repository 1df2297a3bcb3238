#include "harness/analyse/compare.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/results/overview.h"
#include "harness/results/summary.h"

enum verdict { FASTER, SAME, INCONCLUSIVE, SLOWER, WRONG, UNFINISHED, VERDICT_COUNT };

static const char *const verdict_names[] = {"faster", "the same", "inconclusive",
                                            "slower", "wrong",    "unfinished"};

/* The z beyond which, on either side, a normal variable lies with this chance. */
static double normal_bound(double risk)
{
    double low = 0, high = 40;
    while (high - low > 1e-9)
        *(erfc((low + high) / 2 / sqrt(2)) > risk ? &low : &high) = (low + high) / 2;
    return low;
}

/* A summary holds only its 95% interval, so that is stretched to the risk as a normal one would be.
 * The two sides' errors and the drift are independent, and add as squares, in logarithms. */
static struct estimate unpaired_ratio(struct estimate old, struct estimate new, double risk,
                                      double drift)
{
    double stretch = normal_bound(risk) / normal_bound(INTERVAL_RISK),
           ratio = new.value / old.value;
    double down = hypot(log(new.value / new.low), log(old.high / old.value)) * stretch;
    double up = hypot(log(new.high / new.value), log(old.value / old.low)) * stretch;
    double moved = log1p(drift / 100);
    return (struct estimate){ratio, ratio / exp(hypot(down, moved)), ratio * exp(hypot(up, moved))};
}

static enum verdict judge(const struct record *old, const struct record *new, struct estimate ratio,
                          double threshold)
{
    if (new->status == CASE_WRONG)
        return WRONG;
    if (old ? record_has_time(old) && !record_has_time(new) : new->status == CASE_FAILED)
        return UNFINISHED;
    double limit = 1 + threshold / 100;
    if (ratio.low > limit)
        return SLOWER;
    if (ratio.high < 1 / limit)
        return FASTER;
    return ratio.low >= 1 / limit && ratio.high <= limit ? SAME : INCONCLUSIVE;
}

static struct phrase time_phrase(const struct record *record)
{
    if (record && !record_has_time(record))
        return phrase("%s",
                      record->status == CASE_OK ? "timeout" : case_status_names[record->status]);
    return duration_phrase(record ? record->summary.median.value : NAN);
}

static void add_row(struct table *table, const struct record *old, const struct record *new,
                    const struct bench_case *asked, struct estimate ratio, const char *verdict)
{
    char *label = case_label(asked, NULL), *title = case_title(asked, NULL);
    table_row(table, (const char *const[]){label, title, time_phrase(old).text,
                                           time_phrase(new).text, number_phrase(ratio.value).text,
                                           interval_phrase(ratio, number_phrase).text, verdict});
    free(label);
    free(title);
}

static void print_closing(const struct comparison *comparison, const int *tally)
{
    int judged = 0;
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        judged += tally[verdict];
    printf("\nOf %d case%s:", judged, plural(judged));
    for (int verdict = 0, listed = 0; verdict < VERDICT_COUNT; verdict++)
        if (tally[verdict])
            printf("%s %d %s", listed++ ? "," : "", tally[verdict], verdict_names[verdict]);
    printf(".\nThe threshold is %g%%, and the intervals hold for all the cases at once.\n",
           comparison->threshold);
    if (!comparison->paired)
        printf(
            "They allow for %g%% of drift between invocations; --against sees smaller changes.\n",
            comparison->drift);
}

int comparison_print(const struct comparison *comparison, enum table_style style)
{
    static const char *const headers[] = {"strategy", "work",          ">old",    ">new",
                                          ">new/old", ">95% interval", "verdict", NULL};
    static const struct estimate unknown = {NAN, NAN, NAN};
    const struct results *olds = comparison->old, *news = comparison->new;
    int shared = 0, too_few = 0, tally[VERDICT_COUNT] = {0};
    int *old_of = results_match(news, olds);
    bool *matched = must_alloc((size_t)olds->count, sizeof *matched);
    for (int i = 0; i < news->count; i++) {
        if (old_of[i] >= 0) {
            matched[old_of[i]] = true;
            shared++;
        }
    }
    double risk = INTERVAL_RISK / fmax(shared, 1); /* Bonferroni */

    struct table table = {headers};
    for (int i = 0; i < news->count; i++) {
        const struct record *new = &news->records[i],
                            *old = old_of[i] < 0 ? NULL : &olds->records[old_of[i]];
        struct estimate ratio = unknown;
        if (old && record_has_time(old) && record_has_time(new))
            ratio = comparison->paired ? record_ratio(new, old, risk)
                                       : unpaired_ratio(old->summary.median, new->summary.median,
                                                        risk, comparison->drift);
        enum verdict verdict = judge(old, new, ratio, comparison->threshold);
        too_few += isfinite(ratio.value) && isnan(ratio.low);
        bool judged = old || verdict >= WRONG;
        tally[verdict] += judged;
        add_row(&table, old, new, &new->asked, ratio,
                judged ? verdict_names[verdict] : "only in new");
    }
    for (int i = 0; i < olds->count; i++)
        if (!matched[i])
            add_row(&table, &olds->records[i], NULL, &olds->records[i].asked, unknown,
                    "only in old");
    free(old_of);
    free(matched);
    table_print(stdout, &table, style);
    if (shared)
        print_closing(comparison, tally);
    else
        tell("the two sides have no case in common; measure both with the same options");
    size_t needed = FEWEST_TRIALS;
    while (comparison->paired && stats_interval_rank(needed, risk) == 0)
        needed++;
    if (too_few)
        tell("warning: %d case%s had too few trials for any verdict; raise --trials to %zu or more",
             too_few, plural(too_few), needed);
    if (tally[SLOWER] || tally[WRONG])
        return EXIT_BAD_ANSWER;
    return !shared ? EXIT_USAGE : tally[UNFINISHED] ? EXIT_UNFINISHED : EXIT_GOOD;
}
