#include "harness/analyse/paired.h"

#include <glib.h>

#include "harness/results/summary.h"
#include "support/program.h"

/* The default budget is shared by all pairs. It is the larger of these two. */
enum { DEFAULT_SECONDS = 25, DEFAULT_SECONDS_A_PAIR = 2 };

/* A case's `pair` is the number of the new case in it. An old case without a partner is a group of
 * its own, which is never measured. */
enum { ONLY_OLD = -1 };

int *paired_match(struct experiment *experiment, int old_count)
{
    const struct record *records = experiment->results.records;
    int new_count = experiment->results.count - old_count;
    g_autofree struct record *old_cases = g_new(struct record, (size_t)old_count);
    for (int i = 0; i < old_count; i++) {
        old_cases[i] = records[new_count + i];
        if (!experiment->plans[new_count + i].served.build)
            g_strlcpy(old_cases[i].asked.workload_name, records->asked.workload_name, MAX_NAME);
        experiment->plans[new_count + i].pair = ONLY_OLD;
    }
    int *old_of =
        results_match(&(struct results){.records = experiment->results.records, .count = new_count},
                      &(struct results){.records = old_cases, .count = old_count});
    for (int i = 0; i < new_count; i++) {
        experiment->plans[i].pair = i + 1;
        if (old_of[i] >= 0)
            experiment->plans[new_count + old_of[i]].pair = i + 1;
    }
    return old_of;
}

/* The default budget is shared, so that what a clear pair does not need goes to the others. It
 * never cuts a pair off before it has had the rounds of a plain benchmark. */
static bool is_over_budget(const struct experiment *experiment, const struct group *pair, int round)
{
    const struct stopping_rule *rule = experiment->rule;
    const struct plan *plans = experiment->plans;
    if (!isnan(rule->budget))
        return rule->budget > 0 &&
               plans[pair->cases[0]].spent + plans[pair->cases[1]].spent >= rule->budget;
    double left = fmax(DEFAULT_SECONDS, DEFAULT_SECONDS_A_PAIR * rule->how.cases);
    for (int i = 0; i < experiment->results.count; i++)
        left -= plans[i].spent;
    return round >= experiment->trials && left <= 0;
}

static bool is_settled(struct experiment *experiment, struct group *pair, int round)
{
    const struct stopping_rule *rule = experiment->rule;
    if (experiment->plans[pair->cases[0]].pair == ONLY_OLD)
        return true;
    if (pair->count == 1)
        return round > 0;
    const struct record *new = &experiment->results.records[pair->cases[0]];
    const struct record *old = &experiment->results.records[pair->cases[1]];
    if (old->status >= CASE_FAILED || new->status >= CASE_FAILED ||
        is_over_budget(experiment, pair, round))
        return true;
    if (!rule->how.repeated_looks)
        return round == experiment->trials;
    if (round == 0 || !group_look_is_due(pair, round))
        return false;
    results_summarise_some(&experiment->results, pair->cases, pair->count);
    return comparison_is_clear(&rule->how, old, new);
}

int paired_measure(struct experiment *experiment, struct stopping_rule rule)
{
    rule.how.cases = 0;
    for (int i = 0; i < experiment->results.count; i++)
        rule.how.cases += experiment->plans[i].pair > 0 && experiment->plans[i].pair != i + 1;
    experiment->is_settled = is_settled;
    experiment->rule = &rule;
    int status = experiment_run(experiment);
    experiment->rule = NULL;
    return !status && experiment->interrupted ? fail(EXIT_UNFINISHED, "interrupted") : status;
}
