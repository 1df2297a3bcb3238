#include "harness/analyse/conclusions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/wording.h"
#include "harness/results/overview.h"
#include "strategies/registry.h"
#include "support/program.h"

/* OpenMP comes with the compiler and is the most widely known pool, so the advice speaks of it
 * wherever it will do. Likewise, the course's design stands for all that make new threads. */
static const char FAMILIAR_POOL[] = "omp", FAMILIAR_NEW_THREADS[] = "spec";

/* The advice mentions the upper end of a point's interval if that is over this many times the
 * point. */
static const double DOUBTFUL_FACTOR = 2;

bool put_advice(FILE *out, enum table_style style, char *text)
{
    if (!text)
        return false;
    put_list_item(out, text, style);
    free(text);
    return true;
}

/* Returns whether the whole interval of `a` lies above that of `b`. */
static bool clearly_above(struct estimate a, struct estimate b)
{
    return a.low > b.high;
}

static bool has_strategy(const struct finding *finding, const char *strategy)
{
    return strcmp(finding->asked.strategy, strategy) == 0;
}

/* Adds the words `before`, and then the finding's strategy. */
static void add_strategy(char **text, const char *before, const struct finding *finding)
{
    char *words = strategy_in_words(&finding->asked, finding->workers, finding->sweep->along.axis);
    text_add(text, "%s%s", before, words);
    free(words);
}

/* Returns the fixed cost of the familiar strategy that makes new workers, or of the one that keeps
 * them. If that was not measured, returns the cheapest of its kind, or NULL. */
static const struct finding *cost_of_kind(const struct findings *findings, bool new_workers)
{
    const struct finding *cheapest = NULL;
    for (const struct finding *each = findings->of; each < findings->of + findings->count; each++) {
        if (!isfinite(each->hot.value) || case_is_baseline(&each->asked) ||
            makes_new_workers(&each->asked) != new_workers)
            continue;
        if (has_strategy(each, new_workers ? FAMILIAR_NEW_THREADS : FAMILIAR_POOL))
            return each;
        cheapest = cheapest && cheapest->hot.value <= each->hot.value ? cheapest : each;
    }
    return cheapest;
}

/* Returns the fixed cost of seq on the same work as `cost`, or NULL. */
static const struct finding *baseline_cost(const struct findings *findings,
                                           const struct finding *cost)
{
    for (const struct finding *each = findings->of; each < findings->of + findings->count; each++)
        if (isfinite(each->hot.value) && case_is_baseline(&each->asked) &&
            findings_alike(each, cost))
            return each;
    return NULL;
}

/* Returns the start of a sentence that names a finding's work: "For ./mine.so with rounds=8". */
static char *opening_words(const struct finding *finding)
{
    char *text =
        text_format("For %s", finding->asked.workload->is_user_loop ? finding->asked.workload_name
                                                                    : finding->sweep->name);
    if (*finding->asked.params)
        text_add(&text, " with %s", finding->asked.params);
    finding_add_conditions(&text, finding);
    return text;
}

char *advice_on_new_threads(const struct findings *findings)
{
    const struct finding *cost = cost_of_kind(findings, true);
    if (!cost)
        return NULL;
    const struct finding *baseline = baseline_cost(findings, cost);
    char *text = opening_words(cost);
    /* The time is put down to making threads only if it is far above that of seq, and the intervals
     * do not overlap. Beside a busy process, much of it would go to waiting for a CPU instead. */
    bool is_mostly_making_threads = baseline && cost->hot.value > 2 * baseline->hot.value &&
                                    !(cost->hot.low <= baseline->hot.high) &&
                                    !case_get(&cost->asked, &busy_axis);
    if (!is_mostly_making_threads) {
        add_strategy(&text, ", a run with ", cost);
        text_add(&text, " takes %s.", rounded_duration(cost->hot).text);
        return text;
    }
    double work = baseline->hot.value, workers = fmax(cost->workers, 1);
    const struct estimate added = {cost->hot.value - work, cost->hot.low - work,
                                   cost->hot.high - work};
    add_strategy(&text, ", ", cost);
    text_add(
        &text,
        " are about %s than sequential code. Each takes about %s to make and join, and the work "
        "itself takes only %s.",
        slowdown_phrase(estimate_ratio(cost->hot, baseline->hot)).text,
        rounded_duration(estimate_ratio(added, (struct estimate){workers, workers, workers})).text,
        rounded_duration(baseline->hot).text);
    return text;
}

char *advice_on_pools(const struct findings *findings)
{
    const struct finding *cost = cost_of_kind(findings, false);
    if (!cost)
        return NULL;
    const struct finding *baseline = baseline_cost(findings, cost);
    char *text = opening_words(cost);
    add_strategy(&text, ", a run with ", cost);
    text_add(&text, " takes %s", rounded_duration(cost->hot).text);
    if (isfinite(cost->cold.value))
        text_add(&text, ", or %s %s", rounded_duration(cost->cold).text,
                 axis_phrase(&gap_axis, cost->gap_us).text);
    text_add(&text, ".");
    /* Nothing is known of how a plug-in gets its workers. */
    if (strategy_find(cost->asked.strategy))
        text_add(&text, " Like any pool, it reuses its threads%s.",
                 baseline && clearly_above(cost->hot, baseline->hot)
                     ? ", but it is still slower than one thread"
                     : "");
    if (baseline && !cost_of_kind(findings, true))
        text_add(&text, " Sequential code takes %s.", rounded_duration(baseline->hot).text);
    return text;
}

static bool clearly_pays(const struct finding *finding)
{
    return isfinite(finding->at.high) || finding->is_rough;
}

/* Sorts findings by the work from which they pay, with those that are in doubt after those that
 * clearly pay. Equal points keep their order. */
static int earliest_first(const void *left, const void *right)
{
    const struct finding *a = *(const struct finding *const *)left;
    const struct finding *b = *(const struct finding *const *)right;
    if (clearly_pays(a) != clearly_pays(b))
        return clearly_pays(a) ? -1 : 1;
    if (a->work.value != b->work.value)
        return a->work.value < b->work.value ? -1 : 1;
    return (a > b) - (a < b);
}

/* The break-even points of all the strategies on one piece of work, the earliest first. */
struct ranking {
    size_t count;
    const struct finding **of;
};

/* Ranks `first` and the findings that are like it. The ranking is empty in the cases where
 * advice_on_size returns NULL. The caller frees `of`. */
static struct ranking ranking_of(const struct findings *findings, const struct finding *first)
{
    struct ranking ranking = {0};
    if (findings->cpus == 1 || !first->crossing || first->crossing->measure != MEASURE_SPEEDUP ||
        first->first_tried == first->last_tried || !finding_is_first_of_its_kind(findings, first))
        return ranking;
    ranking.of = must_alloc((size_t)findings->count, sizeof(struct finding *));
    for (const struct finding *each = first; each < findings->of + findings->count; each++)
        if (findings_alike(each, first))
            ranking.of[ranking.count++] = each;
    qsort(ranking.of, ranking.count, sizeof(struct finding *), earliest_first);
    return ranking;
}

/* Returns the strategy to advise: the familiar pool if it clearly pays, and otherwise the first. */
static const struct finding *advised_in(struct ranking ranking)
{
    for (size_t i = 0; i < ranking.count; i++)
        if (has_strategy(ranking.of[i], FAMILIAR_POOL) && clearly_pays(ranking.of[i]))
            return ranking.of[i];
    return ranking.of[0];
}

/* Returns the familiar strategy that makes new threads, or else the first that does, or NULL. */
static const struct finding *new_threads_in(struct ranking ranking)
{
    const struct finding *found = NULL;
    for (size_t i = 0; i < ranking.count; i++) {
        if (has_strategy(ranking.of[i], FAMILIAR_NEW_THREADS))
            return ranking.of[i];
        if (!found && makes_new_workers(&ranking.of[i]->asked))
            found = ranking.of[i];
    }
    return found;
}

/* Words the size of a run at `x` on the finding's axis, where seq takes `work`: "4 us of work", or
 * "4 us of work (680 grids)". */
static struct phrase size_phrase(const struct finding *finding, struct estimate x,
                                 struct estimate work)
{
    const char *unit = finding->crossing->unit;
    double unit_ns = finding->sweep->along.axis->unit_ns;
    if (!unit)
        return phrase("%s of work", rounded_duration(work).text);
    if (finding->is_rough)
        x = one_digit(x.value);
    const struct estimate ns = {x.value * unit_ns, x.low * unit_ns, x.high * unit_ns};
    return phrase("%s of work (%s)", rounded_duration(work).text,
                  unit_ns > 0 ? phrase("%s %s", rounded_duration(ns).text, unit).text
                              : rounded_count(x, unit).text);
}

/* Adds a clause that says from how much work a strategy beats seq, and then any doubt about it. */
static void add_point(char **text, const char *before, const struct finding *finding)
{
    bool several = makes_new_workers(&finding->asked); /* "11 new threads" takes a plural verb. */
    const char *beats = several ? "beat" : "beats";
    add_strategy(text, before, finding);
    if (isinf(finding->at.value)) {
        text_add(text, " did not beat sequential code, even with %s in a run.",
                 size_phrase(finding, (struct estimate){finding->last_tried, NAN, NAN},
                             (struct estimate){finding->work_tried, NAN, NAN})
                     .text);
        return;
    }
    const struct phrase size = size_phrase(finding, finding->at, finding->work);
    if (!clearly_pays(finding))
        text_add(text,
                 " may beat sequential code once a run has about %s, but the times are too noisy "
                 "to be sure.",
                 size.text);
    else if (finding->at.value == finding->first_tried)
        text_add(text, " %s sequential code even on the smallest run tried, which has %s.", beats,
                 size.text);
    else if (finding->is_rough)
        text_add(text, " %s sequential code once a run has roughly %s.", beats, size.text);
    else if (finding->work.high > DOUBTFUL_FACTOR * finding->work.value)
        text_add(text,
                 " %s sequential code once a run has about %s, though that could be as high as %s.",
                 beats, size.text, rounded_duration(one_digit(finding->work.high)).text);
    else
        text_add(text, " %s sequential code once a run has about %s%s.", beats, size.text,
                 isnan(finding->fourfold.value) || finding_confirmed(finding)
                     ? ""
                     : ", though a second check did not confirm that");
}

char *advice_on_size(const struct findings *findings, const struct finding *first,
                     enum naming naming)
{
    struct ranking ranking = ranking_of(findings, first);
    char *text = NULL;
    if (ranking.count) {
        bool familiar = naming == NAME_FAMILIAR;
        const struct finding *one = familiar ? advised_in(ranking) : ranking.of[0];
        const struct finding *other =
            familiar ? new_threads_in(ranking) : ranking.of[ranking.count - 1];
        text = opening_words(first);
        add_point(&text, ", ", one);
        if (other && other != one && clearly_pays(other) && other->at.value > other->first_tried) {
            add_strategy(&text, " With ", other);
            text_add(&text, ", a run needs about %s.",
                     size_phrase(other, other->at, other->work).text);
        } else if (other && other != one) {
            add_point(&text, " On the same work, ", other);
        }
        if (first->sweep->remark)
            text_add(&text, " %s", first->sweep->remark);
    }
    free(ranking.of);
    return text;
}

/* Returns the finding of the same case as `hot` after an idle gap. Returns NULL if there is none,
 * or if it is too noisy to say either that the case pays or that it does not. */
static const struct finding *point_after_idling(const struct findings *findings,
                                                const struct finding *hot)
{
    for (const struct finding *each = findings->of; each < findings->of + findings->count; each++) {
        struct bench_case asked = each->asked;
        case_set(&asked, &gap_axis, 0);
        if (each->crossing && each->crossing->measure == MEASURE_SPEEDUP &&
            case_get(&each->asked, &gap_axis) > 0 &&
            (clearly_pays(each) || isinf(each->at.value)) &&
            case_equal_but(&asked, &hot->asked, hot->sweep->along.axis))
            return each;
    }
    return NULL;
}

/* Adds a sentence on runs that follow a pause, unless `advised` was itself measured with pauses. */
static void add_effect_of_pauses(char **text, const struct findings *findings,
                                 const struct finding *advised)
{
    const struct finding *idle = point_after_idling(findings, advised);
    if (case_get(&advised->asked, &gap_axis) || (idle && idle->work.value <= advised->work.value))
        return;
    if (!idle) {
        text_add(text,
                 " If your program pauses between runs, threads may need more work to pay. To find "
                 "how much, run breakeven with --gap and the length of a pause in microseconds.");
        return;
    }
    double pause_ns = case_get(&idle->asked, &gap_axis) * gap_axis.unit_ns;
    text_add(text, " If your program pauses for %s between runs, ",
             rounded_duration((struct estimate){pause_ns, NAN, NAN}).text);
    if (isinf(idle->at.value))
        text_add(text, "even %s of work is too little.",
                 rounded_duration((struct estimate){idle->work_tried, NAN, NAN}).text);
    else
        text_add(text, "a run needs %s %s of work.",
                 idle->at.value == idle->first_tried ? "at most" : "about",
                 rounded_duration(idle->work).text);
}

/* Says what to use for the work that `ranking` is about. */
static char *choice_of(const struct findings *findings, struct ranking ranking)
{
    const struct finding *advised = advised_in(ranking);
    if (isinf(advised->at.value))
        return text_format("Nothing beat sequential code at the sizes tried, so use one thread.");
    if (!clearly_pays(advised))
        return text_format("No break-even point is clear enough to act on. Measure again on a "
                           "quiet machine, or with more --trials.");
    char *conditions = NULL;
    finding_add_conditions(&conditions, advised);
    char *text = conditions ? text_format("So%s,", conditions) : text_format("So");
    free(conditions);
    add_strategy(&text, " use ", advised);
    if (has_strategy(advised, FAMILIAR_POOL))
        text_add(&text, ", which comes with your compiler,");
    if (advised->at.value == advised->first_tried)
        text_add(&text, " at any of the sizes tried.");
    else
        text_add(&text,
                 " for a run with more than about %s of work, and one thread for a shorter one.",
                 rounded_duration(advised->work).text);
    add_effect_of_pauses(&text, findings, advised);
    return text;
}

char *advice_on_choice(const struct findings *findings)
{
    if (findings->cpus == 1)
        return text_format(
            "With one CPU, threads can only take turns: more CPUs are needed for any to pay.");
    char *text = NULL;
    for (int i = 0; !text && i < findings->count; i++) {
        struct ranking ranking = ranking_of(findings, &findings->of[i]);
        text = ranking.count ? choice_of(findings, ranking) : NULL;
        free(ranking.of);
    }
    return text ? text
                : text_format(
                      "These results do not show from how much work threads pay. That needs a "
                      "strategy timed beside seq at several sizes, which is what ./bench breakeven "
                      "does.");
}

void advice_print(FILE *out, const struct findings *findings, enum table_style style)
{
    fputs(style == TABLE_HTML ? "<ul>\n" : "", out);
    put_advice(out, style, advice_on_new_threads(findings));
    put_advice(out, style, advice_on_pools(findings));
    for (int i = 0; i < findings->count; i++)
        put_advice(out, style, advice_on_size(findings, &findings->of[i], NAME_FAMILIAR));
    put_advice(out, style, advice_on_choice(findings));
    fputs(style == TABLE_HTML ? "</ul>\n" : "", out);
}

static void add_work_row(struct table *table, const struct finding *finding)
{
    char *name = NULL;
    add_strategy(&name, "", finding);
    const struct estimate work = finding->work;
    struct phrase from = duration_phrase(work.value);
    struct phrase interval =
        point_interval(work, duration_phrase(work.low), duration_phrase(work.high));
    if (isinf(work.value)) {
        from = phrase("not by %s", duration_phrase(finding->work_tried).text);
        interval = phrase("-");
    } else if (finding->is_rough) {
        from = phrase("roughly %s", rounded_duration(work).text);
        interval = phrase("not measured");
    } else if (finding->at.value == finding->first_tried && clearly_pays(finding)) {
        from = phrase("%s or less", from.text);
    }
    table_row(table, (const char *const[]){name, from.text, interval.text});
    free(name);
}

void findings_print_work(FILE *out, const struct findings *findings, enum question question)
{
    enum { MOST_TABLES = 3 }; /* findings_print has the rest. */
    static const char *const headers[] = {"strategy", ">beats one thread from this much work",
                                          ">95% interval", NULL};
    struct table table = {.headers = headers};
    int tables = 0;
    bool passes_over_first = false;
    for (const struct finding *first = findings->of;
         first < findings->of + findings->count && tables < MOST_TABLES; first++) {
        if (first->sweep->question != question || first->sweep->role < ROLE_ANSWERS)
            continue;
        struct ranking ranking = ranking_of(findings, first);
        if (ranking.count == 1) /* One row would only repeat the section's answer. */
            ranking.count = 0;
        if (ranking.count && (tables++ || first->asked.workload->is_user_loop)) {
            char *title = opening_words(first);
            table_section(&table, title);
            free(title);
        }
        for (size_t i = 0; i < ranking.count; i++)
            add_work_row(&table, ranking.of[i]);
        passes_over_first |=
            ranking.count && clearly_above(advised_in(ranking)->work, ranking.of[0]->work);
        free(ranking.of);
    }
    table_print(out, &table, TABLE_HTML);
    if (passes_over_first)
        put_paragraph(out,
                      "OpenMP is not the first to pay. The advice still names it, because it needs "
                      "no library or pool of your own. Choose one from above it in the table only "
                      "if your runs are too short for OpenMP.",
                      TABLE_HTML);
}
