/* `bench program` says what threads gain in a user's whole program, and where the rest goes. */
#include <errno.h>
#include <string.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "commands/bench/program_report.h"
#include "harness/analyse/wording.h"
#include "harness/results/trace_file.h"
#include "support/program.h"

enum { FORMAT_TEXT, FORMAT_JSON };
enum { DEFAULT_TIMEOUT_S = 60 };

struct settings {
    struct study study;
    const char *ignore, *trace_path;
    int format;
};

/* Prints the end of the error output of each command's first case that failed. */
static void tell_errors(const struct study *study)
{
    enum { MOST_LINES = 10 };
    for (const struct studied_command *command = study->commands;
         command < study->commands + study->count; command++) {
        const struct studied_case *studied = command->cases;
        while (studied < command->cases + study->threads.count - 1 && !studied->errors)
            studied++;
        g_auto(GStrv) lines =
            g_strsplit(studied->errors ? g_strchomp(studied->errors) : "", "\n", 0);
        if (*lines)
            tell("the error output of %s ended with:", command->text);
        for (guint count = g_strv_length(lines), i = count > MOST_LINES ? count - MOST_LINES : 0;
             i < count; i++)
            fprintf(stderr, "  %s\n", intern(text_format("%s", lines[i])));
    }
}

/* Writes the timeline of the last command that has one. */
static int write_trace(const struct study *study, const char *path)
{
    for (const struct studied_command *command = study->commands + study->count;
         command-- > study->commands;)
        if (command->timeline)
            return trace_write_spans((const void *)command->timeline->data, command->timeline->len,
                                     path);
    return fail(EXIT_UNFINISHED, "there is no trace, since no command could be watched");
}

static int measure_and_report(struct invocation *invocation, struct settings *settings)
{
    struct study *study = &settings->study;
    struct experiment *experiment = &invocation->experiment;
    int status = invocation_begin(invocation, "program");
    if (status || (status = experiment_run(experiment)))
        return status;
    status = study_judge(study);
    json_t *programs = study_json(study, true),
           *last = json_array_get(programs, (size_t)study->count - 1);
    json_object_update_new(
        experiment->results.context,
        json_pack("{sO* so}", "answer", json_object_get(last, "answer"), "programs", programs));
    status = worse_status(status, invocation_save(invocation));
    if (settings->format == FORMAT_JSON) {
        json_auto_t *object = json_pack("{so}", "programs", study_json(study, false));
        json_dumpf(object, stdout, JSON_REAL_PRECISION(7));
        putchar('\n');
    } else if (invocation->saved || !experiment->interrupted) {
        study_print(stdout, study);
    }
    invocation_tell(invocation);
    tell_errors(study);
    status = worse_status(status, experiment_status(experiment, false));
    if (!status && settings->trace_path)
        status = write_trace(study, settings->trace_path);
    for (int i = 0; i < study->count; i++)
        status = worse_status(status, study->commands[i].differing ? EXIT_BAD_ANSWER : EXIT_GOOD);
    return status;
}

static int study_commands(struct invocation *invocation, struct settings *settings, char **commands,
                          int count)
{
    g_autoptr(GError) error = NULL;
    if (count == 0)
        return fail(EXIT_USAGE, "program takes a command to measure, such as ./a.out; see --help");
    if (settings->ignore &&
        !(settings->study.ignore = g_regex_new(settings->ignore, G_REGEX_RAW, 0, &error)))
        return fail(EXIT_USAGE, "--ignore takes a regular expression: %s", error->message);
    int status = study_add_commands(&settings->study, commands, count);
    if (!status && settings->trace_path)
        status = trace_probe(settings->trace_path);
    return status ? status : measure_and_report(invocation, settings);
}

int program_command(int argc, char **argv)
{
    struct invocation invocation = invocation_new("program", 0, argc, argv);
    invocation.has_own_format = true;
    struct settings settings = {.study = {.experiment = &invocation.experiment,
                                          .timeout = DEFAULT_TIMEOUT_S,
                                          .budget = NAN}};
    struct study *study = &settings.study;
    struct command_line line = {
        .usage = "% program [options] 'COMMAND' ['COMMAND'...]",
        .about = "Times your program as it is on 1, 2, 4 and more CPUs, checks that it prints\n"
                 "the same, and says by file and line where the rest of the time goes.\n"
                 "A command gets its number of threads in OMP_NUM_THREADS, and in place of\n"
                 "{threads}. The baseline is the first command with one thread.",
        .examples = "  % program ./a.out\n"
                    "  % program ./serial ./eleven ./openmp\n"
                    "  % program 'xz -T{threads} -c big.tar'\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"threads", "LIST", "numbers of threads (default: 1, 2, 4 and so on up to all CPUs)",
         .list = &study->threads, .least = 1, .most = MAX_THREADS},
        {"stdin", "FILE", "the standard input of every run (default: none)", .text = &study->input},
        {"ignore", "REGEX", "lines of output that may differ", .text = &settings.ignore},
        {"budget", "SECONDS",
         "time for the timed runs (default 10, or up to 120 for a slow program)",
         .real = &study->budget, .most = MAX_SECONDS},
        {"timeout", "SECONDS", "a run that takes longer has hung (default 60; 0 for none)",
         .real = &study->timeout, .most = MAX_SECONDS},
        {"trace", "FILE", "write a timeline of the last command's threads, which Perfetto opens",
         .text = &settings.trace_path},
        {"format", NULL, "of the answer", .integer = &settings.format,
         .choices = (const char *const[]){"text", "json", NULL}},
        {"out", "FILE.csv", "where the results go (default: a new name in results/)",
         .text = &invocation.out},
        {0},
    };
    options_add(&line, table);
    int status = options_parse(&line, &argc, argv);
    if (status == OPTIONS_PARSED)
        status = study_commands(&invocation, &settings, argv, argc);
    study_free(study);
    invocation_free(&invocation);
    return status;
}
