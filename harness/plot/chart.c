/* This file has three parts. The first writes the data for figures of lines, and the second for
 * figures of rows. The third chooses the curves to show, and divides them among figures. */
#include "harness/plot/chart.h"

#include "harness/analyse/wording.h"
#include "harness/results/context.h"
#include "strategies/registry.h"

/* What one figure shows. */
struct chart {
    struct figure figure;
    const struct axis *along;
    const struct curve **curves;
    int count;
};

/* How each measure is shown. */
static const struct {
    const char *label, *scale; /* of its axis; curves.gp lists the scales */
} measures[] = {
    [MEASURE_TIME] = {"median time of a run", "time"},
    [MEASURE_MEAN] = {"mean time of a run", "time"},
    [MEASURE_FIRST] = {"time of start-up and the first run", "time"},
    [MEASURE_SPEEDUP] = {"speed-up (times seq)", "log"},
    [MEASURE_EFFICIENCY] = {"efficiency (speed-up for each CPU)", "linear"},
    [MEASURE_THROUGHPUT] = {"done in a second", "count"},
};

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
        for (int point = 0; point < chart->curves[i]->count; point++) {
            double x = chart->curves[i]->points[point].x;
            int known = 0;
            while (known < xs.count && xs.each[known] != x)
                known++;
            if (known == xs.count && xs.count <= MOST_TICS)
                xs.each[xs.count++] = x;
            xs.least = fmin(xs.least, x);
            xs.least_positive = x > 0 ? fmin(xs.least_positive, x) : xs.least_positive;
            xs.most = fmax(xs.most, x);
        }
    }
    /* A log scale suits values that span a wide range. If 0 is among them, it must be wider. */
    xs.logarithmic = xs.least >= 0 && xs.most >= (xs.least > 0 ? 4 : 16) * xs.least_positive;
    return xs;
}

/* Returns the coordinate at which a curve's `x` is drawn, in nanoseconds if it is a time. A log
 * scale has no 0, so there 0 is drawn one step before the first positive value. */
static double coordinate_of(const struct chart *chart, const struct curve *curve,
                            const struct x_values *xs, double x)
{
    if (chart->figure.x_is_work)
        return curve_baseline_ns(curve, x);
    return (x == 0 && xs->logarithmic ? xs->least_positive / (double)ZERO_STEP : x) *
           fmax(chart->along->unit_ns, 1);
}

/* Writes one line of $curves: x, y, the ends of its interval, and whether it gets a marker. */
static void put_point(GString *input, double x, struct estimate y, bool marked)
{
    g_string_append_printf(input, "%.10g %g %g %g %d\n", x, y.value,
                           isfinite(y.low) && y.low > 0 ? y.low : y.value,
                           isfinite(y.high) ? y.high : y.value, marked);
}

/* Writes the distribution of a case's times as the points of a line. The line reaches only as far
 * into each tail as the number of runs supports. */
static void put_quantiles(GString *input, const struct record *record)
{
    size_t count = 0;
    g_autofree double *times = g_new(double, record->sample_count);
    for (size_t run = 0; run < record->sample_count; run++)
        if (record->samples[run].wall_ns > 0)
            times[count++] = record->samples[run].wall_ns;
    stats_sort(times, count);
    double tail = fmax(1.0 / (double)(count + 1), 1.0 / (double)QUANTILES);
    for (int step = 0; count && step <= QUANTILES; step++) {
        double share = tail + (1 - 2 * tail) * step / (double)QUANTILES;
        put_point(input, stats_quantile(times, count, share), no_interval(100 * share),
                  step == QUANTILES / 2);
    }
}

/* Writes the points of a curve. If it rises above the measure's level between two of them, it gets
 * an unmarked point there, which a straight segment would miss. Returns the coordinate of that
 * point, or 0. More threads are not more work, so a curve along them has no such point. */
static double put_points(GString *input, const struct chart *chart, const struct curve *curve,
                         const struct x_values *xs)
{
    double level = measure_level(chart->figure.measure);
    bool may_cross = level > 0 && chart->along != &threads_axis && curve->points->x > 0;
    double at = may_cross ? curve_crossing(curve, level).value : NAN;
    double ring = isfinite(at) && at > curve->points->x ? coordinate_of(chart, curve, xs, at) : 0;
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point > curve->points && point[-1].x < at && at < point->x)
            put_point(input, ring, no_interval(level), false);
        if (isfinite(point->y.value))
            put_point(input, coordinate_of(chart, curve, xs, point->x), point->y, true);
    }
    return ring;
}

static struct phrase tic_text(const struct axis *along, const struct x_values *xs, double x)
{
    if (along->unit_ns == 0 || x == 0)
        return phrase("%.0f", x);
    /* If the values are within 10% of each other, three digits may not tell them apart. */
    return xs->most < 1.1 * xs->least ? phrase("%.0f ns", x * along->unit_ns)
                                      : duration_phrase(x * along->unit_ns);
}

static void put_x_axis(GString *input, const struct chart *chart, const struct x_values *xs)
{
    bool spread = chart->figure.form == FORM_SPREAD;
    if (spread || chart->figure.x_is_work) {
        gnuplot_text(input, "x_label",
                     spread ? "time of a run" : "work in a run (the time that seq takes)");
        g_string_append(input, "x_scale = 'time'; tics = 0\n");
        return;
    }
    int tics = xs->count <= MOST_TICS ? xs->count : 0;
    const char *log_scale = tics ? "log" : chart->along->unit_ns > 0 ? "time" : "count";
    gnuplot_text(input, "x_label", chart->along->label);
    gnuplot_text(input, "x_scale", xs->logarithmic ? log_scale : "linear");
    g_string_append_printf(input, "tics = %d; array tic_at[tics + 1]; array tic_text[tics + 1]\n",
                           tics);
    for (int i = 0; i < tics; i++) {
        double at = coordinate_of(chart, NULL, xs, xs->each[i]);
        g_string_append_printf(input, "i = %d; tic_at[i] = %.10g\n", i + 1, at);
        gnuplot_text(input, "tic_text[i]", tic_text(chart->along, xs, xs->each[i]).text);
    }
}

/* Writes the name and the look of line `index`. Lines of the same colour get different markers and
 * dashes. */
static void put_look(GString *input, const struct chart *chart, int index, double ring)
{
    const char *strategy = chart->curves[index]->like.strategy;
    int same_colour = 0;
    for (int i = 0; i < index; i++)
        same_colour +=
            strategy_colour(chart->curves[i]->like.strategy) == strategy_colour(strategy);
    g_string_append_printf(
        input, "i = %d; colour[i] = %u; shape[i] = %d; dashes[i] = %d; crossing[i] = %.10g\n",
        index + 1, strategy_colour(strategy), strategy_rank(strategy) + same_colour,
        same_colour + 1, ring);
    gnuplot_text(input, "name[i]", chart->curves[index]->name);
}

static void put_lines(GString *input, const struct chart *chart, int cpus)
{
    const struct x_values xs = x_values_of(chart);
    enum measure measure = chart->figure.measure;
    bool spread = chart->figure.form == FORM_SPREAD, threads = chart->along == &threads_axis;
    g_autofree double *rings = g_new0(double, (size_t)chart->count);
    g_string_append(input, "$curves << END\n");
    for (int i = 0; i < chart->count; i++) {
        if (spread)
            put_quantiles(input, chart->curves[i]->points->record);
        else
            rings[i] = put_points(input, chart, chart->curves[i], &xs);
        g_string_append(input, "\n\n");
    }
    g_string_append_printf(input, "END\ncurves = %d; spread = %d; level = %g; cpus = %d\n",
                           chart->count, spread, measure_level(measure), threads ? cpus : 0);
    g_string_append(input, "array name[curves]; array colour[curves]; array shape[curves]\n"
                           "array dashes[curves]; array crossing[curves]\n");
    for (int i = 0; i < chart->count; i++)
        put_look(input, chart, i, rings[i]);
    put_x_axis(input, chart, &xs);
    bool linear = spread || (threads && measure == MEASURE_SPEEDUP);
    bool is_against_command =
        measure == MEASURE_SPEEDUP && chart->curves[0]->like.workload->is_user_program;
    gnuplot_text(input, "y_label",
                 spread               ? "runs at least this fast (%)"
                 : is_against_command ? "speed-up (times the baseline)"
                                      : measures[measure].label);
    gnuplot_text(input, "y_scale", linear ? "linear" : measures[measure].scale);
    gnuplot_text(input, "ring_text", measure == MEASURE_SPEEDUP ? "breaks even" : "reaches half");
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

/* These two write the data of gnuplot's row i. */

static void put_time(GString *input, const struct chart *chart, const struct point *point,
                     const struct point *first)
{
    struct estimate time = isfinite(point->y.value) ? point->y : (struct estimate){0};
    gnuplot_text(input, "note[i]", time_note(chart, point, first).text);
    g_string_append_printf(input, "colour[i] = %u; value[i] = %g; low[i] = %g; high[i] = %g\n",
                           strategy_colour(point->record->asked.strategy), time.value,
                           isfinite(time.low) ? time.low : time.value,
                           isfinite(time.high) ? time.high : time.value);
}

static void put_shares(GString *input, const struct point *point)
{
    bool split = record_is_explained(point->record);
    struct phrase time = duration_phrase(point->y.value);
    gnuplot_text(input, "note[i]", split ? time.text : phrase("%s, not split", time.text).text);
    for (int share = 0; share < SHARE_COUNT; share++)
        g_string_append_printf(input, "share[%d * (i - 1) + %d] = %g\n", SHARE_COUNT, share + 1,
                               split ? point->record->summary.of_trials[METRIC_SHARES + share] : 0);
}

/* Returns the label of the row that has the value `x` on the axis. */
static struct phrase row_name(const struct axis *along, double x)
{
    if (along == &busy_axis)
        return x > 0 ? phrase("%.0f busy", x) : phrase("quiet");
    return along == &gap_axis ? axis_phrase(along, (int)x) : axis_text(along, (int)x);
}

/* Writes the data of all rows. A row's `place` is its distance from the top, counted in rows. It
 * leaves room for each heading, and a smaller gap between groups. */
static void put_rows(GString *input, const struct chart *chart, int rows)
{
    static const char *const arrays[] = {"heading", "group", "name", "note", "place",
                                         "colour",  "value", "low",  "high"};
    g_string_append_printf(input,
                           "i = 0; rows = %d; part_count = %d; array share[rows * part_count]\n",
                           rows, SHARE_COUNT);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_string_append_printf(input, "array %s[rows]\n", arrays[i]);
    double place = 0;
    for (int i = 0; i < chart->count; i++) {
        const struct curve *curve = chart->curves[i];
        const struct point *first = curve->points;
        bool has_heading = g_strcmp0(curve->heading, i ? chart->curves[i - 1]->heading : NULL);
        place += has_heading ? 1 : chart->along && i ? 0.4 : 0;
        for (const struct point *point = first; point < first + curve->count; point++) {
            g_string_append_printf(input, "i = i + 1; place[i] = %g\n", ++place);
            gnuplot_text(input, "heading[i]", has_heading && point == first ? curve->heading : "");
            gnuplot_text(input, "group[i]", chart->along && point == first ? curve->name : "");
            gnuplot_text(input, "name[i]",
                         chart->along ? row_name(chart->along, point->x).text : curve->name);
            if (chart->figure.form == FORM_SHARES)
                put_shares(input, point);
            else
                put_time(input, chart, point, first);
        }
    }
    enum measure measure = chart->figure.measure;
    const char *interval = measure == MEASURE_FIRST ? "" : ", with its 95% interval";
    gnuplot_text(input, "x_label",
                 phrase("%s%s (log scale)", measures[measure].label, interval).text);
}

/* Choosing the curves, and dividing them among figures. */

enum { MOST_LINES = 6, MOST_ROWS = 40 }; /* in one figure */

static const char SHARES_CAPTION[] =
    "Work is what seq needs. Contention is tasks taking longer than they do alone, imbalance is "
    "waiting for the busiest CPU, and dispatch is making, waking and joining workers.";

void chart_add_row(struct curve **rows, const struct record *record, const char *name,
                   const char *heading)
{
    struct curve *row = curves_start(rows, &record->asked, point_of(record, 0, MEASURE_TIME, 1));
    row->name = name;
    row->heading = heading;
}

static bool has_lines(const struct chart *chart)
{
    return chart->figure.form == FORM_CURVES || chart->figure.form == FORM_SPREAD;
}

/* What a curve has to offer. A chart is drawn only if some curve is worth it. */
enum merit { LEFT_OUT, SHOWN_BESIDE_OTHERS, WORTH_A_CHART };

/* A curve that has too little data of its own is still shown if the others are to be compared with
 * it. That is true of the baseline, and in a figure along threads, of a strategy whose number of
 * threads is fixed. A single row without a time is shown too, since it says why it has none. */
static enum merit merit_of(const struct chart *chart, const struct curve *curve)
{
    const struct record *first = curve->points->record;
    bool baseline = case_is_baseline(&curve->like), is_timed = isfinite(curve->points->y.value);
    int timed = 0, explained = 0;
    for (int i = 0; i < curve->count; i++) {
        timed += isfinite(curve->points[i].y.value);
        explained += record_is_explained(curve->points[i].record);
    }
    switch (chart->figure.form) {
    case FORM_SPREAD:
        return timed && first->sample_count > 1 ? WORTH_A_CHART : LEFT_OUT;
    case FORM_SHARES:
        return explained ? WORTH_A_CHART : LEFT_OUT;
    case FORM_ROWS:
        if (timed && (!chart->along || curve->count > 1))
            return WORTH_A_CHART;
        return !chart->along || (baseline && is_timed) ? SHOWN_BESIDE_OTHERS : LEFT_OUT;
    default:
        if (baseline && measure_level(chart->figure.measure) > 0)
            return LEFT_OUT; /* Its line would only compare it with itself. */
        if (timed > 1)
            return WORTH_A_CHART;
        bool is_fixed = chart->along == &threads_axis && (baseline || first->cut != CUT_SHARED);
        return is_fixed && is_timed ? SHOWN_BESIDE_OTHERS : LEFT_OUT;
    }
}

/* Returns a rank that keeps the course's strategies together in the first figure of lines. Plug-ins
 * and then the main pools join them if there is room. */
static int rank_of_line(const struct curve *curve)
{
    const struct strategy_entry *entry = strategy_find(curve->like.strategy);
    return !entry ? 1 : entry->groups & GROUP_COURSE ? 0 : entry->featured ? 2 : 3;
}

static int by_rank(const void *a, const void *b)
{
    return rank_of_line(*(const struct curve *const *)a) -
           rank_of_line(*(const struct curve *const *)b);
}

/* Says how much data a figure rests on, for example "Each case has 90 to 1,200 runs." The caller
 * frees the text. */
static char *basis_of(const struct chart *chart)
{
    double fewest = INFINITY, most = 0;
    g_autoptr(GHashTable) sources = g_hash_table_new(g_int_hash, g_int_equal);
    for (int i = 0; i < chart->count; i++) {
        const struct curve *curve = chart->curves[i];
        g_hash_table_add(sources, (void *)&curve->source);
        for (int point = 0; point < curve->count; point++) {
            fewest = fmin(fewest, curve->points[point].record->summary.runs);
            most = fmax(most, curve->points[point].record->summary.runs);
        }
    }
    char *basis = text_format("Each case has ");
    if (fewest < most)
        text_add(&basis, "%s to ", whole_phrase(fewest).text);
    text_add(&basis, "%s run%s.", whole_phrase(most).text, plural(most));
    if (g_hash_table_size(sources) > 1)
        text_add(&basis, " They come from %u invocations; no ratio mixes two.",
                 g_hash_table_size(sources));
    return basis;
}

/* Draws one figure, which has `size` lines or rows. From the second on, its name and its title have
 * its `number`. */
static void draw_part(struct plotter *plotter, struct placed_figure placed,
                      const struct chart *part, int size, int number)
{
    if (number > 1) {
        placed.figure.name = intern(g_strdup_printf("%s-%d", placed.figure.name, number));
        placed.figure.title = intern(text_format("%s (part %d)", placed.figure.title, number));
    }
    bool shares = placed.figure.form == FORM_SHARES;
    placed.figure.caption = shares ? SHARES_CAPTION : placed.figure.caption;
    g_autoptr(GString) input = g_string_new("");
    g_autofree char *basis = basis_of(part);
    if (has_lines(part))
        put_lines(input, part, context_cpus(plotter->context));
    else
        put_rows(input, part, size);
    const char *script = has_lines(part) ? "curves.gp" : shares ? "shares.gp" : "rows.gp";
    gnuplot_draw(input, plotter, placed, script, basis);
}

void chart_draw(struct plotter *plotter, struct placed_figure placed, const struct axis *along,
                const struct curve *curves)
{
    struct chart part = {.figure = placed.figure, .along = along};
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    bool worth_drawing = false, lines = has_lines(&part);
    for (const struct curve *curve = curves; curve->count; curve++) {
        if (merit_of(&part, curve) != LEFT_OUT)
            g_ptr_array_add(shown, (void *)curve);
        worth_drawing |= merit_of(&part, curve) == WORTH_A_CHART;
    }
    if (lines)
        g_ptr_array_sort(shown, by_rank);
    part.curves = (const struct curve **)shown->pdata;
    for (int left = (int)shown->len, number = 1; worth_drawing && left; number++) {
        /* The very last line may exceed the limit, since a figure of one line would show little. */
        int size = 0, most = lines ? MOST_LINES + (left == MOST_LINES + 1) : MOST_ROWS;
        for (part.count = 0; part.count < left; part.count++) {
            int more = lines ? 1 : part.curves[part.count]->count;
            if (size && size + more > most)
                break;
            size += more;
        }
        draw_part(plotter, placed, &part, size, number);
        part.curves += part.count;
        left -= part.count;
    }
}
