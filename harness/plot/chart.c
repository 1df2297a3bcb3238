#include "harness/plot/chart.h"

#include <stdlib.h>
#include <string.h>

#include "harness/analyse/explain.h"
#include "harness/base/program.h"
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

static void put_lines(struct gnuplot_input *input, const struct chart *chart, int cpus)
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

static struct phrase time_note(const struct chart *chart, const struct point *point,
                               const struct point *first)
{
    const struct record *record = point->record;
    if (!isfinite(point->y.value))
        return phrase("%s", record->status == CASE_OK ? "not measured"
                                                      : case_status_names[record->status]);
    struct phrase time = duration_phrase(point->y.value);
    const struct workload *workload = record->asked.workload;
    if (chart->figure.notes && workload->note && *workload->note(&record->summary).text)
        return phrase("%s, %s", time.text, workload->note(&record->summary).text);
    if (!chart->figure.notes && point != first && isfinite(first->y.value))
        return phrase("%s (%sx)", time.text, number_phrase(point->y.value / first->y.value).text);
    return time;
}

static void put_time(struct gnuplot_input *input, const struct chart *chart, int row,
                     const struct point *point, const struct point *first)
{
    struct estimate time = isfinite(point->y.value) ? point->y : (struct estimate){0};
    gnuplot_text(input, phrase("note[%d]", row).text, time_note(chart, point, first).text);
    fprintf(input->out, "colour[%d] = %u; value[%d] = %g; low[%d] = %g; high[%d] = %g\n", row,
            strategy_colour(point->record->asked.strategy), row, time.value, row,
            isfinite(time.low) ? time.low : time.value, row,
            isfinite(time.high) ? time.high : time.value);
}

static void put_parts(struct gnuplot_input *input, const struct chart *chart, int row,
                      const struct point *point, const struct point *first)
{
    (void)chart, (void)first;
    bool split = record_is_explained(point->record);
    struct phrase time = duration_phrase(point->y.value);
    gnuplot_text(input, phrase("note[%d]", row).text,
                 split ? time.text : phrase("%s, not split", time.text).text);
    for (int i = 0; i < SHARE_COUNT; i++)
        fprintf(input->out, "share[%d] = %g\n", (row - 1) * SHARE_COUNT + i + 1,
                split ? point->record->summary.of_trials[METRIC_SHARES + i] : 0);
}

static struct phrase row_name(const struct axis *along, double x)
{
    if (along == &gap_axis)
        return x > 0 ? phrase("after %s", duration_phrase(x * along->unit_ns).text) : phrase("hot");
    if (along == &busy_axis)
        return x > 0 ? phrase("%.0f busy", x) : phrase("quiet");
    return axis_text(along, (int)x);
}

static void put_each_row(struct gnuplot_input *input, const struct chart *chart,
                         void (*put)(struct gnuplot_input *, const struct chart *, int,
                                     const struct point *, const struct point *))
{
    static const char *const arrays[] = {"heading", "group", "name", "note", "place",
                                         "colour",  "value", "low",  "high"};
    int rows = 0, row = 0;
    for (int i = 0; i < chart->count; i++)
        rows += chart->series[i].curve->count;
    fprintf(input->out, "rows = %d\narray share[%d]\n", rows, rows * SHARE_COUNT);
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        fprintf(input->out, "array %s[rows]\n", arrays[i]);
    double place = 0;
    const char *heading = "";
    for (const struct series *series = chart->series; series < chart->series + chart->count;
         series++) {
        const struct point *first = series->curve->points;
        bool has_heading = series->group && strcmp(series->group, heading) != 0;
        heading = series->group ? series->group : heading;
        place += has_heading ? 1 : chart->along && series > chart->series ? 0.4 : 0;
        for (const struct point *point = first; point < first + series->curve->count; point++) {
            fprintf(input->out, "place[%d] = %g\n", ++row, ++place);
            gnuplot_text(input, phrase("heading[%d]", row).text,
                         has_heading && point == first ? heading : "");
            gnuplot_text(input, phrase("group[%d]", row).text,
                         chart->along && point == first ? series->name : "");
            gnuplot_text(input, phrase("name[%d]", row).text,
                         chart->along ? row_name(chart->along, point->x).text : series->name);
            put(input, chart, row, point, first);
        }
    }
}

static void put_rows(struct gnuplot_input *input, const struct chart *chart)
{
    enum measure measure = chart->figure.measure;
    gnuplot_text(input, "x_label",
                 phrase("%s%s (log scale)", measure_label(measure),
                        measure == MEASURE_FIRST ? "" : ", with its 95% interval")
                     .text);
    put_each_row(input, chart, put_time);
}

static void put_shares(struct gnuplot_input *input, const struct chart *chart)
{
    put_each_row(input, chart, put_parts);
}

enum { MOST_LINES = 6, MOST_ROWS = 40 };

void chart_add(struct chart *chart, const struct curve *curve, char *name, char *group)
{
    chart->series = must_grow(chart->series, (size_t)chart->count, sizeof *chart->series);
    chart->series[chart->count++] = (struct series){.curve = curve, .name = name, .group = group};
}

static bool has_lines(const struct chart *chart)
{
    return chart->figure.form == FORM_CURVES || chart->figure.form == FORM_SPREAD;
}

static const struct bench_case *case_of(const struct series *series)
{
    return &series->curve->points->record->asked;
}

/* Whether a series has enough to draw by itself. */
static bool stands_alone(const struct chart *chart, const struct curve *curve)
{
    int timed = 0, explained = 0;
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        timed += isfinite(point->y.value);
        explained += record_is_explained(point->record);
    }
    switch (chart->figure.form) {
    case FORM_SPREAD:
        return timed && curve->points->record->sample_count > 1;
    case FORM_SHARES:
        return explained;
    case FORM_ROWS:
        return curve->count > (chart->along != NULL) && (timed || !chart->along);
    default:
        return timed > 1;
    }
}

/* One that does not is still shown beside those that do, if it is what they are to be held against:
 * the baseline, or along threads, a strategy whose number is fixed. */
static bool is_shown(const struct chart *chart, const struct series *series)
{
    bool baseline = case_is_baseline(case_of(series));
    if (baseline &&
        (chart->figure.measure == MEASURE_SPEEDUP || chart->figure.measure == MEASURE_EFFICIENCY) &&
        chart->figure.form == FORM_CURVES)
        return false;
    if (stands_alone(chart, series->curve))
        return true;
    const struct strategy_entry *entry = strategy_find(case_of(series)->strategy);
    bool fixed = entry && entry->strategy.cut != CUT_SHARED && chart->along == &threads_axis;
    bool timed = isfinite(series->curve->points->y.value);
    return timed && (chart->figure.form == FORM_ROWS
                         ? baseline
                         : chart->figure.form == FORM_CURVES &&
                               (fixed || (baseline && chart->along == &threads_axis)));
}

/* The course's strategies stand together in the first figure, with plug-ins and the main pools. */
static int priority_of(const struct series *series)
{
    const struct strategy_entry *entry = strategy_find(case_of(series)->strategy);
    return !entry ? 1 : entry->groups & GROUP_COURSE ? 0 : entry->featured ? 2 : 3;
}

/* "Each from 90 to 1,200 runs in 9 trials. The times come from 2 invocations." */
static struct phrase basis_of(const struct chart *chart)
{
    double fewest = INFINITY, most = 0;
    int sources = 0;
    for (int i = 0; i < chart->count; i++) {
        const struct curve *curve = chart->series[i].curve;
        bool is_new = true;
        for (int earlier = 0; earlier < i; earlier++)
            is_new &= chart->series[earlier].curve->points->record->source !=
                      curve->points->record->source;
        sources += is_new;
        for (const struct point *point = curve->points; point < curve->points + curve->count;
             point++) {
            fewest = fmin(fewest, point->record->summary.runs);
            most = fmax(most, point->record->summary.runs);
        }
    }
    struct phrase runs =
        fewest < most ? phrase("%s to %s", whole_phrase(fewest).text, whole_phrase(most).text)
                      : whole_phrase(most);
    if (sources < 2)
        return phrase("Each case has %s run%s.", runs.text, plural(most));
    return phrase("Each case has %s run%s. They come from %d invocations; no ratio mixes two.",
                  runs.text, plural(most), sources);
}

static void draw_part(struct plotter *plotter, struct chart part, int number)
{
    static const char *const scripts[] = {[FORM_CURVES] = "curves.gp",
                                          [FORM_SPREAD] = "curves.gp",
                                          [FORM_ROWS] = "rows.gp",
                                          [FORM_SHARES] = "shares.gp"};
    char *name = must_format("%s-%d", part.figure.name, number),
         *title = must_format("%s (part %d)", part.figure.title, number);
    if (number > 1) {
        part.figure.name = name;
        part.figure.title = title;
    }
    struct gnuplot_input input;
    gnuplot_begin(&input);
    if (has_lines(&part))
        put_lines(&input, &part, plotter->cpus);
    else
        (part.figure.form == FORM_ROWS ? put_rows : put_shares)(&input, &part);
    gnuplot_draw(&input, plotter, &part.figure, scripts[part.figure.form], basis_of(&part).text);
    free(name);
    free(title);
}

void chart_draw(struct plotter *plotter, struct chart *chart)
{
    struct series *shown = must_alloc((size_t)chart->count, sizeof *shown);
    int count = 0;
    bool enough = false;
    for (int priority = 0; priority < 4; priority++) {
        for (const struct series *each = chart->series; each < chart->series + chart->count;
             each++) {
            if ((has_lines(chart) ? priority_of(each) : 0) == priority && is_shown(chart, each)) {
                shown[count++] = *each;
                enough |= stands_alone(chart, each->curve) &&
                          (chart->figure.form != FORM_ROWS || chart->along ||
                           isfinite(each->curve->points->y.value));
            }
        }
    }
    for (int first = 0, number = 1; enough && first < count; number++) {
        struct chart part = {
            .figure = chart->figure, .along = chart->along, .series = shown + first};
        for (int size = 0; first < count; first++, part.count++) {
            size += has_lines(chart) ? 1 : shown[first].curve->count;
            /* A last line stays with the others, since alone it would show little. */
            if (part.count &&
                size > (has_lines(chart) ? MOST_LINES + (first + 1 == count) : MOST_ROWS))
                break;
        }
        draw_part(plotter, part, number);
    }
    for (int i = 0; i < chart->count; i++) {
        free(chart->series[i].name);
        free(chart->series[i].group);
    }
    free(chart->series);
    free(shown);
}
