#include "harness/plot/figures.h"

#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/plot/chart.h"

static const struct figure *figures_end(const struct sweep *sweep)
{
    const struct figure *end = sweep->figures;
    while (end < sweep->figures + MOST_FIGURES && end->name)
        end++;
    return end;
}

void figures_remove(const struct plotter *plotter, const struct schema *schema)
{
    static const char *const others[] = {"others", "others-[0-9]*", "own-[0-9]*", "timeline-*",
                                         "across-[0-9]*"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        plotter_remove(plotter, others[i]);
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(schema, sweep));) {
        for (const struct figure *figure = sweep->figures; figure < figures_end(sweep); figure++) {
            plotter_remove(plotter, figure->name);
            plotter_remove(plotter, phrase("%s-[0-9]", figure->name).text);
        }
    }
}

static void draw(struct plotter *plotter, const struct results *catalogue,
                 const struct sweep *sweep, const struct figure *figure)
{
    struct curves curves = curves_of(catalogue, sweep, figure->measure);
    struct chart chart = {.figure = *figure, .along = sweep->along.axis};
    for (int i = 0; i < curves.count; i++)
        chart_add(&chart, &curves.of[i], curve_name(&curves.of[i], sweep), NULL);
    chart_draw(plotter, &chart);
    free(curves.of);
}

void figures_draw(struct plotter *plotter, const struct results *catalogue)
{
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(catalogue->schema, sweep));) {
        plotter->question = sweep->question;
        for (const struct figure *figure = sweep->figures; figure < figures_end(sweep); figure++) {
            plotter->leads = sweep->role == ROLE_LEADS && figure == sweep->figures;
            draw(plotter, catalogue, sweep, figure);
        }
    }
    plotter->leads = false;
}

void shares_draw(struct plotter *plotter, const struct results *results, const char *name)
{
    struct chart chart = {.figure = {.name = name,
                                     .title = "Where the CPUs' time goes",
                                     .caption = SHARES_CAPTION,
                                     .form = FORM_SHARES}};
    struct curve *curves = must_alloc((size_t)results->count, sizeof *curves);
    for (int i = 0; i < results->count; i++) {
        const struct record *record = &results->records[i];
        curves[i].points[curves[i].count++] = point_of(record, 0, MEASURE_TIME, 1);
        chart_add(&chart, &curves[i], case_label(&record->asked, NULL),
                  case_title(&record->asked, NULL));
    }
    chart_draw(plotter, &chart);
    free(curves);
}
