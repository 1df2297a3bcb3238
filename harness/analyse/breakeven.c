#include "harness/analyse/breakeven.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/wording.h"
#include "harness/base/program.h"
#include "harness/results/context.h"
#include "harness/results/csv.h"
#include "harness/results/overview.h"
#include "strategies/registry.h"

const struct axis *const breakeven_conditions[] = {
    &pin_axis, &threads_axis, &schedule_axis, &chunk_axis, &wait_axis, &gap_axis, &busy_axis, NULL};

static void read_costs(struct finding *finding, const struct curve *curve)
{
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->x == 0)
            finding->hot = point->y;
        else
            finding->cold = point->y;
        finding->gap_ns = point->x > 0 ? point->x * gap_axis.unit_ns : NAN;
    }
}

static void read_best_threads(struct finding *finding, const struct curve *curve)
{
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (!(point->y.value <= finding->best_speedup.value)) {
            finding->best_threads = point->x;
            finding->best_speedup = point->y;
        }
    }
}

/* Returns the number of tasks in a run, which is the most workers that the case could keep busy. */
static int tasks_in_a_run(const struct record *record)
{
    struct task_counts tasks = record->asked.workload->needs(&record->asked).tasks;
    return team_size(record->cut, 0, tasks.most, tasks);
}

/* Returns the baseline's time at a break-even point and at the ends of its interval, multiplied by
 * `scale`. An end that is open stays open. Noise can make the baseline faster on more work, so the
 * ends are kept on their own sides of the value. */
static struct estimate work_at(const struct curve *curve, struct estimate at, double scale)
{
    double *values[] = {&at.value, &at.low, &at.high};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (*values[i] > 0 && isfinite(*values[i]))
            *values[i] = scale * curve_baseline_ns(curve, *values[i]);
    if (isfinite(at.value))
        at = (struct estimate){at.value, fmin(at.low, at.value), fmax(at.high, at.value)};
    return at;
}

/* Returns what struct finding calls `is_rough`, for a curve that crosses `level` at `x`. */
static bool is_rough(const struct curve *curve, double x, double level)
{
    bool lacks_interval = false;
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->x >= x && point->y.low <= level)
            return false;
        lacks_interval |= isnan(point->y.low);
    }
    return lacks_interval && isfinite(x);
}

static void read_crossing(struct finding *finding, const struct curve *curve)
{
    finding->at = curve_crossing(curve, finding->crossing->level);
    finding->is_rough = is_rough(curve, finding->at.value, finding->crossing->level);
    finding->first_tried = curve->points->x;
    finding->last_tried = curve->points[curve->count - 1].x;
    finding->work = work_at(curve, finding->at, 1);
    finding->work_tried = curve_baseline_ns(curve, finding->last_tried);
    finding->shown = finding->at;
    finding->shown_tried = finding->last_tried;
    if (finding->crossing->measure != MEASURE_EFFICIENCY)
        return;
    /* Efficiency is the baseline's time / (time x CPUs). So where it equals the level, time x CPUs
     * is the baseline's time divided by the level. */
    double scale = 1 / finding->crossing->level / tasks_in_a_run(curve->points->record);
    finding->shown = work_at(curve, finding->at, scale);
    finding->shown_tried = scale * finding->crossing->level *
                           curve_baseline_ns(curve, finding->last_tried) /
                           curve->points[curve->count - 1].y.value;
}

/* Adds a finding for each curve of the sweep. `crossing` is NULL for the fixed costs and the best
 * thread count. */
static void add_findings(struct findings *findings, const struct results *results,
                         const struct sweep *sweep, const struct crossing *crossing)
{
    bool costs = sweep->along.axis == &gap_axis;
    struct curves curves = curves_of(results, sweep,
                                     crossing ? crossing->measure
                                     : costs  ? MEASURE_TIME
                                              : MEASURE_SPEEDUP);
    for (const struct curve *curve = curves.of; curve < curves.of + curves.count; curve++) {
        const struct record *record = curve->points->record;
        if (crossing && case_is_baseline(&record->asked))
            continue;
        findings->of = must_grow(findings->of, (size_t)findings->count, sizeof *findings->of);
        struct finding *finding = &findings->of[findings->count++];
        *finding = (struct finding){.sweep = sweep,
                                    .asked = record->asked,
                                    .record = (int)(record - results->records),
                                    .workers = record->workers,
                                    .hot = NO_ESTIMATE,
                                    .cold = NO_ESTIMATE,
                                    .best_speedup = NO_ESTIMATE,
                                    .crossing = crossing,
                                    .quarter = NO_ESTIMATE,
                                    .fourfold = NO_ESTIMATE};
        if (crossing)
            read_crossing(finding, curve);
        else if (costs)
            read_costs(finding, curve);
        else
            read_best_threads(finding, curve);
    }
    free(curves.of);
}

static void add_sweep(struct findings *findings, const struct results *results,
                      const struct sweep *sweep)
{
    if (sweep->for_breakeven && !sweep->crossings->name)
        add_findings(findings, results, sweep, NULL);
    for (int i = 0; i < MOST_CROSSINGS && sweep->crossings[i].name; i++)
        add_findings(findings, results, sweep, &sweep->crossings[i]);
}

struct findings findings_of(const struct results *results)
{
    struct findings findings = {.cpus = context_cpus(results->context)};
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(results->schema, sweep));)
        add_sweep(&findings, results, sweep);
    return findings;
}

struct findings findings_of_catalogue(const struct results *catalogue)
{
    struct results any_conditions = *catalogue;
    memcpy(any_conditions.chosen_axes, breakeven_conditions, sizeof breakeven_conditions);
    struct findings findings = {.cpus = context_cpus(catalogue->context)};
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(catalogue->schema, sweep));)
        add_sweep(&findings, sweep->workload->name ? catalogue : &any_conditions, sweep);
    /* A case that was measured at only one size says nothing about a break-even point. */
    int kept = 0;
    for (int i = 0; i < findings.count; i++)
        if (!findings.of[i].crossing || findings.of[i].first_tried < findings.of[i].last_tried)
            findings.of[kept++] = findings.of[i];
    findings.count = kept;
    return findings;
}

bool finding_confirmed(const struct finding *finding)
{
    double level = finding->crossing->level;
    return finding->fourfold.low > level && finding->quarter.high < level &&
           isfinite(finding->at.high);
}

/* Words a value on the finding's axis: "86", "1,200" or "7.00 us". */
static struct phrase finding_value(const struct finding *finding, double value)
{
    double unit_ns = finding->sweep->along.axis->unit_ns;
    if (unit_ns > 0)
        return duration_phrase(value * unit_ns);
    return whole_phrase(value);
}

/* Returns whether two findings answer the same question about the same work. */
static bool findings_alike(const struct finding *a, const struct finding *b)
{
    return a->sweep == b->sweep && a->crossing == b->crossing &&
           strcmp(a->asked.workload_name, b->asked.workload_name) == 0 &&
           strcmp(a->asked.params, b->asked.params) == 0 &&
           (a->sweep->along.axis == &gap_axis ||
            case_get(&a->asked, &gap_axis) == case_get(&b->asked, &gap_axis)) &&
           case_get(&a->asked, &busy_axis) == case_get(&b->asked, &busy_axis);
}

/* Adds the idle gap and the busy processes that the finding holds for, if there are any. */
static void add_conditions(char **text, const struct finding *finding)
{
    int gap = case_get(&finding->asked, &gap_axis), busy = case_get(&finding->asked, &busy_axis);
    if (gap && finding->sweep->along.axis != &gap_axis)
        text_add(text, ", after %s idle", duration_phrase(gap * gap_axis.unit_ns).text);
    if (busy)
        text_add(text, ", %s", axis_phrase(&busy_axis, busy).text);
}

/* Returns whether no earlier finding is like this one. Each group is reported once, by its first.
 */
static bool is_first_of_its_kind(const struct findings *findings, const struct finding *finding)
{
    for (const struct finding *earlier = findings->of; earlier < finding; earlier++)
        if (findings_alike(earlier, finding))
            return false;
    return true;
}

static char *label_of(const struct finding *finding)
{
    return case_label(&finding->asked, finding->sweep->along.axis);
}

static void add_cost_row(struct table *table, const struct finding *finding, const char *label)
{
    table_row(table, (const char *const[]){label, duration_phrase(finding->hot.value).text,
                                           interval_phrase(finding->hot, duration_phrase).text,
                                           duration_phrase(finding->cold.value).text,
                                           interval_phrase(finding->cold, duration_phrase).text});
}

static void add_threads_row(struct table *table, const struct finding *finding, const char *label)
{
    table_row(table,
              (const char *const[]){label, phrase("%.0f", finding->best_threads).text,
                                    number_phrase(finding->best_speedup.value).text,
                                    interval_phrase(finding->best_speedup, number_phrase).text});
}

/* Words the interval of a break-even point, whose ends have the words `low` and `high`. */
static struct phrase point_interval(struct estimate point, struct phrase low, struct phrase high)
{
    return isinf(point.high) ? phrase("unclear: too noisy")
           : point.low > 0   ? phrase("%s to %s", low.text, high.text)
                             : phrase("up to %s", high.text);
}

static void add_crossing_row(struct table *table, const struct finding *finding, const char *label)
{
    if (isinf(finding->shown.value)) {
        table_row(table,
                  (const char *const[]){
                      label,
                      phrase("not by %s", finding_value(finding, finding->shown_tried).text).text,
                      "", "", "", "", ""});
        return;
    }
    struct phrase interval =
        point_interval(finding->shown, finding_value(finding, finding->shown.low),
                       finding_value(finding, finding->shown.high));
    bool speedup = finding->crossing->measure == MEASURE_SPEEDUP;
    bool checked = !isnan(finding->fourfold.value);
    table_row(table, (const char *const[]){
                         label, finding_value(finding, finding->shown.value).text, interval.text,
                         speedup ? duration_phrase(finding->work.value).text : "",
                         checked ? number_phrase(finding->quarter.value).text : "",
                         checked ? number_phrase(finding->fourfold.value).text : "",
                         !checked                     ? ""
                         : finding_confirmed(finding) ? "confirmed"
                                                      : "NOT confirmed"});
}

static char *title_of(const struct finding *finding)
{
    if (finding->sweep->along.axis == &gap_axis)
        return text_format("Fixed cost: %s, hot and after %s idle", finding->sweep->name,
                           duration_phrase(finding->gap_ns).text);
    if (!finding->crossing)
        return text_format("Best thread count, for %s", finding->sweep->name);
    char *title = text_format("%s", finding->crossing->title);
    if (!finding->asked.workload->name)
        text_add(&title, ": %s", finding->asked.workload_name);
    if (*finding->asked.params)
        text_add(&title, ", %s", finding->asked.params);
    return title;
}

/* Prints a table of all the findings that are like `first`, unless an earlier table has shown
 * them. */
static void print_table(FILE *out, const struct findings *findings, const struct finding *first,
                        enum table_style style)
{
    static const char *const cost_headers[] = {"strategy", ">hot",          ">95% interval",
                                               ">cold",    ">95% interval", NULL};
    static const char *const crossing_headers[] = {
        "strategy", ">from", ">95% interval", ">work a run", ">at 1/4", ">at 4x", "check", NULL};
    static const char *const threads_headers[] = {"strategy", ">threads", ">speed-up",
                                                  ">95% interval", NULL};
    if (!is_first_of_its_kind(findings, first))
        return;
    bool costs = first->sweep->along.axis == &gap_axis;
    struct table table = {.headers = first->crossing ? crossing_headers
                                     : costs         ? cost_headers
                                                     : threads_headers};
    char *title = title_of(first);
    add_conditions(&title, first);
    table_section(&table, title);
    free(title);
    for (const struct finding *finding = first; finding < findings->of + findings->count;
         finding++) {
        if (!findings_alike(finding, first))
            continue;
        char *label = label_of(finding);
        if (finding->crossing)
            add_crossing_row(&table, finding, label);
        else if (costs)
            add_cost_row(&table, finding, label);
        else
            add_threads_row(&table, finding, label);
        free(label);
    }
    fputs(first > findings->of ? "\n" : "", out);
    table_print(out, &table, style);
}

void findings_print(FILE *out, const struct findings *findings, enum table_style style)
{
    for (int i = 0; i < findings->count; i++)
        print_table(out, findings, &findings->of[i], style);
}

/* Writes the case's value on the axis, or the column's name if `asked` is NULL. */
static void put_axis(FILE *out, const struct axis *axis, const struct bench_case *asked)
{
    csv_put_text(out, !asked                  ? axis->column
                      : case_has(asked, axis) ? axis_text(axis, case_get(asked, axis)).text
                                              : "");
}

/* Ends a line of the CSV file, with a field for each axis whose values get separate curves: first
 * those of the workloads, such as --sync, and then the conditions. */
static void put_open_axes(FILE *out, const struct schema *schema, const struct bench_case *asked)
{
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(schema, sweep));)
        for (int i = 0; sweep->for_breakeven && i < MOST_ACROSS && sweep->across[i].axis; i++)
            if (!axis_is_among(sweep->across[i].axis, breakeven_conditions))
                put_axis(out, sweep->across[i].axis, asked);
    for (const struct axis *const *axis = breakeven_conditions; *axis; axis++)
        put_axis(out, *axis, asked);
    putc('\n', out);
}

static void put_row(FILE *out, const struct schema *schema, const struct finding *finding,
                    const char *measure, struct estimate estimate)
{
    bool checked = finding->crossing && !isnan(finding->fourfold.value);
    fputs(measure, out);
    csv_put_text(out, finding->asked.strategy);
    csv_put_number(out, estimate.value);
    csv_put_number(out, estimate.low > 0 ? estimate.low : NAN);
    csv_put_number(out, estimate.high);
    csv_put_number(out, finding->crossing ? finding->shown_tried : NAN);
    csv_put_number(out, finding->quarter.value);
    csv_put_number(out, finding->fourfold.value);
    csv_put_number(out, checked ? (double)finding_confirmed(finding) : NAN);
    csv_put_text(out, finding->asked.workload_name);
    csv_put_text(out, finding->asked.params);
    struct bench_case asked = finding->asked;
    case_set(&asked, finding->sweep->along.axis, NOT_APPLICABLE);
    put_open_axes(out, schema, &asked);
}

void findings_write_csv(FILE *out, const struct findings *findings, const struct schema *schema)
{
    fputs("measure,strategy,value,low,high,tried_up_to,at_quarter,at_fourfold,confirmed,workload,"
          "params",
          out);
    put_open_axes(out, schema, NULL);
    for (const struct finding *finding = findings->of; finding < findings->of + findings->count;
         finding++) {
        if (finding->crossing) {
            put_row(out, schema, finding, finding->crossing->name, finding->shown);
        } else if (finding->sweep->along.axis == &gap_axis) {
            put_row(out, schema, finding, "fixed_hot_ns", finding->hot);
            put_row(out, schema, finding, "fixed_cold_ns", finding->cold);
        } else {
            put_row(out, schema, finding, "best_threads",
                    (struct estimate){finding->best_threads, NAN, NAN});
            put_row(out, schema, finding, "best_speedup", finding->best_speedup);
        }
    }
}

/* The advice. */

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
        text_format("For %s", finding->asked.workload->name ? finding->sweep->name
                                                            : finding->asked.workload_name);
    if (*finding->asked.params)
        text_add(&text, " with %s", finding->asked.params);
    add_conditions(&text, finding);
    return text;
}

char *advice_on_new_threads(const struct findings *findings)
{
    const struct finding *cost = cost_of_kind(findings, true);
    if (!cost)
        return NULL;
    const struct finding *baseline = baseline_cost(findings, cost);
    char *text = opening_words(cost);
    if (!baseline || cost->hot.value < 2 * baseline->hot.value) {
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
        " lose to sequential code: making and joining them takes %s, and the work itself only %s. "
        "That is about %s for each of them.",
        rounded_duration(added).text, rounded_duration(baseline->hot).text,
        rounded_duration(estimate_ratio(added, (struct estimate){workers, workers, workers})).text);
    return text;
}

char *advice_on_pools(const struct findings *findings)
{
    const struct finding *cost = cost_of_kind(findings, false);
    if (!cost)
        return NULL;
    const struct finding *baseline = baseline_cost(findings, cost);
    char *work = opening_words(cost);
    /* Nothing is known of how a plug-in gets its workers. */
    char *text = text_format(
        "%s%s", strategy_find(cost->asked.strategy) ? "A pool makes its threads only once. " : "",
        work);
    free(work);
    add_strategy(&text, ", a run with ", cost);
    text_add(&text, " takes %s", rounded_duration(cost->hot).text);
    if (isfinite(cost->cold.value))
        text_add(&text, ", or %s after %s idle", rounded_duration(cost->cold).text,
                 rounded_duration((struct estimate){cost->gap_ns, NAN, NAN}).text);
    text_add(&text, ".");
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
    if (!first->crossing || first->crossing->measure != MEASURE_SPEEDUP ||
        first->first_tried == first->last_tried || !is_first_of_its_kind(findings, first))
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
        text_add(text, " %s sequential code once a run has about %s, or at worst %s.", beats,
                 size.text,
                 rounded_duration((struct estimate){finding->work.high, 0, INFINITY}).text);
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
    }
    free(ranking.of);
    return text;
}

/* Says what to use, given the strategy that is advised. */
static char *choice_of(const struct finding *advised)
{
    if (isinf(advised->at.value))
        return text_format("Nothing beat sequential code at the sizes tried, so use one thread.");
    if (!clearly_pays(advised))
        return text_format("No break-even point is clear enough to act on. Measure again on a "
                           "quiet machine, or with more --trials.");
    char *text = NULL;
    if (advised->at.value == advised->first_tried) {
        add_strategy(&text, "So use ", advised);
        text_add(&text, " at any of the sizes tried.");
        return text;
    }
    text_add(&text, "So use one thread for a run with less than about %s of work",
             rounded_duration(advised->work).text);
    add_strategy(&text, ", and ", advised);
    text_add(&text, " for a longer one.");
    if (!case_get(&advised->asked, &gap_axis))
        text_add(&text, " That holds while one run follows another without a pause. With pauses, "
                        "measure again with --gap.");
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
        text = ranking.count ? choice_of(advised_in(ranking)) : NULL;
        free(ranking.of);
    }
    return text ? text
                : text_format(
                      "These results do not show from how much work threads pay. That needs a "
                      "strategy "
                      "timed beside seq at several sizes, which is what ./bench breakeven does.");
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
        interval = phrase("too few trials");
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
    for (const struct finding *first = findings->of;
         first < findings->of + findings->count && tables < MOST_TABLES; first++) {
        if (first->sweep->question != question || first->sweep->role < ROLE_ANSWERS)
            continue;
        struct ranking ranking = ranking_of(findings, first);
        if (ranking.count && (tables++ || !first->asked.workload->name)) {
            char *title = opening_words(first);
            table_section(&table, title);
            free(title);
        }
        for (size_t i = 0; i < ranking.count; i++)
            add_work_row(&table, ranking.of[i]);
        free(ranking.of);
    }
    table_print(out, &table, TABLE_HTML);
}
