#include "harness/analyse/answers.h"

#include <stdlib.h>
#include <string.h>

#include "harness/analyse/explain.h"
#include "harness/base/program.h"
#include "strategies/registry.h"

int fullest_source(const struct results *catalogue, const struct sweep *sweep)
{
    int best = 0, most = 0;
    for (int source = 0;
         source < (int)json_array_size(json_object_get(catalogue->context, "sources")); source++) {
        int count = 0;
        for (const struct record *each = catalogue->records;
             each < catalogue->records + catalogue->count; each++)
            count += each->source == source && sweep_includes(sweep, &each->asked, NULL);
        best = count > most ? source : best;
        most = count > most ? count : most;
    }
    return best;
}

/* Adds a case's label to a sentence. The course's strategies are also described, as in "spec (11
 * threads)". */
static void add_strategy(char **text, const struct record *record, const struct sweep *sweep)
{
    const struct strategy_entry *entry = strategy_find(record->asked.strategy);
    char *label = case_label(&record->asked, sweep->along.axis);
    text_add(text, "%s", label);
    free(label);
    if (entry && entry->groups & GROUP_COURSE && !case_is_baseline(&record->asked))
        text_add(text, " (%s)", entry->key);
}

static double first_ns(const struct record *record)
{
    return record->summary.of_trials[METRIC_FIRST];
}

/* Names the cheapest and the dearest strategy of a sweep that has no axis. It uses only the file
 * that the report's table shows, so that the two agree. */
static char *answer_by_strategy(const struct results *catalogue, const struct sweep *sweep)
{
    const struct record *baseline = NULL, *best = NULL, *worst = NULL, *slowest_start = NULL;
    int source = fullest_source(catalogue, sweep);
    for (const struct record *each = catalogue->records;
         each < catalogue->records + catalogue->count; each++) {
        if (each->source != source || !record_has_time(each) ||
            !sweep_includes(sweep, &each->asked, NULL))
            continue;
        if (case_is_baseline(&each->asked)) {
            baseline = each;
            continue;
        }
        best = best && best->summary.median.value <= each->summary.median.value ? best : each;
        worst = worst && worst->summary.median.value >= each->summary.median.value ? worst : each;
        slowest_start =
            slowest_start && !(first_ns(each) > first_ns(slowest_start)) ? slowest_start : each;
    }
    if (!best || !worst || !slowest_start)
        return NULL;
    char *text = text_format("For %s", sweep->name);
    if (baseline)
        text_add(&text, ", seq takes %s", duration_phrase(baseline->summary.median.value).text);
    text_add(&text, "%s",
             best == worst ? ", "
             : baseline    ? "; the cheapest other way, "
                           : ", the cheapest way, ");
    add_strategy(&text, best, sweep);
    text_add(&text, "%s takes %s", best == worst ? "" : ",",
             duration_phrase(best->summary.median.value).text);
    if (worst != best) {
        text_add(&text, ", and the dearest, ");
        add_strategy(&text, worst, sweep);
        text_add(&text, ", %s", duration_phrase(worst->summary.median.value).text);
    }
    if (isfinite(first_ns(slowest_start))) {
        text_add(&text, ". A first run, start-up included, takes up to %s, for ",
                 duration_phrase(first_ns(slowest_start)).text);
        add_strategy(&text, slowest_start, sweep);
    }
    text_add(&text, ".");
    return text;
}

/* Names the strategy, other than seq, whose time changes by the largest factor along the sweep. */
static char *answer_by_range(const struct curves *curves, const struct sweep *sweep)
{
    const struct point *low = NULL, *high = NULL;
    for (const struct curve *curve = curves->of; curve < curves->of + curves->count; curve++) {
        const struct point *least = NULL, *most = NULL;
        for (const struct point *point = curve->points; point < curve->points + curve->count;
             point++) {
            if (!isfinite(point->y.value) || case_is_baseline(&point->record->asked))
                continue;
            least = least && least->y.value <= point->y.value ? least : point;
            most = most && most->y.value >= point->y.value ? most : point;
        }
        if (least != most &&
            (!low || !high || most->y.value / least->y.value > high->y.value / low->y.value)) {
            low = least;
            high = most;
        }
    }
    if (!low || !high)
        return NULL;
    const struct axis *along = sweep->along.axis;
    char *text = text_format("For %s, ", sweep->name);
    add_strategy(&text, low->record, sweep);
    text_add(&text, " goes from %s (%s) to %s (%s), %s times as long%s.",
             duration_phrase(low->y.value).text, axis_phrase(along, (int)low->x).text,
             duration_phrase(high->y.value).text, axis_phrase(along, (int)high->x).text,
             number_phrase(high->y.value / low->y.value).text,
             sweep->subset == SUBSET_ONE_POOL ? "" : "; no other changes so much");
    return text;
}

/* Names the strategy and the thread count that give the best speed-up. */
static char *answer_by_threads(const struct curves *curves, const struct sweep *sweep)
{
    const struct point *best = NULL;
    for (const struct curve *curve = curves->of; curve < curves->of + curves->count; curve++)
        for (const struct point *point = curve->points; point < curve->points + curve->count;
             point++)
            if (!case_is_baseline(&point->record->asked) &&
                (!best || point->y.value > best->y.value))
                best = point;
    if (!best)
        return NULL;
    char *text = text_format("For %s, the best speed-up is %sx, by ", sweep->name,
                             number_phrase(best->y.value).text);
    add_strategy(&text, best->record, sweep);
    text_add(&text, " on %.0f thread%s.", best->x, plural(best->x));
    return text;
}

/* Names the strategy that spends the largest share of its time on work, and explains the one that
 * spends the smallest. */
static char *answer_by_shares(const struct curves *curves, const struct sweep *sweep)
{
    const struct record *least = NULL, *most = NULL;
    for (const struct curve *curve = curves->of; curve < curves->of + curves->count; curve++) {
        const struct record *record = curve->points->record;
        if (!record_is_explained(record) || case_is_baseline(&record->asked))
            continue;
        double work = record->summary.of_trials[METRIC_SHARES];
        least = least && least->summary.of_trials[METRIC_SHARES] <= work ? least : record;
        most = most && most->summary.of_trials[METRIC_SHARES] >= work ? most : record;
    }
    if (!least || !most)
        return NULL;
    char *text = text_format("For %s, ", sweep->name), *loss = explain_sentence(least);
    add_strategy(&text, most, sweep);
    text_add(&text, " spends %.0f%% of the CPUs' time on the work itself. Under ",
             100 * most->summary.of_trials[METRIC_SHARES]);
    add_strategy(&text, least, sweep);
    text_add(&text, ", %s", loss);
    free(loss);
    return text;
}

/* Says from what size each strategy pays. */
static char *answer_by_crossings(const struct findings *findings, const struct sweep *sweep)
{
    char *text = NULL;
    for (const struct finding *finding = findings->of; finding < findings->of + findings->count;
         finding++) {
        char *sentence = finding->sweep == sweep ? advice_on_size(findings, finding, true) : NULL;
        if (sentence)
            text_add_item(&text, " ", "%s", sentence);
        free(sentence);
    }
    return text;
}

/* Returns the kind of answer that suits the sweep, or NULL if the sweep has too little data. */
static char *answer_sweep(const struct results *catalogue, const struct findings *findings,
                          const struct sweep *sweep)
{
    bool shares = sweep->figures->form == FORM_SHARES;
    if (sweep->crossings->name)
        return answer_by_crossings(findings, sweep);
    if (!sweep->along.axis && !shares)
        return answer_by_strategy(catalogue, sweep);
    struct curves curves = curves_of(catalogue, sweep, sweep->figures->measure);
    char *text;
    if (shares)
        text = answer_by_shares(&curves, sweep);
    else if (sweep->along.axis == &threads_axis)
        text = answer_by_threads(&curves, sweep);
    else
        text = answer_by_range(&curves, sweep);
    free(curves.of);
    return text;
}

char *answer_question(const struct results *catalogue, const struct findings *findings,
                      enum question question)
{
    char *text = text_format("%s", "");
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(catalogue->schema, sweep));) {
        char *sentence = sweep->question == question && sweep->role != ROLE_FOLDED
                             ? answer_sweep(catalogue, findings, sweep)
                             : NULL;
        if (sentence)
            text_add_item(&text, " ", "%s", sentence);
        if (sentence && sweep->remark)
            text_add(&text, " %s", sweep->remark);
        free(sentence);
    }
    return text;
}
