/* Writes the result files, and names them. */
#include "harness/results/store.h"

#include <assert.h>
#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/workload.h"
#include "support/atomic_file.h"
#include "support/csv.h"
#include "support/program.h"

int summary_figures(struct summary *summary, const struct workload *workload,
                    struct summary_figure figures[MOST_SUMMARY_FIGURES])
{
    const struct summary_figure fixed[] = {
        {"runs", &summary->runs},
        {"trials", &summary->trials},
        {"median_ns", &summary->median.value},
        {"ci_low_ns", &summary->median.low},
        {"ci_high_ns", &summary->median.high},
        {"mean_ns", &summary->mean.value},
        {"min_ns", &summary->min_ns},
        {"p95_ns", &summary->p95_ns},
        {"p99_ns", &summary->p99_ns},
        {"max_ns", &summary->max_ns},
        {"speedup", &summary->speedup.value},
        {"speedup_low", &summary->speedup.low},
        {"speedup_high", &summary->speedup.high},
        {"timeouts", &summary->timeouts},
        {"inner", &summary->inner},
        {"baseline", &summary->baseline},
        {"sustained", &summary->sustained.value},
        {"sustained_low", &summary->sustained.low},
        {"sustained_high", &summary->sustained.high},
        {"mean_low_ns", &summary->mean.low},
        {"mean_high_ns", &summary->mean.high},
        {"repaid_runs", &summary->repaid_runs},
    };
    enum { FIXED = sizeof fixed / sizeof *fixed };
    _Static_assert(FIXED + TRIAL_METRIC_COUNT + MOST_RUN_METRICS <= MOST_SUMMARY_FIGURES,
                   "raise MOST_SUMMARY_FIGURES");
    memcpy(figures, fixed, sizeof fixed);
    int count = FIXED;
    for (int m = 0; m < TRIAL_METRIC_COUNT; m++)
        if (trial_metrics[m].in_summary)
            figures[count++] =
                (struct summary_figure){trial_metrics[m].column, &summary->of_trials[m]};
    for (int m = 0; m < MOST_RUN_METRICS; m++)
        if (workload->metrics[m] && workload->metrics[m]->in_summary)
            figures[count++] =
                (struct summary_figure){workload->metrics[m]->column, &summary->of_runs[m]};
    return count;
}

/* A row of a CSV file, whose fields are set by the name of their column. */
struct row {
    int count;
    struct field {
        const char *column;
        const char *text; /* NULL if the field is a number */
        double number;
    } fields[CSV_MOST_FIELDS];
};

/* Returns the field of that column. If the row has no such column yet, it is added at the end. */
static struct field *field(struct row *row, const char *column)
{
    for (int i = 0; i < row->count; i++)
        if (strcmp(row->fields[i].column, column) == 0)
            return &row->fields[i];
    assert(row->count < CSV_MOST_FIELDS);
    row->fields[row->count] = (struct field){.column = column, .number = NAN};
    return &row->fields[row->count++];
}

static void put_row(FILE *out, const struct row *row)
{
    fprintf(out, "%.0f", row->fields[0].number);
    for (const struct field *each = row->fields + 1; each < row->fields + row->count; each++) {
        if (each->text)
            csv_put_text(out, each->text);
        else
            csv_put_number(out, each->number);
    }
    putc('\n', out);
}

/* Empties the row, and fills in the columns that describe the case. Both CSV files have those. */
static void set_case(struct row *row, const struct record *record)
{
    for (struct field *each = row->fields; each < row->fields + row->count; each++)
        *each = (struct field){.column = each->column, .number = NAN};
    const struct bench_case *asked = &record->asked;
    field(row, "case")->number = record->number;
    field(row, "strategy")->text = asked->strategy;
    field(row, "input")->text = asked->input;
    field(row, "workload")->text = asked->workload_name;
    field(row, "params")->text = asked->params;
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++) {
        struct field *cell = field(row, axis == &threads_axis ? "asked_threads" : axis->column);
        if (case_has(asked, axis) && axis->choices)
            cell->text = axis->choices[case_get(asked, axis)];
        else if (case_has(asked, axis))
            cell->number = case_get(asked, axis);
    }
    field(row, threads_axis.column)->number = record->workers;
    field(row, "default_threads")->number = record->default_threads;
    field(row, "cut")->text = cut_names[record->cut];
}

static void set_summary(struct row *row, const struct record *record)
{
    set_case(row, record);
    struct summary summary = record->summary;
    struct summary_figure figures[MOST_SUMMARY_FIGURES];
    int count = summary_figures(&summary, record->asked.workload, figures);
    for (int i = 0; i < count; i++)
        field(row, figures[i].column)->number = *figures[i].value;
    field(row, "pinned")->number =
        record->trial_count
            ? (double)(case_get(&record->asked, &pin_axis) != PIN_NONE && !record->unpinned)
            : NAN;
    g_autofree char *caveats = NULL;
    for (int bit = 0; caveat_names[bit]; bit++)
        if (summary.caveats & 1U << bit)
            text_add_item(&caveats, "+", "%s", caveat_names[bit]);
    field(row, "caveats")->text = g_intern_string(caveats);
    field(row, "status")->text = case_status_names[record->status];
}

/* Fills in the columns of one run, in a row that already describes its case. */
static void set_run(struct row *row, const struct record *record, const struct trial *trial,
                    int run, const struct sample *sample)
{
    field(row, "trial")->number = trial->round + 1;
    field(row, "run")->number = run;
    field(row, "inner")->number = trial->inner;
    field(row, "wall_ns")->number = sample->outcome == OUTCOME_TIMEOUT ? NAN : sample->wall_ns;
    field(row, "ok")->number = sample->outcome == OUTCOME_OK;
    field(row, "status")->text = run_outcome_names[sample->outcome];
    field(row, "turn")->number = sample->turn + 1;
    for (int m = 0; m < MOST_RUN_METRICS; m++) {
        const struct metric *metric = record->asked.workload->metrics[m];
        if (metric && metric->in_runs)
            field(row, metric->column)->number = sample->metrics[m];
    }
}

/* Fills in the row of a run that has no time, and gives it the status of its case. */
static void set_untimed_run(struct row *row, const struct record *record)
{
    int round = record->trial_count ? record->trials[record->trial_count - 1].round + 1 : 0;
    const struct sample none = sample_new(NAN);
    set_case(row, record);
    set_run(row, record, &(struct trial){.round = round, .inner = 1}, 1, &none);
    field(row, "ok")->number = 0;
    field(row, "status")->text = case_status_names[record->status];
}

/* Writes the header. The released columns come first, in their fixed order. Then `set` fills in a
 * dummy case of every workload, which adds any newer columns. So the header is the same whichever
 * workloads were measured. */
static void put_header(FILE *out, struct row *row, const struct schema *schema,
                       const char *released_columns,
                       void (*set)(struct row *, const struct record *))
{
    g_auto(GStrv) columns = g_strsplit(released_columns, ",", 0);
    for (char **column = columns; *column; column++)
        field(row, g_intern_string(*column));
    for (const struct workload *const *each = schema->workloads; *each; each++)
        set(row, &(struct record){.asked = case_new(*each, "")});
    for (int i = 0; i < row->count; i++)
        fprintf(out, "%s%c", row->fields[i].column, i + 1 < row->count ? ',' : '\n');
}

/* Returns whether the case failed although none of its samples shows that. This happens when it
 * crashed, or gave a wrong answer in an untimed run. It then gets an extra row with no time.
 * Without that row, the runs file would show it as sound, or not at all. */
static bool needs_fault_row(const struct record *record)
{
    for (size_t i = 0; i < record->sample_count; i++)
        if (record->samples[i].outcome == OUTCOME_WRONG)
            return false;
    return record->status >= CASE_FAILED;
}

static void put_runs(FILE *out, struct row *row, const struct record *record)
{
    set_case(row, record);
    const struct sample *sample = record->samples;
    for (int i = 0; i < record->trial_count; i++) {
        for (int run = 1; run <= record->trials[i].runs; run++) {
            set_run(row, record, &record->trials[i], run, sample++);
            put_row(out, row);
        }
    }
    if (needs_fault_row(record)) {
        set_untimed_run(row, record);
        put_row(out, row);
    }
}

static void write_runs(FILE *out, const struct results *results)
{
    struct row row = {0};
    put_header(out, &row, results->schema, results->schema->runs_columns, set_untimed_run);
    for (int i = 0; i < results->count; i++)
        put_runs(out, &row, &results->records[i]);
}

static void write_summary(FILE *out, const struct results *results)
{
    struct row row = {0};
    put_header(out, &row, results->schema, results->schema->summary_columns, set_summary);
    for (int i = 0; i < results->count; i++) {
        set_summary(&row, &results->records[i]);
        put_row(out, &row);
    }
}

/* Adds an entry in Google Benchmark's format for each trial that has a time. `name_counts` counts
 * how often each name has been used, so that a case which was asked for twice gets two names. */
static void add_benchmarks(json_t *list, json_t *name_counts, const struct record *record,
                           int index)
{
    g_autofree char *name = case_name(&record->asked, record->workers);
    json_int_t copy = json_integer_value(json_object_get(name_counts, name)) + 1;
    json_object_set_new(name_counts, name, json_integer(copy));
    json_auto_t *unique =
        copy > 1 ? json_sprintf("%s/copy:%d", name, (int)copy) : json_string(name);
    for (int i = 0; i < record->trial_count; i++) {
        const struct trial *trial = &record->trials[i];
        if (isfinite(trial->median_ns))
            json_array_append_new(
                list,
                json_pack("{sO sO ss si si si si si sI sf sf ss}", "name", unique, "run_name",
                          unique, "run_type", "iteration", "family_index", index,
                          "per_family_instance_index", 0, "repetitions", record->trial_count,
                          "repetition_index", i, "threads", record->workers, "iterations",
                          (json_int_t)trial->runs * trial->inner, "real_time", trial->median_ns,
                          "cpu_time", trial->metrics[METRIC_CPU], "time_unit", "ns"));
    }
}

static void write_json(FILE *out, const struct results *results)
{
    json_t *list = json_array(), *context = json_copy(results->context);
    json_auto_t *name_counts = json_object();
    json_int_t runs = 0;
    for (int i = 0; i < results->count; i++) {
        const struct record *record = &results->records[i];
        add_benchmarks(list, name_counts, record, i);
        runs += (json_int_t)record->sample_count + needs_fault_row(record);
    }
    /* These counts let a reader detect a CSV file that was cut off at the end of a line. */
    json_object_set_new(context, "cases", json_integer(results->count));
    json_object_set_new(context, "runs", json_integer(runs));
    json_auto_t *root = json_pack("{so so}", "context", context, "benchmarks", list);
    json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    putc('\n', out);
}

/* For each file of a set: how its name ends, and a shell pattern for how it begins in every
 * release. */
static const struct {
    const char *ending, *beginning;
} kinds[RESULT_FILE_COUNT] = {
    [FILE_RUNS] = {".csv", "case,strategy,input,workload,*,trial,run,inner,wall_ns,*"},
    [FILE_SUMMARY] = {".summary.csv", "case,strategy,input,workload,*,runs,trials,median_ns,*"},
    [FILE_JSON] = {".json", "{*\"context\":*\"format_version\":*\"json_schema_version\":*"},
    [FILE_BREAKEVEN] = {".breakeven.csv", "measure,strategy,value,low,high,tried_up_to,*"},
    [FILE_EXPLAIN] = {".explain.csv", "case,strategy,work,contention,imbalance,dispatch*"},
    [FILE_EXPLAIN_SVG] = {".explain.svg", "<?xml*GNUPLOT*"},
    [FILE_EXPLAIN_PNG] = {".explain.png", "?PNG*"},
};

static bool has_ending(const char *name, enum result_file file)
{
    return g_str_has_suffix(name, kinds[file].ending) && strcmp(name, kinds[file].ending) != 0;
}

bool store_is_result_name(const char *name)
{
    return has_ending(name, FILE_RUNS) && !has_ending(name, FILE_BREAKEVEN) &&
           !has_ending(name, FILE_EXPLAIN);
}

char *store_path(const char *any_csv, enum result_file file)
{
    size_t length = strlen(any_csv), stem = length;
    for (enum result_file each = FILE_RUNS; each <= FILE_SUMMARY; each++)
        if (has_ending(any_csv, each))
            stem = length - strlen(kinds[each].ending);
    return g_strdup_printf("%.*s%s", (int)stem, any_csv,
                           stem == length && file == FILE_RUNS ? "" : kinds[file].ending);
}

char *store_fresh_path(const char *folder, const char *kind)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    return g_strdup_printf("%s/%s-%s-%08x.csv", folder, stamp, kind, g_random_int());
}

static int refuse_to_replace_other_files(const char *runs_path)
{
    g_autofree char *shares = store_path(runs_path, FILE_EXPLAIN);
    bool has_shares = file_begins_like(shares, kinds[FILE_EXPLAIN].beginning);
    for (enum result_file file = FILE_RUNS; file < RESULT_FILE_COUNT; file++) {
        g_autofree char *path = store_path(runs_path, file);
        /* A picture does not show who drew it, so it is ours only beside the figures that it shows.
         */
        bool may_be_ours = file < FILE_EXPLAIN_SVG || has_shares;
        if (!file_is_replaceable(path, may_be_ours ? kinds[file].beginning : ""))
            return fail(EXIT_USAGE,
                        "--out would overwrite %s, which is not a result file of this program; "
                        "choose another name",
                        path);
    }
    /* NAME and NAME.csv are two runs files that would share one summary and one context. */
    g_autofree char *twin = has_ending(runs_path, FILE_RUNS)
                                ? g_strndup(runs_path, strlen(runs_path) - strlen(".csv"))
                                : g_strconcat(runs_path, ".csv", NULL);
    if (file_begins_like(twin, kinds[FILE_RUNS].beginning))
        return fail(EXIT_USAGE, "--out would overwrite the summary of %s; choose another name",
                    twin);
    return 0;
}

int store_probe(const char *runs_path)
{
    int status = refuse_to_replace_other_files(runs_path);
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON && !status; file++) {
        g_autofree char *path = store_path(runs_path, file);
        status = atomic_file_probe(path);
    }
    return status;
}

int store_write(const struct results *results, const char *runs_path)
{
    struct atomic_file files[FILE_JSON + 1] = {0};
    int status = refuse_to_replace_other_files(runs_path); /* Some may be new since the probe. */
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON && !status; file++) {
        g_autofree char *path = store_path(runs_path, file);
        status = atomic_file_open(&files[file], path);
    }
    if (status) {
        for (enum result_file file = FILE_RUNS; file <= FILE_JSON; file++)
            atomic_file_discard(&files[file]);
        return status;
    }
    write_runs(files[FILE_RUNS].stream, results);
    write_summary(files[FILE_SUMMARY].stream, results);
    write_json(files[FILE_JSON].stream, results);
    status = atomic_file_commit(files, FILE_JSON + 1);
    for (enum result_file file = FILE_JSON + 1; file < RESULT_FILE_COUNT && !status; file++) {
        g_autofree char *path = store_path(runs_path, file);
        if (unlink(path) != 0 && errno != ENOENT)
            status =
                fail(EXIT_UNFINISHED, "cannot delete the earlier %s: %s", path, strerror(errno));
    }
    return status;
}
