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
            count += each->source == source && sweep_includes(sweep, &each->asked);
        best = count > most ? source : best;
        most = count > most ? count : most;
    }
    return best;
}

/* "spec (11 threads)". */
static struct phrase who(const struct record *record, const struct sweep *sweep)
{
    const struct strategy_entry *entry = strategy_find(record->asked.strategy);
    char *label = case_label(&record->asked, sweep->along.axis);
    bool has_words = entry && entry->groups & GROUP_COURSE && !case_is_baseline(&record->asked);
    struct phrase words = has_words ? phrase("%s (%s)", label, entry->key) : phrase("%s", label);
    free(label);
    return words;
}

static double first_ns(const struct record *record)
{
    return record->summary.of_trials[METRIC_FIRST];
}

/* For a sweep with no axis, from the one invocation that the table shows. */
static char *answer_by_strategy(const struct results *catalogue, const struct sweep *sweep)
{
    const struct record *baseline = NULL, *best = NULL, *worst = NULL, *latest = NULL;
    int source = fullest_source(catalogue, sweep);
    for (const struct record *each = catalogue->records;
         each < catalogue->records + catalogue->count; each++) {
        if (each->source != source || !record_has_time(each) ||
            !sweep_includes(sweep, &each->asked))
            continue;
        if (case_is_baseline(&each->asked)) {
            baseline = each;
            continue;
        }
        best = best && best->summary.median.value <= each->summary.median.value ? best : each;
        worst = worst && worst->summary.median.value >= each->summary.median.value ? worst : each;
        latest = latest && !(first_ns(each) > first_ns(latest)) ? latest : each;
    }
    if (!best || !worst || !latest)
        return NULL;
    char *text = text_extend(NULL, "For ", sweep->name);
    if (baseline)
        text =
            text_extend(text, ", seq takes ", duration_phrase(baseline->summary.median.value).text);
    text = text_extend(text,
                       best == worst ? ", "
                       : baseline    ? "; the cheapest other way, "
                                     : ", the cheapest way, ",
                       who(best, sweep).text);
    text = text_extend(text, best == worst ? " takes " : ", takes ",
                       duration_phrase(best->summary.median.value).text);
    if (worst != best)
        text = text_extend(text_extend(text, ", and the dearest, ", who(worst, sweep).text), ", ",
                           duration_phrase(worst->summary.median.value).text);
    if (isfinite(first_ns(latest)))
        text = text_extend(text_extend(text, ". A first run, start-up included, takes up to ",
                                       duration_phrase(first_ns(latest)).text),
                           ", for ", who(latest, sweep).text);
    return text_extend(text, ".", "");
}

/* The curve that spans the most, among those of the strategies other than seq. */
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
    return must_format("For %s, %s goes from %s (%s) to %s (%s), %s times as long%s.", sweep->name,
                       who(low->record, sweep).text, duration_phrase(low->y.value).text,
                       axis_phrase(along, (int)low->x).text, duration_phrase(high->y.value).text,
                       axis_phrase(along, (int)high->x).text,
                       number_phrase(high->y.value / low->y.value).text,
                       sweep->who == WHO_ONE_POOL ? "" : "; no other changes so much");
}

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
    return must_format("For %s, the best speed-up is %sx, by %s on %.0f thread%s.", sweep->name,
                       number_phrase(best->y.value).text, who(best->record, sweep).text, best->x,
                       plural(best->x));
}

/* The strategies with the least work in their time, and the most. */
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
    char *loss = explain_sentence(least);
    char *text =
        must_format("For %s, %s spends %.0f%% of the CPUs' time on the work itself. Under %s, %s",
                    sweep->name, who(most, sweep).text,
                    100 * most->summary.of_trials[METRIC_SHARES], who(least, sweep).text, loss);
    free(loss);
    return text;
}

static char *answer_by_crossings(const struct findings *findings, const struct sweep *sweep)
{
    char *text = NULL;
    for (const struct finding *it = findings->of; it < findings->of + findings->count; it++) {
        char *sentence = it->sweep == sweep ? advice_on_size(findings, it, true) : NULL;
        if (sentence)
            text = text_extend(text, text ? " " : "", sentence);
        free(sentence);
    }
    return text;
}

static char *answer_sweep(const struct results *catalogue, const struct findings *findings,
                          const struct sweep *sweep)
{
    bool shares = sweep->figures->form == FORM_SHARES;
    if (sweep->crossings->name)
        return answer_by_crossings(findings, sweep);
    if (!sweep->along.axis && !shares)
        return answer_by_strategy(catalogue, sweep);
    struct curves curves = curves_of(catalogue, sweep, sweep->figures->measure);
    char *text = (shares                               ? answer_by_shares
                  : sweep->along.axis == &threads_axis ? answer_by_threads
                                                       : answer_by_range)(&curves, sweep);
    free(curves.of);
    return text;
}

char *answer_question(const struct results *catalogue, const struct findings *findings,
                      enum question question)
{
    char *text = must_format("%s", "");
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(catalogue->schema, sweep));) {
        char *sentence = sweep->question == question && sweep->role != ROLE_FOLDED
                             ? answer_sweep(catalogue, findings, sweep)
                             : NULL;
        if (sentence)
            text = text_extend(text, *text ? " " : "", sentence);
        if (sentence && sweep->remark)
            text = text_extend(text, " ", sweep->remark);
        free(sentence);
    }
    return text;
}
