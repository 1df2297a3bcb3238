#include "harness/plot/page.h"

#include <stdlib.h>

#include "harness/analyse/answers.h"
#include "harness/analyse/breakeven.h"
#include "harness/analyse/conclusions.h"
#include "harness/plot/catalogue.h"
#include "harness/plot/html.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"
#include "strategies/registry.h"

/* The section of each question. */
static const struct {
    const char *id, *title;
    const char *hint;   /* optional: what stands above the figure if there is no answer */
    bool in_lab_report; /* A lab report folds the other sections away. */
} questions[QUESTION_COUNT] = {
    [QUESTION_COST] = {.id = "one-run", .title = "What does one run cost?", .in_lab_report = true},
    [QUESTION_SIZE] = {.id = "break-even",
                       .title = "From how much work do threads pay?",
                       .hint = "These results give no break-even point. That needs at least two "
                               "CPUs, and a strategy timed beside seq at several sizes.",
                       .in_lab_report = true},
    [QUESTION_SHARING] = {.id = "shared-data", .title = "What does sharing cost?"},
    [QUESTION_CONDITIONS] = {.id = "conditions",
                             .title = "What do idle pauses and a busy machine cost?"},
    [QUESTION_WHERE] = {.id = "where",
                        .title = "Where does the time go?",
                        .hint = "The time of a run goes to the work, and to losses such as making "
                                "threads. To measure their shares, run ./bench explain.",
                        .in_lab_report = true},
    [QUESTION_SCALING] = {.id = "scaling", .title = "How do repair and solving scale?"},
    [QUESTION_OWN] = {.id = "own", .title = "What did your own measurements show?"},
};

struct page {
    FILE *out;
    const struct results *catalogue;
    struct plotter *plotter;
    struct findings findings;
};

/* Writes one fact about the machine, and frees `text`. */
static void put_fact(FILE *out, const char *name, char *text)
{
    fprintf(out, "<dt>%s", name);
    html_text(out, "<dd>", text, "\n");
    free(text);
}

static void put_machine(FILE *out, const json_t *context)
{
    const json_t *topology = json_object_get(context, "topology");
    int cpus = context_cpus(context),
        cores = (int)json_integer_value(json_object_get(topology, "cores"));
    double quota = json_number_value(json_object_get(context, "cpu_quota"));
    fputs("<details><summary>The machine and the build</summary>\n<dl class=\"facts\">\n", out);
    put_fact(out, "Machine",
             text_format("%s; %d CPU%s on %d core%s%s", context_text(context, "cpu"), cpus,
                         plural(cpus), cores, plural(cores),
                         quota > 0 ? phrase(", under a quota of %g", quota).text : ""));
    put_fact(out, "System",
             text_format("%s; governor %s", context_text(context, "kernel"),
                         context_text(context, "governor")));
    put_fact(out, "Build",
             text_format("sudoku-bench %s, commit %s; %s %s; %s", context_text(context, "version"),
                         context_text(context, "commit"), context_text(context, "compiler"),
                         context_text(context, "flags"), context_text(context, "openmp_runtime")));
    put_fact(out, "Date", text_format("%.10s", context_text(context, "date")));
    fputs("</dl></details>\n", out);
}

/* Returns the figure that a question's section shows unfolded: the first that is marked as main, or
 * else the first of all. It returns NULL if the question has no figure. */
static const struct drawn_figure *main_figure(const struct plotter *plotter, enum question question)
{
    const struct drawn_figure *first = NULL;
    for (const struct drawn_figure *each = plotter->figures;
         each < plotter->figures + plotter->count; each++)
        if (each->question == question && (!first || (each->is_main && !first->is_main)))
            first = each;
    return first;
}

/* Writes a table of the cases of invocation `source` that belong to `sweep`. If `sweep` is NULL,
 * the table has all the cases of that invocation. */
static void put_table(FILE *out, const struct results *catalogue, int source,
                      const struct sweep *sweep)
{
    struct results chosen = {0};
    for (const struct record *each = catalogue->records;
         each < catalogue->records + catalogue->count; each++)
        if (each->source == source && (!sweep || sweep_includes(sweep, &each->asked, NULL)))
            *results_add(&chosen, &each->asked) = *each;
    overview_print(out, &chosen, TABLE_HTML);
    free(chosen.records); /* The copies' samples still belong to the catalogue. */
}

/* Writes what a section keeps folded: the further answers in `details`, and all figures but
 * `shown`. */
static void put_details(struct page *page, enum question question, const struct drawn_figure *shown,
                        const char *details)
{
    FILE *out = page->out;
    struct plotter *plotter = page->plotter;
    int figures = 0;
    for (int i = 0; i < plotter->count; i++)
        figures += plotter->figures[i].question == question && &plotter->figures[i] != shown;
    if (*details || figures) {
        fputs("<details><summary>More on this</summary>\n", out);
        if (*details)
            html_text(out, "<p>", details, "</p>\n");
        for (int i = 0; i < plotter->count; i++)
            if (plotter->figures[i].question == question && &plotter->figures[i] != shown)
                html_figure(out, plotter, &plotter->figures[i], true);
        fputs("</details>\n", out);
    }
}

/* Writes the folded table of each sweep that has one, if any of its cases was measured. */
static void put_sweep_tables(struct page *page, enum question question)
{
    const struct results *catalogue = page->catalogue;
    for (const struct sweep *sweep = catalogue->schema->sweeps; sweep->name; sweep++) {
        bool measured = false;
        for (int i = 0; sweep->question == question && sweep->has_table && i < catalogue->count;
             i++)
            measured |= sweep_includes(sweep, &catalogue->records[i].asked, NULL);
        if (!measured)
            continue;
        fputs("<details><summary>The times in a table</summary>\n", page->out);
        put_table(page->out, catalogue, fullest_source(catalogue, sweep), sweep);
        fputs("</details>\n", page->out);
    }
}

/* Writes a question's answer and its main figure, and then the rest, folded. If the section itself
 * is `folded`, only its question shows. It writes nothing if the results do not answer it. */
static void put_section(struct page *page, enum question question, bool folded)
{
    FILE *out = page->out;
    const struct drawn_figure *figure = main_figure(page->plotter, question);
    char *chief = answer_question(page->catalogue, &page->findings, question, false);
    char *further = answer_question(page->catalogue, &page->findings, question, true);
    const char *answer = *chief ? chief : further;
    if (!*answer && figure && questions[question].hint)
        answer = questions[question].hint;
    if (*answer || figure) {
        fprintf(out,
                folded ? "<details id=\"%s\"><summary>%s</summary>\n"
                       : "<section><h2 id=\"%s\">%s</h2>\n",
                questions[question].id, questions[question].title);
        if (*answer)
            html_text(out, "<p>", answer, "</p>\n");
        if (figure)
            html_figure(out, page->plotter, figure, false);
        findings_print_work(out, &page->findings, question);
        put_sweep_tables(page, question);
        put_details(page, question, figure, *chief ? further : "");
        fputs(folded ? "</details>\n" : "</section>\n", out);
    }
    free(chief);
    free(further);
}

/* Writes a folded table for each invocation. */
static void put_invocations(FILE *out, const struct results *catalogue)
{
    const json_t *sources = json_object_get(catalogue->context, "sources");
    fputs("<details id=\"cases\"><summary>Every case</summary>\n<p>Every timed answer was "
          "verified. A median is taken "
          "over trials, each a fresh process, "
          "and CPU time is that of all workers. Each invocation has its own tables, since only "
          "what was measured together is compared.</p>\n",
          out);
    for (int source = 0; source < catalogue_source_count(catalogue); source++) {
        int count = 0;
        for (int i = 0; i < catalogue->count; i++)
            count += catalogue->records[i].source == source;
        if (!count)
            continue;
        html_text(out, "<details><summary>",
                  json_string_value(json_array_get(sources, (size_t)source)), "");
        fprintf(out, " (%d case%s)</summary>\n", count, plural(count));
        put_table(out, catalogue, source, NULL);
        fputs("</details>\n", out);
    }
    fputs("</details>\n", out);
}

/* Returns whether the report is the course's lab report, which is kept to one page. It is if a
 * suite measured the course's strategies and no others. */
static bool is_lab_report(const struct results *catalogue)
{
    bool has_fixed_threads = false;
    for (const struct record *each = catalogue->records;
         each < catalogue->records + catalogue->count; each++) {
        const struct strategy_entry *entry = strategy_find(each->asked.strategy);
        if (!entry || !(entry->groups & GROUP_COURSE) || each->asked.workload->is_user_loop)
            return false;
        has_fixed_threads |= !each->chosen_by_user && entry->strategy.cut != CUT_SHARED;
    }
    return has_fixed_threads;
}

static void put_body(struct page *page)
{
    FILE *out = page->out;
    const json_t *context = page->catalogue->context;
    bool lab = is_lab_report(page->catalogue);
    int cpus = context_cpus(context);
    html_text(out, "<p class=\"aside\">Measured on ", context_text(context, "cpu"), "");
    fprintf(
        out,
        ", with %d CPU%s. A run is one job, from handing out its work to having its answer.</p>\n",
        cpus, plural(cpus));
    opening_print(out, page->catalogue, &page->findings);
    html_warnings(out, context);
    put_round_trip(out, page->catalogue, TABLE_HTML);
    for (enum question question = 0; question < QUESTION_COUNT; question++)
        if (!lab || questions[question].in_lab_report)
            put_section(page, question, false);
    fputs("<h2 class=\"screen\">The details</h2>\n", out);
    for (enum question question = 0; question < QUESTION_COUNT; question++)
        if (lab && !questions[question].in_lab_report)
            put_section(page, question, true);
    html_key(out, page->catalogue);
    put_machine(out, context);
    if (page->findings.count) {
        fputs(
            "<details><summary>Fixed costs and break-even points, with their intervals</summary>\n",
            out);
        findings_print(out, &page->findings, TABLE_HTML);
        fputs("</details>\n", out);
    }
    put_invocations(out, page->catalogue);
}

int page_write(const char *path, const struct results *catalogue, struct plotter *plotter)
{
    struct atomic_file file;
    int status = html_begin(&file, path, "What threading costs on this machine");
    if (status)
        return status;
    struct page page = {.out = file.stream,
                        .catalogue = catalogue,
                        .plotter = plotter,
                        .findings = findings_of_catalogue(catalogue)};
    put_body(&page);
    free(page.findings.of);
    return html_end(&file, plotter);
}
