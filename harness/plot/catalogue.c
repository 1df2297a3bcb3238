#include "harness/plot/catalogue.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/experiment/warnings.h"
#include "harness/results/context.h"
#include "harness/results/store.h"
#include "harness/sweep.h"
#include "support/program.h"

/* Loads one invocation's summary file, and adds the samples of its runs file. If only one of the
 * two exists, it loads that. On failure it reports the cause, leaves `results` empty, and returns
 * false. */
static bool load_invocation(struct results *results, const char *runs_path)
{
    char *summary_path = store_path(runs_path, FILE_SUMMARY);
    struct results runs = {.schema = results->schema};
    bool has_summary = access(summary_path, F_OK) == 0;
    bool loaded =
        store_load(results, has_summary ? summary_path : runs_path) == 0 &&
        (!has_summary || access(runs_path, F_OK) != 0 || store_load(&runs, runs_path) == 0);
    int *match = results_match(results, &runs);
    for (int i = 0; loaded && runs.count && i < results->count; i++) {
        if (match[i] >= 0) {
            struct record *from = &runs.records[match[i]];
            results->records[i].samples = from->samples;
            results->records[i].sample_count = from->sample_count;
            from->samples = NULL;
        }
    }
    free(match);
    if (loaded && !results->context) {
        tell("%s: its .json is missing or damaged, so its machine is unknown; left out",
             has_summary ? summary_path : runs_path);
        loaded = false;
    }
    if (!loaded)
        results_free(results);
    results_free(&runs);
    free(summary_path);
    return loaded;
}

static void warn_of_fault(struct results *catalogue, const struct record *record, bool quiet)
{
    char *name = case_name(&record->asked, record->workers);
    json_t *warning = json_sprintf(
        "The newest measurement of %s %s, so it has no time. Mend that, and measure it again.",
        name, record->status == CASE_WRONG ? "gave a wrong answer" : "failed");
    if (!quiet)
        tell("warning: %s", json_string_value(warning));
    warn_once(json_object_get(catalogue->context, "warnings"), warning);
    free(name);
}

/* Returns whether `file` used the same build of the plug-in at `path` as the catalogue does. The
 * first file to name a plug-in, which is the newest, decides which build that is. For a name that
 * is not a plug-in's, it returns true. */
static bool same_plugin(struct results *catalogue, const struct results *file, const char *path)
{
    json_t *known = json_object_get(catalogue->context, "plugins");
    json_t *hash = json_object_get(json_object_get(file->context, "plugins"), path);
    if (hash && !json_object_get(known, path))
        json_object_set(known, path, hash);
    return !hash || json_equal(hash, json_object_get(known, path));
}

/* Returns the newest record of a case, or NULL. That is its first, since newer files are added
 * first. */
static const struct record *newest_of(const struct results *catalogue,
                                      const struct bench_case *asked)
{
    for (int i = 0; i < catalogue->count; i++)
        if (case_equal(&catalogue->records[i].asked, asked))
            return &catalogue->records[i];
    return NULL;
}

int catalogue_source_count(const struct results *catalogue)
{
    return (int)json_array_size(json_object_get(catalogue->context, "sources"));
}

/* Returns whether invocation `source` measured a case to its end, and not by the user's choice. */
static bool source_has_case(const struct results *catalogue, int source,
                            const struct bench_case *asked)
{
    for (const struct record *each = catalogue->records;
         each < catalogue->records + catalogue->count; each++)
        if (each->source == source && !each->chosen_by_user && each->status != CASE_PARTIAL &&
            case_equal(&each->asked, asked))
            return true;
    return false;
}

bool catalogue_has_together(const struct results *catalogue, const struct results *cases)
{
    for (int source = 0; source < catalogue_source_count(catalogue); source++) {
        int found = 0;
        while (found < cases->count &&
               source_has_case(catalogue, source, &cases->records[found].asked))
            found++;
        if (found == cases->count)
            return true;
    }
    return false;
}

/* Returns whether the user chose a case, rather than a suite or `breakeven`. The files of release 1
 * do not say which command wrote them, so a case that no suite includes also counts as chosen. */
static bool is_users_own(const struct results *file, const struct bench_case *asked)
{
    const char *kind = context_text(file->context, "kind");
    if (strcmp(kind, "bench") == 0 || strcmp(kind, "explain") == 0)
        return true;
    for (const struct sweep *sweep = file->schema->sweeps; sweep->name; sweep++)
        if (sweep->subset != SUBSET_NO_SUITE && sweep_includes(sweep, asked, NULL))
            return false;
    return true;
}

/* Adds a line about the file's invocation to the catalogue, and its warnings if any of its cases
 * was `used`. */
static void add_source(struct results *catalogue, const struct results *file, bool used)
{
    char *line = text_format("%.16s UTC: %s", context_text(file->context, "date"),
                             context_text(file->context, "command"));
    json_array_append_new(json_object_get(catalogue->context, "sources"), json_string(line));
    free(line);
    const json_t *warnings = json_object_get(file->context, "warnings");
    for (size_t i = 0; used && i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            warn_once(json_object_get(catalogue->context, "warnings"),
                      json_incref(json_array_get(warnings, i)));
}

/* Moves the file's records into the catalogue, which must hold only newer ones. It returns how many
 * it left out because they were measured with an earlier build of a plug-in. */
static int merge_file(struct results *catalogue, struct results *file,
                      const struct catalogue_choice *choice)
{
    int before = catalogue->count, outdated = 0;
    for (struct record *from = file->records; from < file->records + file->count; from++) {
        if (choice->strategies && !strategy_list_has(choice->strategies, from->asked.strategy))
            continue;
        if (!same_plugin(catalogue, file, from->asked.strategy) ||
            !same_plugin(catalogue, file, from->asked.workload_name)) {
            outdated++;
            continue;
        }
        const struct record *newer = newest_of(catalogue, &from->asked);
        bool failed = from->status >= CASE_FAILED;
        bool superseded = newer && (failed || newer->status >= CASE_FAILED);
        bool has_runs = from->summary.runs > 0;
        if (superseded || (!failed && !has_runs))
            continue;
        if (failed)
            warn_of_fault(catalogue, from, choice->quiet);
        struct record *to = results_add(catalogue, &from->asked);
        *to = *from;
        to->source = catalogue_source_count(catalogue);
        to->chosen_by_user = is_users_own(file, &from->asked);
        from->samples = NULL;
        from->trials = NULL;
        /* A report presents every speed-up as one against seq, so any other is dropped. */
        const struct record *baseline = results_baseline(file, from);
        if (!baseline || !case_is_baseline(&baseline->asked)) {
            to->summary.speedup = to->summary.sustained = NO_ESTIMATE;
            to->summary.baseline = to->summary.repaid_runs = NAN;
            to->summary.caveats = 0;
        }
    }
    add_source(catalogue, file, catalogue->count > before);
    return outdated;
}

/* Sorts by case, and the records of one case newest first. */
static int compare_records(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    int order = case_order(&a->asked, &b->asked);
    return order ? order : a->source != b->source ? a->source - b->source : a->number - b->number;
}

static int is_result_name(const struct dirent *entry)
{
    return store_is_result_name(entry->d_name);
}

static int newest_first(const void *left, const void *right)
{
    const json_t *a = ((const struct results *)left)->context;
    const json_t *b = ((const struct results *)right)->context;
    json_int_t x = json_integer_value(json_object_get(a, "ended_us"));
    json_int_t y = json_integer_value(json_object_get(b, "ended_us"));
    return (x < y) - (x > y);
}

/* Returns the results of each invocation in the folder, newest first, and stores their number in
 * `*count`. The caller frees them. If there are none, the array holds one entry that is empty. */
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
        /* A summary is loaded along with its runs file, so it is skipped here if that exists. */
        if (strcmp(path, runs_path) == 0 || access(runs_path, F_OK) != 0)
            *count += load_invocation(&files[*count], runs_path);
        free(runs_path);
        free(path);
        free(names[i]);
    }
    free(names);
    qsort(files, *count, sizeof *files, newest_first);
    return files;
}

/* Makes a catalogue of those `files` that come from `build`, and leaves them empty. It returns how
 * many they were. */
static size_t merge_build(struct results *catalogue, struct results *files, size_t count,
                          const json_t *build, const struct catalogue_choice *choice)
{
    size_t used = 0;
    int outdated = 0;
    catalogue->context = json_deep_copy(build);
    json_object_set_new(catalogue->context, "warnings", json_array());
    json_object_set_new(catalogue->context, "sources", json_array());
    if (!json_is_object(json_object_get(catalogue->context, "plugins")))
        json_object_set_new(catalogue->context, "plugins", json_object());
    for (struct results *file = files; file < files + count; file++) {
        if (file->context && context_same_build(file->context, catalogue->context)) {
            outdated += merge_file(catalogue, file, choice);
            results_free(file);
            used++;
        }
    }
    if (outdated && !choice->quiet)
        tell("leaving out %d case%s of an earlier build of a plug-in", outdated, plural(outdated));
    if (catalogue->count)
        qsort(catalogue->records, (size_t)catalogue->count, sizeof *catalogue->records,
              compare_records);
    return used;
}

void catalogue_load(struct results *catalogue, const struct catalogue_choice *choice)
{
    size_t count;
    struct results *files = load_folder(catalogue->schema, choice->folder, &count);
    size_t others = count - merge_build(catalogue, files, count,
                                        choice->build ? choice->build : files->context, choice);
    if (others && !choice->quiet)
        tell("leaving out %zu measurement%s of other builds or machines; --across shows them all",
             others, plural((double)others));
    for (size_t i = 0; i < count; i++)
        results_free(&files[i]);
    free(files);
}

struct results *catalogues_load(const struct schema *schema, const struct catalogue_choice *choice,
                                int *count)
{
    size_t file_count;
    struct results *files = load_folder(schema, choice->folder, &file_count);
    struct results *catalogues = must_alloc(file_count, sizeof *catalogues);
    *count = 0;
    for (size_t i = 0; i < file_count; i++) {
        struct results *next = &catalogues[*count];
        *next = (struct results){.schema = schema};
        if (files[i].context)
            merge_build(next, files, file_count, files[i].context, choice);
        if (next->count)
            ++*count;
        else
            results_free(next);
        results_free(&files[i]);
    }
    free(files);
    return catalogues;
}
