#include "harness/plot/figures.h"

#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/plot/catalogue.h"

enum { MOST_OTHERS = 60 };

char *curve_name(const struct curve *curve, const struct sweep *sweep)
{
    const struct bench_case *asked = &curve->points->record->asked;
    if (!sweep->workload) {
        char *title = case_title(asked, NULL), *label = case_label(asked, NULL);
        title = text_extend(title, ": ", label);
        free(label);
        return title;
    }
    char *name =
        sweep->baseline_only ? must_format("%s", "") : case_label(asked, sweep->along.axis);
    for (int i = 0; i < MOST_ACROSS && sweep->across[i].axis; i++) {
        const struct axis *axis = sweep->across[i].axis;
        int value = case_get(asked, axis);
        if (!axis->of_workers)
            name = text_extend(name, *name ? " " : "",
                               (axis->choices ? axis_text : axis_phrase)(axis, value).text);
    }
    return *asked->params ? text_extend(name, " ", asked->params) : name;
}

static void draw(struct plotter *plotter, const struct figure *figure, const struct sweep *sweep,
                 struct curves curves)
{
    struct gnuplot_input input;
    gnuplot_begin(&input, figure->title);
    bool rows = figure->form == FORM_ROWS;
    bool has_data =
        rows ? put_rows(&input, sweep, &curves) : put_lines(&input, figure, sweep, &curves);
    gnuplot_draw(&input, plotter, figure->name,
                 !has_data ? NULL
                 : rows    ? "rows.gp"
                           : "curves.gp",
                 figure->caption);
    free(curves.of);
}

static void draw_others(struct plotter *plotter, const struct results *catalogue)
{
    static const struct figure figure = {
        .name = "others",
        .title = "Other cases that were measured",
        .caption = "These are your own cases that fit no suite. The table has them all.",
        .form = FORM_ROWS};
    struct results newest = catalogue_newest(catalogue);
    struct curves curves = {.of = must_alloc(MOST_OTHERS, sizeof *curves.of)};
    for (int i = 0; i < newest.count && curves.count < MOST_OTHERS; i++) {
        const struct record *record = &newest.records[i];
        const struct sweep *sweep = NULL;
        while ((sweep = sweep_next(catalogue->schema, sweep)) &&
               (sweep->by_hand || !sweep_includes(sweep, &record->asked)))
            continue;
        if (!sweep)
            curves.of[curves.count++] = (struct curve){1, {{0, record->summary.median, record}}};
    }
    draw(plotter, &figure, &(struct sweep){0}, curves);
    free(newest.records);
}

void figures_draw(struct plotter *plotter, const struct results *catalogue)
{
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(catalogue->schema, sweep));)
        for (const struct figure *figure = sweep->figures;
             figure < sweep->figures + MOST_FIGURES && figure->name; figure++)
            draw(plotter, figure, sweep, curves_of(catalogue, sweep, figure->measure));
    draw_others(plotter, catalogue);
}
