#include "harness/analyse/breakeven.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/results/context.h"
#include "harness/results/csv.h"
#include "harness/results/overview.h"

const struct crossing_info crossings[CROSSING_COUNT] = {
    {"batch", &batch_sweep, 1},
    {"grain_ns", &grain_sweep, 1},
    {"metg_ns", &efficiency_sweep, 0.5},
};

static const struct estimate UNKNOWN = {NAN, NAN, NAN};

static struct breakeven breakeven_of(const struct results *results, const char *strategy)
{
    struct breakeven breakeven = {.hot = UNKNOWN,
                                  .cold = UNKNOWN,
                                  .gap_us = NAN,
                                  .best_threads = NAN,
                                  .best_speedup = UNKNOWN};
    escape_text(breakeven.name, sizeof breakeven.name, strategy);
    snprintf(breakeven.strategy, sizeof breakeven.strategy, "%s", strategy);
    struct curve curve = curve_of(results, &gap_sweep, strategy);
    for (const struct point *point = curve.points; point < curve.points + curve.count; point++) {
        *(point->x == 0 ? &breakeven.hot : &breakeven.cold) = point->y;
        breakeven.gap_us = point->x > 0 ? point->x : NAN;
    }
    bool baseline = strcmp(strategy, "seq") == 0;
    for (enum crossing each = 0; each < CROSSING_COUNT; each++) {
        curve = baseline ? (struct curve){0} : curve_of(results, crossings[each].sweep, strategy);
        breakeven.thresholds[each] =
            (struct threshold){curve_crossing(&curve, crossings[each].level),
                               curve.count ? curve.points[curve.count - 1].x : NAN, NAN, NAN};
    }
    curve = curve_of(results, &thread_sweep, strategy);
    for (const struct point *point = curve.points; point < curve.points + curve.count; point++) {
        if (!(point->y.value <= breakeven.best_speedup.value)) {
            breakeven.best_threads = point->x;
            breakeven.best_speedup = point->y;
        }
    }
    return breakeven;
}

struct breakevens *breakevens_find(const struct results *results)
{
    const char *names[MOST_STRATEGIES];
    struct breakevens *breakevens = must_alloc(1, sizeof *breakevens);
    breakevens->cpus = context_cpus(results->context);
    breakevens->count = list_strategies(results, names);
    for (int i = 0; i < breakevens->count; i++)
        breakevens->of[i] = breakeven_of(results, names[i]);
    return breakevens;
}

bool threshold_confirmed(const struct threshold *threshold, enum crossing crossing)
{
    return threshold->fourfold > crossings[crossing].level &&
           !(threshold->quarter > crossings[crossing].level);
}

struct phrase grids_phrase(double count)
{
    return count < 100 ? phrase("%.0f", ceil(count)) : number_phrase(count);
}

static void add_cost_rows(struct table *table, const struct breakevens *breakevens)
{
    double gap_us = NAN;
    for (int i = 0; i < breakevens->count; i++)
        gap_us = fmax(gap_us, breakevens->of[i].gap_us);
    char *title = must_format("Fixed cost: checking one valid grid, hot and after %s idle",
                              duration_phrase(gap_us * 1e3).text);
    table_section(table, title);
    free(title);
    for (const struct breakeven *each = breakevens->of; each < breakevens->of + breakevens->count;
         each++)
        if (!isnan(each->hot.value) || !isnan(each->cold.value))
            table_row(table,
                      (const char *const[]){each->name, duration_phrase(each->hot.value).text,
                                            interval_phrase(each->hot, duration_phrase).text,
                                            duration_phrase(each->cold.value).text,
                                            interval_phrase(each->cold, duration_phrase).text});
}

static void add_threshold_row(struct table *table, const struct breakeven *breakeven,
                              enum crossing crossing)
{
    const struct threshold *it = &breakeven->thresholds[crossing];
    struct phrase (*word)(double) = crossing == CROSSING_BATCH ? grids_phrase : duration_phrase;
    if (isinf(it->at.value)) {
        table_row(table, (const char *const[]){breakeven->name, "never",
                                               phrase("tried up to %s", word(it->tried).text).text,
                                               "", "", ""});
    } else if (!isnan(it->at.value)) {
        bool checked = !isnan(it->fourfold);
        table_row(table, (const char *const[]){
                             breakeven->name, word(it->at.value).text,
                             isinf(it->at.high) ? "unclear: too noisy"
                             : it->at.low > 0   ? interval_phrase(it->at, word).text
                                                : phrase("up to %s", word(it->at.high).text).text,
                             checked ? number_phrase(it->quarter).text : "",
                             checked ? number_phrase(it->fourfold).text : "",
                             !checked                            ? ""
                             : threshold_confirmed(it, crossing) ? "confirmed"
                                                                 : "NOT confirmed"});
    }
}

void breakevens_print(FILE *out, const struct breakevens *breakevens, enum table_style style)
{
    static const char *const cost_headers[] = {"strategy", ">hot",          ">95% interval",
                                               ">cold",    ">95% interval", NULL};
    static const char *const headers[] = {"strategy", ">from", ">95% interval", ">at 1/4", ">at 4x",
                                          "check",    NULL};
    static const char *const thread_headers[] = {"strategy", ">threads", ">speed-up",
                                                 ">95% interval", NULL};
    static const char *const titles[] = {
        "Batch from which it beats seq, in grids a run",
        "Grain from which it beats seq, in work for each of a grid's 27 regions",
        "METG: the smallest grain that keeps 50% parallel efficiency"};
    struct table table = {cost_headers};
    add_cost_rows(&table, breakevens);
    table_print(out, &table, style);
    putc('\n', out);

    table = (struct table){headers};
    for (enum crossing crossing = 0; crossing < CROSSING_COUNT; crossing++) {
        table_section(&table, titles[crossing]);
        for (int i = 0; i < breakevens->count; i++)
            add_threshold_row(&table, &breakevens->of[i], crossing);
    }
    table_print(out, &table, style);
    putc('\n', out);

    table = (struct table){thread_headers};
    table_section(&table, "Best thread count, for a batch of 65,536 grids");
    for (const struct breakeven *each = breakevens->of; each < breakevens->of + breakevens->count;
         each++)
        if (!isnan(each->best_threads))
            table_row(&table, (const char *const[]){
                                  each->name, phrase("%.0f", each->best_threads).text,
                                  number_phrase(each->best_speedup.value).text,
                                  interval_phrase(each->best_speedup, number_phrase).text});
    table_print(out, &table, style);
}

static void put_estimate(FILE *out, const struct breakeven *breakeven, const char *measure,
                         struct estimate estimate)
{
    fputs(measure, out);
    csv_put_text(out, breakeven->strategy);
    csv_put_number(out, estimate.value);
    csv_put_number(out, estimate.low > 0 ? estimate.low : NAN);
    csv_put_number(out, estimate.high);
}

static void put_plain(FILE *out, const struct breakeven *breakeven, const char *measure,
                      struct estimate estimate)
{
    put_estimate(out, breakeven, measure, estimate);
    fputs(",,,,\n", out);
}

void breakevens_write_csv(FILE *out, const struct breakevens *breakevens)
{
    fputs("measure,strategy,value,low,high,tried_up_to,at_quarter,at_fourfold,confirmed\n", out);
    for (const struct breakeven *each = breakevens->of; each < breakevens->of + breakevens->count;
         each++) {
        put_plain(out, each, "fixed_hot_ns", each->hot);
        put_plain(out, each, "fixed_cold_ns", each->cold);
        for (enum crossing crossing = 0; crossing < CROSSING_COUNT; crossing++) {
            const struct threshold *it = &each->thresholds[crossing];
            if (isnan(it->tried))
                continue;
            put_estimate(out, each, crossings[crossing].name, it->at);
            csv_put_number(out, it->tried);
            csv_put_number(out, it->quarter);
            csv_put_number(out, it->fourfold);
            csv_put_number(out,
                           isnan(it->fourfold) ? NAN : (double)threshold_confirmed(it, crossing));
            putc('\n', out);
        }
        put_plain(out, each, "best_threads", (struct estimate){each->best_threads, NAN, NAN});
        put_plain(out, each, "best_speedup", each->best_speedup);
    }
}
