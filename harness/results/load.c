/* Reads the result files back. Columns are found by name, so a file may have more of them, and in
 * any order. */
#include <errno.h>
#include <glib.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/results/store.h"
#include "harness/results/summary.h"
#include "harness/workload.h"
#include "support/csv.h"
#include "support/program.h"

struct run_row {
    int index, round, inner; /* `index` is that of its case's record */
    struct sample sample;
};

struct loader {
    const char *path;
    struct results *results;
    struct csv_reader header, row;
    long rows;
    int previous_case; /* the index of the record that the previous row belonged to */
    GArray *runs;      /* a struct run_row for each row of a runs file that has a sample */
    bool failed;

    /* These two find numbers that a spreadsheet wrote with thousands separators. */
    char decimal_mark;     /* the point or comma of the last number that cannot be read otherwise */
    long doubtful_line[2]; /* the last line with a number like 1.234, and the last with one like
                              1,234 */
};

/* Reports a fault in the current row, and marks the file as refused. Only the first fault is
 * printed, so callers can go on with a harmless value and check `failed` later. */
static void refuse(struct loader *loader, const char *what, const char *detail)
{
    if (!loader->failed)
        fail(EXIT_USAGE, "%s:%ld: %s%s", loader->path, loader->row.line, what, detail);
    loader->failed = true;
}

static int find_column(const struct loader *loader, const char *name)
{
    for (int i = 0; i < loader->header.count; i++)
        if (strcasecmp(loader->header.fields[i], name) == 0)
            return i;
    return -1;
}

/* Returns the current row's text in that column, or "" if the file lacks the column. */
static const char *text_of(const struct loader *loader, const char *column)
{
    int index = find_column(loader, column);
    return index < 0 ? "" : csv_text(loader->row.fields[index]);
}

/* Notes what the number's point or comma, if it has one, says about the file's decimal mark. */
static void note_mark(struct loader *loader, const char *number)
{
    size_t before = strcspn(number, ".,");
    char mark = number[before];
    if (mark && before >= 1 && before <= 3 && *number != '0' && strlen(number) == before + 4)
        loader->doubtful_line[mark == ','] = loader->row.line;
    else if (mark)
        loader->decimal_mark = mark;
}

/* A number like 1,234 was read as a fraction. This refuses the file unless its other numbers show
 * that to be right. If they show nothing, a file with commas between its fields is taken to have
 * decimal points, as the program writes them. */
static void refuse_thousands_separators(struct loader *loader)
{
    if (!loader->decimal_mark && loader->header.separator == ',')
        loader->decimal_mark = '.';
    for (int i = 0; i < 2; i++) {
        if (loader->doubtful_line[i] && loader->decimal_mark != ".,"[i]) {
            loader->row.line = loader->doubtful_line[i];
            refuse(loader, "a number seems to have a thousands separator; ",
                   "save the file without them");
        }
    }
}

static double number_of(struct loader *loader, const char *column)
{
    double value;
    const char *text = text_of(loader, column);
    note_mark(loader, text);
    if (csv_number(text, &value))
        return value;
    refuse(loader, "no number in column ",
           phrase("%s: '%.40s' is not a plain number, with no unit or thousands separator", column,
                  text)
               .text);
    return NAN;
}

static int whole_of(struct loader *loader, const char *column)
{
    double value = number_of(loader, column);
    if (value < INT_MAX && value == floor(value))
        return (int)value;
    refuse(loader, "no whole number in column ", column);
    return 0;
}

static int choice_of(struct loader *loader, const char *column, const char *const *names)
{
    int choice = find_name(names, text_of(loader, column));
    if (choice < 0)
        refuse(loader, "the file is cut short, or has an unknown value in column ", column);
    return choice < 0 ? 0 : choice;
}

static void require_columns(struct loader *loader, const char *const *names)
{
    for (; *names; names++)
        if (find_column(loader, *names) < 0)
            refuse(loader, "this is not a result file of sudoku-bench: it has no column ", *names);
}

/* Returns the current row's value for the axis, or UNSET if the field is empty or missing. */
static int value_of(struct loader *loader, const struct axis *axis, const char *column)
{
    if (!*text_of(loader, column))
        return UNSET;
    if (axis->choices)
        return choice_of(loader, column, axis->choices);
    int value = whole_of(loader, column);
    if (value < axis->least || value > axis->most)
        refuse(loader, "a value out of range in column ", column);
    return value;
}

static struct bench_case read_case(struct loader *loader)
{
    const struct workload *const *workloads = loader->results->schema->workloads;
    const char *name =
        find_column(loader, "workload") < 0 ? workloads[0]->name : text_of(loader, "workload");
    for (const struct workload *const *each = workloads; *each; each++) {
        if (!workload_has_name(*each, name))
            continue;
        struct bench_case asked = case_new(*each, name);
        snprintf(asked.strategy, sizeof asked.strategy, "%s", text_of(loader, "strategy"));
        snprintf(asked.input, sizeof asked.input, "%s", text_of(loader, "input"));
        snprintf(asked.params, sizeof asked.params, "%s", text_of(loader, "params"));
        const struct axis *axis;
        for (int i = 0; (axis = case_axis(&asked, i)); i++)
            case_set(&asked, axis, value_of(loader, axis, axis->column));
        if (!(*each)->accepts || (*each)->accepts(&asked))
            return asked;
    }
    refuse(loader, "the file is cut short, or has an unknown value in column ", "workload");
    return case_new(workloads[0], "");
}

static struct record *add_record(struct loader *loader, int number)
{
    const struct bench_case asked = read_case(loader);
    struct record *record = results_add(loader->results, &asked);
    record->number = record->slot = number;
    /* The column `threads` holds the workers that the case really had, and `asked_threads` what it
     * asked for. Release 1 lacks the second, so there the first stands in unless it is the default.
     */
    record->workers = case_get(&asked, &threads_axis);
    record->default_threads = number_of(loader, "default_threads") != 0;
    record->asked_unknown = find_column(loader, "asked_threads") < 0;
    if (!record->asked_unknown || record->default_threads)
        case_set(&record->asked, &threads_axis, value_of(loader, &threads_axis, "asked_threads"));
    return record;
}

/* Reads how the strategy cuts its work, if the file says so. This is done for every row, so that a
 * file which ends in the middle of that field is refused. */
static void read_cut(struct loader *loader, struct record *record)
{
    if (find_column(loader, "cut") >= 0)
        record->cut = (enum strategy_cut)choice_of(loader, "cut", cut_names);
}

static void read_summary_row(struct loader *loader)
{
    struct record *record = add_record(loader, whole_of(loader, "case"));
    read_cut(loader, record);
    struct summary_figure figures[MOST_SUMMARY_FIGURES];
    int count = summary_figures(&record->summary, record->asked.workload, figures);
    for (int i = 0; i < count; i++)
        *figures[i].value = number_of(loader, figures[i].column);
    for (int bit = 0; caveat_names[bit]; bit++)
        record->summary.caveats |=
            strstr(text_of(loader, "caveats"), caveat_names[bit]) ? 1U << bit : 0;
    struct estimate median = record->summary.median;
    if (median.value == 0 || median.low == 0 || median.high == 0)
        refuse(loader, "no run takes 0 ns", "");
    if (find_column(loader, "status") >= 0)
        record->status = (enum case_status)choice_of(loader, "status", case_status_names);
}

/* Returns the record that the current row of a runs file belongs to, and adds it if it is new. The
 * search starts at the previous row's, which is nearly always the right one. */
static struct record *record_of_row(struct loader *loader)
{
    const struct results *results = loader->results;
    int number = whole_of(loader, "case");
    for (int i = 0; i < results->count; i++) {
        struct record *record = &results->records[(loader->previous_case + i) % results->count];
        if (record->number == number)
            return record;
    }
    return add_record(loader, number);
}

static int compare_run_rows(const void *left, const void *right)
{
    const struct run_row *a = left, *b = right;
    return a->index != b->index   ? a->index - b->index
           : a->round != b->round ? a->round - b->round
                                  : a->sample.turn - b->sample.turn;
}

/* Gives each case its trials. The user may have sorted the rows in a spreadsheet, so they are first
 * put back in the order of rounds and turns. */
static void add_trials(struct loader *loader)
{
    g_array_sort(loader->runs, compare_run_rows);
    const struct run_row *rows = (const void *)loader->runs->data;
    g_autofree struct sample *samples = g_new(struct sample, loader->runs->len);
    for (guint next = 0; next < loader->runs->len;) {
        const struct run_row first = rows[next];
        struct trial trial = trial_new(first.round, first.inner);
        while (next < loader->runs->len && rows[next].index == first.index &&
               rows[next].round == first.round)
            samples[trial.runs++] = rows[next++].sample;
        record_add_trial(&loader->results->records[first.index], &trial, samples);
    }
}

static void read_run_row(struct loader *loader)
{
    struct record *record = record_of_row(loader);
    loader->previous_case = (int)(record - loader->results->records);
    read_cut(loader, record);
    struct sample sample = sample_new(number_of(loader, "wall_ns"));
    int fault = find_name(case_status_names, text_of(loader, "status"));
    if (fault >= CASE_FAILED && isnan(sample.wall_ns)) {
        record_mark(record, (enum case_status)fault, "");
        return;
    }
    for (int m = 0; m < MOST_RUN_METRICS; m++)
        if (record->asked.workload->metrics[m])
            sample.metrics[m] = number_of(loader, record->asked.workload->metrics[m]->column);
    sample.turn = *text_of(loader, "turn") ? whole_of(loader, "turn") - 1 : 0;
    sample.outcome = whole_of(loader, "ok") ? OUTCOME_OK : OUTCOME_WRONG;
    if (find_column(loader, "status") >= 0 &&
        choice_of(loader, "status", run_outcome_names) == OUTCOME_TIMEOUT)
        sample.outcome = OUTCOME_TIMEOUT;
    else if (isnan(sample.wall_ns))
        refuse(loader, "no number in column ", "wall_ns");
    if (sample.outcome == OUTCOME_WRONG)
        record->status = CASE_WRONG;
    const struct run_row row = {.index = loader->previous_case,
                                .round = whole_of(loader, "trial") - 1,
                                .inner = whole_of(loader, "inner"),
                                .sample = sample};
    g_array_append_val(loader->runs, row);
}

/* Reads the JSON file beside the CSV file, if there is one, and checks the number of rows against
 * it. */
static void load_context(struct loader *loader, bool is_runs_file)
{
    g_autofree char *path = store_path(loader->path, FILE_JSON);
    json_auto_t *root = json_load_file(path, 0, NULL);
    json_t *context = json_object_get(root, "context");
    json_t *version = json_object_get(context, "format_version");
    if (json_is_integer(version))
        loader->results->context = json_incref(context);
    loader->results->precision = json_number_value(json_object_get(context, "precision"));
    if (json_integer_value(version) > FORMAT_VERSION)
        refuse(loader, "a later release wrote this file, as is said in ", path);
    if (loader->rows <
        json_integer_value(json_object_get(context, is_runs_file ? "runs" : "cases")))
        refuse(loader, "the file is cut short: it has fewer rows than are counted in ", path);
}

/* The runs files of release 1 do not show that a case failed. This takes the failures from the
 * summary beside the runs file. */
static void add_failures_of_summary(struct results *results, const char *runs_path)
{
    g_autofree char *path = store_path(runs_path, FILE_SUMMARY);
    struct results summary = {.schema = results->schema};
    if (strcmp(path, runs_path) != 0 && access(path, R_OK) == 0 && !store_load(&summary, path)) {
        g_autofree int *match = results_match(&summary, results);
        for (int i = 0; i < summary.count; i++) {
            const struct record *known = &summary.records[i];
            if (known->status >= CASE_FAILED && match[i] >= 0)
                record_mark(&results->records[match[i]], known->status, "");
            else if (known->status >= CASE_FAILED)
                *results_add(results, &known->asked) = *known;
        }
    }
    results_free(&summary);
}

/* Reads as far as the header, which is the first row that names the columns `case` and
 * `strategy`. What stands above it is skipped, such as a title or a spreadsheet's line "sep=;". */
static void find_header(struct loader *loader)
{
    const char *fault = "the file is empty";
    while (csv_read(&loader->header)) {
        if (find_column(loader, "case") >= 0 && find_column(loader, "strategy") >= 0)
            return;
        fault = "this is not a result file of sudoku-bench: it has no columns case and strategy";
        loader->header.separator = '\0'; /* A comma in a title says nothing about the table. */
    }
    refuse(loader, loader->header.error ? loader->header.error : fault, "");
}

static void read_file(struct loader *loader)
{
    find_header(loader);
    if (loader->failed)
        return;
    bool is_runs_file = find_column(loader, "median_ns") < 0;
    require_columns(loader, is_runs_file
                                ? (const char *const[]){"trial", "inner", "wall_ns", "ok", NULL}
                                : (const char *const[]){"ci_low_ns", "ci_high_ns", NULL});
    loader->row.separator = loader->header.separator;
    loader->row.lines_read = loader->header.lines_read;
    for (; !loader->failed && csv_read(&loader->row); loader->rows++) {
        if (loader->row.count != loader->header.count)
            refuse(loader, loader->row.ended_line ? "" : "the file is cut short: ",
                   phrase("%d fields, where the header has %d", loader->row.count,
                          loader->header.count)
                       .text);
        else if (is_runs_file)
            read_run_row(loader);
        else
            read_summary_row(loader);
    }
    if (loader->row.error)
        refuse(loader, loader->row.error, "");
    refuse_thousands_separators(loader);
    add_trials(loader);
    load_context(loader, is_runs_file);
    if (is_runs_file && !loader->failed && find_column(loader, "asked_threads") < 0)
        add_failures_of_summary(loader->results, loader->path);
    if (loader->results->count == 0)
        refuse(loader, "the file has a header but no rows", "");
    if (is_runs_file && !loader->failed)
        results_summarise(loader->results);
}

int store_load(struct results *results, const char *path)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail(EXIT_USAGE, "%s: %s", path, strerror(errno));
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(struct run_row));
    struct loader loader = {.path = path,
                            .runs = runs,
                            .results = results,
                            .header = {.stream = stream},
                            .row = {.stream = stream, .line = 1}};
    read_file(&loader);
    fclose(stream);
    if (loader.failed)
        results_free(results);
    return loader.failed ? EXIT_USAGE : 0;
}
