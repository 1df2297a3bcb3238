/* The data for curves.gp: a line for each curve. */
#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/plot/figures.h"
#include "strategies/registry.h"

enum { QUANTILES = 200 };

static void put_point(FILE *out, double x, struct estimate y)
{
    fprintf(out, "%g %g %g %g\n", x, y.value, isfinite(y.low) && y.low > 0 ? y.low : y.value,
            isfinite(y.high) ? y.high : y.value);
}

static bool put_quantiles(FILE *out, const struct record *record)
{
    size_t count = 0;
    double *times = must_alloc(record->sample_count, sizeof *times);
    for (size_t run = 0; run < record->sample_count; run++)
        if (record->samples[run].wall_ns > 0)
            times[count++] = record->samples[run].wall_ns;
    stats_sort(times, count);
    for (int step = 0; count && step <= QUANTILES; step++)
        put_point(out, stats_quantile(times, count, (double)step / QUANTILES),
                  (struct estimate){100.0 * step / QUANTILES, NAN, NAN});
    free(times);
    return count > 0;
}

static bool put_points(FILE *out, const struct figure *figure, const struct curve *curve)
{
    if (curve->count < 2 || (figure->level > 0 && case_is_baseline(&curve->points->record->asked)))
        return false;
    int count = 0;
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->x > 0 && isfinite(point->y.value)) {
            put_point(out, point->x, point->y);
            count++;
        }
    }
    return count > 0;
}

static void put_axes(struct gnuplot_input *input, const struct figure *figure,
                     const struct sweep *sweep)
{
    static const struct {
        const char *label, *scale;
    } measures[] = {[MEASURE_TIME] = {"median time of a run", "time"},
                    [MEASURE_SPEEDUP] = {"speed-up (times seq)", "log"},
                    [MEASURE_EFFICIENCY] = {"efficiency (speed-up for each CPU)", "linear"},
                    [MEASURE_THROUGHPUT] = {"done in a second", "count"}};
    const struct axis *along = sweep->along.axis;
    bool spread = figure->form == FORM_SPREAD, threads = along == &threads_axis;
    gnuplot_text(input, "x_label", spread ? "time of a run" : along->label);
    gnuplot_text(input, "y_label",
                 spread ? "runs at least this fast (%)" : measures[figure->measure].label);
    gnuplot_text(input, "x_scale",
                 spread || along->unit_ns > 0 ? "time"
                 : sweep->ladder_from         ? "count"
                                              : "given");
    gnuplot_text(input, "y_scale", spread || threads ? "linear" : measures[figure->measure].scale);
    fprintf(input->out, "points = %d; level = %g\n", !spread, threads ? 1 : figure->level);
}

bool put_lines(struct gnuplot_input *input, const struct figure *figure, const struct sweep *sweep,
               const struct curves *curves)
{
    int *drawn = must_alloc((size_t)curves->count, sizeof *drawn), count = 0;
    fputs("$curves << END\n", input->out);
    for (int i = 0; i < curves->count; i++) {
        if (figure->form == FORM_SPREAD ? put_quantiles(input->out, curves->of[i].points->record)
                                        : put_points(input->out, figure, &curves->of[i])) {
            fputs("\n\n", input->out);
            drawn[count++] = i;
        }
    }
    fprintf(input->out, "END\ncurves = %d\n", count);
    fputs("array name[curves]\narray colour[curves]\narray shape[curves]\narray crossing[curves]\n",
          input->out);
    for (int i = 1; i <= count; i++) {
        const struct curve *curve = &curves->of[drawn[i - 1]];
        const char *strategy = curve->points->record->asked.strategy;
        double at = figure->level > 0 ? curve_crossing(curve, figure->level).value : 0;
        char *name = curve_name(curve, sweep);
        gnuplot_text(input, phrase("name[%d]", i).text, name);
        fprintf(input->out, "colour[%d] = %u; shape[%d] = %d; crossing[%d] = %g\n", i,
                strategy_colour(strategy), i, strategy_rank(strategy), i, isfinite(at) ? at : 0);
        free(name);
    }
    put_axes(input, figure, sweep);
    free(drawn);
    return count > 0;
}
