#include "harness/plot/figures.h"

#include <stdlib.h>
#include <string.h>

#include "harness/analyse/explain.h"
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

enum { MOST_FAMILIES = 12, MOST_OTHERS = 120 }; /* the newest; the tables have them all */

/* A numeric axis, or else one of a plug-in's params. */
struct variable {
    const struct axis *axis;
    char param[64];
};

/* The cases of one invocation. */
struct own {
    int count;
    const struct record **records;
    bool *drawn;
};

struct drawing {
    struct plotter *plotter;
    int families, explained;
    struct chart others;
    struct curve *rows; /* for that chart */
};

/* Takes the variable out of a case, and gives its value; NAN if the case lacks it. */
static double take_out(struct bench_case *asked, const struct record *record,
                       const struct variable *variable)
{
    if (variable->axis) {
        double value = variable->axis == &threads_axis   ? record->workers
                       : case_has(asked, variable->axis) ? (double)case_get(asked, variable->axis)
                                                         : NAN;
        case_set(asked, variable->axis, UNSET);
        return value;
    }
    char *all = must_format(";%s", asked->params),
         *at = strstr(all, phrase(";%s=", variable->param).text), *rest;
    double value = NAN;
    if (at) {
        value = strtod(strchr(at, '=') + 1, &rest);
        memmove(at, rest, strlen(rest) + 1);
        snprintf(asked->params, sizeof asked->params, "%s", all + (*all == ';'));
    }
    free(all);
    return value;
}

/* `like` is without the variable. A curve's cases are the same but for it. */
static struct curves family_of(const struct own *own, const struct bench_case *like,
                               const struct variable *variable, enum measure measure, int cpus)
{
    struct curves curves = {0};
    for (int i = 0; i < own->count; i++) {
        struct bench_case asked = own->records[i]->asked;
        double x = take_out(&asked, own->records[i], variable);
        if (isnan(x) || !case_same_work(&asked, like))
            continue;
        int index = 0;
        for (; index < curves.count; index++) {
            struct bench_case first = curves.of[index].points->record->asked;
            take_out(&first, curves.of[index].points->record, variable);
            if (case_equal(&first, &asked))
                break;
        }
        curves_insert(&curves, index, point_of(own->records[i], x, measure, cpus));
    }
    return curves;
}

static void draw_curves(struct drawing *it, const struct curves *curves,
                        const struct bench_case *like, const struct variable *variable,
                        enum measure measure)
{
    const struct axis param_axis = {.option = variable->param, .label = variable->param};
    const struct axis *along = variable->axis ? variable->axis : &param_axis;
    bool time = measure == MEASURE_TIME;
    char *work = case_title(like, along),
         *title = must_format("%s against %s: %s", time ? "Time" : "Speed-up", along->option, work);
    const struct phrase name = phrase("own-%d-%s", it->families, time ? "time" : "speedup");
    struct chart chart = {
        .figure = {.name = name.text,
                   .title = title,
                   .measure = measure,
                   .level = !time && along != &threads_axis,
                   .caption = time ? "Each point is a median, and its bar the 95% interval."
                                   : "Above the dashed line a strategy beats seq."},
        .along = along};
    for (int i = 0; i < curves->count; i++)
        chart_add(&chart, &curves->of[i], case_label(&curves->of[i].points->record->asked, along),
                  NULL);
    chart_draw(it->plotter, &chart);
    free(work);
    free(title);
}

/* Draws the family of case `index` along the variable, if it is the first of that and it varies. */
static void draw_family(struct drawing *it, struct own *own, int index,
                        const struct variable *variable)
{
    struct bench_case like = own->records[index]->asked;
    if (isnan(take_out(&like, own->records[index], variable)) || it->families == MOST_FAMILIES)
        return;
    for (int earlier = 0; earlier < index; earlier++) {
        struct bench_case asked = own->records[earlier]->asked;
        if (!isnan(take_out(&asked, own->records[earlier], variable)) &&
            case_same_work(&asked, &like))
            return;
    }
    struct curves times = family_of(own, &like, variable, MEASURE_TIME, it->plotter->cpus);
    bool varies = false;
    for (int i = 0; i < times.count; i++)
        varies |= times.of[i].count > 1;
    if (varies) {
        struct curves speedups =
            family_of(own, &like, variable, MEASURE_SPEEDUP, it->plotter->cpus);
        it->families++;
        draw_curves(it, &times, &like, variable, MEASURE_TIME);
        draw_curves(it, &speedups, &like, variable, MEASURE_SPEEDUP);
        free(speedups.of);
        for (int i = 0; i < own->count; i++) {
            struct bench_case asked = own->records[i]->asked;
            own->drawn[i] |= !isnan(take_out(&asked, own->records[i], variable)) &&
                             case_same_work(&asked, &like) && record_has_time(own->records[i]);
        }
    }
    free(times.of);
}

static void draw_families(struct drawing *it, struct own *own, int index)
{
    const struct bench_case *asked = &own->records[index]->asked;
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++)
        if (!axis->choices)
            draw_family(it, own, index, &(struct variable){.axis = axis});
    for (const char *at = asked->params; *at; at += strcspn(at, ";"), at += *at == ';') {
        struct variable variable = {0};
        snprintf(variable.param, sizeof variable.param, "%.*s", (int)sizeof variable.param - 1, at);
        variable.param[strcspn(variable.param, "=")] = '\0';
        draw_family(it, own, index, &variable);
    }
}

static void draw_invocation(struct drawing *it, struct own *own)
{
    struct results explained = {0};
    for (int i = 0; i < own->count; i++) {
        draw_families(it, own, i);
        if (record_is_explained(own->records[i]))
            *results_add(&explained, &own->records[i]->asked) = *own->records[i];
    }
    if (explained.count && it->explained < MOST_FAMILIES)
        shares_draw(it->plotter, &explained, phrase("own-%d-shares", ++it->explained).text);
    free(explained.records); /* they only borrowed their samples */
}

/* Of a case that was measured again, only the newest. */
static void add_other(struct drawing *it, const struct record *record)
{
    for (int i = 0; i < it->others.count; i++)
        if (case_equal(&it->rows[i].points->record->asked, &record->asked))
            return;
    if (it->others.count == MOST_OTHERS)
        return;
    struct curve *row = &it->rows[it->others.count];
    row->points[row->count++] = point_of(record, 0, MEASURE_TIME, 1);
    chart_add(&it->others, row, case_label(&record->asked, NULL), case_title(&record->asked, NULL));
}

void own_figures_draw(struct plotter *plotter, const struct results *catalogue)
{
    struct drawing it = {
        .plotter = plotter,
        .others.figure = {.name = "others",
                          .title = "Your own cases",
                          .form = FORM_ROWS,
                          .notes = true,
                          .caption = "The cases that you measured one by one. Each dot is a "
                                     "median, and its bar the 95% interval."},
        .rows = must_alloc(MOST_OTHERS, sizeof *it.rows)};
    struct own own = {.records = must_alloc((size_t)catalogue->count, sizeof(struct record *)),
                      .drawn = must_alloc((size_t)catalogue->count, sizeof(bool))};
    plotter->question = QUESTION_OWN;
    for (int source = 0;
         source < (int)json_array_size(json_object_get(catalogue->context, "sources")); source++) {
        own.count = 0;
        for (const struct record *each = catalogue->records;
             each < catalogue->records + catalogue->count; each++) {
            own.drawn[own.count] = false;
            if (each->source == source && each->users_own)
                own.records[own.count++] = each;
        }
        draw_invocation(&it, &own);
        for (int i = 0; i < own.count; i++)
            if (!own.drawn[i])
                add_other(&it, own.records[i]);
    }
    chart_draw(plotter, &it.others);
    free(it.rows);
    free(own.records);
    free(own.drawn);
}

static const char CAPTION[] =
    "Colour is work, and all that is grey is the price of threading. "
    "Tracing adds some tenths of a microsecond to each span, and the shortest are drawn wider.";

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
    const struct span *run = report->spans + report->span_count;
    while (run > report->spans && (--run)->kind != SPAN_RUN)
        continue;
    if (!report->span_count || run->kind != SPAN_RUN)
        return;
    char *title = must_format("Timeline of %s: %s", strategy, sweep->name);
    const struct phrase name = phrase("timeline-%s", strategy);
    struct gnuplot_input input;
    gnuplot_begin(&input);
    put_spans(&input, report, run);
    plotter->question = sweep->question;
    gnuplot_draw(
        &input, plotter, &(struct figure){.name = name.text, .title = title, .caption = CAPTION},
        "timeline.gp",
        phrase("This traced run took %s, about the median of %d.",
               duration_phrase((double)(run->end_ns - run->start_ns)).text, report->trial.runs)
            .text);
    free(title);
}
