/* `bench explain` measures cases, and splits their time into work and three kinds of loss. */
#include <stdlib.h>
#include <string.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/analyse/diagnose.h"
#include "harness/plot/figures.h"
#include "harness/results/overview.h"
#include "support/csv.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"

enum { TRIALS = 9 };

/* Draws NAME.explain.svg and NAME.explain.png. The table and the CSV file hold the same figures, so
 * a failure here is reported but does not change the exit status. */
static void draw(struct invocation *invocation)
{
    const struct results *results = &invocation->experiment.results;
    g_autofree char *svg = store_path(invocation->path, FILE_EXPLAIN_SVG),
                    *scripts = find_scripts();
    if (!scripts) {
        tell("no figure: the gnuplot scripts are not beside this program");
        return;
    }
    g_autofree char *relative = g_path_get_dirname(svg), *name = g_path_get_basename(svg);
    g_autofree char *folder = realpath(relative, NULL);
    *strrchr(name, '.') = '\0';
    g_autoptr(GArray) drawn = g_array_new(false, false, sizeof(struct placed_figure));
    struct plotter plotter = {scripts, folder, results->context, drawn};
    if (!folder || !shares_draw(&plotter, results, name))
        return;
    gnuplot_finish(&plotter);
    if (!plotter.status)
        invocation_tell_path(invocation, "Figure: ", svg);
}

/* Returns one of the shares that harness/results/shares.h defines, or NAN if the case has none. */
static double record_share(const struct record *record, int share)
{
    return record_is_explained(record) ? record->summary.of_trials[METRIC_SHARES + share] : NAN;
}

static void add_row(struct table *table, const struct record *record)
{
    struct phrase shares[SHARE_COUNT];
    for (int i = 0; i < SHARE_COUNT; i++)
        shares[i] = record_is_explained(record) ? phrase("%.0f%%", 100 * record_share(record, i))
                                                : phrase("-");
    g_autofree char *label = case_label(&record->asked, &threads_axis);
    table_row(
        table,
        (const char *const[]){
            label, phrase("%d", record->workers).text,
            duration_phrase(record_has_time(record) ? record->summary.median.value : NAN).text,
            speedup_phrase(record).text, shares[0].text, shares[1].text, shares[2].text,
            shares[3].text});
}

/* Prints one sentence of case `index`, unless an earlier case of the same work has the same. Those
 * that come from a shared experiment are then printed once, after the names of all their cases. */
static void print_sentence(FILE *out, const struct results *results,
                           const struct diagnosis *diagnoses, int index, const char *sentence,
                           enum table_style style)
{
    g_autofree char *text = NULL;
    for (int i = 0; i < results->count; i++) {
        if (!g_strv_contains((const char *const *)diagnoses[i].texts, sentence) ||
            !case_same_work(&results->records[i].asked, &results->records[index].asked))
            continue;
        if (i < index)
            return;
        g_autofree char *label = case_label(&results->records[i].asked, NULL);
        text_add_item(&text, ", ", "%s", label);
    }
    text_add(&text, ": %s", sentence);
    put_list_item(out, text, style);
}

/* Prints the table and the sentences for all the cases that do the same work as case `first`. */
static void print_work(FILE *out, const struct results *results, const struct diagnosis *diagnoses,
                       int first, enum table_style style)
{
    static const char *const headers[] = {"strategy",         ">workers",  ">median",
                                          "against baseline", ">work",     ">contention",
                                          ">imbalance",       ">dispatch", NULL};
    const struct bench_case *work = &results->records[first].asked;
    struct table table = {.headers = headers};
    g_autofree char *title = case_title(work, NULL);
    table_section(&table, title);
    for (int i = first; i < results->count; i++)
        if (case_same_work(&results->records[i].asked, work))
            add_row(&table, &results->records[i]);
    table_print(out, &table, style);
    putc('\n', out);
    bool has_race = false;
    for (int i = first; i < results->count; i++) {
        const struct diagnosis *diagnosis = &diagnoses[i];
        if (!case_same_work(&results->records[i].asked, work))
            continue;
        for (char *const *text = diagnosis->texts; *text; text++)
            print_sentence(out, results, diagnoses, i, *text, style);
        has_race |= diagnosis->count && diagnosis->causes[0] == CAUSE_RACE;
    }
    if (has_race && work->workload->is_user_loop)
        fprintf(out, "\n%s\n", HOW_TO_FIND_A_RACE);
}

struct explained {
    const struct results *results;
    const struct diagnosis *diagnoses; /* one for each record */
};

/* Writes NAME.explain.csv, which docs/results.md describes. */
static void write_csv(FILE *out, const void *argument)
{
    const struct explained *explained = argument;
    const struct results *results = explained->results;
    fputs("case,strategy", out);
    for (int i = 0; i < SHARE_COUNT; i++)
        csv_put_text(out, trial_metrics[METRIC_SHARES + i].column);
    fputs(",causes\n", out);
    for (const struct record *each = results->records; each < results->records + results->count;
         each++) {
        fprintf(out, "%d", each->number);
        csv_put_text(out, each->asked.strategy);
        for (int i = 0; i < SHARE_COUNT; i++)
            csv_put_number(out, record_share(each, i));
        const struct diagnosis *diagnosis = &explained->diagnoses[each - results->records];
        putc(',', out);
        for (int i = 0; i < diagnosis->count; i++)
            fprintf(out, "%s%s", i ? ";" : "", cause_names[diagnosis->causes[i]]);
        putc('\n', out);
    }
}

static int explain(struct invocation *invocation)
{
    struct experiment *experiment = &invocation->experiment;
    const struct results *results = &experiment->results;
    int status = invocation_begin(invocation, "explain");
    if (status || (status = experiment_run(experiment)))
        return status;
    g_autofree struct diagnosis *diagnoses = g_new0(struct diagnosis, (size_t)results->count);
    diagnose(experiment, 0, results->count, diagnoses);
    status = invocation_save(invocation);
    for (int i = 0; i < results->count; i++) {
        if (results_first_of_work(results, i) == i) {
            fputs(i ? "\n" : "", stdout);
            print_work(stdout, results, diagnoses, i, (enum table_style)invocation->style);
        }
    }
    invocation_tell(invocation);
    status = status ? status
                    : invocation_write(invocation, FILE_EXPLAIN, "Shares: ", write_csv,
                                       &(struct explained){results, diagnoses});
    if (!status && !experiment->interrupted)
        draw(invocation);
    for (int i = 0; i < results->count; i++)
        diagnosis_free(&diagnoses[i]);
    return status ? status : experiment_status(experiment, false);
}

/* Fills in what the user left open. Trials end by the clock, so that a slow loop takes no longer to
 * explain than a quick one. One bare grid is checked too quickly to be traced, so it gets a grain.
 */
static void choose_defaults(struct request *request)
{
    enum { GRAIN_NS = 2000 };
    if (!request->runs_given && request->effort.slice == 0)
        request->effort.slice = 0.03;
    bool is_sized =
        request_list(request, &grain_axis)->count || request_list(request, &batch_axis)->count;
    if (is_sized || strcmp(request->workloads, check_workload.name) != 0)
        return;
    *request_list(request, &grain_axis) = (struct int_list){.count = 1, .values = {GRAIN_NS}};
    tell("using --grain %d, since a run with no added work is too short to trace", GRAIN_NS);
}

int explain_command(int argc, char **argv)
{
    struct invocation invocation = invocation_new("explain", TRIALS, argc, argv);
    struct request request = request_new(&bench_schema);
    request.adds_baseline = request.explained = true;
    invocation.takes_loop = true;
    invocation.choose_defaults = choose_defaults;
    struct command_line line = {
        .usage = "% explain [LOOP] [options]",
        .about =
            "Splits the CPUs' time in each case into work, contention, imbalance and dispatch.\n"
            "It then runs a slow or wrong loop again with one thing changed, to name the cause\n"
            "and its cure. It takes the options of a benchmark, and measures seq too.",
        .examples = "  % explain --strategy=course --grain 10000\n"
                    "  % explain --strategy=pool --workload=empty --grain 10000 --skew=ramp\n"
                    "  % explain mine.c --strategy=omp\n",
    };
    int status = invocation_parse_benchmark(&invocation, &request, &line, argc, argv);
    if (status == OPTIONS_PARSED)
        status = explain(&invocation);
    request_free(&request);
    invocation_free(&invocation);
    return status;
}
