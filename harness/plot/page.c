#include "harness/plot/page.h"

#include <stdlib.h>

#include "harness/analyse/answers.h"
#include "harness/analyse/breakeven.h"
#include "harness/plot/catalogue.h"
#include "harness/plot/html.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"

/* The anchor and the heading of each question's section. */
static const struct {
    const char *id, *title;
} questions[QUESTION_COUNT] = {
    [QUESTION_COST] = {"one-run", "What does one run cost, the first time and later?"},
    [QUESTION_SIZE] = {"break-even", "From what size does it pay?"},
    [QUESTION_SHARING] = {"shared-data", "What does sharing cost?"},
    [QUESTION_CONDITIONS] = {"conditions", "What about idle gaps, uneven work and a busy machine?"},
    [QUESTION_WHERE] = {"where", "Where does the time go?"},
    [QUESTION_SCALING] = {"scaling", "How do repair and solving scale?"},
    [QUESTION_OWN] = {"own", "What did your own measurements show?"},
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
    fputs("<dl class=\"facts\">\n", out);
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
    fputs("</dl>\n", out);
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

/* Writes a question's answer, its main figure, its tables, and then its other figures, folded. */
static void put_section(struct page *page, enum question question, const char *answer)
{
    FILE *out = page->out;
    struct plotter *plotter = page->plotter;
    const struct drawn_figure *first = main_figure(plotter, question);
    fprintf(out, "<h2 id=\"%s\">%s</h2>\n", questions[question].id, questions[question].title);
    if (*answer)
        html_text(out, "<p>", answer, "</p>\n");
    if (first)
        html_figure(out, plotter, first, false);
    for (const struct sweep *sweep = NULL; (sweep = sweep_next(page->catalogue->schema, sweep));)
        if (sweep->question == question && sweep->has_table)
            put_table(out, page->catalogue, fullest_source(page->catalogue, sweep), sweep);
    for (const struct drawn_figure *each = plotter->figures;
         each < plotter->figures + plotter->count; each++)
        if (each->question == question && each != first)
            html_figure(out, plotter, each, true);
}

static void put_warnings(FILE *out, const json_t *warnings)
{
    size_t count = json_array_size(warnings);
    fputs(count ? "<h2 id=\"warnings\">Warnings</h2>\n<ul>\n" : "", out);
    for (size_t i = 0; i < count; i++)
        put_list_item(out, json_string_value(json_array_get(warnings, i)), TABLE_HTML);
    fputs(count ? "</ul>\n" : "", out);
}

/* Writes the last section, which has a folded table for each invocation. */
static void put_invocations(FILE *out, const struct results *catalogue)
{
    const json_t *sources = json_object_get(catalogue->context, "sources");
    fputs("<h2 id=\"cases\">Every case</h2>\n<p>Every timed answer was verified. A median is taken "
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
}

static void put_body(struct page *page)
{
    FILE *out = page->out;
    const json_t *warnings = json_object_get(page->catalogue->context, "warnings");
    char *answers[QUESTION_COUNT];
    bool shown[QUESTION_COUNT];
    fputs("<h2>Contents</h2>\n<nav><ol>\n", out);
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        answers[question] = answer_question(page->catalogue, &page->findings, question);
        shown[question] = *answers[question] || main_figure(page->plotter, question);
        if (shown[question])
            fprintf(out, "<li><a href=\"#%s\">%s</a>\n", questions[question].id,
                    questions[question].title);
    }
    fprintf(out,
            "<li><a href=\"#advice\">Advice</a>, %sand <a href=\"#cases\">every "
            "case</a>\n</ol></nav>\n",
            json_array_size(warnings) ? "<a href=\"#warnings\">warnings</a>, " : "");
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        if (shown[question])
            put_section(page, question, answers[question]);
        free(answers[question]);
    }
    fputs("<a id=\"advice\"></a><h2>Advice</h2>\n", out);
    advice_print(out, &page->findings, TABLE_HTML);
    if (page->findings.count) {
        fputs(
            "<details><summary>Fixed costs and break-even points, with their intervals</summary>\n",
            out);
        findings_print(out, &page->findings, TABLE_HTML);
        fputs("</details>\n", out);
    }
    put_warnings(out, warnings);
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
                        .findings = findings_of(catalogue)};
    put_machine(page.out, catalogue->context);
    html_key(page.out, catalogue);
    put_body(&page);
    free(page.findings.of);
    return html_end(&file, plotter);
}
