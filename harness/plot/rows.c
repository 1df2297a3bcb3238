/* The data for rows.gp: a row for each case, and a group of rows for each curve. */
#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/plot/figures.h"

static struct phrase row_note(const struct record *record, const struct record *first)
{
    const struct summary *summary = &record->summary;
    if (!record_has_time(record))
        return phrase("%s", case_status_names[record->status]);
    struct phrase time = duration_phrase(summary->median.value);
    const struct workload *workload = record->asked.workload;
    if (workload->note && *workload->note(summary).text)
        return phrase("%s, %s", time.text, workload->note(summary).text);
    if (record != first && record_has_time(first))
        return phrase("%s (%sx)", time.text,
                      number_phrase(summary->median.value / first->summary.median.value).text);
    return time;
}

static struct phrase row_name(const struct axis *along, double x)
{
    if (along == &gap_axis)
        return x > 0 ? phrase("after %s", duration_phrase(x * along->unit_ns).text) : phrase("hot");
    return axis_text(along, (int)x);
}

static void put_row(struct gnuplot_input *input, int number, double place, const char *group,
                    const char *name, const struct point *point, const struct point *first)
{
    struct estimate time = record_has_time(point->record) ? point->y : (struct estimate){0};
    gnuplot_text(input, phrase("group[%d]", number).text, group);
    gnuplot_text(input, phrase("name[%d]", number).text, name);
    gnuplot_text(input, phrase("note[%d]", number).text,
                 row_note(point->record, first->record).text);
    fprintf(input->out, "place[%d] = %g; colour[%d] = %u\n", number, place, number,
            strategy_colour(point->record->asked.strategy));
    fprintf(input->out, "value[%d] = %g; low[%d] = %g; high[%d] = %g\n", number, time.value, number,
            isfinite(time.low) ? time.low : time.value, number,
            isfinite(time.high) ? time.high : time.value);
}

bool put_rows(struct gnuplot_input *input, const struct sweep *sweep, const struct curves *curves)
{
    static const char *const arrays[] = {"group",  "name",  "note", "place",
                                         "colour", "value", "low",  "high"};
    const struct axis *along = sweep->along.axis;
    int rows = 0, number = 0;
    bool timed = false;
    for (int i = 0; i < curves->count; i++)
        rows += curves->of[i].count;
    fprintf(input->out, "rows = %d; groups_above = 0\n", rows);
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        fprintf(input->out, "array %s[rows]\n", arrays[i]);
    double place = 0;
    for (const struct curve *curve = curves->of; curve < curves->of + curves->count; curve++) {
        char *name = curve_name(curve, sweep);
        for (const struct point *point = curve->points; point < curve->points + curve->count;
             point++) {
            put_row(input, ++number, ++place, along && point == curve->points ? name : "",
                    along ? row_name(along, point->x).text : name, point, curve->points);
            timed |= record_has_time(point->record);
        }
        place += along ? 0.5 : 0;
        free(name);
    }
    return timed && (!along || rows > curves->count);
}
