/* The data for curves.gp: a line for each curve. */
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/plot/chart.h"
#include "strategies/registry.h"

enum { QUANTILES = 200, MOST_TICS = 12, ZERO_STEP = 4 };

/* The values that the curves have along the axis. */
struct x_values {
    int count; /* of different ones, or one more than MOST_TICS */
    double each[MOST_TICS + 1];
    double least, least_positive, most;
    bool logarithmic;
};

static struct x_values x_values_of(const struct chart *chart)
{
    struct x_values xs = {.least = INFINITY, .least_positive = INFINITY, .most = -INFINITY};
    for (int i = 0; i < chart->count; i++) {
        const struct curve *curve = chart->series[i].curve;
        for (const struct point *point = curve->points; point < curve->points + curve->count;
             point++) {
            int known = 0;
            while (known < xs.count && xs.each[known] != point->x)
                known++;
            if (known == xs.count && xs.count <= MOST_TICS)
                xs.each[xs.count++] = point->x;
            xs.least = fmin(xs.least, point->x);
            xs.least_positive =
                point->x > 0 ? fmin(xs.least_positive, point->x) : xs.least_positive;
            xs.most = fmax(xs.most, point->x);
        }
    }
    xs.logarithmic = xs.least >= 0 && xs.most >= (xs.least > 0 ? 4 : 16) * xs.least_positive;
    return xs;
}

/* A logarithmic axis has no 0, so that stands a step before the first value. */
static double place_of(const struct x_values *xs, const struct axis *along, double x)
{
    return (x == 0 && xs->logarithmic ? xs->least_positive / (double)ZERO_STEP : x) *
           fmax(along->unit_ns, 1);
}

/* The last column says whether the point gets a marker. */
static void put_point(FILE *out, double x, struct estimate y, bool marked)
{
    fprintf(out, "%.10g %g %g %g %d\n", x, y.value, isfinite(y.low) && y.low > 0 ? y.low : y.value,
            isfinite(y.high) ? y.high : y.value, marked);
}

/* Only as far into each tail as the number of runs supports. */
static void put_quantiles(FILE *out, const struct record *record)
{
    size_t count = 0;
    double *times = must_alloc(record->sample_count, sizeof *times);
    for (size_t run = 0; run < record->sample_count; run++)
        if (record->samples[run].wall_ns > 0)
            times[count++] = record->samples[run].wall_ns;
    stats_sort(times, count);
    double tail = fmax(1.0 / (double)(count + 1), 1.0 / (double)QUANTILES);
    for (int step = 0; count && step <= QUANTILES; step++) {
        double share = tail + (1 - 2 * tail) * step / (double)QUANTILES;
        put_point(out, stats_quantile(times, count, share),
                  (struct estimate){100 * share, NAN, NAN}, step == QUANTILES / 2);
    }
    free(times);
}

/* Where the curve rises above the level between two of its points; else NAN. */
static double crossing_of(const struct chart *chart, const struct curve *curve)
{
    double at = chart->figure.level > 0 && curve->points->x > 0
                    ? curve_crossing(curve, chart->figure.level).value
                    : NAN;
    return isfinite(at) && at > curve->points->x ? at : NAN;
}

/* The line goes through its crossing, which a straight piece between two points would miss. */
static void put_points(FILE *out, const struct chart *chart, const struct curve *curve,
                       const struct x_values *xs)
{
    double at = crossing_of(chart, curve);
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point > curve->points && point[-1].x < at && at < point->x)
            put_point(out, place_of(xs, chart->along, at),
                      (struct estimate){chart->figure.level, NAN, NAN}, false);
        if (isfinite(point->y.value))
            put_point(out, place_of(xs, chart->along, point->x), point->y, true);
    }
}

static struct phrase tic_text(const struct axis *along, const struct x_values *xs, double x)
{
    if (along->unit_ns == 0 || x == 0)
        return phrase("%.0f", x);
    /* Three digits would not tell values this close apart. */
    return xs->most < 1.1 * xs->least ? phrase("%.0f ns", x * along->unit_ns)
                                      : duration_phrase(x * along->unit_ns);
}

/* The least that a figure must show, for every line to have a point in it. */
static double lowest_peak(const struct chart *chart)
{
    double lowest = INFINITY;
    for (int i = 0; i < chart->count; i++) {
        double peak = NAN;
        for (int point = 0; point < chart->series[i].curve->count; point++)
            peak = fmax(peak, chart->series[i].curve->points[point].y.value);
        lowest = fmin(lowest, peak);
    }
    return lowest;
}

static void put_x_axis(struct gnuplot_input *input, const struct axis *along,
                       const struct x_values *xs)
{
    bool listed = xs->count <= MOST_TICS;
    gnuplot_text(input, "x_label", along->label);
    gnuplot_text(input, "x_scale",
                 !xs->logarithmic     ? "linear"
                 : listed             ? "log"
                 : along->unit_ns > 0 ? "time"
                                      : "count");
    fprintf(input->out, "tics = %d\narray tic_at[tics + 1]\narray tic_text[tics + 1]\n",
            listed ? xs->count : 0);
    for (int i = 0; listed && i < xs->count; i++) {
        double x = xs->each[i];
        fprintf(input->out, "tic_at[%d] = %.10g\n", i + 1, place_of(xs, along, x));
        gnuplot_text(input, phrase("tic_text[%d]", i + 1).text, tic_text(along, xs, x).text);
    }
}

static void put_axes(struct gnuplot_input *input, const struct chart *chart,
                     const struct x_values *xs, int cpus)
{
    static const char *const scales[] = {
        [MEASURE_TIME] = "time",   [MEASURE_MEAN] = "time",         [MEASURE_FIRST] = "time",
        [MEASURE_SPEEDUP] = "log", [MEASURE_EFFICIENCY] = "linear", [MEASURE_THROUGHPUT] = "count"};
    enum measure measure = chart->figure.measure;
    bool spread = chart->figure.form == FORM_SPREAD, threads = chart->along == &threads_axis;
    if (spread)
        fputs("x_label = 'time of a run'; x_scale = 'time'; tics = 0\n", input->out);
    else
        put_x_axis(input, chart->along, xs);
    gnuplot_text(input, "y_label", spread ? "runs at least this fast (%)" : measure_label(measure));
    gnuplot_text(input, "y_scale",
                 spread || (threads && measure == MEASURE_SPEEDUP) ? "linear" : scales[measure]);
    fprintf(input->out, "lowest_peak = %g\n", lowest_peak(chart));
    gnuplot_text(input, "ring_text", measure == MEASURE_SPEEDUP ? "breaks even" : "reaches half");
    fprintf(input->out, "spread = %d; level = %g; cpus = %d\n", spread,
            measure == MEASURE_SPEEDUP ? 1 : chart->figure.level, threads ? cpus : 0);
}

void put_lines(struct gnuplot_input *input, const struct chart *chart, int cpus)
{
    const struct x_values xs = x_values_of(chart);
    fputs("$curves << END\n", input->out);
    for (int i = 0; i < chart->count; i++) {
        if (chart->figure.form == FORM_SPREAD)
            put_quantiles(input->out, chart->series[i].curve->points->record);
        else
            put_points(input->out, chart, chart->series[i].curve, &xs);
        fputs("\n\n", input->out);
    }
    fprintf(input->out, "END\ncurves = %d\n", chart->count);
    fputs("array name[curves]\narray colour[curves]\narray shape[curves]\narray "
          "dashes[curves]\narray crossing[curves]\n",
          input->out);
    for (int i = 0; i < chart->count; i++) {
        const struct curve *curve = chart->series[i].curve;
        const char *strategy = curve->points->record->asked.strategy;
        int alike = 0; /* earlier lines of the same colour */
        for (int earlier = 0; earlier < i; earlier++)
            alike +=
                strategy_colour(chart->series[earlier].curve->points->record->asked.strategy) ==
                strategy_colour(strategy);
        double at = chart->figure.form == FORM_SPREAD ? NAN : crossing_of(chart, curve);
        gnuplot_text(input, phrase("name[%d]", i + 1).text, chart->series[i].name);
        fprintf(input->out,
                "colour[%d] = %u; shape[%d] = %d; dashes[%d] = %d; crossing[%d] = %.10g\n", i + 1,
                strategy_colour(strategy), i + 1, strategy_rank(strategy) + alike, i + 1, alike + 1,
                i + 1, isnan(at) ? 0 : place_of(&xs, chart->along, at));
    }
    put_axes(input, chart, &xs, cpus);
}
