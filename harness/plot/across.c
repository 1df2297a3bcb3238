/* Writes the report that sets builds and machines side by side. Here a "build" is one build on one
 * machine, and a "work" is a group of cases that differ only in their strategy and how it is run.
 */
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/answers.h"
#include "harness/analyse/wording.h"
#include "harness/plot/chart.h"
#include "harness/plot/html.h"
#include "harness/plot/page.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"
#include "support/program.h"

enum {
    MOST_WORKS_DRAWN = 8, /* The table at the end has all of them. */
    MOST_BUILDS_UNFOLDED = 3,
    LONGEST_ROW_NAME = 52,
};

/* The order in which works get a figure. */
enum work_priority {
    WORK_IN_MAIN_TABLE, /* The report on a single build shows this work in a table. */
    WORK_CHOSEN_BY_USER,
    WORK_OTHER,
    WORK_NOT_DRAWN, /* Only one of several builds measured it, so there is nothing to compare. */
};

struct builds {
    int count;
    char **names;
    /* The newest record of each case in each build, sorted by case. In these copies, `source` is
     * the index of the build. */
    struct results all;
};

static int by_case_then_build(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    int order = case_order(&a->asked, &b->asked);
    return order ? order : a->source - b->source;
}

/* Names a build by the facts in which the contexts in `all` differ. If that gives several builds
 * the same name, it adds the facts in which those differ. The caller frees the name. */
static char *name_build(const json_t *context, const json_t *all)
{
    char *name = context_difference(context, all);
    json_t *same_name = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        char *other = context_difference(json_array_get(all, i), all);
        if (strcmp(name, other) == 0)
            json_array_append(same_name, json_array_get(all, i));
        free(other);
    }
    if (json_array_size(same_name) > 1 && json_array_size(same_name) < json_array_size(all)) {
        char *more = name_build(context, same_name);
        text_add(&name, ", %s", more);
        free(more);
    }
    json_decref(same_name);
    return name;
}

/* Returns a build's name, cut to fit beside a row. A name that was cut starts with the number under
 * which the page lists it in full. The caller frees the name. */
static char *short_name(const struct builds *builds, int build)
{
    const char *name = builds->names[build];
    if (strlen(name) <= LONGEST_ROW_NAME)
        return text_format("%s", name);
    return text_format("%d. %.*s...", build + 1, LONGEST_ROW_NAME - 6, name);
}

static struct builds builds_of(const struct results *catalogues, int count)
{
    struct builds builds = {.count = count,
                            .names = must_alloc((size_t)count, sizeof(char *)),
                            .all.schema = catalogues->schema};
    json_t *contexts = json_array();
    for (int build = 0; build < count; build++)
        json_array_append(contexts, catalogues[build].context);
    for (int build = 0; build < count; build++) {
        const struct results *catalogue = &catalogues[build];
        builds.names[build] =
            count > 1 ? name_build(catalogue->context, contexts) : context_line(catalogue->context);
        for (const struct record *each = catalogue->records;
             each < catalogue->records + catalogue->count; each++) {
            if (each == catalogue->records || !case_equal(&each->asked, &each[-1].asked)) {
                struct record *copy = results_add(&builds.all, &each->asked);
                *copy = *each;
                copy->source = build;
            }
        }
    }
    json_decref(contexts);
    if (builds.all.count)
        qsort(builds.all.records, (size_t)builds.all.count, sizeof *builds.all.records,
              by_case_then_build);
    return builds;
}

/* Returns the index after the last record that does the same work as record `first`. */
static int end_of_work(const struct results *all, int first)
{
    int end = first;
    while (end < all->count && case_same_work(&all->records[end].asked, &all->records[first].asked))
        end++;
    return end;
}

/* Returns the priority of the work whose records start at index `first`. */
static enum work_priority priority_of_work(const struct builds *builds, int first)
{
    bool shared = builds->count == 1, own = false, in_main_table = false;
    const struct record *records = builds->all.records;
    for (int i = first; i < end_of_work(&builds->all, first); i++) {
        shared |= records[i].source != records[first].source;
        own |= records[i].chosen_by_user;
        for (const struct sweep *sweep = builds->all.schema->sweeps; sweep->name; sweep++)
            in_main_table |= sweep->has_table && sweep_includes(sweep, &records[i].asked, NULL);
    }
    if (!shared)
        return WORK_NOT_DRAWN;
    return in_main_table ? WORK_IN_MAIN_TABLE : own ? WORK_CHOSEN_BY_USER : WORK_OTHER;
}

/* Draws the figure across-NUMBER, with a row for each record of the work that starts at `first`. */
static void draw_work(struct plotter *plotter, const struct builds *builds, int first, int number)
{
    int count = end_of_work(&builds->all, first) - first;
    const struct record *records = builds->all.records + first;
    char *title = case_title(&records->asked, NULL);
    const struct phrase name = phrase("across-%d", number);
    struct chart chart = {
        .figure = {.name = name.text,
                   .title = title,
                   .form = FORM_ROWS,
                   .caption = "Each dot is a median, and its bar the 95% interval. Builds were "
                              "measured at different times, so a small difference means little."}};
    for (int i = 0; i < count; i++)
        chart_add_row(&chart, &records[i], short_name(builds, records[i].source),
                      case_label(&records[i].asked, NULL));
    chart_draw(plotter, &chart);
    free(title);
}

static void draw_works(struct plotter *plotter, const struct builds *builds)
{
    int drawn = 0;
    for (enum work_priority priority = 0; priority < WORK_NOT_DRAWN; priority++)
        for (int first = 0; first < builds->all.count && drawn < MOST_WORKS_DRAWN;
             first = end_of_work(&builds->all, first))
            if (priority_of_work(builds, first) == priority)
                draw_work(plotter, builds, first, ++drawn);
}

static void put_table(FILE *out, const struct builds *builds)
{
    static const char *const headers[] = {
        "strategy", "build", ">workers", ">runs", ">median", ">95% interval", "against its own seq",
        NULL};
    struct table table = {.headers = headers};
    for (const struct record *each = builds->all.records;
         each < builds->all.records + builds->all.count; each++) {
        char *title = case_title(&each->asked, NULL), *label = case_label(&each->asked, NULL);
        if (each == builds->all.records || !case_same_work(&each->asked, &each[-1].asked))
            table_section(&table, title);
        struct estimate time = record_has_time(each) ? each->summary.median : NO_ESTIMATE;
        table_row(&table,
                  (const char *const[]){
                      label, builds->names[each->source], phrase("%d", each->workers).text,
                      whole_phrase(each->summary.runs).text, duration_phrase(time.value).text,
                      interval_phrase(time, duration_phrase).text, speedup_phrase(each).text});
        free(title);
        free(label);
    }
    table_print(out, &table, TABLE_HTML);
}

/* Returns the index of the first record of the work that the first figure shows, or -1. */
static int main_work(const struct builds *builds)
{
    for (enum work_priority priority = 0; priority < WORK_NOT_DRAWN; priority++)
        for (int first = 0; first < builds->all.count; first = end_of_work(&builds->all, first))
            if (priority_of_work(builds, first) == priority)
                return first;
    return -1;
}

/* Writes a sentence about the case of the main work on which two builds most clearly differ. */
static void put_largest_difference(FILE *out, const struct builds *builds)
{
    int first = main_work(builds);
    if (first < 0) {
        fputs("<p>No two of them measured the same work.</p>\n", out);
        return;
    }
    const struct record *start = builds->all.records + first;
    const struct record *end = builds->all.records + end_of_work(&builds->all, first);
    const struct record *slow = NULL, *fast = NULL;
    struct estimate largest = {1, 1, 1};
    for (const struct record *a = start; a < end; a++) {
        for (const struct record *b = start; b < end; b++) {
            struct estimate ratio = estimate_ratio(a->summary.median, b->summary.median);
            if (a != b && record_has_time(a) && record_has_time(b) && ratio.low > largest.low &&
                case_equal(&a->asked, &b->asked)) {
                slow = a;
                fast = b;
                largest = ratio;
            }
        }
    }
    char *title = case_title(&start->asked, NULL);
    if (!slow || !fast) {
        html_text(out, "<p><b>On the same work (", title, "), no time clearly differs.</b></p>\n");
        free(title);
        return;
    }
    char *strategy = strategy_in_words(&slow->asked, slow->workers, NULL);
    char *text = text_format("On the same work (%s), they differ most with %s. A run is then %s on "
                             "number %d than on number %d.",
                             title, strategy, slowdown_phrase(largest).text, slow->source + 1,
                             fast->source + 1);
    html_text(out, "<p><b>", text, "</b></p>\n");
    free(text);
    free(strategy);
    free(title);
}

/* Writes the conclusions and the warnings of each build. Those of a whole class would bury the
 * rest of the page, so they are folded if there are more than a few. */
static void put_conclusions(FILE *out, const struct builds *builds,
                            const struct results *catalogues)
{
    bool folded = builds->count > MOST_BUILDS_UNFOLDED;
    for (int build = 0; build < builds->count; build++) {
        const json_t *context = catalogues[build].context;
        fprintf(out, "%s%d. ", folded ? "<details><summary>" : "<h3>", build + 1);
        html_text(out, "", builds->names[build], "");
        if (folded && json_array_size(json_object_get(context, "warnings")))
            fputs(" (has warnings)", out);
        char *line = context_line(context);
        html_text(out, folded ? "</summary>\n<p class=\"aside\">" : "</h3>\n<p class=\"aside\">",
                  line, "</p>\n");
        free(line);
        struct findings findings = findings_of_catalogue(&catalogues[build]);
        opening_print(out, &catalogues[build], &findings);
        free(findings.of);
        html_warnings(out, context);
        fputs(folded ? "</details>\n" : "", out);
    }
}

static void put_body(FILE *out, const struct builds *builds, const struct results *catalogues,
                     struct plotter *plotter)
{
    if (builds->count > 1)
        put_largest_difference(out, builds);
    put_conclusions(out, builds, catalogues);
    fputs(plotter->count ? "<h2>How do their times compare?</h2>\n" : "", out);
    for (int i = 0; i < plotter->count; i++) {
        fputs(i == 1 ? "<details><summary>More on this</summary>\n" : "", out);
        html_figure(out, plotter, &plotter->figures[i], i > 0);
    }
    fputs(plotter->count > 1 ? "</details>\n" : "", out);
    fputs("<h2 class=\"screen\">The details</h2>\n<p class=\"aside\">Each build or machine is "
          "named by what sets it apart "
          "from the others. Results that differ in nothing, such as those of one program on two "
          "laptops of one "
          "model, count as one build, and the newest is shown.</p>\n",
          out);
    html_key(out, &builds->all);
    fputs("<details><summary>The newest measurement of every case</summary>\n", out);
    put_table(out, builds);
    fputs("</details>\n", out);
}

int across_page_write(const char *path, const struct results *catalogues, int count,
                      struct plotter *plotter)
{
    struct builds builds = builds_of(catalogues, count);
    draw_works(plotter, &builds);
    struct atomic_file file;
    int status = plotter->status ? plotter->status
                                 : html_begin(&file, path, "Builds and machines, side by side");
    if (!status) {
        put_body(file.stream, &builds, catalogues, plotter);
        status = html_end(&file, plotter);
    }
    for (int build = 0; build < count; build++)
        free(builds.names[build]);
    free(builds.names);
    free(builds.all.records); /* The copies' samples still belong to the catalogues. */
    return status;
}
