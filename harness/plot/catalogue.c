#include "harness/plot/catalogue.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/program.h"
#include "harness/results/context.h"
#include "harness/results/store.h"

/* Loads the summary with the samples of the runs file, or whichever of the two is there. */
static bool load_measurement(struct results *results, const char *runs_path)
{
    char *summary_path = store_path(runs_path, FILE_SUMMARY);
    struct results runs = {.schema = results->schema};
    bool has_summary = access(summary_path, F_OK) == 0;
    bool good = store_load(results, has_summary ? summary_path : runs_path) == 0 &&
                (!has_summary || access(runs_path, F_OK) != 0 || store_load(&runs, runs_path) == 0);
    int *match = results_match(results, &runs);
    for (int i = 0; good && i < results->count; i++) {
        if (match[i] >= 0) {
            struct record *from = &runs.records[match[i]];
            results->records[i].samples = from->samples;
            results->records[i].sample_count = from->sample_count;
            from->samples = NULL;
        }
    }
    free(match);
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
            return case_is_baseline(&each->asked);
    return false;
}

static void warn_of_fault(struct results *catalogue, const struct record *record)
{
    char *name = case_name(&record->asked, record->workers);
    json_t *warning =
        json_sprintf("The newest measurement of %s %s, so it has no time. Mend that, "
                     "and measure it again.",
                     name, record->status == CASE_WRONG ? "gave a wrong answer" : "failed");
    tell("warning: %s", json_string_value(warning));
    json_array_append_new(json_object_get(catalogue->context, "warnings"), warning);
    free(name);
}

/* Whether `file` loaded the build of this plug-in that the catalogue holds. The first to name a
 * plug-in decides which that is. True for what is no plug-in. */
static bool same_plugin(struct results *catalogue, const struct results *file, const char *path)
{
    json_t *known = json_object_get(catalogue->context, "plugins");
    json_t *hash = json_object_get(json_object_get(file->context, "plugins"), path);
    if (hash && !json_object_get(known, path))
        json_object_set(known, path, hash);
    return !hash || json_equal(hash, json_object_get(known, path));
}

static const struct record *newest_of(const struct results *catalogue,
                                      const struct bench_case *asked)
{
    for (int i = 0; i < catalogue->count; i++)
        if (case_equal(&catalogue->records[i].asked, asked))
            return &catalogue->records[i];
    return NULL;
}

bool catalogue_has(const struct results *catalogue, const struct bench_case *asked)
{
    return newest_of(catalogue, asked) != NULL;
}

/* Moves the file's cases into the catalogue. Returns how many were of another build of a plug-in.
 */
static int absorb(struct results *catalogue, struct results *file, int source)
{
    int before = catalogue->count, outdated = 0;
    for (struct record *from = file->records; from < file->records + file->count; from++) {
        if (!same_plugin(catalogue, file, from->asked.strategy) ||
            !same_plugin(catalogue, file, from->asked.workload_name)) {
            outdated++;
            continue;
        }
        const struct record *newer = newest_of(catalogue, &from->asked);
        bool failed = from->status >= CASE_FAILED;
        if (newer ? failed || newer->status >= CASE_FAILED : !failed && !(from->summary.runs > 0))
            continue;
        if (failed)
            warn_of_fault(catalogue, from);
        struct record *to = results_add(catalogue, &from->asked);
        *to = *from;
        to->source = source;
        from->samples = NULL;
        from->trials = NULL;
        if (!is_against_seq(file, from)) {
            to->summary.speedup = NO_ESTIMATE;
            to->summary.baseline = NAN;
        }
    }
    if (catalogue->count > before)
        json_array_extend(json_object_get(catalogue->context, "warnings"),
                          json_object_get(file->context, "warnings"));
    return outdated;
}

static int compare_records(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    int order = case_order(&a->asked, &b->asked);
    return order ? order : a->source != b->source ? a->source - b->source : a->number - b->number;
}

struct results catalogue_newest(const struct results *catalogue)
{
    struct results newest = {.schema = catalogue->schema, .context = catalogue->context};
    for (const struct record *each = catalogue->records;
         each < catalogue->records + catalogue->count; each++)
        if (each == catalogue->records || !case_equal(&each->asked, &each[-1].asked))
            *results_add(&newest, &each->asked) = *each;
    return newest;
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
static struct results *load_folder(const struct schema *schema, const char *folder, size_t *count)
{
    struct dirent **names = NULL;
    int found = scandir(folder, &names, is_result_name, alphasort);
    struct results *files = must_alloc(found > 0 ? (size_t)found : 0, sizeof *files);
    *count = 0;
    for (int i = 0; i < found; i++) {
        char *path = must_format("%s/%s", folder, names[i]->d_name);
        char *runs_path = store_path(path, FILE_RUNS);
        files[*count].schema = schema;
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
    int outdated = 0;
    struct results *files = load_folder(catalogue->schema, folder, &count);
    qsort(files, count, sizeof *files, newest_first);
    catalogue->context = json_deep_copy(context ? context : files[0].context);
    json_object_set_new(catalogue->context, "warnings", json_array());
    if (!json_is_object(json_object_get(catalogue->context, "plugins")))
        json_object_set_new(catalogue->context, "plugins", json_object());
    for (size_t i = 0; i < count; i++) {
        if (context_same_build(files[i].context, catalogue->context))
            outdated += absorb(catalogue, &files[i], (int)i);
        else
            others++;
        results_free(&files[i]);
    }
    if (others)
        tell("leaving out %zu measurement%s of other builds or machines", others,
             plural((double)others));
    if (outdated)
        tell("leaving out %d case%s of an earlier build of a plug-in", outdated, plural(outdated));
    free(files);
    if (catalogue->count)
        qsort(catalogue->records, (size_t)catalogue->count, sizeof *catalogue->records,
              compare_records);
}
