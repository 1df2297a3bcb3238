#include "harness/plot/page.h"

#include "harness/analyse/answers.h"
#include "harness/analyse/conclusions.h"
#include "harness/plot/across.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"
#include "strategies/registry.h"
#include "support/atomic_file.h"
#include "support/program.h"

enum {
    MOST_BUILDS_UNFOLDED = 3
}; /* The advice of a whole class would bury the rest of the page. */

static const char STYLE[] =
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;\n"
    "  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "h1, h2 { line-height: 1.2 } h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }\n"
    "h3 { font-size: 1rem; margin: 1.5rem 0 .3rem } li { margin: .3rem 0 }\n"
    ".wide { overflow-x: auto } table { border-collapse: collapse; font-size: .85rem }\n"
    "th, td { padding: .2rem .45rem; text-align: left; overflow-wrap: normal }\n"
    "th { border-bottom: 1px solid #999 } tr:nth-child(odd) td { background: #f4f4f4 }\n"
    ".n { text-align: right; font-variant-numeric: tabular-nums } td.n { white-space: nowrap }\n"
    "dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: .1rem 1rem }\n"
    "dd { margin: 0 } code { white-space: nowrap }\n"
    "dt i { display: inline-block; width: .7em; height: .7em; margin-right: .5em }\n"
    ".facts dt, figcaption, .aside { color: #555 }\n"
    "figcaption, .aside { font-size: .9rem; margin: .4rem 0 }\n"
    ".opening, .warnings { margin: 1rem 0; padding: .5rem 1rem .5rem 2rem }\n"
    ".opening { background: #eef4fa; border-left: 4px solid #0b5394 }\n"
    ".warnings { background: #fff6e0; border-left: 4px solid #b36b00 }\n"
    "details { margin: .6rem 0 } details details { margin-left: 1rem }\n"
    "summary { cursor: pointer; color: #0b5394 } a { color: #0b5394 }\n"
    "figure { margin: 1.5rem 0; break-inside: avoid } img { width: 100%; display: block }\n"
    /* On a phone, a figure scrolls sideways, since its text would be too small if it shrank. */
    "@media screen { img { min-width: 42rem } }\n"
    "@media screen and (max-width: 44rem) { h1 { font-size: 1.5rem }\n"
    "  figcaption::before { content: 'Scroll sideways to see the whole figure. ' } }\n"
    /* On paper, each figure stands beside its answer, and what is still folded is left out. */
    "@page { margin: 10mm }\n"
    "@media print { html { font-size: 8.5pt }\n"
    "  body { font-size: 1rem; line-height: 1.25; max-width: none; margin: 0; padding: 0 }\n"
    "  h1 { font-size: 1.6rem; margin: 0 } h2 { font-size: 1.2rem; margin: .6rem 0 .3rem }\n"
    "  h3 { break-after: avoid } p, .opening, .warnings { margin: .4rem 0 }\n"
    "  .opening, .warnings { padding-block: .1rem } figcaption { font-size: .8rem; margin: 0 }\n"
    "  section { display: flow-root; break-inside: avoid } details { clear: both }\n"
    "  section > p, section > h3, section > .wide { float: left; clear: left; width: 41% }\n"
    "  section > p + figure { float: right; width: 57%; margin: 0 }\n"
    "  section > .wide td.n { white-space: normal } th, td { padding: .1rem .25rem }\n"
    "  details table { font-size: .8rem } details:not([open]), .screen { display: none }\n"
    "  .wide { overflow: visible } }\n";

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
    [QUESTION_BUILDS] = {.id = "builds", .title = "How do their times compare?"},
};

struct page {
    FILE *out;
    struct plotter *plotter;
    const struct results *catalogue; /* of one build, or else as builds_merge gives it */
    const struct finding *findings;
};

/* Writes markup, in which each %s stands for the next argument. No other conversion is allowed.
 * Nothing in an argument can be taken for markup, and its control codes are escaped. */
__attribute__((format(printf, 2, 3))) static void put_html(FILE *out, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *hole; (hole = strstr(markup, "%s")); markup = hole + strlen("%s")) {
        g_autofree char *safe = text_format("%s", va_arg(arguments, const char *));
        fwrite(markup, 1, (size_t)(hole - markup), out);
        put_styled(out, safe, TABLE_HTML);
    }
    va_end(arguments);
    fputs(markup, out);
}

/* Writes the advice on one build, and then its warnings, each in a box. */
static void put_opening(FILE *out, const struct results *catalogue, const struct finding *findings)
{
    fputs("<ul class=\"opening\">\n", out);
    advice_print(out, catalogue, findings, TABLE_HTML);
    const json_t *warnings = json_object_get(catalogue->context, "warnings");
    fputs(json_array_size(warnings) ? "</ul>\n<ul class=\"warnings\">\n" : "", out);
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        g_autofree char *text =
            text_format("Warning: %s", json_string_value(json_array_get(warnings, i)));
        put_list_item(out, text, TABLE_HTML);
    }
    fputs("</ul>\n", out);
}

/* Embeds a figure that the plotter has drawn. The SVG goes in as an image, because the IDs within
 * inline figures would collide. A failure is reported, and stored in the plotter's status. */
static void put_figure(const struct page *page, const struct figure *figure)
{
    g_autofree char *path = g_strdup_printf("%s/%s.svg", page->plotter->folder, figure->name),
                    *svg = NULL;
    g_autoptr(GError) error = NULL;
    size_t length;
    if (!g_file_get_contents(path, &svg, &length, &error)) {
        page->plotter->status = fail(EXIT_UNFINISHED, "%s", error->message);
        return;
    }
    g_autofree char *encoded = g_base64_encode((unsigned char *)svg, length);
    put_html(page->out, "<figure id=\"%s\"><div class=\"wide\"><img alt=\"%s\" ", figure->name,
             figure->title);
    fprintf(page->out, "src=\"data:image/svg+xml;base64,%s\"></div>\n", encoded);
    put_html(page->out, "<figcaption>%s</figcaption></figure>\n", figure->caption);
}

/* Returns the figures of a question's section. The first is the one that it shows unfolded: the
 * first that is marked as main, or else the first of all. */
static GPtrArray *figures_of(const struct plotter *plotter, enum question question)
{
    GPtrArray *figures = g_ptr_array_new();
    bool has_main = false;
    for (unsigned i = 0; i < plotter->drawn->len; i++) {
        struct placed_figure *each = &g_array_index(plotter->drawn, struct placed_figure, i);
        if (each->question != question)
            continue;
        g_ptr_array_insert(figures, each->is_main && !has_main ? 0 : -1, &each->figure);
        has_main |= each->is_main;
    }
    return figures;
}

/* Writes what a section keeps folded: the table of each sweep that has one, the `further` answers,
 * which may be NULL, and all figures but the first. */
static void put_folded(const struct page *page, enum question question, const char *further,
                       const GPtrArray *figures)
{
    FILE *out = page->out;
    for (const struct sweep *sweep = page->catalogue->schema->sweeps; sweep->name; sweep++) {
        if (sweep->question != question || !sweep->has_table)
            continue;
        g_autofree struct results *cases = cases_of_sweep(page->catalogue, sweep);
        if (!cases->count)
            continue;
        fputs("<details><summary>The times in a table</summary>\n", out);
        overview_print(out, cases, TABLE_HTML, false);
        fputs("</details>\n", out);
    }
    if (!further && figures->len < 2)
        return;
    fputs("<details><summary>More on this</summary>\n", out);
    if (further)
        put_html(out, "<p>%s</p>\n", further);
    for (unsigned i = 1; i < figures->len; i++) {
        const struct figure *figure = figures->pdata[i];
        put_html(out, "<details><summary>%s</summary>\n", figure->title);
        put_figure(page, figure);
        fputs("</details>\n", out);
    }
    fputs("</details>\n", out);
}

/* Writes a question's answer and its main figure, and then the rest, folded. If the section itself
 * is `folded`, only its question shows. It writes nothing if the results do not answer it. */
static void put_section(const struct page *page, enum question question, bool folded)
{
    FILE *out = page->out;
    g_autoptr(GPtrArray) figures = figures_of(page->plotter, question);
    g_autofree char *chief = answer_question(page->catalogue, page->findings, question, false);
    g_autofree char *further = answer_question(page->catalogue, page->findings, question, true);
    if (!chief && !further && !figures->len)
        return;
    const char *answer = chief ? chief : further ? further : questions[question].hint;
    put_html(out,
             folded ? "<details id=\"%s\"><summary>%s</summary>\n"
                    : "<section><h2 id=\"%s\">%s</h2>\n",
             questions[question].id, questions[question].title);
    if (answer)
        put_html(out, "<p>%s</p>\n", answer);
    if (figures->len)
        put_figure(page, figures->pdata[0]);
    findings_print_work(out, page->findings, question);
    put_folded(page, question, chief ? further : NULL, figures);
    fputs(folded ? "</details>\n" : "</section>\n", out);
}

static void put_key_entry(FILE *out, const char *strategy)
{
    const struct strategy_entry *entry = strategy_find(strategy);
    put_html(out, "<dt><i style=\"background: #%s\"></i>%s<dd>",
             phrase("%06x", strategy_colour(strategy)).text, strategy);
    if (entry)
        put_html(out, "<b>%s:</b> %s\n", entry->key, entry->strategy.summary);
    else
        fputs("a plug-in or a program of your own\n", out);
}

/* Writes the key, which gives the colour and a description of each strategy in `results`. */
static void put_key(FILE *out, const struct results *results)
{
    /* This object is a set of names. The built-in strategies are taken out of it in the order of
     * the registry, which leaves the plug-ins. */
    json_auto_t *names = json_object();
    for (int i = 0; i < results->count; i++)
        json_object_set_new_nocheck(names, results->records[i].asked.strategy, json_true());
    fputs("<details id=\"key\"><summary>The strategies</summary>\n<dl>\n", out);
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        if (json_object_del(names, (*each)->strategy.name) == 0)
            put_key_entry(out, (*each)->strategy.name);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        put_key_entry(out, json_object_iter_key(at));
    fputs("</dl></details>\n", out);
}

static void put_machine(FILE *out, const json_t *context)
{
    int cpus = context_cpus(context);
    int cores =
        (int)json_integer_value(json_object_get(json_object_get(context, "topology"), "cores"));
    double quota = context_quota(context);
    fputs("<details><summary>The machine and the build</summary>\n<dl class=\"facts\">\n", out);
    put_html(out, "<dt>Machine<dd>%s; %s%s\n", context_text(context, "cpu"),
             phrase("%d CPU%s on %d core%s", cpus, plural(cpus), cores, plural(cores)).text,
             quota > 0 ? phrase(", under a quota of %g", quota).text : "");
    put_html(out, "<dt>System<dd>%s; governor %s\n", context_text(context, "kernel"),
             context_text(context, "governor"));
    put_html(out, "<dt>Build<dd>sudoku-bench %s, commit %s; %s %s; %s\n",
             context_text(context, "version"), context_text(context, "commit"),
             context_text(context, "compiler"), context_text(context, "flags"),
             context_text(context, "openmp_runtime"));
    put_html(out, "<dt>Date<dd>%s\n</dl></details>\n",
             phrase("%.10s", context_text(context, "date")).text);
}

/* Writes a folded table for each invocation. */
static void put_invocations(FILE *out, const struct results *catalogue)
{
    fputs("<details id=\"cases\"><summary>Every case</summary>\n"
          "<p>Every timed answer of a strategy was verified. A median is taken over trials, "
          "each a fresh process, and CPU time is that of all workers. Each invocation has its own "
          "tables, since only what was measured together is compared.</p>\n",
          out);
    for (int source = 0; source < source_count(catalogue); source++) {
        g_autofree struct results *cases = cases_of_source(catalogue, source, NULL);
        if (!cases->count)
            continue;
        put_html(out, "<details><summary>%s (%s case%s)</summary>\n",
                 source_name(catalogue, source), phrase("%d", cases->count).text,
                 plural(cases->count));
        overview_print(out, cases, TABLE_HTML, false);
        fputs("</details>\n", out);
    }
    fputs("</details>\n", out);
}

/* Returns whether the report is the course's lab report, which is kept to one page. It is if a
 * suite measured the course's strategies and no others. */
static bool is_lab_report(const struct results *catalogue)
{
    bool has_fixed_threads = false;
    for (int i = 0; i < catalogue->count; i++) {
        const struct record *each = &catalogue->records[i];
        const struct strategy_entry *entry = strategy_find(each->asked.strategy);
        if (!entry || !(entry->groups & GROUP_COURSE) || each->asked.workload->is_user_loop)
            return false;
        has_fixed_threads |= !each->chosen_by_user && entry->strategy.cut != CUT_SHARED;
    }
    return has_fixed_threads;
}

static void put_one_build(FILE *out, const struct results *catalogue, struct plotter *plotter)
{
    g_autofree struct finding *findings = findings_of_catalogue(catalogue);
    const struct page page = {
        .out = out, .plotter = plotter, .catalogue = catalogue, .findings = findings};
    bool lab = is_lab_report(catalogue);
    int cpus = context_cpus(catalogue->context);
    put_html(out,
             "<p class=\"aside\">Measured on %s, with %s CPU%s. A run is one job, from handing out "
             "its work to having its answer.</p>\n",
             context_text(catalogue->context, "cpu"), phrase("%d", cpus).text, plural(cpus));
    put_opening(out, catalogue, findings);
    put_round_trip(out, catalogue, TABLE_HTML);
    for (enum question question = 0; question < QUESTION_COUNT; question++)
        if (!lab || questions[question].in_lab_report)
            put_section(&page, question, false);
    fputs("<h2 class=\"screen\">The details</h2>\n", out);
    for (enum question question = 0; question < QUESTION_COUNT; question++)
        if (lab && !questions[question].in_lab_report)
            put_section(&page, question, true);
    put_key(out, catalogue);
    put_machine(out, catalogue->context);
    if (findings->sweep) {
        fputs(
            "<details><summary>Fixed costs and break-even points, with their intervals</summary>\n",
            out);
        findings_print(out, findings, TABLE_HTML);
        fputs("</details>\n", out);
    }
    put_invocations(out, catalogue);
}

static void put_builds(FILE *out, const GArray *catalogues, struct plotter *plotter)
{
    struct results builds = builds_merge(catalogues);
    g_autofree char *difference = builds_draw(plotter, &builds);
    gnuplot_finish(plotter);
    put_html(out, "<p><b>%s</b></p>\n", difference);
    bool folded = catalogues->len > MOST_BUILDS_UNFOLDED;
    for (int build = 0; build < (int)catalogues->len; build++) {
        const struct results *catalogue = &g_array_index(catalogues, struct results, build);
        g_autofree struct finding *findings = findings_of_catalogue(catalogue);
        g_autofree char *machine = context_line(catalogue->context);
        bool hides_warnings =
            folded && json_array_size(json_object_get(catalogue->context, "warnings"));
        put_html(out, folded ? "<details><summary>%s. %s%s</summary>\n" : "<h3>%s. %s%s</h3>\n",
                 phrase("%d", build + 1).text, source_name(&builds, build),
                 hides_warnings ? " (has warnings)" : "");
        put_html(out, "<p class=\"aside\">%s</p>\n", machine);
        put_opening(out, catalogue, findings);
        fputs(folded ? "</details>\n" : "", out);
    }
    const struct page page = {
        .out = out, .plotter = plotter, .catalogue = &builds, .findings = &(struct finding){0}};
    put_section(&page, QUESTION_BUILDS, false);
    fputs("<h2 class=\"screen\">The details</h2>\n<p class=\"aside\">Each build or machine is "
          "named by what sets it apart from the others. Results that differ in nothing, such as "
          "those of one program on two laptops of one model, count as one build, and the newest is "
          "shown.</p>\n",
          out);
    put_key(out, &builds);
    fputs("<details><summary>The newest measurement of every case</summary>\n", out);
    builds_print(out, &builds);
    fputs("</details>\n", out);
    results_free(&builds);
}

int page_write(const char *path, const GArray *catalogues, struct plotter *plotter)
{
    struct atomic_file file;
    int status = atomic_file_open(&file, path);
    if (status)
        return status;
    const char *title = catalogues->len > 1 ? "Builds and machines, side by side"
                                            : "What threading costs on this machine";
    fprintf(file.stream,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n"
            "<title>%s</title>\n<style>\n%s</style>\n<h1>%s</h1>\n",
            title, STYLE, title);
    if (catalogues->len > 1)
        put_builds(file.stream, catalogues, plotter);
    else
        put_one_build(file.stream, (void *)catalogues->data, plotter);
    fputs("</html>\n", file.stream);
    status = atomic_file_commit(&file, 1);
    return status ? status : plotter->status;
}
