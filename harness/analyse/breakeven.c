#include "harness/analyse/breakeven.h"

#include <glib.h>

#include "harness/analyse/wording.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"
#include "support/csv.h"

const struct axis *const breakeven_conditions[] = {
    &pin_axis, &threads_axis, &schedule_axis, &chunk_axis, &wait_axis, &gap_axis, &busy_axis, NULL};

static void read_costs(struct finding *finding, const struct curve *curve)
{
    finding->gap_us = (int)curve->points[curve->count - 1].x;
    finding->hot = curve_at(curve, 0);
    finding->cold = finding->gap_us ? curve_at(curve, finding->gap_us) : NO_ESTIMATE;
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

/* Stored results have only the median of each case's first runs, so this has no interval. */
static double work_once(const struct curve *curve, const struct results *results)
{
    struct curve first_runs = *curve;
    for (struct point *point = first_runs.points; point < first_runs.points + curve->count;
         point++) {
        const struct record *baseline = results_baseline(results, point->record);
        point->y = no_interval(baseline ? baseline->summary.of_trials[METRIC_FIRST] /
                                              point->record->summary.of_trials[METRIC_FIRST]
                                        : NAN);
        if (isnan(point->y.value))
            return NAN;
    }
    return work_at(curve, curve_crossing(&first_runs, 1), 1).value;
}

static void read_crossing(struct finding *finding, const struct curve *curve, int cpus)
{
    double level = measure_level(finding->crossing->measure);
    finding->at = curve_crossing(curve, level);
    finding->is_over_quota = curve_is_over_quota(curve);
    finding->is_rough = !finding->is_over_quota && is_rough(curve, finding->at.value, level);
    finding->first_tried = curve->points->x;
    finding->last_tried = curve->points[curve->count - 1].x;
    finding->gives_size =
        finding->crossing->measure == MEASURE_SPEEDUP && curve->count > 1 && cpus > 1;
    finding->work = work_at(curve, finding->at, 1);
    if (finding->is_rough)
        finding->work = one_digit(finding->work.value);
    finding->work_tried = curve_baseline_ns(curve, finding->last_tried);
    finding->shown = finding->at;
    finding->shown_tried = finding->last_tried;
    if (finding->crossing->measure != MEASURE_EFFICIENCY)
        return;
    /* Efficiency is the baseline's time / (time x CPUs). So where it equals the level, time x CPUs
     * is the baseline's time divided by the level. */
    double scale = 1 / level / tasks_in_a_run(curve->points->record);
    finding->shown = work_at(curve, finding->at, scale);
    finding->shown_tried = scale * level * curve_baseline_ns(curve, finding->last_tried) /
                           curve->points[curve->count - 1].y.value;
}

/* Returns the workload's own axis, such as --sync, whose values get separate curves in the sweep.
 * Returns NULL if there is none. */
static const struct axis *variant_axis(const struct sweep *sweep)
{
    for (int i = 0; i < MOST_ACROSS && sweep->across[i].axis; i++)
        if (!axis_is_among(sweep->across[i].axis, breakeven_conditions))
            return sweep->across[i].axis;
    return NULL;
}

/* Words the finding's way of sharing, idle gap and busy processes, where it has any. */
static char *conditions_of(const struct finding *finding)
{
    int gap = case_get(&finding->asked, &gap_axis), busy = case_get(&finding->asked, &busy_axis);
    const struct axis *variant = variant_axis(finding->sweep);
    char *text = text_format("%s", "");
    if (variant)
        text_add(&text, ", with %s", axis_phrase(variant, case_get(&finding->asked, variant)).text);
    if (gap)
        text_add(&text, ", %s", axis_phrase(&gap_axis, gap).text);
    if (busy)
        text_add(&text, ", %s", axis_phrase(&busy_axis, busy).text);
    return text;
}

static char *title_of(const struct finding *finding)
{
    const char *work = finding->sweep->name;
    if (finding->sweep->along.axis == &gap_axis)
        return text_format("Fixed cost: the time of a run on %s%s", work, finding->conditions);
    if (!finding->crossing)
        return text_format("Best thread count, for %s%s", work, finding->conditions);
    char *title = text_format("%s", finding->crossing->title);
    if (finding->asked.workload->is_user_loop)
        text_add(&title, ": %s", finding->asked.workload_name);
    text_add(&title, "%s%s%s", *finding->asked.params ? ", " : "", finding->asked.params,
             finding->conditions);
    return title;
}

/* Returns whether a report uses a curve's break-even point. One size says nothing about that. And a
 * curve that a sweep declares, such as the one after 10 ms idle, is left to that sweep. The
 * cases that `advise` tried are no ladder, and its own answer stands for them. */
static bool is_reported(const struct curve *curve, const struct sweep *sweep,
                        const struct schema *schema)
{
    for (const struct sweep *other = schema->sweeps; other->name; other++)
        if (other != sweep && other->crossings->name && sweep_includes(other, &curve->like, NULL))
            return false;
    return curve->count > 1 && !curve->points->record->answer;
}

/* Adds a finding for each curve of the sweep. `crossing` is NULL for the fixed costs and the best
 * thread count. */
static void add_findings(GArray *findings, const struct results *results, const struct sweep *sweep,
                         const struct crossing *crossing, bool for_report)
{
    bool costs = sweep->along.axis == &gap_axis;
    enum measure measure = crossing ? crossing->measure : costs ? MEASURE_TIME : MEASURE_SPEEDUP;
    g_autofree struct curve *curves = curves_of(results, sweep, measure);
    for (const struct curve *curve = curves; curve->count; curve++) {
        if (crossing && (case_is_baseline(&curve->like) ||
                         (for_report && !is_reported(curve, sweep, results->schema))))
            continue;
        struct finding finding = {.sweep = sweep,
                                  .asked = curve->like,
                                  .record = (int)(curve->points->record - results->records),
                                  .workers = curve->points[curve->count - 1].record->workers,
                                  .hot = NO_ESTIMATE,
                                  .best_speedup = NO_ESTIMATE,
                                  .crossing = crossing,
                                  .quarter = NO_ESTIMATE,
                                  .fourfold = NO_ESTIMATE};
        finding.strategy = strategy_in_words(&finding.asked, finding.workers);
        finding.conditions = intern(conditions_of(&finding));
        finding.title = intern(title_of(&finding));
        finding.work_once = crossing ? work_once(curve, results) : NAN;
        if (crossing)
            read_crossing(&finding, curve, context_cpus(results->context));
        else if (costs)
            read_costs(&finding, curve);
        else
            read_best_threads(&finding, curve);
        g_array_append_val(findings, finding);
    }
}

static struct finding *read_findings(const struct results *results, bool for_report)
{
    GArray *findings = g_array_new(true, true, sizeof(struct finding));
    for (const struct sweep *sweep = results->schema->sweeps; sweep->name; sweep++) {
        if (!sweep->for_breakeven && !for_report)
            continue;
        struct results opened = *results;
        if (sweep->for_breakeven && !sweep->crossings->name)
            add_findings(findings, results, sweep, NULL, for_report);
        else if (sweep->for_breakeven && for_report)
            memcpy(opened.chosen_axes, breakeven_conditions, sizeof breakeven_conditions);
        for (int i = 0; i < MOST_CROSSINGS && sweep->crossings[i].name; i++)
            add_findings(findings, &opened, sweep, &sweep->crossings[i], for_report);
    }
    return (void *)g_array_free(findings, false);
}

struct finding *findings_of(const struct results *results)
{
    return read_findings(results, false);
}

struct finding *findings_of_catalogue(const struct results *catalogue)
{
    return read_findings(catalogue, true);
}

static bool in_same_group(const struct finding *a, const struct finding *b)
{
    return a->sweep == b->sweep && a->title == b->title;
}

struct finding *findings_group(const struct finding *findings, const struct finding *first)
{
    GArray *group = g_array_new(true, true, sizeof(struct finding));
    while (!in_same_group(findings, first))
        findings++;
    for (const struct finding *each = first; findings == first && each->sweep; each++)
        if (in_same_group(each, first))
            g_array_append_vals(group, each, 1);
    return (void *)g_array_free(group, false);
}

bool finding_confirmed(const struct finding *finding)
{
    double level = measure_level(finding->crossing->measure);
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

static void add_cost_row(struct table *table, const struct finding *finding, const char *label)
{
    bool has_gap = finding->gap_us > 0;
    table_row(table, (const char *const[]){
                         label, duration_phrase(finding->hot.value).text,
                         interval_phrase(finding->hot, duration_phrase).text,
                         has_gap ? duration_phrase(finding->cold.value).text : "",
                         has_gap ? interval_phrase(finding->cold, duration_phrase).text : ""});
}

static void add_threads_row(struct table *table, const struct finding *finding, const char *label)
{
    table_row(table,
              (const char *const[]){label, phrase("%.0f", finding->best_threads).text,
                                    number_phrase(finding->best_speedup.value).text,
                                    interval_phrase(finding->best_speedup, number_phrase).text});
}

struct phrase point_interval(struct estimate point, struct phrase low, struct phrase high)
{
    return isinf(point.high) ? phrase("unclear: too noisy")
           : point.low > 0   ? phrase("%s to %s", low.text, high.text)
                             : phrase("up to %s", high.text);
}

static void add_crossing_row(struct table *table, const struct finding *finding, const char *label)
{
    if (finding->is_over_quota || isinf(finding->shown.value)) {
        struct phrase from =
            finding->is_over_quota
                ? phrase("over quota")
                : phrase("not by %s", finding_value(finding, finding->shown_tried).text);
        table_row(table, (const char *const[]){label, from.text, "", "", "", "", ""});
        return;
    }
    struct phrase interval =
        finding->is_rough
            ? phrase("not measured")
            : point_interval(finding->shown, finding_value(finding, finding->shown.low),
                             finding_value(finding, finding->shown.high));
    bool speedup = finding->crossing->measure == MEASURE_SPEEDUP;
    bool checked = !isnan(finding->fourfold.value);
    table_row(table, (const char *const[]){
                         label, finding_value(finding, finding->shown.value).text, interval.text,
                         speedup ? duration_phrase(finding->work.value).text : "",
                         checked ? number_phrase(finding->quarter.value).text : "",
                         checked ? number_phrase(finding->fourfold.value).text : "",
                         !checked                        ? ""
                         : isnan(finding->quarter.value) ? "no smaller size"
                         : finding_confirmed(finding)    ? "confirmed"
                                                         : "NOT confirmed"});
}

/* Prints the table of a group of findings, which begins with `first`. */
static void print_table(FILE *out, const struct finding *first, enum table_style style)
{
    const struct phrase cold = phrase(">%s", axis_phrase(&gap_axis, first->gap_us).text);
    const char *const cost_headers[] = {"strategy", ">back to back", ">95% interval",
                                        cold.text,  ">95% interval", NULL};
    bool efficiency = first->crossing && first->crossing->measure == MEASURE_EFFICIENCY;
    const char *at_quarter = efficiency ? ">efficiency at 1/4" : ">speed-up at 1/4";
    const char *const crossing_headers[] = {"strategy", ">from",  ">95% interval", ">work in a run",
                                            at_quarter, ">at 4x", "check",         NULL};
    static const char *const threads_headers[] = {"strategy", ">threads", ">speed-up",
                                                  ">95% interval", NULL};
    bool costs = first->sweep->along.axis == &gap_axis;
    struct table table = {.headers = first->crossing ? crossing_headers
                                     : costs         ? cost_headers
                                                     : threads_headers,
                          .fits_terminal = true};
    table_section(&table, first->title);
    for (const struct finding *finding = first; finding->sweep; finding++) {
        g_autofree char *label = case_label(&finding->asked, NULL);
        if (finding->crossing)
            add_crossing_row(&table, finding, label);
        else if (costs)
            add_cost_row(&table, finding, label);
        else
            add_threads_row(&table, finding, label);
    }
    table_print(out, &table, style);
}

void findings_print(FILE *out, const struct finding *findings, enum table_style style)
{
    bool checked = false;
    for (const struct finding *each = findings; each->sweep; each++) {
        g_autofree struct finding *group = findings_group(findings, each);
        if (group->sweep) {
            fputs(each > findings ? "\n" : "", out);
            print_table(out, group, style);
        }
        checked |= !isnan(each->fourfold.value);
    }
    if (checked)
        put_paragraph(out,
                      "Each break-even point was measured again at 1/4 of its size, and at 4 times "
                      "its size. It is confirmed if the strategy clearly falls short at the first, "
                      "and clearly succeeds at the second.",
                      style);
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
    for (const struct sweep *sweep = schema->sweeps; sweep->name; sweep++)
        if (sweep->for_breakeven && variant_axis(sweep))
            put_axis(out, variant_axis(sweep), asked);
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
    put_open_axes(out, schema, &finding->asked);
}

void findings_write_csv(FILE *out, const struct finding *findings, const struct schema *schema)
{
    fputs("measure,strategy,value,low,high,tried_up_to,at_quarter,at_fourfold,confirmed,workload,"
          "params",
          out);
    put_open_axes(out, schema, NULL);
    for (const struct finding *finding = findings; finding->sweep; finding++) {
        if (finding->crossing) {
            put_row(out, schema, finding, finding->crossing->name, finding->shown);
        } else if (finding->sweep->along.axis == &gap_axis) {
            put_row(out, schema, finding, "fixed_hot_ns", finding->hot);
            put_row(out, schema, finding, "fixed_cold_ns", finding->cold);
        } else {
            put_row(out, schema, finding, "best_threads", no_interval(finding->best_threads));
            put_row(out, schema, finding, "best_speedup", finding->best_speedup);
        }
    }
}
