#include "harness/plot/figures.h"

#include <stdlib.h>
#include <string.h>

#include "harness/analyse/explain.h"
#include "harness/plot/catalogue.h"
#include "harness/plot/chart.h"
#include "support/program.h"

/* The figures that sweeps declare. */

/* Returns a pointer just past the last figure of a sweep. */
static const struct figure *figures_end(const struct sweep *sweep)
{
    const struct figure *end = sweep->figures;
    while (end < sweep->figures + MOST_FIGURES && end->name)
        end++;
    return end;
}

static void draw_sweep(struct plotter *plotter, const struct results *catalogue,
                       const struct sweep *sweep, const struct figure *figure)
{
    struct curves curves = curves_of(catalogue, sweep, figure->measure);
    struct chart chart = {.figure = *figure, .along = sweep->along.axis};
    for (int i = 0; i < curves.count; i++)
        chart_add(&chart, &curves.of[i], curve_name(&curves.of[i], sweep));
    chart_draw(plotter, &chart);
    free(curves.of);
}

void figures_draw(struct plotter *plotter, const struct results *catalogue)
{
    for (const struct sweep *sweep = catalogue->schema->sweeps; sweep->name; sweep++) {
        plotter->question = sweep->question;
        for (const struct figure *figure = sweep->figures; figure < figures_end(sweep); figure++) {
            plotter->is_main = sweep->role == ROLE_LEADS && figure == sweep->figures;
            draw_sweep(plotter, catalogue, sweep, figure);
        }
    }
    plotter->is_main = false;
}

void shares_draw(struct plotter *plotter, const struct results *results, const char *name)
{
    struct chart chart = {.figure = {.name = name,
                                     .title = "Where the CPUs' time goes",
                                     .caption = SHARES_CAPTION,
                                     .form = FORM_SHARES}};
    for (const struct record *each = results->records; each < results->records + results->count;
         each++)
        chart_add_row(&chart, each, case_label(&each->asked, NULL), case_title(&each->asked, NULL));
    chart_draw(plotter, &chart);
}

/* The figures of the cases that the user chose.
 *
 * No sweep describes these, so the code has to find what varied. A "family" is the cases of one
 * invocation that do the same work except for the value of one variable. A family in which that
 * value varies is drawn as curves. A case that is on no curve gets a row in the figure "others". */

/* Only this many of the newest are drawn. The report's tables have them all. */
enum { MOST_FAMILIES = 12, MOST_OTHERS = 120 };

/* A number that can vary among cases: a numeric axis, or if `axis` is NULL, a plug-in's param. */
struct variable {
    const struct axis *axis;
    char param[64];
};

struct family {
    struct variable variable;
    struct bench_case work; /* one of its cases, with the variable removed */
};

struct own_figures {
    struct plotter *plotter;
    int families, share_figures; /* how many of each have been drawn */
    struct chart others;

    /* The cases of the invocation that is being drawn, and whether each is on a curve yet. */
    int count;
    const struct record **records;
    bool *on_curve;
};

/* Stores in `*asked` the record's case with the variable removed. It returns the value that the
 * variable had, or NAN if the case has no such variable. */
static double remove_variable(struct bench_case *asked, const struct record *record,
                              const struct variable *variable)
{
    double value = NAN;
    *asked = record->asked;
    if (variable->axis) {
        if (variable->axis == &threads_axis)
            value = record->workers;
        else if (case_has(asked, variable->axis))
            value = case_get(asked, variable->axis);
        case_set(asked, variable->axis, UNSET);
        return value;
    }
    /* With a semicolon in front, every param in the list has the form ";name=value". */
    char *params = must_format(";%s", asked->params);
    char *param = strstr(params, phrase(";%s=", variable->param).text), *rest;
    if (param) {
        value = strtod(strchr(param, '=') + 1, &rest);
        memmove(param, rest, strlen(rest) + 1);
        snprintf(asked->params, sizeof asked->params, "%s", params + (*params == ';'));
    }
    free(params);
    return value;
}

static bool family_includes(const struct family *family, const struct record *record)
{
    struct bench_case asked;
    return !isnan(remove_variable(&asked, record, &family->variable)) &&
           case_same_work(&asked, &family->work);
}

/* Sorts a family's cases into curves. The cases on one curve differ only in the variable. */
static struct curves curves_of_family(const struct own_figures *own, const struct family *family,
                                      enum measure measure)
{
    struct curves curves = {0};
    for (int i = 0; i < own->count; i++) {
        if (!family_includes(family, own->records[i]))
            continue;
        struct bench_case asked, of_curve;
        double x = remove_variable(&asked, own->records[i], &family->variable);
        int index = 0;
        for (; index < curves.count; index++) {
            remove_variable(&of_curve, curves.of[index].points->record, &family->variable);
            if (case_equal(&of_curve, &asked))
                break;
        }
        curves_insert(&curves, index, point_of(own->records[i], x, measure, own->plotter->cpus));
    }
    return curves;
}

/* Draws a family's times or its speed-ups. */
static void draw_curves(struct own_figures *own, const struct family *family, enum measure measure)
{
    const struct variable *variable = &family->variable;
    const struct axis param_axis = {.option = variable->param, .label = variable->param};
    const struct axis *along = variable->axis ? variable->axis : &param_axis;
    bool time = measure == MEASURE_TIME;
    char *work = case_title(&family->work, along);
    char *title = text_format("%s against %s: %s", time ? "Time" : "Speed-up", along->option, work);
    const struct phrase name = phrase("own-%d-%s", own->families, time ? "time" : "speedup");
    struct chart chart = {
        .figure = {.name = name.text,
                   .title = title,
                   .measure = measure,
                   .level = !time && along != &threads_axis ? 1 : 0,
                   .caption = time ? "Each point is a median, and its bar the 95% interval."
                                   : "Above the dashed line a strategy beats seq."},
        .along = along};
    struct curves curves = curves_of_family(own, family, measure);
    for (const struct curve *curve = curves.of; curve < curves.of + curves.count; curve++)
        chart_add(&chart, curve, case_label(&curve->points->record->asked, along));
    /* The speed-up of a loop against its items shows from what size it pays. */
    const struct workload *workload = family->work.workload;
    bool shows_size = !time && workload->is_user_loop && along == workload->items;
    own->plotter->question = shows_size ? QUESTION_SIZE : QUESTION_OWN;
    own->plotter->is_main = shows_size;
    chart_draw(own->plotter, &chart);
    own->plotter->question = QUESTION_OWN;
    own->plotter->is_main = false;
    free(curves.of);
    free(work);
    free(title);
}

/* Returns whether any of a family's curves has more than one point. */
static bool family_varies(const struct own_figures *own, const struct family *family)
{
    struct curves curves = curves_of_family(own, family, MEASURE_TIME);
    bool varies = false;
    for (int i = 0; i < curves.count; i++)
        varies |= curves.of[i].count > 1;
    free(curves.of);
    return varies;
}

/* Draws the family that case `index` has along `variable`. It does so only for the first case of
 * the family, so that no family is drawn twice. */
static void draw_family(struct own_figures *own, int index, struct variable variable)
{
    struct family family = {.variable = variable};
    if (isnan(remove_variable(&family.work, own->records[index], &variable)))
        return;
    for (int earlier = 0; earlier < index; earlier++)
        if (family_includes(&family, own->records[earlier]))
            return;
    if (own->families == MOST_FAMILIES || !family_varies(own, &family))
        return;
    own->families++;
    draw_curves(own, &family, MEASURE_TIME);
    draw_curves(own, &family, MEASURE_SPEEDUP);
    for (int i = 0; i < own->count; i++)
        own->on_curve[i] |=
            family_includes(&family, own->records[i]) && record_has_time(own->records[i]);
}

/* Tries each numeric axis and each param of case `index` as the variable of a family. */
static void draw_families(struct own_figures *own, int index)
{
    const struct bench_case *asked = &own->records[index]->asked;
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++)
        if (!axis->choices)
            draw_family(own, index, (struct variable){.axis = axis});
    for (const char *at = asked->params; *at; at += strcspn(at, ";"), at += *at == ';') {
        struct variable variable = {0};
        snprintf(variable.param, sizeof variable.param, "%.*s", (int)strcspn(at, "="), at);
        draw_family(own, index, variable);
    }
}

/* Adds a row to the figure "others", unless that is full or has a newer record of the case. */
static void add_other(struct chart *others, const struct record *record)
{
    for (int i = 0; i < others->count; i++)
        if (case_equal(&others->series[i].curve.points->record->asked, &record->asked))
            return;
    if (others->count < MOST_OTHERS)
        chart_add_row(others, record, case_label(&record->asked, NULL),
                      case_title(&record->asked, NULL));
}

static void draw_invocation(struct own_figures *own)
{
    struct results explained = {0};
    for (int i = 0; i < own->count; i++) {
        draw_families(own, i);
        if (record_is_explained(own->records[i]))
            *results_add(&explained, &own->records[i]->asked) = *own->records[i];
    }
    own->plotter->is_main = true; /* The section's answer is about the newest shares. */
    if (explained.count && own->share_figures < MOST_FAMILIES)
        shares_draw(own->plotter, &explained, phrase("own-%d-shares", ++own->share_figures).text);
    own->plotter->is_main = false;
    free(explained.records); /* The copies' samples still belong to the catalogue. */
    for (int i = 0; i < own->count; i++)
        if (!own->on_curve[i])
            add_other(&own->others, own->records[i]);
}

void own_figures_draw(struct plotter *plotter, const struct results *catalogue)
{
    struct own_figures own = {
        .plotter = plotter,
        .others.figure = {.name = "others",
                          .title = "Your own cases",
                          .form = FORM_ROWS,
                          .notes = true,
                          .caption = "The cases that you measured one by one. Each dot is a "
                                     "median, and its bar the 95% interval."},
        .records = must_alloc((size_t)catalogue->count, sizeof(struct record *)),
        .on_curve = must_alloc((size_t)catalogue->count, sizeof(bool))};
    plotter->question = QUESTION_OWN;
    for (int source = 0; source < catalogue_source_count(catalogue); source++) {
        own.count = 0;
        for (const struct record *each = catalogue->records;
             each < catalogue->records + catalogue->count; each++) {
            if (each->source == source && each->chosen_by_user) {
                own.on_curve[own.count] = false;
                own.records[own.count++] = each;
            }
        }
        draw_invocation(&own);
    }
    plotter->is_main = true;
    chart_draw(plotter, &own.others);
    plotter->is_main = false;
    free(own.records);
    free(own.on_curve);
}

/* The timeline of one traced run. */

static const char TIMELINE_CAPTION[] =
    "Colour is work, and all that is grey is the price of threading. "
    "Tracing adds some tenths of a microsecond to each span, and the shortest are drawn wider.";

/* Writes the data for timeline.gp. `run` is the span that covers the whole run. */
static void put_spans(struct gnuplot_input *input, const struct trial_report *report,
                      const struct span *run)
{
    int workers = 0;
    for (const struct span *span = report->spans; span < report->spans + report->span_count; span++)
        workers = span->worker < workers ? workers : span->worker + 1;
    fputs("$spans << END\n", input->out);
    bool caller_works = false;
    for (const struct span *span = report->spans; span < report->spans + report->span_count;
         span++) {
        fprintf(input->out, "%s %d %g %g\n", span_name(span->kind), span->worker,
                (double)(span->start_ns - run->start_ns) / 1e3,
                (double)(span->end_ns - run->start_ns) / 1e3);
        caller_works |= span->worker == 0 && span->tid == run->tid;
    }
    fprintf(input->out, "END\nworkers = %d; caller_works = %d; length = %g; colour = %u\n", workers,
            caller_works, (double)(run->end_ns - run->start_ns) / 1e3,
            strategy_colour(report->request.asked.strategy));
}

void timeline_draw(struct plotter *plotter, const struct sweep *sweep,
                   const struct trial_report *report)
{
    const char *strategy = report->request.asked.strategy;
    const struct span *run = NULL;
    for (const struct span *span = report->spans; span < report->spans + report->span_count; span++)
        if (span->kind == SPAN_RUN)
            run = span;
    if (!run)
        return;
    char *title = text_format("Timeline of %s: %s", strategy, sweep->name);
    const struct phrase name = phrase("timeline-%s", strategy);
    struct gnuplot_input input;
    gnuplot_begin(&input);
    put_spans(&input, report, run);
    plotter->question = sweep->question;
    gnuplot_draw(&input, plotter,
                 &(struct figure){.name = name.text, .title = title, .caption = TIMELINE_CAPTION},
                 "timeline.gp",
                 phrase("This traced run took %s, about the median of %d.",
                        duration_phrase((double)(run->end_ns - run->start_ns)).text,
                        report->trial.runs)
                     .text);
    free(title);
}
