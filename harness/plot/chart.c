#include "harness/plot/chart.h"

#include <stdlib.h>

#include "harness/analyse/explain.h"
#include "harness/base/program.h"
#include "strategies/registry.h"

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
