#include "harness/plot/catalogue.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/analyse/answers.h"
#include "harness/experiment/warnings.h"
#include "harness/results/context.h"
#include "harness/results/store.h"
#include "harness/results/summary.h"
#include "support/program.h"

/* Loads one invocation's summary file, and adds the samples of its runs file. If only one of the
 * two exists, it loads that. On failure it reports the cause, leaves `results` empty, and returns
 * false. */
static bool load_invocation(struct results *results, const char *runs_path)
{
    g_autofree char *summary_path = store_path(runs_path, FILE_SUMMARY);
    const char *path = access(summary_path, F_OK) == 0 ? summary_path : runs_path;
    struct results runs = {.schema = results->schema};
    bool loaded =
        store_load(results, path) == 0 &&
        (path == runs_path || access(runs_path, F_OK) != 0 || store_load(&runs, runs_path) == 0);
    g_autofree int *match = results_match(results, &runs);
    for (int i = 0; runs.count && i < results->count; i++) {
        if (match[i] >= 0) {
            results->records[i].samples = runs.records[match[i]].samples;
            runs.records[match[i]].samples = NULL;
            results->records[i].sample_count = runs.records[match[i]].sample_count;
        }
    }
    if (loaded && !results->context)
        tell("%s: its .json is missing or damaged, so its machine is unknown; left out", path);
    if (!loaded || !results->context)
        results_free(results);
    results_free(&runs);
    return results->context != NULL;
}

static void warn_of_fault(struct results *catalogue, const struct record *record, bool quiet)
{
    g_autofree char *name = case_name(&record->asked, record->workers);
    g_autofree char *warning = text_format(
        "The newest measurement of %s %s, so it has no time. Mend that, and measure it again.",
        name, record->status == CASE_WRONG ? "gave a wrong answer" : "failed");
    if (!quiet)
        tell("warning: %s", warning);
    warn_once(json_object_get(catalogue->context, "warnings"), "%s", warning);
}

/* Returns whether `file` used the same build of the plug-in at `path` as the catalogue does. The
 * first file to name a plug-in, which is the newest, decides which build that is. For a name that
 * is not a plug-in's, it returns true. */
static bool same_plugin(struct results *catalogue, const struct results *file, const char *path)
{
    json_t *known = json_object_in(catalogue->context, "plugins");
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

/* Returns whether invocation `source` measured a case to its end, and not by the user's choice. */
static bool source_has_case(const struct results *catalogue, int source,
                            const struct bench_case *asked)
{
    for (int i = 0; i < catalogue->count; i++) {
        const struct record *each = &catalogue->records[i];
        if (each->source == source && !each->chosen_by_user && each->status != CASE_PARTIAL &&
            case_equal(&each->asked, asked))
            return true;
    }
    return false;
}

bool catalogue_has_together(const struct results *catalogue, const struct results *cases)
{
    for (int source = 0; source < source_count(catalogue); source++) {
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

/* Returns whether a case can be the main one of its invocation. */
static bool is_candidate(const struct record *record)
{
    return record->chosen_by_user && record_has_time(record);
}

/* Returns the speed-up that a case has at the least, so that one lucky trial does not win. */
static double sure_speedup(const struct record *record)
{
    struct estimate speedup = record_speedup(record);
    return isnan(speedup.low) ? speedup.value : speedup.low;
}

/* Returns whether `a` sums up the `count` cases of an invocation better than `b` does. The work
 * that was measured in the most ways comes first, and of several sizes the largest. Within that
 * work, the case with the best speed-up does. Older files of `advise` do not name its winner, but
 * that was measured last, beside a new baseline, and counts for more than the brief trials that
 * chose it. */
static bool sums_up_better(const struct record *a, const struct record *b,
                           const struct record *cases, int count)
{
    int more_ways = 0;
    for (const struct record *each = cases; each < cases + count; each++)
        if (is_candidate(each))
            more_ways +=
                case_same_work(&each->asked, &a->asked) - case_same_work(&each->asked, &b->asked);
    if (more_ways)
        return more_ways > 0;
    if (!case_same_work(&a->asked, &b->asked) || (!record_is_rival(a) && !record_is_rival(b)))
        return case_order(&a->asked, &b->asked) >= 0;
    if (record_is_rival(a) != record_is_rival(b))
        return record_is_rival(a);
    if (a->summary.baseline != b->summary.baseline)
        return a->summary.baseline > b->summary.baseline;
    return sure_speedup(a) > sure_speedup(b);
}

void mark_main_case(struct record *cases, int count, const json_t *context)
{
    json_int_t named = json_integer_value(json_object_get(context, "main_case"));
    struct record *best = NULL;
    for (struct record *each = cases; each < cases + count && !(best && best->number == named);
         each++)
        if (is_candidate(each) &&
            (!best || each->number == named || sums_up_better(each, best, cases, count)))
            best = each;
    if (best)
        best->is_main = true;
}

/* Adds a line about the file's invocation to the catalogue, and its warnings if any of its cases
 * was `used`. */
static void add_source(struct results *catalogue, const struct results *file, bool used)
{
    g_autofree char *line = text_format("%.16s UTC: %s", context_text(file->context, "date"),
                                        context_text(file->context, "command"));
    json_array_append_new(json_object_get(catalogue->context, "sources"), json_string(line));
    const json_t *programs = json_object_get(file->context, "programs");
    for (size_t i = json_array_size(programs); used && i-- > 0;)
        json_array_append(json_object_get(catalogue->context, "programs"),
                          json_array_get(programs, i));
    const json_t *warnings = json_object_get(file->context, "warnings");
    for (size_t i = 0; used && i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            warn_once(json_object_get(catalogue->context, "warnings"), "%s",
                      json_string_value(json_array_get(warnings, i)));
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
        if (superseded || (!failed && !(from->summary.runs > 0)))
            continue;
        if (failed)
            warn_of_fault(catalogue, from, choice->quiet);
        struct record *to = results_add(catalogue, &from->asked);
        *to = *from;
        to->source = source_count(catalogue);
        to->chosen_by_user = is_users_own(file, &from->asked);
        to->answer = g_intern_string(json_string_value(json_object_get(file->context, "answer")));
        from->samples = NULL;
        from->trials = NULL;
        /* A report shows a strategy's speed-up against seq, so any other is dropped. */
        const struct record *baseline = results_baseline(file, from);
        if (!baseline ||
            !(case_is_baseline(&baseline->asked) || from->asked.workload->is_user_program)) {
            to->summary.speedup = to->summary.sustained = NO_ESTIMATE;
            to->summary.baseline = to->summary.repaid_runs = NAN;
            to->summary.caveats = 0;
        }
    }
    if (catalogue->count > before)
        mark_main_case(catalogue->records + before, catalogue->count - before, file->context);
    add_source(catalogue, file, catalogue->count > before);
    return outdated;
}

int catalogue_order(const void *left, const void *right)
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
    const struct results *a = left, *b = right;
    json_int_t x = json_integer_value(json_object_get(a->context, "ended_us"));
    json_int_t y = json_integer_value(json_object_get(b->context, "ended_us"));
    return (x < y) - (x > y);
}

static void clear_results(void *results)
{
    results_free(results);
}

static GArray *results_array_new(void)
{
    GArray *array = g_array_new(true, true, sizeof(struct results));
    g_array_set_clear_func(array, clear_results);
    return array;
}

/* Returns an array of the results of each invocation in the folder, newest first. */
static GArray *load_folder(const struct schema *schema, const char *folder)
{
    GArray *files = results_array_new();
    g_autofree struct dirent **entries = NULL;
    int found = scandir(folder, &entries, is_result_name, alphasort);
    for (int i = 0; i < found; i++) {
        g_autofree struct dirent *entry = entries[i];
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        g_autofree char *runs_path = store_path(path, FILE_RUNS);
        struct results file = {.schema = schema};
        /* A summary is loaded along with its runs file, so it is skipped here if that exists. */
        if ((strcmp(path, runs_path) == 0 || access(runs_path, F_OK) != 0) &&
            load_invocation(&file, runs_path))
            g_array_append_val(files, file);
    }
    g_array_sort(files, newest_first);
    return files;
}

/* Adds an empty catalogue of the build that `context` describes. */
static void add_catalogue(GArray *catalogues, const struct schema *schema, const json_t *context)
{
    struct results catalogue = {.schema = schema, .context = json_deep_copy(context)};
    json_object_set_new(catalogue.context, "warnings", json_array());
    json_object_set_new(catalogue.context, "sources", json_array());
    json_object_set_new(catalogue.context, "programs", json_array());
    if (!json_is_object(json_object_get(catalogue.context, "plugins")))
        json_object_set_new(catalogue.context, "plugins", json_object());
    g_array_append_val(catalogues, catalogue);
}

/* Returns the catalogue of the build that `context` describes, or NULL. */
static struct results *find_catalogue(GArray *catalogues, const json_t *context)
{
    for (struct results *each = (void *)catalogues->data; each->context; each++)
        if (context_same_build(each->context, context))
            return each;
    return NULL;
}

GArray *catalogues_load(const struct schema *schema, const struct catalogue_choice *choice)
{
    g_autoptr(GArray) files = load_folder(schema, choice->folder);
    GArray *catalogues = results_array_new();
    if (choice->build && !choice->every_build)
        add_catalogue(catalogues, schema, choice->build);
    int outdated = 0, others = 0;
    for (struct results *file = (void *)files->data; file->context; file++) {
        if ((choice->every_build || !catalogues->len) && !find_catalogue(catalogues, file->context))
            add_catalogue(catalogues, schema, file->context);
        struct results *catalogue = find_catalogue(catalogues, file->context);
        if (catalogue)
            outdated += merge_file(catalogue, file, choice);
        else
            others++;
    }
    if (outdated && !choice->quiet)
        tell("leaving out %d case%s of an earlier build of a plug-in", outdated, plural(outdated));
    if (others && !choice->quiet)
        tell("leaving out %d measurement%s of other builds or machines; --across shows them all",
             others, plural(others));
    for (unsigned i = catalogues->len; i-- > 0;) {
        struct results *each = &g_array_index(catalogues, struct results, i);
        if (each->count)
            qsort(each->records, (size_t)each->count, sizeof *each->records, catalogue_order);
        else
            g_array_remove_index(catalogues, i);
    }
    return catalogues;
}
