#include "commands/bench/invocation.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands/bench/loop_argument.h"
#include "harness/experiment/warnings.h"
#include "harness/results/context.h"
#include "harness/results/store.h"
#include "support/atomic_file.h"
#include "support/clock.h"
#include "support/program.h"
#include "support/table.h"
#include "workloads/loop_source.h"
#include "workloads/registry.h"

struct invocation invocation_new(const char *subcommand, int trials, int argc, char **argv)
{
    char *command =
        text_format("%s%s%s", program_invocation_short_name, *subcommand ? " " : "", subcommand);
    for (int i = 1; i < argc; i++)
        text_add(&command, " %s", argv[i]);
    return (struct invocation){.experiment = {.trials = trials,
                                              .seed = fresh_seed(),
                                              .results.schema = &bench_schema,
                                              .warnings = json_array()},
                               .folder = RESULTS_FOLDER,
                               .command = command};
}

void invocation_add_options(struct invocation *invocation, struct command_line *line)
{
    const struct option table[] = {
        {"trials", "T", "number of processes to measure each case in (an interval needs 6)",
         .integer = &invocation->experiment.trials, .least = 1, .most = MOST_TRIALS},
        {"out", "FILE.csv", "where the results go (default: a new name in results/)",
         .text = &invocation->out},
        {"seed", "S", "seed for the inputs and the order of trials (default: a new one)",
         .large = &invocation->experiment.seed},
        {0},
    };
    const struct option format[] = {
        {"format", NULL, "how to print the table (default text)", .integer = &invocation->style,
         .choices = table_style_names},
        {0},
    };
    const struct option wide[] = {
        {"wide", NULL, "show every column, such as CPU time and the first run",
         .flag = &invocation->wide},
        {0},
    };
    options_add(line, table);
    if (!invocation->has_own_format)
        options_add(line, format);
    if (invocation->offers_wide)
        options_add(line, wide);
}

int invocation_parse_benchmark(struct invocation *invocation, struct request *request,
                               struct command_line *line, int argc, char **argv)
{
    const struct option precision[] = {
        {"precision", "PERCENT",
         "keep measuring until each speed-up is known this closely, or time is up",
         .real = &invocation->experiment.precision, .positive = true, .most = 100},
        {0},
    };
    int status = request_shorten_help(request, options_peek("workload", argc, argv));
    if (status)
        return status;
    line->more_help =
        "More options:\n"
        "  --workload=NAME --help  also list the options of that workload, or of your loop\n"
        "  --help-all              list every option\n";
    options_add_heading(line, "Common options:");
    request_add_common_options(request, line);
    options_add(line, precision);
    invocation_add_options(invocation, line);
    request_add_other_options(request, line);
    status = invocation->takes_loop ? options_parse_with_loop(line, argc, argv, request)
                                    : options_parse_all(line, argc, argv);
    if (status == OPTIONS_PARSED && invocation->choose_defaults)
        invocation->choose_defaults(request);
    if (status != OPTIONS_PARSED || (status = request_add_cases(request, &invocation->experiment)))
        return status;
    return OPTIONS_PARSED;
}

static void tell_warnings(struct invocation *invocation)
{
    const json_t *warnings = invocation->experiment.warnings;
    while (invocation->told < json_array_size(warnings))
        tell("warning: %s", json_string_value(json_array_get(warnings, invocation->told++)));
}

int invocation_begin(struct invocation *invocation, const char *kind)
{
    if (invocation->out && strcmp(invocation->out, "-") == 0)
        return fail(EXIT_USAGE,
                    "--out names three files, so it cannot be -; give a name such as r.csv");
    int status = invocation->out ? 0 : make_folder(invocation->folder);
    invocation->path = invocation->out ? store_path(invocation->out, FILE_RUNS)
                                       : store_fresh_path(invocation->folder, kind);
    status = status ? status : store_probe(invocation->path);
    if (status)
        return status;
    uint64_t seed = invocation->experiment.seed;
    json_t *context = invocation->experiment.results.context = context_capture(&bench_schema);
    const struct results *results = &invocation->experiment.results;
    for (int i = 0; i < results->count; i++) {
        const struct bench_case *asked = &results->records[i].asked;
        context_add_plugin(context, asked->strategy, asked->strategy);
        context_add_plugin(context, asked->workload_name, loop_object_path(asked->workload_name));
    }
    json_object_set_new(context, "kind", json_string(kind));
    json_object_set_new(context, "command", json_of_text(invocation->command));
    json_object_set_new(context, "seed",
                        seed <= INT64_MAX ? json_integer((json_int_t)seed)
                                          : json_sprintf("%" PRIu64, seed));
    if (invocation->experiment.precision > 0)
        json_object_set_new(context, "precision", json_real(invocation->experiment.precision));
    warn_beforehand(invocation->experiment.warnings, &invocation->experiment);
    tell_warnings(invocation);
    return 0;
}

int invocation_save(struct invocation *invocation)
{
    struct experiment *experiment = &invocation->experiment;
    json_t *context = experiment->results.context;
    size_t runs = 0;
    for (int i = 0; i < experiment->results.count; i++)
        runs += experiment->results.records[i].sample_count;
    warn_afterwards(experiment->warnings, experiment);
    json_object_set(context, "warnings", experiment->warnings);
    json_object_set_new(context, "partial", json_boolean(experiment->interrupted));
    json_object_set_new(context, "ended_us", json_integer(clock_read_ns(CLOCK_REALTIME) / 1000));
    if (experiment->interrupted && runs == 0)
        return EXIT_UNFINISHED;
    int status = store_write(&experiment->results, invocation->path);
    invocation->saved = status == 0;
    return status;
}

void invocation_tell(struct invocation *invocation)
{
    const struct results *results = &invocation->experiment.results;
    tell_warnings(invocation);
    for (const struct record *each = results->records; each < results->records + results->count;
         each++)
        if (each->status >= CASE_FAILED)
            tell("case %d, %s, %s: %s", each->number, each->asked.strategy,
                 each->status == CASE_WRONG ? "gave a wrong answer" : "failed", each->reason);
    if (invocation->experiment.interrupted)
        tell("interrupted; %s", invocation->saved
                                    ? "the finished trials are kept, marked as partial"
                                    : "nothing was saved");
    if (invocation->saved && invocation->has_own_format)
        tell("the runs are in %s", invocation->path);
    if (!invocation->saved || invocation->has_own_format)
        return;
    static const char *const labels[] = {"\nRuns:   ", "Summary:", "Context:"};
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON; file++) {
        g_autofree char *path = store_path(invocation->path, file);
        invocation_tell_path(invocation, labels[file], path);
    }
}

void invocation_tell_path(const struct invocation *invocation, const char *label, const char *path)
{
    char safe[4096];
    escape_text(safe, sizeof safe, path);
    /* Markdown is for pasting, so with it the paths go to standard error. */
    fprintf(invocation->style == TABLE_TEXT ? stdout : stderr, "%s %s\n", label, safe);
}

int invocation_write(const struct invocation *invocation, enum result_file kind, const char *label,
                     void (*write)(FILE *out, const void *argument), const void *argument)
{
    struct atomic_file file;
    g_autofree char *path = store_path(invocation->path, kind);
    int status = atomic_file_open(&file, path);
    if (!status) {
        write(file.stream, argument);
        if (!(status = atomic_file_commit(&file, 1)))
            invocation_tell_path(invocation, label, path);
    }
    return status;
}

void invocation_free(struct invocation *invocation)
{
    experiment_free(&invocation->experiment);
    free(invocation->command);
    free(invocation->path);
}
