/* This file has three parts. The first writes the data for figures of lines, and the second for
 * figures of rows. The third chooses the series to show, and divides them among figures. */
#include "harness/plot/chart.h"

#include <stdlib.h>
#include <string.h>

#include "harness/analyse/explain.h"
#include "strategies/registry.h"
#include "support/program.h"

/* Returns the first record of a series. All its records have the same strategy and invocation. */
static const struct record *record_of(const struct series *series)
{
    return series->curve.points->record;
}

static unsigned colour_of(const struct series *series)
{
    return strategy_colour(record_of(series)->asked.strategy);
}

/* Figures of lines, which curves.gp draws. */

enum {
    QUANTILES = 200, /* the number of steps in a line that shows the spread of runs */
    MOST_TICS = 12,  /* With more x values than this, they do not each get a tic. */
    ZERO_STEP = 4,   /* On a log scale, 0 is drawn at the least positive x divided by this. */
};

/* The values that a chart's points have along the x axis. */
struct x_values {
    int count; /* how many distinct values there are, counting no further than MOST_TICS + 1 */
    double each[MOST_TICS + 1];
    double least, least_positive, most;
    bool logarithmic;
};

static struct x_values x_values_of(const struct chart *chart)
{
    struct x_values xs = {.least = INFINITY, .least_positive = INFINITY, .most = -INFINITY};
    for (int i = 0; i < chart->count; i++) {
        const struct curve *curve = &chart->series[i].curve;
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
    /* A log scale suits values that span a wide range. If 0 is among them, it must be wider. */
    xs.logarithmic = xs.least >= 0 && xs.most >= (xs.least > 0 ? 4 : 16) * xs.least_positive;
    return xs;
}

/* Returns the coordinate at which `x` is drawn, in nanoseconds if it is a time. A log scale has no
 * 0, so there 0 is drawn one step before the first positive value. */
static double coordinate_of(const struct x_values *xs, const struct axis *along, double x)
{
    return (x == 0 && xs->logarithmic ? xs->least_positive / (double)ZERO_STEP : x) *
           fmax(along->unit_ns, 1);
}

/* Returns the coordinate at which a curve's point at `x` is drawn. */
static double place_on(const struct chart *chart, const struct curve *curve,
                       const struct x_values *xs, double x)
{
    return chart->figure.x_is_work ? curve_baseline_ns(curve, x)
                                   : coordinate_of(xs, chart->along, x);
}

/* Writes one line of $curves: x, y, the ends of its interval, and whether it gets a marker. */
static void put_point(FILE *out, double x, struct estimate y, bool marked)
{
    fprintf(out, "%.10g %g %g %g %d\n", x, y.value, isfinite(y.low) && y.low > 0 ? y.low : y.value,
            isfinite(y.high) ? y.high : y.value, marked);
}

/* Writes the distribution of a case's times as the points of a line. The line reaches only as far
 * into each tail as the number of runs supports. */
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

/* Returns the x at which a curve rises above the figure's level, or NAN if that does not happen
 * between two of its points. */
static double crossing_of(const struct chart *chart, const struct curve *curve)
{
    double at = chart->figure.level > 0 && curve->points->x > 0
                    ? curve_crossing(curve, chart->figure.level).value
                    : NAN;
    return isfinite(at) && at > curve->points->x ? at : NAN;
}

/* Writes the points of a curve. It adds an unmarked point at the crossing, which a straight segment
 * between the two measured points would miss. */
static void put_points(FILE *out, const struct chart *chart, const struct curve *curve,
                       const struct x_values *xs)
{
    double at = crossing_of(chart, curve);
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point > curve->points && point[-1].x < at && at < point->x)
            put_point(out, place_on(chart, curve, xs, at),
                      (struct estimate){chart->figure.level, NAN, NAN}, false);
        if (isfinite(point->y.value))
            put_point(out, place_on(chart, curve, xs, point->x), point->y, true);
    }
}

static struct phrase tic_text(const struct axis *along, const struct x_values *xs, double x)
{
    if (along->unit_ns == 0 || x == 0)
        return phrase("%.0f", x);
    /* If the values are within 10% of each other, three digits may not tell them apart. */
    return xs->most < 1.1 * xs->least ? phrase("%.0f ns", x * along->unit_ns)
                                      : duration_phrase(x * along->unit_ns);
}

/* Returns the lowest of the lines' highest points. The y axis must reach down to this, or some line
 * would be out of sight. */
static double lowest_peak(const struct chart *chart)
{
    double lowest = INFINITY;
    for (int i = 0; i < chart->count; i++) {
        double peak = NAN;
        for (int point = 0; point < chart->series[i].curve.count; point++)
            peak = fmax(peak, chart->series[i].curve.points[point].y.value);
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
        fprintf(input->out, "tic_at[%d] = %.10g\n", i + 1, coordinate_of(xs, along, x));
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
    else if (chart->figure.x_is_work)
        fputs("x_label = 'work in a run (the time that seq takes)'; x_scale = 'time'; tics = 0\n",
              input->out);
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
            put_quantiles(input->out, record_of(&chart->series[i]));
        else
            put_points(input->out, chart, &chart->series[i].curve, &xs);
        fputs("\n\n", input->out);
    }
    fprintf(input->out, "END\ncurves = %d\n", chart->count);
    fputs("array name[curves]\narray colour[curves]\narray shape[curves]\n"
          "array dashes[curves]\narray crossing[curves]\n",
          input->out);
    for (int i = 0; i < chart->count; i++) {
        const struct series *series = &chart->series[i];
        /* Lines of the same colour get different markers and dashes. */
        int same_colour = 0;
        for (int earlier = 0; earlier < i; earlier++)
            same_colour += colour_of(&chart->series[earlier]) == colour_of(series);
        int shape = strategy_rank(record_of(series)->asked.strategy) + same_colour;
        double at = chart->figure.form == FORM_SPREAD ? NAN : crossing_of(chart, &series->curve);
        gnuplot_text(input, phrase("name[%d]", i + 1).text, chart->series[i].name);
        fprintf(input->out,
                "colour[%d] = %u; shape[%d] = %d; dashes[%d] = %d; crossing[%d] = %.10g\n", i + 1,
                colour_of(series), i + 1, shape, i + 1, same_colour + 1, i + 1,
                isnan(at) ? 0 : place_on(chart, &series->curve, &xs, at));
    }
    put_axes(input, chart, &xs, cpus);
}

/* Figures of rows, which rows.gp and shares.gp draw. */

/* Returns the note above a row's dot: its time, and then either the workload's own note or the
 * ratio to `first`, the first row of its group. A row without a time says why it has none. */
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

static void put_shares(struct gnuplot_input *input, int row, const struct point *point)
{
    bool split = record_is_explained(point->record);
    struct phrase time = duration_phrase(point->y.value);
    gnuplot_text(input, phrase("note[%d]", row).text,
                 split ? time.text : phrase("%s, not split", time.text).text);
    for (int i = 0; i < SHARE_COUNT; i++)
        fprintf(input->out, "share[%d] = %g\n", (row - 1) * SHARE_COUNT + i + 1,
                split ? point->record->summary.of_trials[METRIC_SHARES + i] : 0);
}

/* Returns the label of the row that has the value `x` on the axis. */
static struct phrase row_name(const struct axis *along, double x)
{
    if (along == &gap_axis)
        return axis_phrase(along, (int)x);
    if (along == &busy_axis)
        return x > 0 ? phrase("%.0f busy", x) : phrase("quiet");
    return axis_text(along, (int)x);
}

/* Writes the data of all rows. A row's `place` is its distance from the top, counted in rows. It
 * leaves room for each heading, and a smaller gap between groups. */
static void put_rows(struct gnuplot_input *input, const struct chart *chart)
{
    static const char *const arrays[] = {"heading", "group", "name", "note", "place",
                                         "colour",  "value", "low",  "high"};
    int rows = 0, row = 0;
    for (int i = 0; i < chart->count; i++)
        rows += chart->series[i].curve.count;
    fprintf(input->out, "rows = %d\narray share[%d]\n", rows, rows * SHARE_COUNT);
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        fprintf(input->out, "array %s[rows]\n", arrays[i]);
    double place = 0;
    const char *heading = "";
    for (const struct series *series = chart->series; series < chart->series + chart->count;
         series++) {
        const struct point *first = series->curve.points;
        bool has_heading = series->heading && strcmp(series->heading, heading) != 0;
        heading = series->heading ? series->heading : heading;
        place += has_heading ? 1 : chart->along && series > chart->series ? 0.4 : 0;
        for (const struct point *point = first; point < first + series->curve.count; point++) {
            fprintf(input->out, "place[%d] = %g\n", ++row, ++place);
            gnuplot_text(input, phrase("heading[%d]", row).text,
                         has_heading && point == first ? heading : "");
            gnuplot_text(input, phrase("group[%d]", row).text,
                         chart->along && point == first ? series->name : "");
            gnuplot_text(input, phrase("name[%d]", row).text,
                         chart->along ? row_name(chart->along, point->x).text : series->name);
            if (chart->figure.form == FORM_SHARES)
                put_shares(input, row, point);
            else
                put_time(input, chart, row, point, first);
        }
    }
    enum measure measure = chart->figure.measure;
    if (chart->figure.form == FORM_ROWS)
        gnuplot_text(input, "x_label",
                     phrase("%s%s (log scale)", measure_label(measure),
                            measure == MEASURE_FIRST ? "" : ", with its 95% interval")
                         .text);
}

/* Choosing the series, and dividing them among figures. */

enum { MOST_LINES = 6, MOST_ROWS = 40 }; /* in one figure */

/* The order of the lines. It keeps the course's strategies together in the first figure, where
 * plug-ins and the main pools join them if there is room. */
enum line_priority { LINE_COURSE, LINE_PLUGIN, LINE_FEATURED, LINE_OTHER, LINE_PRIORITY_COUNT };

void chart_add(struct chart *chart, const struct curve *curve, char *name)
{
    chart->series = must_grow(chart->series, (size_t)chart->count, sizeof *chart->series);
    chart->series[chart->count++] = (struct series){.curve = *curve, .name = name};
}

void chart_add_row(struct chart *chart, const struct record *record, char *name, char *heading)
{
    const struct curve row = {.count = 1, .points = {point_of(record, 0, MEASURE_TIME, 1)}};
    chart_add(chart, &row, name);
    chart->series[chart->count - 1].heading = heading;
}

static bool has_lines(const struct chart *chart)
{
    return chart->figure.form == FORM_CURVES || chart->figure.form == FORM_SPREAD;
}

/* Returns whether a curve has enough data to be shown for its own sake. */
static bool has_enough_data(const struct chart *chart, const struct curve *curve)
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

/* Returns whether a series is drawn. One that has too little data of its own is still drawn if the
 * others are to be compared with it. That is true of the baseline, and in a figure along threads,
 * of a strategy whose number of threads is fixed. */
static bool is_shown(const struct chart *chart, const struct series *series)
{
    const struct figure *figure = &chart->figure;
    bool baseline = case_is_baseline(&record_of(series)->asked);
    bool relative = figure->measure == MEASURE_SPEEDUP || figure->measure == MEASURE_EFFICIENCY;
    if (baseline && relative && figure->form == FORM_CURVES)
        return false; /* Its line would only compare it with itself. */
    if (has_enough_data(chart, &series->curve))
        return true;
    if (!isfinite(series->curve.points->y.value))
        return false;
    if (figure->form == FORM_ROWS)
        return baseline;
    const struct strategy_entry *entry = strategy_find(record_of(series)->asked.strategy);
    bool fixed_threads = entry && entry->strategy.cut != CUT_SHARED;
    return figure->form == FORM_CURVES && chart->along == &threads_axis &&
           (baseline || fixed_threads);
}

/* Returns whether a series is reason enough to draw the chart. The row of a case that has no time
 * is shown beside others, but is not such a reason. */
static bool justifies_chart(const struct chart *chart, const struct series *series)
{
    bool single_row = chart->figure.form == FORM_ROWS && !chart->along;
    return has_enough_data(chart, &series->curve) &&
           (!single_row || isfinite(series->curve.points->y.value));
}

/* Rows all have the same priority, so they stay in the order in which they were added. */
static enum line_priority priority_of(const struct chart *chart, const struct series *series)
{
    const struct strategy_entry *entry = strategy_find(record_of(series)->asked.strategy);
    if (!has_lines(chart))
        return LINE_OTHER;
    if (!entry)
        return LINE_PLUGIN;
    return entry->groups & GROUP_COURSE ? LINE_COURSE
           : entry->featured            ? LINE_FEATURED
                                        : LINE_OTHER;
}

/* Says how much data a figure rests on, for example "Each case has 90 to 1,200 runs." The caller
 * frees the text. */
static char *basis_of(const struct chart *chart)
{
    double fewest = INFINITY, most = 0;
    int sources = 0;
    for (int i = 0; i < chart->count; i++) {
        const struct curve *curve = &chart->series[i].curve;
        bool is_new = true;
        for (int earlier = 0; earlier < i; earlier++)
            is_new &= record_of(&chart->series[earlier])->source != curve->points->record->source;
        sources += is_new;
        for (const struct point *point = curve->points; point < curve->points + curve->count;
             point++) {
            fewest = fmin(fewest, point->record->summary.runs);
            most = fmax(most, point->record->summary.runs);
        }
    }
    char *basis = text_format("Each case has ");
    if (fewest < most)
        text_add(&basis, "%s to ", whole_phrase(fewest).text);
    text_add(&basis, "%s run%s.", whole_phrase(most).text, plural(most));
    if (sources > 1)
        text_add(&basis, " They come from %d invocations; no ratio mixes two.", sources);
    return basis;
}

/* Draws one figure of a chart. From the second on, its name and title have its `number`. */
static void draw_part(struct plotter *plotter, struct chart part, int number)
{
    static const char *const scripts[] = {[FORM_CURVES] = "curves.gp",
                                          [FORM_SPREAD] = "curves.gp",
                                          [FORM_ROWS] = "rows.gp",
                                          [FORM_SHARES] = "shares.gp"};
    char *name = must_format("%s-%d", part.figure.name, number);
    char *title = text_format("%s (part %d)", part.figure.title, number);
    if (number > 1) {
        part.figure.name = name;
        part.figure.title = title;
    }
    struct gnuplot_input input;
    gnuplot_begin(&input);
    if (has_lines(&part))
        put_lines(&input, &part, plotter->cpus);
    else
        put_rows(&input, &part);
    char *basis = basis_of(&part);
    gnuplot_draw(&input, plotter, &part.figure, scripts[part.figure.form], basis);
    free(basis);
    free(name);
    free(title);
}

void chart_draw(struct plotter *plotter, struct chart *chart)
{
    struct series *shown = must_alloc((size_t)chart->count, sizeof *shown);
    int count = 0;
    bool worth_drawing = false;
    for (enum line_priority priority = 0; priority < LINE_PRIORITY_COUNT; priority++) {
        for (const struct series *each = chart->series; each < chart->series + chart->count;
             each++) {
            if (priority_of(chart, each) == priority && is_shown(chart, each)) {
                shown[count++] = *each;
                worth_drawing |= justifies_chart(chart, each);
            }
        }
    }
    for (int first = 0, number = 1; worth_drawing && first < count; number++) {
        struct chart part = {
            .figure = chart->figure, .along = chart->along, .series = shown + first};
        for (int size = 0; first < count; first++, part.count++) {
            size += has_lines(chart) ? 1 : shown[first].curve.count;
            /* The very last line may exceed the limit, since a figure of one line would show
             * little. */
            if (part.count &&
                size > (has_lines(chart) ? MOST_LINES + (first + 1 == count) : MOST_ROWS))
                break;
        }
        draw_part(plotter, part, number);
    }
    for (int i = 0; i < chart->count; i++) {
        free(chart->series[i].name);
        free(chart->series[i].heading);
    }
    free(chart->series);
    free(shown);
}
