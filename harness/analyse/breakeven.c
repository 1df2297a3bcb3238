#include "harness/analyse/breakeven.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/results/context.h"
#include "harness/results/csv.h"
#include "harness/results/overview.h"
#include "strategies/registry.h"

static void read_costs(struct finding *finding, const struct curve *curve)
{
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        *(point->x == 0 ? &finding->hot : &finding->cold) = point->y;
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

static void read_crossing(struct finding *finding, const struct curve *curve)
{
    finding->at = curve_crossing(curve, finding->crossing->level);
    finding->first_tried = curve->points->x;
    finding->tried = curve->points[curve->count - 1].x;
    finding->work_ns = curve_baseline_ns(curve, finding->at.value);
    finding->shown = finding->at;
    finding->shown_tried = finding->tried;
    if (finding->crossing->measure != MEASURE_EFFICIENCY)
        return;
    /* At the level, time x CPUs is the baseline's time over that level. */
    double scale = 1 / finding->crossing->level / tasks_in_a_run(curve->points->record);
    double *values[] = {&finding->shown.value, &finding->shown.low, &finding->shown.high};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (*values[i] > 0 && isfinite(*values[i]))
            *values[i] = scale * curve_baseline_ns(curve, *values[i]);
    finding->shown_tried = scale * finding->crossing->level *
                           curve_baseline_ns(curve, finding->tried) /
                           curve->points[curve->count - 1].y.value;
}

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
                                    .hot = NO_ESTIMATE,
                                    .cold = NO_ESTIMATE,
                                    .best_speedup = NO_ESTIMATE,
                                    .crossing = crossing,
                                    .quarter = NO_ESTIMATE,
                                    .fourfold = NO_ESTIMATE};
        (crossing ? read_crossing : costs ? read_costs : read_best_threads)(finding, curve);
    }
    free(curves.of);
}

struct findings findings_of(const struct results *results)
{
    struct findings findings = {.cpus = context_cpus(results->context)};
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(results->schema, sweep));) {
        if (sweep->for_breakeven && !sweep->crossings->name)
            add_findings(&findings, results, sweep, NULL);
        for (int i = 0; i < MOST_CROSSINGS && sweep->crossings[i].name; i++)
            add_findings(&findings, results, sweep, &sweep->crossings[i]);
    }
    return findings;
}

bool finding_confirmed(const struct finding *finding)
{
    double level = finding->crossing->level;
    return finding->fourfold.low > level && finding->quarter.high < level &&
           isfinite(finding->at.high);
}

struct phrase finding_value(const struct finding *finding, double value)
{
    double unit_ns = finding->sweep->along.axis->unit_ns;
    if (unit_ns > 0)
        return duration_phrase(value * unit_ns);
    return whole_phrase(value);
}

bool findings_alike(const struct finding *a, const struct finding *b)
{
    return a->sweep == b->sweep && a->crossing == b->crossing &&
           strcmp(a->asked.workload_name, b->asked.workload_name) == 0 &&
           strcmp(a->asked.params, b->asked.params) == 0;
}

static void add_cost_row(struct table *table, const struct finding *it, const char *label)
{
    table_row(table, (const char *const[]){label, duration_phrase(it->hot.value).text,
                                           interval_phrase(it->hot, duration_phrase).text,
                                           duration_phrase(it->cold.value).text,
                                           interval_phrase(it->cold, duration_phrase).text});
}

static void add_threads_row(struct table *table, const struct finding *it, const char *label)
{
    table_row(table, (const char *const[]){label, phrase("%.0f", it->best_threads).text,
                                           number_phrase(it->best_speedup.value).text,
                                           interval_phrase(it->best_speedup, number_phrase).text});
}

static void add_crossing_row(struct table *table, const struct finding *it, const char *label)
{
    if (isinf(it->shown.value)) {
        table_row(table,
                  (const char *const[]){
                      label, phrase("not by %s", finding_value(it, it->shown_tried).text).text, "",
                      "", "", ""});
        return;
    }
    struct phrase low = finding_value(it, it->shown.low), high = finding_value(it, it->shown.high);
    struct phrase interval = isinf(it->shown.high) ? phrase("unclear: too noisy")
                             : it->shown.low > 0   ? phrase("%s to %s", low.text, high.text)
                                                   : phrase("up to %s", high.text);
    bool checked = !isnan(it->fourfold.value);
    table_row(table,
              (const char *const[]){label, finding_value(it, it->shown.value).text, interval.text,
                                    checked ? number_phrase(it->quarter.value).text : "",
                                    checked ? number_phrase(it->fourfold.value).text : "",
                                    !checked                ? ""
                                    : finding_confirmed(it) ? "confirmed"
                                                            : "NOT confirmed"});
}

static char *title_of(const struct finding *it)
{
    if (it->sweep->along.axis == &gap_axis)
        return must_format("Fixed cost: %s, hot and after %s idle", it->sweep->name,
                           duration_phrase(it->gap_ns).text);
    if (!it->crossing)
        return must_format("Best thread count, for %s", it->sweep->name);
    char *title = must_format("%s", it->crossing->title);
    if (!it->asked.workload->name)
        title = text_extend(title, ": ", it->asked.workload_name);
    return *it->asked.params ? text_extend(title, ", ", it->asked.params) : title;
}

/* Prints all the findings that are like `first`, unless an earlier one is. */
static void print_table(FILE *out, const struct findings *findings, const struct finding *first,
                        enum table_style style)
{
    static const char *const cost_headers[] = {"strategy", ">hot",          ">95% interval",
                                               ">cold",    ">95% interval", NULL};
    static const char *const crossing_headers[] = {
        "strategy", ">from", ">95% interval", ">at 1/4", ">at 4x", "check", NULL};
    static const char *const threads_headers[] = {"strategy", ">threads", ">speed-up",
                                                  ">95% interval", NULL};
    for (const struct finding *earlier = findings->of; earlier < first; earlier++)
        if (findings_alike(earlier, first))
            return;
    bool costs = first->sweep->along.axis == &gap_axis;
    struct table table = {first->crossing ? crossing_headers
                          : costs         ? cost_headers
                                          : threads_headers};
    char *title = title_of(first);
    table_section(&table, title);
    free(title);
    for (const struct finding *it = first; it < findings->of + findings->count; it++) {
        if (!findings_alike(it, first))
            continue;
        char *label = case_label(&it->asked, it->sweep->along.axis);
        (it->crossing ? add_crossing_row
         : costs      ? add_cost_row
                      : add_threads_row)(&table, it, label);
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

/* Ends a line with a field for each axis that some sweep of `breakeven` leaves open: the case's
 * value, or with no case the column's name. */
static void put_open_axes(FILE *out, const struct schema *schema, const struct bench_case *asked)
{
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(schema, sweep));) {
        for (int i = 0; sweep->for_breakeven && i < MOST_ACROSS && sweep->across[i].axis; i++) {
            const struct axis *axis = sweep->across[i].axis;
            csv_put_text(out, !asked                  ? axis->column
                              : case_has(asked, axis) ? axis_text(axis, case_get(asked, axis)).text
                                                      : "");
        }
    }
    putc('\n', out);
}

static void put_row(FILE *out, const struct schema *schema, const struct finding *it,
                    const char *measure, struct estimate estimate)
{
    bool checked = !isnan(it->fourfold.value);
    fputs(measure, out);
    csv_put_text(out, it->asked.strategy);
    csv_put_number(out, estimate.value);
    csv_put_number(out, estimate.low > 0 ? estimate.low : NAN);
    csv_put_number(out, estimate.high);
    csv_put_number(out, it->crossing ? it->shown_tried : NAN);
    csv_put_number(out, it->quarter.value);
    csv_put_number(out, it->fourfold.value);
    csv_put_number(out, checked ? (double)finding_confirmed(it) : NAN);
    csv_put_text(out, it->asked.workload_name);
    csv_put_text(out, it->asked.params);
    put_open_axes(out, schema, &it->asked);
}

void findings_write_csv(FILE *out, const struct findings *findings, const struct schema *schema)
{
    fputs("measure,strategy,value,low,high,tried_up_to,at_quarter,at_fourfold,confirmed,workload,"
          "params",
          out);
    put_open_axes(out, schema, NULL);
    for (const struct finding *it = findings->of; it < findings->of + findings->count; it++) {
        if (it->crossing) {
            put_row(out, schema, it, it->crossing->name, it->shown);
        } else if (it->sweep->along.axis == &gap_axis) {
            put_row(out, schema, it, "fixed_hot_ns", it->hot);
            put_row(out, schema, it, "fixed_cold_ns", it->cold);
        } else {
            put_row(out, schema, it, "best_threads", (struct estimate){it->best_threads, NAN, NAN});
            put_row(out, schema, it, "best_speedup", it->best_speedup);
        }
    }
}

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
