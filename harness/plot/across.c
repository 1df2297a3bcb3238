/* The report that sets builds and machines side by side. */
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/breakeven.h"
#include "harness/base/atomic_file.h"
#include "harness/base/program.h"
#include "harness/plot/chart.h"
#include "harness/plot/html.h"
#include "harness/plot/page.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"

enum { MOST_WORKS_DRAWN = 8 }; /* the table has them all */

enum { LONGEST_ROW_NAME = 52 };

struct across {
    int count;
    char **names; /* of the builds */
    struct results
        all; /* the newest record of each case in each build, which is its `source` here */
};

static int by_case_then_build(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    int order = case_order(&a->asked, &b->asked);
    return order ? order : a->source - b->source;
}

/* What differs among all the contexts; and if that is the same for several, what differs among
 * those. */
static char *name_of(const json_t *context, const json_t *all)
{
    char *name = context_difference(context, all);
    json_t *namesakes = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        char *other = context_difference(json_array_get(all, i), all);
        if (strcmp(name, other) == 0)
            json_array_append(namesakes, json_array_get(all, i));
        free(other);
    }
    if (json_array_size(namesakes) > 1 && json_array_size(namesakes) < json_array_size(all)) {
        char *more = name_of(context, namesakes);
        name = text_extend(name, ", ", more);
        free(more);
    }
    json_decref(namesakes);
    return name;
}

/* A row has room for only so much. The number leads to the whole name in the page's list. */
static char *short_name(const struct across *it, int build)
{
    const char *name = it->names[build];
    if (strlen(name) <= LONGEST_ROW_NAME)
        return must_format("%s", name);
    return text_extend(NULL, "", phrase("%d. %.*s...", build + 1, LONGEST_ROW_NAME - 6, name).text);
}

static struct across across_of(const struct results *catalogues, int count)
{
    struct across it = {.count = count,
                        .names = must_alloc((size_t)count, sizeof(char *)),
                        .all.schema = catalogues->schema};
    json_t *contexts = json_array();
    for (int build = 0; build < count; build++)
        json_array_append(contexts, catalogues[build].context);
    for (int build = 0; build < count; build++) {
        const struct results *catalogue = &catalogues[build];
        it.names[build] =
            count > 1 ? name_of(catalogue->context, contexts) : context_line(catalogue->context);
        for (const struct record *each = catalogue->records;
             each < catalogue->records + catalogue->count; each++) {
            if (each == catalogue->records || !case_equal(&each->asked, &each[-1].asked)) {
                struct record *copy = results_add(&it.all, &each->asked);
                *copy = *each;
                copy->source = build;
            }
        }
    }
    json_decref(contexts);
    if (it.all.count)
        qsort(it.all.records, (size_t)it.all.count, sizeof *it.all.records, by_case_then_build);
    return it;
}

/* The index after the last record that does the same work as record `first`. */
static int end_of_work(const struct results *all, int first)
{
    int end = first;
    while (end < all->count && case_same_work(&all->records[end].asked, &all->records[first].asked))
        end++;
    return end;
}

/* 0 for the work of the report's first table, 1 for what users chose, 2 for the rest; and 3 for
 * work that only one of several builds did, which is not drawn. */
static int rank_of_work(const struct across *it, int first)
{
    bool shared = it->count == 1, own = false, leads = false;
    const struct record *records = it->all.records;
    for (int i = first; i < end_of_work(&it->all, first); i++) {
        shared |= records[i].source != records[first].source;
        own |= records[i].users_own;
        for (const struct sweep *sweep = NULL; (sweep = sweep_next(it->all.schema, sweep));)
            leads |= sweep->has_table && sweep_includes(sweep, &records[i].asked);
    }
    return !shared ? 3 : leads ? 0 : own ? 1 : 2;
}

static void draw_work(struct plotter *plotter, const struct across *it, int first, int number)
{
    int count = end_of_work(&it->all, first) - first;
    const struct record *records = it->all.records + first;
    char *title = case_title(&records->asked, NULL);
    const struct phrase name = phrase("across-%d", number);
    struct chart chart = {
        .figure = {.name = name.text,
                   .title = title,
                   .form = FORM_ROWS,
                   .caption = "Each dot is a median, and its bar the 95% interval. Builds were "
                              "measured at different times, so a small difference means little."}};
    struct curve *rows = must_alloc((size_t)count, sizeof *rows);
    for (int i = 0; i < count; i++) {
        rows[i].points[rows[i].count++] = point_of(&records[i], 0, MEASURE_TIME, 1);
        chart_add(&chart, &rows[i], short_name(it, records[i].source),
                  case_label(&records[i].asked, NULL));
    }
    chart_draw(plotter, &chart);
    free(rows);
    free(title);
}

static void draw_works(struct plotter *plotter, const struct across *it)
{
    for (int rank = 0, drawn = 0; rank < 3; rank++)
        for (int first = 0; first < it->all.count && drawn < MOST_WORKS_DRAWN;
             first = end_of_work(&it->all, first))
            if (rank_of_work(it, first) == rank)
                draw_work(plotter, it, first, ++drawn);
}

static void put_table(FILE *out, const struct across *it)
{
    static const char *const headers[] = {
        "strategy", "build", ">workers", ">runs", ">median", ">95% interval", "against its own seq",
        NULL};
    struct table table = {headers};
    for (const struct record *each = it->all.records; each < it->all.records + it->all.count;
         each++) {
        char *title = case_title(&each->asked, NULL), *label = case_label(&each->asked, NULL);
        if (each == it->all.records || !case_same_work(&each->asked, &each[-1].asked))
            table_section(&table, title);
        struct estimate time = record_has_time(each) ? each->summary.median : NO_ESTIMATE;
        table_row(&table,
                  (const char *const[]){
                      label, it->names[each->source], phrase("%d", each->workers).text,
                      whole_phrase(each->summary.runs).text, duration_phrase(time.value).text,
                      interval_phrase(time, duration_phrase).text, speedup_phrase(each).text});
        free(title);
        free(label);
    }
    table_print(out, &table, TABLE_HTML);
}

static int put_page(FILE *out, const struct across *it, const struct results *catalogues,
                    const struct plotter *plotter)
{
    int status = 0;
    html_begin(out, "Builds and machines, side by side");
    fputs("<p>Each is named by what sets it apart from the others. Results that differ in nothing, "
          "such as those of one program on two laptops of one model, count as one build, and the "
          "newest is shown.</p>\n<ol>\n",
          out);
    for (int build = 0; build < it->count; build++) {
        char *line = context_line(catalogues[build].context);
        html_text(out, "<li><b>", it->names[build], "</b>");
        html_text(out, "<br><span class=\"aside\">", line, "</span>\n");
        free(line);
    }
    fputs("</ol>\n", out);
    html_key(out, &it->all);
    fputs(plotter->count ? "<h2>Times</h2>\n" : "<p>No two of them measured the same work.</p>\n",
          out);
    for (int i = 0; i < plotter->count && !status; i++) {
        if (i)
            html_text(out, "<details><summary>", plotter->figures[i].title, "</summary>\n");
        status = html_figure(out, plotter, &plotter->figures[i]);
        fputs(i ? "</details>\n" : "", out);
    }
    fputs("<h2>Advice for each</h2>\n", out);
    for (int build = 0; build < it->count; build++) {
        struct findings findings = findings_of(&catalogues[build]);
        html_text(out, "<h3>", it->names[build], "</h3>\n");
        advice_print(out, &findings, TABLE_HTML);
        free(findings.of);
    }
    fputs("<h2>Every case</h2>\n<details><summary>The newest measurement of each</summary>\n", out);
    put_table(out, it);
    fputs("</details>\n</html>\n", out);
    return status;
}

int across_page_write(const char *path, const struct results *catalogues, int count,
                      struct plotter *plotter)
{
    struct across it = across_of(catalogues, count);
    draw_works(plotter, &it);
    struct atomic_file file = {0};
    int status = plotter->status ? plotter->status : atomic_file_open(&file, path);
    status = status ? status : put_page(file.stream, &it, catalogues, plotter);
    status = status ? status : atomic_file_commit(&file, 1);
    atomic_file_discard(&file);
    for (int build = 0; build < count; build++)
        free(it.names[build]);
    free(it.names);
    free(it.all.records); /* they only borrowed their samples */
    return status;
}
