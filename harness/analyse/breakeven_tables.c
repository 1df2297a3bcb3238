/* The findings as tables, and as CSV. */
#include <stdlib.h>

#include "harness/analyse/breakeven.h"
#include "harness/base/program.h"
#include "harness/results/csv.h"
#include "harness/results/overview.h"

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
