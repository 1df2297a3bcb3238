#include "harness/plot/catalogue.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/program.h"
#include "harness/results/context.h"
#include "harness/results/store.h"
#include "strategies/registry.h"

bool catalogue_has(const struct results *catalogue, const struct bench_case *asked)
{
    for (int i = 0; i < catalogue->count; i++)
        if (case_equal(&catalogue->records[i].asked, asked))
            return true;
    return false;
}

/* Loads the summary with the samples of the runs file, or whichever of the two is there. */
static bool load_measurement(struct results *results, const char *runs_path)
{
    char *summary_path = store_path(runs_path, FILE_SUMMARY);
    struct results runs = {0};
    bool has_summary = access(summary_path, F_OK) == 0;
    bool good = store_load(results, has_summary ? summary_path : runs_path) == 0 &&
                (!has_summary || access(runs_path, F_OK) != 0 || store_load(&runs, runs_path) == 0);
    for (int i = 0; good && i < results->count; i++) {
        struct record *from = results_counterpart(&runs, results, i);
        if (from) {
            results->records[i].samples = from->samples;
            results->records[i].sample_count = from->sample_count;
            from->samples = NULL;
        }
    }
    if (good && !results->context) {
        tell("%s: its .json is missing or damaged, so its machine is unknown; left out",
             has_summary ? summary_path : runs_path);
        good = false;
    }
    if (!good)
        results_free(results);
    results_free(&runs);
    free(summary_path);
    return good;
}

static bool is_against_seq(const struct results *file, const struct record *record)
{
    for (const struct record *each = file->records; each < file->records + file->count; each++)
        if (each->number == record->summary.baseline)
            return strcmp(each->asked.strategy, "seq") == 0;
    return false;
}

static void warn_of_fault(struct results *catalogue, const struct record *record)
{
    char *name = case_name(&record->asked);
    json_t *warning =
        json_sprintf("The newest measurement of %s %s, so it has no time. Mend that, "
                     "and measure it again.",
                     name, record->status == CASE_WRONG ? "gave a wrong answer" : "failed");
    tell("warning: %s", json_string_value(warning));
    json_array_append_new(json_object_get(catalogue->context, "warnings"), warning);
    free(name);
}

/* Moves the cases that the catalogue lacks into it, and frees the file. */
static void absorb(struct results *catalogue, struct results *file)
{
    int before = catalogue->count;
    for (struct record *from = file->records; from < file->records + file->count; from++) {
        bool unmeasured = from->status < CASE_FAILED && !(from->summary.runs > 0);
        if (unmeasured || catalogue_has(catalogue, &from->asked))
            continue;
        if (from->status >= CASE_FAILED)
            warn_of_fault(catalogue, from);
        struct record *to = results_add(catalogue, &from->asked);
        *to = *from;
        from->samples = NULL;
        from->trials = NULL;
        if (!is_against_seq(file, from))
            to->summary.speedup.value = NAN;
    }
    if (catalogue->count > before)
        json_array_extend(json_object_get(catalogue->context, "warnings"),
                          json_object_get(file->context, "warnings"));
    results_free(file);
}

static int compare_axes(const struct bench_case *a, const struct bench_case *b, bool of_workers)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (axes[axis].of_workers == of_workers && a->axis[axis] != b->axis[axis])
            return a->axis[axis] < b->axis[axis] ? -1 : 1;
    return 0;
}

/* By work, then by strategy, then by how it is run. */
static int compare_records(const void *left, const void *right)
{
    const struct bench_case *a = &((const struct record *)left)->asked;
    const struct bench_case *b = &((const struct record *)right)->asked;
    int order = compare_axes(a, b, false);
    order = order ? order : strcmp(a->input, b->input);
    order = order ? order : strategy_rank(a->strategy) - strategy_rank(b->strategy);
    order = order ? order : strcmp(a->strategy, b->strategy);
    return order ? order : compare_axes(a, b, true);
}

/* A case that was not measured in the same rounds as seq gets the ratio of the medians, with the
 * widest interval that theirs allow. */
static void arrange(struct results *catalogue)
{
    if (catalogue->count)
        qsort(catalogue->records, (size_t)catalogue->count, sizeof *catalogue->records,
              compare_records);
    const struct record *first = catalogue->records;
    for (int i = 0; i < catalogue->count; i++) {
        struct record *record = &catalogue->records[i];
        record->number = i + 1;
        first = case_same_work(&first->asked, &record->asked) ? first : record;
        bool has_seq = strcmp(first->asked.strategy, "seq") == 0 && record_has_time(first);
        record->summary.baseline = has_seq ? (double)first->number : NAN;
        struct estimate seq = first->summary.median, own = record->summary.median;
        if (isnan(record->summary.speedup.value))
            record->summary.speedup =
                has_seq && record_has_time(record)
                    ? (struct estimate){seq.value / own.value, seq.low / own.high,
                                        seq.high / own.low}
                    : (struct estimate){NAN, NAN, NAN};
    }
}

void catalogue_add(struct results *catalogue, const char *runs_path)
{
    struct results file;
    if (load_measurement(&file, runs_path))
        absorb(catalogue, &file);
    arrange(catalogue);
}

static bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text);
    return length > strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

static int is_result_name(const struct dirent *entry)
{
    return ends_with(entry->d_name, ".csv") && !ends_with(entry->d_name, ".breakeven.csv");
}

static int newest_first(const void *left, const void *right)
{
    const json_t *a = ((const struct results *)left)->context;
    const json_t *b = ((const struct results *)right)->context;
    json_int_t x = json_integer_value(json_object_get(a, "ended_us"));
    json_int_t y = json_integer_value(json_object_get(b, "ended_us"));
    return (x < y) - (x > y);
}

/* Returns the folder's measurements, which the caller frees, and their number in `count`. */
static struct results *load_folder(const char *folder, size_t *count)
{
    struct dirent **names = NULL;
    int found = scandir(folder, &names, is_result_name, alphasort);
    struct results *files = must_alloc(found > 0 ? (size_t)found : 0, sizeof *files);
    *count = 0;
    for (int i = 0; i < found; i++) {
        char *path = must_format("%s/%s", folder, names[i]->d_name);
        char *runs_path = store_path(path, FILE_RUNS);
        /* A summary is taken up with its runs file, if that is there. */
        if (strcmp(path, runs_path) == 0 || access(runs_path, F_OK) != 0)
            *count += load_measurement(&files[*count], runs_path);
        free(runs_path);
        free(path);
        free(names[i]);
    }
    free(names);
    return files;
}

void catalogue_load(struct results *catalogue, const char *folder, json_t *context)
{
    size_t count, others = 0;
    struct results *files = load_folder(folder, &count);
    qsort(files, count, sizeof *files, newest_first);
    *catalogue = (struct results){json_copy(context ? context : files[0].context)};
    json_object_set_new(catalogue->context, "warnings", json_array());
    for (size_t i = 0; i < count; i++) {
        if (context_same_build(files[i].context, catalogue->context)) {
            absorb(catalogue, &files[i]);
        } else {
            results_free(&files[i]);
            others++;
        }
    }
    if (others)
        tell("leaving out %zu measurement%s of other builds or machines", others,
             plural((double)others));
    free(files);
    arrange(catalogue);
}
