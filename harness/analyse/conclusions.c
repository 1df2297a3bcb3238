#include "harness/analyse/conclusions.h"

#include <glib.h>

#include "harness/analyse/wording.h"
#include "strategies/registry.h"

/* OpenMP comes with the compiler and is the most widely known pool, so the advice speaks of it
 * wherever it will do. Likewise, the course's design stands for all that make new threads. */
static const char FAMILIAR_POOL[] = "omp", FAMILIAR_NEW_THREADS[] = "spec";

/* The advice mentions the upper end of a point's interval if that is over this many times the
 * point. */
static const double DOUBTFUL_FACTOR = 2;

/* Returns whether the whole interval of `a` lies above that of `b`. */
static bool clearly_above(struct estimate a, struct estimate b)
{
    return a.low > b.high;
}

static bool has_strategy(const struct finding *finding, const char *strategy)
{
    return strcmp(finding->asked.strategy, strategy) == 0;
}

/* Returns the fixed cost of the familiar strategy that makes new workers, or of the one that keeps
 * them. If that was not measured, returns the cheapest of its kind, or NULL. */
static const struct finding *cost_of_kind(const struct finding *findings, bool new_workers)
{
    const struct finding *cheapest = NULL;
    for (const struct finding *each = findings; each->sweep; each++) {
        if (!isfinite(each->hot.value) || case_is_baseline(&each->asked) ||
            makes_new_workers(&each->asked) != new_workers)
            continue;
        if (has_strategy(each, new_workers ? FAMILIAR_NEW_THREADS : FAMILIAR_POOL))
            return each;
        cheapest = cheapest && cheapest->hot.value <= each->hot.value ? cheapest : each;
    }
    return cheapest;
}

/* Returns the fixed cost of seq on the same work as `cost`, or NO_ESTIMATE. */
static struct estimate baseline_cost(const struct finding *findings, const struct finding *cost)
{
    for (const struct finding *each = findings; each->sweep; each++)
        if (isfinite(each->hot.value) && case_is_baseline(&each->asked) &&
            each->title == cost->title)
            return each->hot;
    return NO_ESTIMATE;
}

/* Returns the start of a sentence that names a finding's work: "For ./mine.so with rounds=8". */
static char *opening_words(const struct finding *finding)
{
    const struct bench_case *asked = &finding->asked;
    const char *work = asked->workload->is_user_loop ? asked->workload_name : finding->sweep->name;
    return text_format("For %s%s%s%s", work, *asked->params ? " with " : "", asked->params,
                       finding->conditions);
}

/* Returns the start of a sentence that gives a fixed cost, without its full stop. */
static char *word_cost(const struct finding *cost)
{
    g_autofree char *opening = opening_words(cost);
    return text_format("%s, a run with %s takes %s", opening, cost->strategy,
                       rounded_duration(cost->hot).text);
}

char *advice_on_new_threads(const struct finding *findings)
{
    const struct finding *cost = cost_of_kind(findings, true);
    if (!cost)
        return NULL;
    const struct estimate hot = cost->hot, seq = baseline_cost(findings, cost);
    /* The time is put down to making threads only if it is far above that of seq, and the intervals
     * do not overlap. Beside a busy process, much of it would go to waiting for a CPU instead. */
    if (!(hot.value > 2 * seq.value) || hot.low <= seq.high || case_get(&cost->asked, &busy_axis))
        return text_format("%s.", intern(word_cost(cost)));
    double workers = fmax(cost->workers, 1);
    const struct estimate each = {(hot.value - seq.value) / workers,
                                  (hot.low - seq.value) / workers,
                                  (hot.high - seq.value) / workers};
    g_autofree char *opening = opening_words(cost);
    return text_format("%s, %s are about %s than sequential code. Each takes about %s to make and "
                       "join, and the work itself takes only %s.",
                       opening, cost->strategy, slowdown_phrase(estimate_ratio(hot, seq)).text,
                       rounded_duration(each).text, rounded_duration(seq).text);
}

char *advice_on_pools(const struct finding *findings)
{
    const struct finding *cost = cost_of_kind(findings, false);
    if (!cost)
        return NULL;
    const struct estimate seq = baseline_cost(findings, cost);
    char *text = word_cost(cost);
    if (isfinite(cost->cold.value))
        text_add(&text, ", or %s %s", rounded_duration(cost->cold).text,
                 axis_phrase(&gap_axis, cost->gap_us).text);
    text_add(&text, ".");
    /* Nothing is known of how a plug-in gets its workers. */
    if (strategy_find(cost->asked.strategy))
        text_add(&text, " Like any pool, it reuses its threads%s.",
                 clearly_above(cost->hot, seq) ? ", but it is still slower than one thread" : "");
    if (isfinite(seq.value) && !cost_of_kind(findings, true))
        text_add(&text, " Sequential code takes %s.", rounded_duration(seq).text);
    return text;
}

static bool clearly_pays(const struct finding *finding)
{
    return !finding->is_over_quota && (isfinite(finding->at.high) || finding->is_rough);
}

/* Sorts findings by the work from which they pay, with those that are in doubt after those that
 * clearly pay. Equal points keep the order of their cases. */
static int earliest_first(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if (clearly_pays(a) != clearly_pays(b))
        return clearly_pays(a) ? -1 : 1;
    if (a->work.value != b->work.value)
        return a->work.value < b->work.value ? -1 : 1;
    return a->record - b->record;
}

/* Returns the group that begins with `first`, with the earliest break-even point first. The array
 * is empty in the cases where advice_on_size returns NULL. The caller frees it. */
static struct finding *ranking_of(const struct finding *findings, const struct finding *first)
{
    struct finding *ranking = findings_group(findings, first);
    size_t count = 0;
    while (first->gives_size && ranking[count].sweep)
        count++;
    ranking[count].sweep = NULL;
    qsort(ranking, count, sizeof *ranking, earliest_first);
    return ranking;
}

/* Returns the strategy to advise: the familiar pool if it clearly pays, and otherwise the first. */
static const struct finding *advised_in(const struct finding *ranking)
{
    for (const struct finding *each = ranking; each->sweep; each++)
        if (has_strategy(each, FAMILIAR_POOL) && clearly_pays(each))
            return each;
    return ranking;
}

/* Returns the second strategy that a sentence names. With NAME_FAMILIAR, that is the familiar one
 * that makes new threads, or else the first that does, or NULL. */
static const struct finding *second_in(const struct finding *ranking, enum naming naming)
{
    const struct finding *found = NULL;
    for (const struct finding *each = ranking; each->sweep; each++) {
        if (naming == NAME_FAMILIAR && has_strategy(each, FAMILIAR_NEW_THREADS))
            return each;
        if (naming == NAME_EXTREMES || (!found && makes_new_workers(&each->asked)))
            found = each;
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
    text_add(text, "%s%s", before, finding->strategy);
    if (finding->is_over_quota) {
        text_add(text, " gained in short bursts, but the CPU quota prevents a verdict.");
        return;
    }
    if (isinf(finding->at.value)) {
        text_add(
            text, " did not beat sequential code, even with %s in a run.",
            size_phrase(finding, no_interval(finding->last_tried), no_interval(finding->work_tried))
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

char *advice_on_size(const struct finding *findings, const struct finding *first,
                     enum naming naming)
{
    g_autofree struct finding *ranking = ranking_of(findings, first);
    if (!ranking->sweep)
        return NULL;
    const struct finding *one = naming == NAME_FAMILIAR ? advised_in(ranking) : ranking;
    const struct finding *other = second_in(ranking, naming);
    char *text = opening_words(first);
    add_point(&text, ", ", one);
    if (other && other != one && clearly_pays(other) && other->at.value > other->first_tried)
        text_add(&text, " With %s, a run needs about %s.", other->strategy,
                 size_phrase(other, other->at, other->work).text);
    else if (other && other != one)
        add_point(&text, " On the same work, ", other);
    if (first->sweep->remark)
        text_add(&text, " %s", first->sweep->remark);
    return text;
}

/* Returns the finding of the same case as `hot` after an idle gap. Returns NULL if there is none,
 * or if it is too noisy to say either that the case pays or that it does not. */
static const struct finding *point_after_idling(const struct finding *findings,
                                                const struct finding *hot)
{
    for (const struct finding *each = findings; each->sweep; each++) {
        struct bench_case asked = each->asked;
        case_set(&asked, &gap_axis, 0);
        if (each->crossing && each->crossing->measure == MEASURE_SPEEDUP &&
            case_get(&each->asked, &gap_axis) > 0 &&
            (clearly_pays(each) || isinf(each->at.value)) && case_equal(&asked, &hot->asked))
            return each;
    }
    return NULL;
}

/* Adds a sentence on runs that follow a pause, unless `advised` was itself measured with pauses. */
static void add_effect_of_pauses(char **text, const struct finding *findings,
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
             rounded_duration(no_interval(pause_ns)).text);
    if (isinf(idle->at.value))
        text_add(text, "even %s of work is too little.",
                 rounded_duration(no_interval(idle->work_tried)).text);
    else
        text_add(text, "a run needs %s %s of work.",
                 idle->at.value == idle->first_tried ? "at most" : "about",
                 rounded_duration(idle->work).text);
}

/* The runs were made by pinned threads that had already started, which a program must be told. */
static void add_effect_of_starting(char **text, const struct finding *advised)
{
    if (case_get(&advised->asked, &pin_axis) != PIN_NONE)
        text_add(text, " Each thread was pinned to a CPU%s.",
                 has_strategy(advised, FAMILIAR_POOL) ? ", so set OMP_PROC_BIND=true" : "");
    if (isfinite(advised->work_once))
        text_add(text,
                 " A program that does only one run must start the threads too, and needs about %s "
                 "of work.",
                 rounded_duration(one_digit(fmax(advised->work_once, advised->work.value))).text);
    else if (isinf(advised->work_once))
        text_add(text,
                 " A program that does only one run must start the threads too, and even %s of "
                 "work was too little for that.",
                 rounded_duration(no_interval(advised->work_tried)).text);
}

/* Says what to use for the work that a ranking advises `advised` for. */
static char *choice_of(const struct finding *findings, const struct finding *advised)
{
    if (advised->is_over_quota)
        return text_format("The CPU quota prevents a verdict. Measure again without it, or with no "
                           "more --threads than it has whole CPUs.");
    if (isinf(advised->at.value))
        return text_format("Nothing beat sequential code at the sizes tried, so use one thread.");
    if (!clearly_pays(advised))
        return text_format("No break-even point is clear enough to act on. Measure again on a "
                           "quiet machine, or with more --trials.");
    char *text = text_format("So%s%s use %s", advised->conditions, *advised->conditions ? "," : "",
                             advised->strategy);
    if (has_strategy(advised, FAMILIAR_POOL))
        text_add(&text, ", which comes with your compiler,");
    if (advised->at.value == advised->first_tried)
        text_add(&text, " at any of the sizes tried.");
    else
        text_add(&text,
                 " for a run with more than about %s of work, and one thread for a shorter one.",
                 rounded_duration(advised->work).text);
    add_effect_of_pauses(&text, findings, advised);
    add_effect_of_starting(&text, advised);
    return text;
}

char *advice_on_choice(const struct finding *findings, int cpus)
{
    if (cpus == 1)
        return text_format(
            "With one CPU, threads can only take turns: more CPUs are needed for any to pay.");
    for (const struct finding *first = findings; first->sweep; first++) {
        g_autofree struct finding *ranking = ranking_of(findings, first);
        if (ranking->sweep)
            return choice_of(findings, advised_in(ranking));
    }
    return text_format(
        "These results do not show from how much work threads pay. That needs a "
        "strategy timed beside seq at several sizes, which is what ./bench breakeven does.");
}

static void add_work_row(struct table *table, const struct finding *finding)
{
    const struct estimate work = finding->work;
    struct phrase from = duration_phrase(work.value);
    struct phrase interval =
        point_interval(work, duration_phrase(work.low), duration_phrase(work.high));
    if (finding->is_over_quota) {
        from = phrase("over quota");
        interval = phrase("-");
    } else if (isinf(work.value)) {
        from = phrase("not by %s", duration_phrase(finding->work_tried).text);
        interval = phrase("-");
    } else if (finding->is_rough) {
        from = phrase("roughly %s", rounded_duration(work).text);
        interval = phrase("not measured");
    } else if (finding->at.value == finding->first_tried && clearly_pays(finding)) {
        from = phrase("%s or less", from.text);
    }
    table_row(table, (const char *const[]){finding->strategy, from.text, interval.text});
}

void findings_print_work(FILE *out, const struct finding *findings, enum question question)
{
    enum { MOST_TABLES = 3 }; /* findings_print has the rest. */
    static const char *const headers[] = {"strategy", ">beats one thread from this much work",
                                          ">95% interval", NULL};
    struct table table = {.headers = headers};
    int tables = 0;
    bool passes_over_first = false;
    for (const struct finding *first = findings; first->sweep && tables < MOST_TABLES; first++) {
        g_autofree struct finding *ranking = ranking_of(findings, first);
        /* A table of one row would only repeat the section's answer. */
        if (first->sweep->question != question || first->sweep->role < ROLE_ANSWERS ||
            !ranking[0].sweep || !ranking[1].sweep)
            continue;
        if (tables++ || first->asked.workload->is_user_loop)
            table_section(&table, intern(opening_words(first)));
        for (const struct finding *each = ranking; each->sweep; each++)
            add_work_row(&table, each);
        passes_over_first |= clearly_above(advised_in(ranking)->work, ranking->work);
    }
    table_print(out, &table, TABLE_HTML);
    if (passes_over_first)
        put_paragraph(out,
                      "OpenMP is not the first to pay. The advice still names it, because it needs "
                      "no library or pool of your own. Choose one from above it in the table only "
                      "if your runs are too short for OpenMP.",
                      TABLE_HTML);
}
