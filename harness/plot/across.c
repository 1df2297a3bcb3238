#include "harness/plot/across.h"

#include "harness/analyse/answers.h"
#include "harness/analyse/wording.h"
#include "harness/plot/catalogue.h"
#include "harness/plot/chart.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"

enum {
    MOST_WORKS_DRAWN = 8, /* The table has all of them. */
    LONGEST_ROW_NAME = 52,
};

/* The order in which works get a figure. */
enum work_priority {
    WORK_IN_MAIN_TABLE, /* The report on a single build shows this work in a table. */
    WORK_CHOSEN_BY_USER,
    WORK_OTHER,
    WORK_NOT_DRAWN, /* Only one build measured it, so there is nothing to compare. */
};

/* Names a build by the facts in which the contexts in `all` differ. If that gives several builds
 * the same name, it adds the facts in which those differ. The caller frees the name. */
static char *name_build(const json_t *context, const json_t *all)
{
    char *name = context_difference(context, all);
    json_auto_t *same_name = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        g_autofree char *other = context_difference(json_array_get(all, i), all);
        if (strcmp(name, other) == 0)
            json_array_append(same_name, json_array_get(all, i));
    }
    if (json_array_size(same_name) > 1 && json_array_size(same_name) < json_array_size(all))
        text_add(&name, ", %s", intern(name_build(context, same_name)));
    return name;
}

struct results builds_merge(const GArray *catalogues)
{
    const struct results *first = (void *)catalogues->data;
    json_auto_t *contexts = json_array(), *names = json_array();
    struct results builds = {.schema = first->schema,
                             .context = json_pack("{sO}", "sources", names)};
    for (const struct results *build = first; build->count; build++)
        json_array_append(contexts, build->context);
    for (const struct results *build = first; build->count; build++) {
        json_array_append_new(names, json_string(intern(name_build(build->context, contexts))));
        for (const struct record *each = build->records; each < build->records + build->count;
             each++) {
            if (each > build->records && case_equal(&each->asked, &each[-1].asked))
                continue;
            struct record *copy = results_add(&builds, &each->asked);
            *copy = *each;
            copy->source = (int)(build - first);
            copy->samples = NULL; /* These two stay with the catalogue. */
            copy->trials = NULL;
        }
    }
    if (builds.count)
        qsort(builds.records, (size_t)builds.count, sizeof *builds.records, catalogue_order);
    return builds;
}

/* Returns a build's name, cut to fit beside a row. A name that was cut starts with the number under
 * which the page lists it in full. */
static const char *row_name(const struct results *builds, int build)
{
    const char *name = source_name(builds, build);
    if (strlen(name) <= LONGEST_ROW_NAME)
        return name;
    return intern(text_format("%d. %.*s...", build + 1, LONGEST_ROW_NAME - 6, name));
}

/* Returns the part of `builds` that does the same work as record `first`, which begins it. */
static struct results work_at(const struct results *builds, int first)
{
    struct results work = {.schema = builds->schema, .records = builds->records + first};
    while (first + work.count < builds->count &&
           case_same_work(&work.records[work.count].asked, &work.records->asked))
        work.count++;
    return work;
}

static enum work_priority priority_of(const struct results *work)
{
    bool shared = false, own = false, in_main_table = false;
    for (const struct record *each = work->records; each < work->records + work->count; each++) {
        shared |= each->source != work->records->source;
        own |= each->chosen_by_user;
        for (const struct sweep *sweep = work->schema->sweeps; sweep->name; sweep++)
            in_main_table |= sweep->has_table && sweep_includes(sweep, &each->asked, NULL);
    }
    if (!shared)
        return WORK_NOT_DRAWN;
    return in_main_table ? WORK_IN_MAIN_TABLE : own ? WORK_CHOSEN_BY_USER : WORK_OTHER;
}

/* Draws the figure across-NUMBER. */
static void draw_work(struct plotter *plotter, const struct results *builds,
                      const struct results *work, int number)
{
    const struct placed_figure placed = {
        .figure = {.name = intern(text_format("across-%d", number)),
                   .title = intern(case_title(&work->records->asked, NULL)),
                   .form = FORM_ROWS,
                   .caption = "Each dot is a median, and its bar the 95% interval. Builds were "
                              "measured at different times, so a small difference means little."},
        .question = QUESTION_BUILDS};
    g_autofree struct curve *rows = curves_new();
    for (const struct record *each = work->records; each < work->records + work->count; each++)
        chart_add_row(&rows, each, row_name(builds, each->source),
                      intern(case_label(&each->asked, NULL)));
    chart_draw(plotter, placed, NULL, rows);
}

/* Words the case of a work on which two builds most clearly differ. */
static char *largest_difference(const struct results *work)
{
    const struct record *slow = NULL, *fast = NULL, *end = work->records + work->count;
    struct estimate largest = {1, 1, 1};
    for (const struct record *a = work->records; a < end; a++) {
        for (const struct record *b = work->records; b < end; b++) {
            struct estimate ratio = estimate_ratio(a->summary.median, b->summary.median);
            if (a != b && record_has_time(a) && record_has_time(b) && ratio.low > largest.low &&
                case_equal(&a->asked, &b->asked)) {
                slow = a;
                fast = b;
                largest = ratio;
            }
        }
    }
    g_autofree char *title = case_title(&work->records->asked, NULL);
    if (!slow || !fast)
        return text_format("On the same work (%s), no time clearly differs.", title);
    return text_format("On the same work (%s), they differ most with %s. A run is then %s on "
                       "number %d than on number %d.",
                       title, strategy_in_words(&slow->asked, slow->workers),
                       slowdown_phrase(largest).text, slow->source + 1, fast->source + 1);
}

char *builds_draw(struct plotter *plotter, const struct results *builds)
{
    char *sentence = NULL;
    int drawn = 0;
    for (enum work_priority priority = 0; priority < WORK_NOT_DRAWN; priority++) {
        for (int first = 0; first < builds->count && drawn < MOST_WORKS_DRAWN;) {
            const struct results work = work_at(builds, first);
            first += work.count;
            if (priority_of(&work) != priority)
                continue;
            sentence = sentence ? sentence : largest_difference(&work);
            draw_work(plotter, builds, &work, ++drawn);
        }
    }
    return sentence ? sentence : text_format("No two of them measured the same work.");
}

void builds_print(FILE *out, const struct results *builds)
{
    static const char *const headers[] = {
        "strategy", "build", ">workers", ">runs", ">median", ">95% interval", "against its own seq",
        NULL};
    struct table table = {.headers = headers};
    for (const struct record *each = builds->records; each < builds->records + builds->count;
         each++) {
        if (each == builds->records || !case_same_work(&each->asked, &each[-1].asked))
            table_section(&table, intern(case_title(&each->asked, NULL)));
        struct estimate time = record_has_time(each) ? each->summary.median : NO_ESTIMATE;
        table_row(&table,
                  (const char *const[]){
                      intern(case_label(&each->asked, NULL)), source_name(builds, each->source),
                      phrase("%d", each->workers).text, whole_phrase(each->summary.runs).text,
                      duration_phrase(time.value).text, interval_phrase(time, duration_phrase).text,
                      speedup_phrase(each).text});
    }
    table_print(out, &table, TABLE_HTML);
}
