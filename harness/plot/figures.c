#include "harness/plot/figures.h"

#include <stdlib.h>

#include "harness/analyse/answers.h"
#include "harness/analyse/wording.h"
#include "harness/plot/chart.h"
#include "harness/results/context.h"

/* Returns a name that tells a curve from the others of its sweep. */
static char *curve_name(const struct curve *curve, const struct sweep *sweep)
{
    char *name = sweep->subset == SUBSET_BASELINE ? NULL : case_label(&curve->like, NULL);
    for (int i = 0; i < MOST_ACROSS && sweep->across[i].axis; i++) {
        const struct axis *axis = sweep->across[i].axis;
        int value = case_get(&curve->like, axis);
        if (!axis->of_workers)
            text_add_item(&name, " ", "%s",
                          (axis->choices ? axis_text : axis_phrase)(axis, value).text);
    }
    return name;
}

static void draw_sweep(struct plotter *plotter, const struct results *catalogue,
                       const struct sweep *sweep)
{
    for (int i = 0; i < MOST_FIGURES && sweep->figures[i].name; i++) {
        const struct placed_figure placed = {.figure = sweep->figures[i],
                                             .question = sweep->question,
                                             .is_main = sweep->role == ROLE_LEADS && i == 0};
        g_autofree struct curve *curves = curves_of(catalogue, sweep, placed.figure.measure);
        for (struct curve *curve = curves; curve->count; curve++)
            curve->name = intern(curve_name(curve, sweep));
        chart_draw(plotter, placed, sweep->along.axis, curves);
    }
}

/* Adds a row that is named by its strategy, under a heading that names its work. */
static void add_row(struct curve **rows, const struct record *record)
{
    chart_add_row(rows, record, intern(case_label(&record->asked, NULL)),
                  intern(case_title(&record->asked, NULL)));
}

bool shares_draw(struct plotter *plotter, const struct results *results, const char *name)
{
    const struct placed_figure placed = {.figure = {.name = g_intern_string(name),
                                                    .title = "Where the CPUs' time goes",
                                                    .form = FORM_SHARES},
                                         .question = QUESTION_OWN,
                                         .is_main = true};
    unsigned before = plotter->drawn->len;
    g_autofree struct curve *rows = curves_new();
    for (int i = 0; i < results->count; i++)
        add_row(&rows, &results->records[i]);
    chart_draw(plotter, placed, NULL, rows);
    return plotter->drawn->len > before;
}

/* The figures of the cases that the user chose.
 *
 * No sweep describes these, so the code has to find what varied. A "variable" is a numeric axis, or
 * a loop's param, for which an axis is made up that has no column. A "family" is the cases of one
 * invocation that do the same work except for the value of one variable. A family in which that
 * value varies is drawn as curves. A case that is on no curve gets a row in the figure "others". */

/* Only this many of the newest are drawn. The report's tables have them all. */
enum { MOST_FAMILIES = 12, MOST_OTHERS = 120 };

struct own_figures {
    struct plotter *plotter;
    int families; /* how many have been drawn */
    /* The cases of the invocation that is being drawn, and whether each is on a curve yet. */
    struct results *cases;
    bool *on_curve;
};

/* Stores in `*like` the record's case with the variable removed. It returns the value that the
 * variable had, or NAN if the case has no such variable. */
static double remove_variable(struct bench_case *like, const struct record *record,
                              const struct axis *variable)
{
    *like = record->asked;
    if (variable->column) {
        case_set(like, variable, UNSET);
        bool has_it = variable == &threads_axis || case_has(&record->asked, variable);
        return has_it ? place_along(record, variable) : NAN;
    }
    /* With a semicolon in front, every param in the list has the form ";name=value". */
    g_autofree char *params = g_strconcat(";", like->params, NULL);
    char *param = strstr(params, phrase(";%s=", variable->option).text), *rest;
    if (!param)
        return NAN;
    double value = strtod(strchr(param, '=') + 1, &rest);
    memmove(param, rest, strlen(rest) + 1);
    g_strlcpy(like->params, params + (*params == ';'), sizeof like->params);
    return value;
}

/* Draws a family's times or its speed-ups. */
static void draw_curves(struct own_figures *own, struct curve *curves, const struct axis *variable,
                        bool time)
{
    const struct workload *workload = curves->like.workload;
    /* The speed-up of a loop against its items shows from what size it pays. */
    bool shows_size = !time && workload->is_user_loop && variable == workload->items;
    g_autofree char *work = case_title(&curves->like, NULL);
    const struct figure figure = {
        .name = intern(text_format("own-%d-%s", own->families, time ? "time" : "speedup")),
        .title = intern(
            text_format("%s against %s: %s", time ? "Time" : "Speed-up", variable->option, work)),
        .measure = time ? MEASURE_TIME : MEASURE_SPEEDUP,
        .caption = time ? "Each point is a median, and its bar the 95% interval."
                   : workload->is_user_program
                       ? "The baseline is the first command with one thread."
                       : "Above the dashed line a strategy beats seq."};
    const struct placed_figure placed = {.figure = figure,
                                         .question = shows_size ? QUESTION_SIZE : QUESTION_OWN,
                                         .is_main =
                                             shows_size || (!time && workload->is_user_program)};
    for (struct curve *curve = curves; curve->count; curve++)
        curve->name = intern(case_label(&curve->like, NULL));
    chart_draw(own->plotter, placed, variable, curves);
}

/* Draws the family that case `index` has along `variable`, if that varies. It does so only for the
 * first case of the family, so that no family is drawn twice. */
static void draw_family(struct own_figures *own, int index, const struct axis *variable)
{
    struct bench_case work, like;
    if (own->families == MOST_FAMILIES ||
        isnan(remove_variable(&work, &own->cases->records[index], variable)))
        return;
    g_autofree struct curve *times = curves_new(), *speedups = curves_new();
    g_autofree bool *is_member = g_new0(bool, (size_t)own->cases->count);
    bool varies = false;
    for (int i = 0; i < own->cases->count; i++) {
        const struct record *record = &own->cases->records[i];
        double x = remove_variable(&like, record, variable);
        is_member[i] = !isnan(x) && case_same_work(&like, &work);
        if (!is_member[i])
            continue;
        if (i < index)
            return;
        varies |= curves_add(&times, &like, point_of(record, x, MEASURE_TIME, 1))->count > 1;
        curves_add(&speedups, &like, point_of(record, x, MEASURE_SPEEDUP, 1));
    }
    if (!varies)
        return;
    own->families++;
    draw_curves(own, times, variable, true);
    draw_curves(own, speedups, variable, false);
    for (int i = 0; i < own->cases->count; i++)
        own->on_curve[i] |= is_member[i] && record_has_time(&own->cases->records[i]);
}

/* Tries each numeric axis and each param of case `index` as the variable of a family. */
static void draw_families(struct own_figures *own, int index)
{
    const struct bench_case *asked = &own->cases->records[index].asked;
    for (int i = 0; case_axis(asked, i); i++)
        if (!case_axis(asked, i)->choices)
            draw_family(own, index, case_axis(asked, i));
    g_auto(GStrv) params = g_strsplit(asked->params, ";", -1);
    for (char **name = params; *name; name++) {
        (*name)[strcspn(*name, "=")] = '\0';
        draw_family(own, index, &(struct axis){.option = *name, .label = *name});
    }
}

/* Drops the cases that the user did not choose. */
static void keep_own(struct results *cases)
{
    int kept = 0;
    for (int i = 0; i < cases->count; i++)
        if (cases->records[i].chosen_by_user)
            cases->records[kept++] = cases->records[i];
    cases->count = kept;
}

static void draw_own_cases(struct plotter *plotter, const struct results *catalogue)
{
    static const struct placed_figure others = {
        .figure = {.name = "others",
                   .title = "Your own cases",
                   .form = FORM_ROWS,
                   .notes = true,
                   .caption = "The cases that you measured one by one. Each dot is a median, and "
                              "its bar the 95% interval."},
        .question = QUESTION_OWN,
        .is_main = true};
    struct own_figures own = {.plotter = plotter};
    g_autoptr(GPtrArray) invocations = g_ptr_array_new_with_free_func(g_free); /* for `rows` */
    g_autofree struct curve *rows = curves_new();
    for (int source = 0, row_count = 0, shares = 0; source < source_count(catalogue); source++) {
        own.cases = cases_of_source(catalogue, source, NULL);
        g_ptr_array_add(invocations, own.cases);
        keep_own(own.cases);
        g_autofree bool *on_curve = g_new0(bool, (size_t)own.cases->count);
        own.on_curve = on_curve;
        for (int i = 0; i < own.cases->count; i++)
            draw_families(&own, i);
        if (shares < MOST_FAMILIES)
            shares += shares_draw(plotter, own.cases, phrase("own-%d-shares", shares + 1).text);
        /* Newer invocations come first, so a case that has a row already keeps it. */
        for (int i = 0; i < own.cases->count && row_count < MOST_OTHERS; i++) {
            if (!on_curve[i] && !curves_find(rows, &own.cases->records[i].asked)->count) {
                add_row(&rows, &own.cases->records[i]);
                row_count++;
            }
        }
    }
    chart_draw(plotter, others, NULL, rows);
}

/* The timeline of one traced run. */

static const char TIMELINE_CAPTION[] =
    "Colour is work, and all that is grey is the price of threading. "
    "Tracing adds some tenths of a microsecond to each span, and the shortest are drawn wider.";

static void spans_draw(struct plotter *plotter, struct placed_figure placed,
                       const struct span *spans, int count, unsigned colour, const char *basis)
{
    const struct span *run = NULL;
    for (int i = 0; i < count; i++)
        run = spans[i].kind == SPAN_RUN ? &spans[i] : run;
    if (!run)
        return;
    int workers = 0;
    bool caller_works = false, has_locks = false;
    g_autoptr(GString) input = g_string_new("$spans << END\n");
    for (const struct span *span = spans; span < spans + count; span++) {
        g_string_append_printf(input, "%s %d %g %g\n", span_name(span->kind), span->worker,
                               (double)(span->start_ns - run->start_ns) / 1e3,
                               (double)(span->end_ns - run->start_ns) / 1e3);
        workers = MAX(workers, span->worker + 1);
        has_locks |= span->kind == SPAN_LOCK;
        caller_works |= span->worker == 0 && span->tid == run->tid;
    }
    double length_ns = (double)(run->end_ns - run->start_ns);
    g_string_append_printf(
        input, "END\nworkers = %d; caller_works = %d; has_locks = %d; length = %g; colour = %u\n",
        workers, caller_works, has_locks, length_ns / 1e3, colour);
    gnuplot_draw(input, plotter, placed, "timeline.gp",
                 phrase("This traced run took %s%s.", duration_phrase(length_ns).text, basis).text);
}

void timeline_draw(struct plotter *plotter, const struct sweep *sweep,
                   const struct trial_report *report)
{
    const char *strategy = report->request.asked.strategy;
    const struct placed_figure placed = {
        .figure = {.name = intern(text_format("timeline-%s", strategy)),
                   .title = intern(text_format("Timeline of %s: %s", strategy, sweep->name)),
                   .caption = TIMELINE_CAPTION},
        .question = sweep->question};
    spans_draw(plotter, placed, report->spans, report->span_count, strategy_colour(strategy),
               phrase(", about the median of %d", report->trial.runs).text);
}

/* The figures of whole programs, from what `bench program` stored. */

enum { MOST_PROGRAMS = 12, WORK_COLOUR = 0x009e73 };

static void draw_program_timeline(struct plotter *plotter, const json_t *program, int number)
{
    const json_t *stored = json_object_get(program, "timeline");
    const char *command = context_text(program, "command");
    g_autofree struct span *spans = g_new0(struct span, json_array_size(stored));
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const char *kind = "";
        json_int_t start = 0, end = 0;
        json_unpack(json_array_get(stored, i), "[siII]", &kind, &spans[i].worker, &start, &end);
        while (spans[i].kind < SPAN_PLAN && strcmp(span_name(spans[i].kind), kind) != 0)
            spans[i].kind++;
        spans[i] =
            (struct span){start, end, spans[i].kind,
                          CLAMP(spans[i].worker, MAIN_THREAD, MAX_THREADS), .tid = spans[i].worker};
    }
    const struct placed_figure placed = {
        .figure = {.name = intern(text_format("program-%d-timeline", number)),
                   .title = intern(text_format("Timeline of %s", command)),
                   .caption = "A thread is sampled every few milliseconds, and has no bar "
                              "while it sleeps. In a run too brief for that, each new thread "
                              "has a bar for as long as it lived."},
        .question = QUESTION_OWN};
    spans_draw(plotter, placed, spans, (int)json_array_size(stored), WORK_COLOUR, "");
}

static void draw_programs(struct plotter *plotter, const json_t *programs)
{
    static const struct placed_figure shares = {
        .figure = {.name = "program-shares",
                   .title = "Where the CPUs' time goes in each program",
                   .caption = "Work is what the baseline needs. Each bar is of the most threads, "
                              "and what it lacks of 100% is unexplained."},
        .question = QUESTION_OWN};
    /* These are in the order of the parts in shares.gp. */
    static const char *const parts[] = {"work",   "contention", "imbalance", "dispatch",
                                        "serial", "lock",       "blocking",  "added_work"};
    g_autoptr(GString) input = g_string_new("");
    int rows = 0;
    for (size_t i = 0; i < json_array_size(programs) && i < MOST_PROGRAMS; i++) {
        const json_t *program = json_array_get(programs, i);
        const json_t *of_program = json_object_get(program, "shares");
        draw_program_timeline(plotter, program, (int)i + 1);
        if (!of_program)
            continue;
        g_string_append_printf(
            input, "i = %d; place[i] = i; heading[i] = ''; group[i] = ''; note[i] = ''\n", ++rows);
        gnuplot_text(input, "name[i]",
                     intern(text_format("%.40s", context_text(program, "command"))));
        for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
            g_string_append_printf(input, "share[%zu * (i - 1) + %zu] = %g\n", G_N_ELEMENTS(parts),
                                   part + 1,
                                   json_number_value(json_object_get(of_program, parts[part])));
    }
    if (!rows)
        return;
    g_autofree char *arrays =
        g_strdup_printf("rows = %d; part_count = %zu; array share[rows * part_count]\n"
                        "array heading[rows]; array group[rows]; array name[rows]\n"
                        "array note[rows]; array place[rows]\n",
                        rows, G_N_ELEMENTS(parts));
    g_string_prepend(input, arrays);
    gnuplot_draw(input, plotter, shares, "shares.gp",
                 "The shares come from watched runs, scaled to the timed ones.");
}

void figures_draw(struct plotter *plotter, const struct results *catalogue)
{
    for (const struct sweep *sweep = catalogue->schema->sweeps; sweep->name; sweep++)
        draw_sweep(plotter, catalogue, sweep);
    draw_own_cases(plotter, catalogue);
    draw_programs(plotter, json_object_get(catalogue->context, "programs"));
}
