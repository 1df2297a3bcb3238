#include "harness/analyse/breakeven.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/wording.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"
#include "support/csv.h"
#include "support/program.h"

const struct axis *const breakeven_conditions[] = {
    &pin_axis, &threads_axis, &schedule_axis, &chunk_axis, &wait_axis, &gap_axis, &busy_axis, NULL};

static void read_costs(struct finding *finding, const struct curve *curve)
{
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->x == 0)
            finding->hot = point->y;
        else
            finding->cold = point->y;
        finding->gap_us = (int)point->x;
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
    finding->workers = curve->points[curve->count - 1].record->workers;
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
    /* Without crossings, a sweep of `breakeven` gives the fixed costs or the best thread count. */
    if (sweep->for_breakeven && !sweep->crossings->name)
        add_findings(findings, results, sweep, NULL);
    for (int i = 0; i < MOST_CROSSINGS && sweep->crossings[i].name; i++)
        add_findings(findings, results, sweep, &sweep->crossings[i]);
}

struct findings findings_of(const struct results *results)
{
    struct findings findings = {.cpus = context_cpus(results->context)};
    for (const struct sweep *sweep = results->schema->sweeps; sweep->name; sweep++)
        if (sweep->for_breakeven)
            add_sweep(&findings, results, sweep);
    return findings;
}

/* Returns whether a report uses a finding. One size says nothing about a break-even point. And a
 * curve that a sweep declares, such as the one after 10 ms idle, is left to that sweep. */
static bool is_reported(const struct finding *finding, const struct schema *schema)
{
    if (!finding->crossing)
        return true;
    for (const struct sweep *other = schema->sweeps; other->name; other++)
        if (other != finding->sweep && other->crossings->name &&
            sweep_includes(other, &finding->asked, NULL))
            return false;
    return finding->first_tried < finding->last_tried;
}

struct findings findings_of_catalogue(const struct results *catalogue)
{
    struct findings findings = {.cpus = context_cpus(catalogue->context)};
    for (const struct sweep *sweep = catalogue->schema->sweeps; sweep->name; sweep++) {
        struct results opened = *catalogue;
        if (sweep->workload->is_user_loop) {
            memcpy(opened.chosen_axes, breakeven_conditions, sizeof breakeven_conditions);
        } else if (sweep->for_breakeven && sweep->crossings->name) {
            const struct axis *const surroundings[] = {&gap_axis, &busy_axis, NULL};
            memcpy(opened.chosen_axes, surroundings, sizeof surroundings);
        }
        add_sweep(&findings, &opened, sweep);
    }
    int kept = 0;
    for (int i = 0; i < findings.count; i++)
        if (is_reported(&findings.of[i], catalogue->schema))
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

/* Returns the workload's own axis, such as --sync, whose values get separate curves in the sweep.
 * Returns NULL if there is none. */
static const struct axis *variant_axis(const struct sweep *sweep)
{
    for (int i = 0; i < MOST_ACROSS && sweep->across[i].axis; i++)
        if (!axis_is_among(sweep->across[i].axis, breakeven_conditions))
            return sweep->across[i].axis;
    return NULL;
}

bool findings_alike(const struct finding *a, const struct finding *b)
{
    const struct axis *variant = variant_axis(a->sweep);
    return a->sweep == b->sweep && a->crossing == b->crossing &&
           (!variant || case_get(&a->asked, variant) == case_get(&b->asked, variant)) &&
           strcmp(a->asked.workload_name, b->asked.workload_name) == 0 &&
           strcmp(a->asked.params, b->asked.params) == 0 &&
           (a->sweep->along.axis == &gap_axis ||
            case_get(&a->asked, &gap_axis) == case_get(&b->asked, &gap_axis)) &&
           case_get(&a->asked, &busy_axis) == case_get(&b->asked, &busy_axis);
}

void finding_add_conditions(char **text, const struct finding *finding)
{
    int gap = case_get(&finding->asked, &gap_axis), busy = case_get(&finding->asked, &busy_axis);
    const struct axis *variant = variant_axis(finding->sweep);
    if (variant)
        text_add(text, ", with %s", axis_phrase(variant, case_get(&finding->asked, variant)).text);
    if (gap && finding->sweep->along.axis != &gap_axis)
        text_add(text, ", %s", axis_phrase(&gap_axis, gap).text);
    if (busy)
        text_add(text, ", %s", axis_phrase(&busy_axis, busy).text);
}

bool finding_is_first_of_its_kind(const struct findings *findings, const struct finding *finding)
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
    if (isinf(finding->shown.value)) {
        table_row(table,
                  (const char *const[]){
                      label,
                      phrase("not by %s", finding_value(finding, finding->shown_tried).text).text,
                      "", "", "", "", ""});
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

static char *title_of(const struct finding *finding)
{
    if (finding->sweep->along.axis == &gap_axis)
        return text_format("Fixed cost: the time of a run on %s", finding->sweep->name);
    if (!finding->crossing)
        return text_format("Best thread count, for %s", finding->sweep->name);
    char *title = text_format("%s", finding->crossing->title);
    if (finding->asked.workload->is_user_loop)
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
    const struct phrase cold = phrase(">%s", axis_phrase(&gap_axis, first->gap_us).text);
    const char *const cost_headers[] = {"strategy", ">back to back", ">95% interval",
                                        cold.text,  ">95% interval", NULL};
    bool efficiency = first->crossing && first->crossing->measure == MEASURE_EFFICIENCY;
    const char *at_quarter = efficiency ? ">efficiency at 1/4" : ">speed-up at 1/4";
    const char *const crossing_headers[] = {"strategy", ">from",  ">95% interval", ">work in a run",
                                            at_quarter, ">at 4x", "check",         NULL};
    static const char *const threads_headers[] = {"strategy", ">threads", ">speed-up",
                                                  ">95% interval", NULL};
    if (!finding_is_first_of_its_kind(findings, first))
        return;
    bool costs = first->sweep->along.axis == &gap_axis;
    struct table table = {.headers = first->crossing ? crossing_headers
                                     : costs         ? cost_headers
                                                     : threads_headers,
                          .fits_terminal = true};
    char *title = title_of(first);
    finding_add_conditions(&title, first);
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
    bool checked = false;
    for (int i = 0; i < findings->count; i++) {
        print_table(out, findings, &findings->of[i], style);
        checked |= !isnan(findings->of[i].fourfold.value);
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
