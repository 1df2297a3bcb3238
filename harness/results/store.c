#include "harness/results/store.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "harness/base/atomic_file.h"
#include "harness/base/program.h"
#include "harness/results/csv.h"
#include "strategies/placement.h"

static const char *const endings[] = {".csv", ".summary.csv", ".json", ".breakeven.csv"};

char *store_path(const char *any_csv, enum result_file file)
{
    size_t length = strlen(any_csv), stem = length;
    for (enum result_file each = FILE_RUNS; each <= FILE_SUMMARY; each++) {
        size_t ending = strlen(endings[each]);
        if (length > ending && strcmp(any_csv + length - ending, endings[each]) == 0)
            stem = length - ending;
    }
    return must_format("%.*s%s", (int)stem, any_csv,
                       stem == length && file == FILE_RUNS ? "" : endings[file]);
}

char *store_fresh_path(const char *folder, const char *kind)
{
    char stamp[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){time(NULL)}, &local))
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &local);
    return must_format("%s/%s-%s-%08llx.csv", folder, stamp, kind,
                       (unsigned long long)fresh_seed());
}

int store_probe(const char *runs_path)
{
    int status = 0;
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON && !status; file++) {
        char *path = store_path(runs_path, file);
        status = atomic_file_probe(path);
        free(path);
    }
    return status;
}

static void put_case_header(FILE *out)
{
    fputs("case,strategy,input", out);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        csv_put_text(out, axes[axis].column);
}

/* The fields that start each of the case's rows. The caller frees them. */
static char *case_fields(const struct record *record)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        out_of_memory();
    fprintf(out, "%d", record->number);
    csv_put_text(out, record->asked.strategy);
    csv_put_text(out, record->asked.input);
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        csv_put_text(out, axis_phrase(axis, record->asked.axis[axis]).text);
    if (fclose(out) != 0 || !text)
        out_of_memory();
    return text;
}

static void put_runs(FILE *out, const struct record *record, const char *fields)
{
    const struct sample *sample = record->samples;
    for (int i = 0; i < record->trial_count; i++) {
        const struct trial *trial = &record->trials[i];
        for (int run = 1; run <= trial->runs; run++, sample++) {
            fprintf(out, "%s,%d,%d,%d", fields, trial->round + 1, run, trial->inner);
            csv_put_number(out, sample->outcome == OUTCOME_TIMEOUT ? NAN : sample->wall_ns);
            csv_put_number(out, sample->cancelled);
            csv_put_number(out, sample->outcome == OUTCOME_OK);
            csv_put_number(out, sample->plan_ns);
            csv_put_number(out, sample->apply_ns);
            csv_put_number(out, sample->guesses);
            fprintf(out, ",%d,%s\n", record->asked.default_threads, outcome_names[sample->outcome]);
        }
    }
}

static void put_summary(FILE *out, const struct record *record, const char *fields)
{
    fputs(fields, out);
    for (const struct summary_column *column = summary_columns; column->name; column++)
        csv_put_number(out, *(const double *)((const char *)&record->summary + column->offset));
    csv_put_number(out, record->asked.default_threads);
    csv_put_number(out, record->asked.axis[AXIS_PIN] != PIN_NONE && !record->unpinned);
    fprintf(out, ",%s\n", case_status_names[record->status]);
}

static void put_csvs(FILE *runs, FILE *summary, const struct results *results)
{
    put_case_header(runs);
    fputs(",trial,run,inner,wall_ns,cancelled,ok,plan_ns,apply_ns,guesses,default_threads,status\n",
          runs);
    put_case_header(summary);
    for (const struct summary_column *column = summary_columns; column->name; column++)
        csv_put_text(summary, column->name);
    fputs(",default_threads,pinned,status\n", summary);
    for (int i = 0; i < results->count; i++) {
        char *fields = case_fields(&results->records[i]);
        put_runs(runs, &results->records[i], fields);
        put_summary(summary, &results->records[i], fields);
        free(fields);
    }
}

/* One entry for each trial that has a time. A case that is named twice gets a name of its own. */
static void add_benchmarks(json_t *list, const struct results *results, int index)
{
    const struct record *record = &results->records[index];
    char *name = case_name(&record->asked);
    int copy = 1;
    for (int i = 0; i < index; i++)
        copy += case_equal(&results->records[i].asked, &record->asked);
    json_t *unique = copy > 1 ? json_sprintf("%s/copy:%d", name, copy) : json_string(name);
    for (int i = 0; i < record->trial_count; i++) {
        const struct trial *trial = &record->trials[i];
        if (isfinite(trial->median_ns))
            json_array_append_new(
                list, json_pack("{sO sO ss si si si si si sI sf sf ss}", "name", unique, "run_name",
                                unique, "run_type", "iteration", "family_index", index,
                                "per_family_instance_index", 0, "repetitions", record->trial_count,
                                "repetition_index", i, "threads", record->asked.axis[AXIS_THREADS],
                                "iterations", (json_int_t)trial->runs * trial->inner, "real_time",
                                trial->median_ns, "cpu_time", trial->cpu_ns, "time_unit", "ns"));
    }
    json_decref(unique);
    free(name);
}

static void put_json(FILE *out, const struct results *results)
{
    json_t *list = json_array(), *context = json_copy(results->context);
    json_int_t runs = 0;
    for (int i = 0; i < results->count; i++) {
        add_benchmarks(list, results, i);
        runs += (json_int_t)results->records[i].sample_count;
    }
    /* With these, a CSV that was cut at the end of a line is known for what it is. */
    json_object_set_new(context, "cases", json_integer(results->count));
    json_object_set_new(context, "runs", json_integer(runs));
    json_t *root = json_pack("{so so}", "context", context, "benchmarks", list);
    json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    putc('\n', out);
    json_decref(root);
}

int store_write(const struct results *results, const char *runs_path)
{
    struct atomic_file files[FILE_JSON + 1] = {0};
    int status = 0;
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON && !status; file++) {
        char *path = store_path(runs_path, file);
        status = atomic_file_open(&files[file], path);
        free(path);
    }
    if (status) {
        for (enum result_file file = FILE_RUNS; file <= FILE_JSON; file++)
            atomic_file_discard(&files[file]);
        return status;
    }
    put_csvs(files[FILE_RUNS].stream, files[FILE_SUMMARY].stream, results);
    put_json(files[FILE_JSON].stream, results);
    return atomic_file_commit(files, FILE_JSON + 1);
}
