#include "harness/analyse/compare.h"

#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/results/overview.h"

static const char *const verdict_names[VERDICT_COUNT] = {[FASTER] = "faster",
                                                         [SAME] = "the same",
                                                         [INCONCLUSIVE] = "inconclusive",
                                                         [SLOWER] = "slower",
                                                         [SLOWER_IN_TOTAL] = "slower in total",
                                                         [WRONG] = "wrong",
                                                         [UNFINISHED] = "unfinished"};

/* A good verdict waits while the total time looks bad, since stalls take more rounds to be sure of.
 */
bool comparison_is_clear(const void *context, const struct record *old, const struct record *new,
                         int cases)
{
    struct judging how = *(const struct judging *)context;
    how.cases = cases;
    how.repeated_looks = true;
    struct judgement it = judge(&how, old, new);
    if (isnan(it.ratio.value) || it.verdict >= SLOWER)
        return true;
    return it.verdict != INCONCLUSIVE && !(it.total.value > 1 + how.threshold / 100);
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
        bool judged = old || it.verdict >= WRONG;
        counts.of_verdict[it.verdict] += judged;
        counts.judged += judged;
        counts.too_few += isfinite(it.ratio.value) && isnan(it.ratio.low);
        counts.approximate += it.approximate;
        counts.undecided += it.verdict == INCONCLUSIVE && isfinite(it.ratio.value);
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
    if (counts.of_verdict[SLOWER] || counts.of_verdict[SLOWER_IN_TOTAL] || counts.of_verdict[WRONG])
        return EXIT_BAD_ANSWER;
    return !how.cases ? EXIT_USAGE : counts.of_verdict[UNFINISHED] ? EXIT_UNFINISHED : EXIT_GOOD;
}
