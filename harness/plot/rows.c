/* The data for rows.gp and shares.gp, which both have a row for each case. */
#include <string.h>

#include "harness/analyse/explain.h"
#include "harness/plot/chart.h"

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

void put_rows(struct gnuplot_input *input, const struct chart *chart)
{
    enum measure measure = chart->figure.measure;
    gnuplot_text(input, "x_label",
                 phrase("%s%s (log scale)", measure_label(measure),
                        measure == MEASURE_FIRST ? "" : ", with its 95% interval")
                     .text);
    put_each_row(input, chart, put_time);
}

void put_shares(struct gnuplot_input *input, const struct chart *chart)
{
    put_each_row(input, chart, put_parts);
}
