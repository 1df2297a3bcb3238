#include "commands/bench/invocation.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands/output/json.h"
#include "harness/base/atomic_file.h"
#include "harness/base/clock.h"
#include "harness/base/program.h"
#include "harness/base/table.h"
#include "harness/measure/warnings.h"
#include "harness/results/context.h"
#include "harness/results/store.h"

enum { MOST_TRIALS = 1000000 };

struct outing outing_new(const char *subcommand, int trials, int argc, char **argv)
{
    char *command =
        must_format("%s%s%s", program_invocation_short_name, *subcommand ? " " : "", subcommand);
    for (int i = 1; i < argc; i++) {
        char *longer = must_format("%s %s", command, argv[i]);
        free(command);
        command = longer;
    }
    return (struct outing){.experiment = {.trials = trials, .seed = fresh_seed()},
                           .folder = RESULTS_FOLDER,
                           .command = command};
}

void outing_add_options(struct outing *outing, struct command_line *line)
{
    const struct option table[] = {
        {"trials", "T", "fresh processes that share a case's runs; 6 give an interval",
         .integer = &outing->experiment.trials, .least = 1, .most = MOST_TRIALS},
        {"out", "FILE.csv", "where the results go (default: a new name in results/)",
         .text = &outing->out},
        {"seed", "S", "for the inputs and the order of trials", .large = &outing->experiment.seed},
        {"format", NULL, "of the table", .integer = &outing->style, .choices = table_style_names},
        {0},
    };
    options_add(line, table);
}

int outing_begin(struct outing *outing, const char *kind)
{
    int status = outing->out ? 0 : make_folder(outing->folder);
    outing->path =
        outing->out ? store_path(outing->out, FILE_RUNS) : store_fresh_path(outing->folder, kind);
    status = status ? status : store_probe(outing->path);
    if (status)
        return status;
    uint64_t seed = outing->experiment.seed;
    json_t *context = outing->experiment.results.context = context_capture();
    json_object_set_new(context, "command", json_of_text(outing->command));
    json_object_set_new(context, "seed",
                        seed <= INT64_MAX ? json_integer((json_int_t)seed)
                                          : json_sprintf("%" PRIu64, seed));
    return 0;
}

int outing_save(struct outing *outing)
{
    struct experiment *experiment = &outing->experiment;
    json_t *context = experiment->results.context;
    size_t runs = 0;
    for (int i = 0; i < experiment->results.count; i++)
        runs += experiment->results.records[i].sample_count;
    json_object_set_new(context, "warnings", warnings_find(experiment));
    json_object_set_new(context, "partial", json_boolean(experiment->interrupted));
    json_object_set_new(context, "ended_us", json_integer(clock_read_ns(CLOCK_REALTIME) / 1000));
    if (experiment->interrupted && runs == 0)
        return EXIT_UNFINISHED;
    int status = store_write(&experiment->results, outing->path);
    outing->saved = status == 0;
    return status;
}

void outing_tell(const struct outing *outing)
{
    const struct results *results = &outing->experiment.results;
    const json_t *warnings = json_object_get(results->context, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        tell("warning: %s", json_string_value(json_array_get(warnings, i)));
    for (const struct record *each = results->records; each < results->records + results->count;
         each++)
        if (each->status >= CASE_FAILED)
            tell("case %d, %s, %s: %s", each->number, each->spec.strategy,
                 each->status == CASE_WRONG ? "gave a wrong answer" : "failed", each->reason);
    if (outing->experiment.interrupted)
        tell("interrupted; %s", outing->saved ? "the finished trials are kept, marked as partial"
                                              : "nothing was saved");
    if (!outing->saved)
        return;
    static const char *const labels[] = {"\nRuns:   ", "Summary:", "Context:"};
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON; file++) {
        char *path = store_path(outing->path, file);
        outing_tell_path(outing, labels[file], path);
        free(path);
    }
}

void outing_tell_path(const struct outing *outing, const char *label, const char *path)
{
    char safe[4096];
    escape_text(safe, sizeof safe, path);
    /* Markdown is for pasting, so there the paths are no part of the output. */
    fprintf(outing->style == TABLE_TEXT ? stdout : stderr, "%s %s\n", label, safe);
}

void outing_free(struct outing *outing)
{
    experiment_free(&outing->experiment);
    free(outing->command);
    free(outing->path);
}
