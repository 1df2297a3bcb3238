#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/breakeven.h"
#include "harness/base/program.h"
#include "strategies/registry.h"

static const double DOUBTFUL_FACTOR = 2;

struct adviser {
    FILE *out;
    enum table_style style;
    int said;
};

__attribute__((format(printf, 2, 3))) static void say(struct adviser *adviser, const char *format,
                                                      ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    va_end(arguments);
    put_list_item(adviser->out, text, adviser->style);
    adviser->said++;
    free(text);
}

static char *label_of(const struct finding *finding)
{
    return case_label(&finding->asked, finding->sweep->along.axis);
}

static void advise_on_cost(struct adviser *adviser, const struct findings *findings)
{
    const struct finding *baseline = NULL, *cheapest = NULL, *dearest = NULL;
    for (const struct finding *it = findings->of; it < findings->of + findings->count; it++) {
        if (!isfinite(it->hot.value))
            continue;
        if (case_is_baseline(&it->asked)) {
            baseline = it;
            continue;
        }
        cheapest = cheapest && cheapest->hot.value <= it->hot.value ? cheapest : it;
        dearest = dearest && dearest->hot.value >= it->hot.value ? dearest : it;
    }
    if (!baseline || !cheapest || !dearest)
        return;
    char *cheap = label_of(cheapest), *dear = label_of(dearest);
    say(adviser, "For %s, seq takes %s. The cheapest other way, %s, takes %s.",
        baseline->sweep->name, duration_phrase(baseline->hot.value).text, cheap,
        duration_phrase(cheapest->hot.value).text);
    if (cheapest->cold.value > 2 * cheapest->hot.value)
        say(adviser,
            "That is while it is kept busy. After %s idle a run of %s takes %s, so work that comes "
            "in bursts must be larger to pay.",
            duration_phrase(cheapest->gap_ns).text, cheap,
            duration_phrase(cheapest->cold.value).text);
    if (dearest != cheapest)
        say(adviser, "The dearest is %s, at %s a run.", dear,
            duration_phrase(dearest->hot.value).text);
    free(cheap);
    free(dear);
}

static int earliest_first(const void *left, const void *right)
{
    const struct finding *a = *(const struct finding *const *)left;
    const struct finding *b = *(const struct finding *const *)right;
    return a->at.value != b->at.value ? (a->at.value < b->at.value ? -1 : 1) : (a > b) - (a < b);
}

static struct phrase doubt_phrase(const struct finding *it)
{
    if (isinf(it->at.high))
        return phrase(" (unclear)");
    if (it->at.high > DOUBTFUL_FACTOR * it->at.value)
        return phrase(" (or as late as %s)", finding_value(it, it->at.high).text);
    return phrase("%s",
                  isnan(it->fourfold.value) || finding_confirmed(it) ? "" : " (not confirmed)");
}

/* " pays from about 86 grids" for the first of a list, and " from 86" for the others. */
static struct phrase point_phrase(const struct finding *it, bool first)
{
    bool pays = isfinite(it->at.value);
    const char *verb = !first ? (pays ? "from" : "not by")
                       : pays ? (isfinite(it->at.high) ? "pays from about" : "may pay from about")
                              : "does not pay by";
    if (it->at.value == it->first_tried)
        verb = first ? "pays from the least tried," : "from the least tried,";
    const char *unit = first ? it->crossing->unit : NULL;
    return phrase("%s %s%s%s%s", verb, finding_value(it, pays ? it->at.value : it->tried).text,
                  unit ? " " : "", unit ? unit : "", pays ? doubt_phrase(it).text : "");
}

char *advice_on_size(const struct findings *findings, const struct finding *first, bool brief)
{
    if (!first->crossing || first->crossing->measure != MEASURE_SPEEDUP ||
        first->first_tried == first->tried)
        return NULL;
    for (const struct finding *earlier = findings->of; earlier < first; earlier++)
        if (findings_alike(earlier, first))
            return NULL;
    const struct finding **alike = must_alloc((size_t)findings->count, sizeof(struct finding *));
    size_t count = 0;
    for (const struct finding *it = first; it < findings->of + findings->count; it++)
        if (findings_alike(it, first))
            alike[count++] = it;
    qsort(alike, count, sizeof(struct finding *), earliest_first);
    char *text =
        text_extend(NULL, "For ",
                    first->asked.workload->name ? first->sweep->name : first->asked.workload_name);
    if (*first->asked.params)
        text = text_extend(text, " with ", first->asked.params);
    for (size_t i = 0; i < count; i++) {
        const struct strategy_entry *entry = strategy_find(alike[i]->asked.strategy);
        if (brief && i > 0 && entry && !(entry->groups & GROUP_COURSE))
            continue;
        char *label = label_of(alike[i]);
        text = text_extend(text_extend(text, i ? ", " : ": ", label), " ",
                           point_phrase(alike[i], i == 0).text);
        free(label);
    }
    if (alike[0]->at.high == alike[0]->first_tried)
        text = text_extend(text, ".", "");
    else if (isfinite(alike[0]->at.high))
        text = text_extend(text, ". ",
                           phrase("Below about %s of work a run, stay with seq.",
                                  duration_phrase(alike[0]->work_ns).text)
                               .text);
    else
        text = text_extend(text, ". ",
                           "Nothing clearly beat seq in the range tried, so stay with it.");
    free(alike);
    return text;
}

void advice_print(FILE *out, const struct findings *findings, enum table_style style)
{
    struct adviser adviser = {.out = out, .style = style};
    fputs(style == TABLE_HTML ? "<ul>\n" : "", out);
    advise_on_cost(&adviser, findings);
    for (const struct finding *it = findings->of; it < findings->of + findings->count; it++) {
        char *text = advice_on_size(findings, it, false);
        if (text)
            say(&adviser, "%s", text);
        free(text);
    }
    if (findings->cpus == 1)
        say(&adviser,
            "With one CPU, threads can only take turns: more CPUs are needed for any to pay.");
    if (!adviser.said)
        say(&adviser, "No advice: it needs a strategy timed beside seq at several sizes.");
    fputs(style == TABLE_HTML ? "</ul>\n" : "", out);
}
