/* ./sudoku grade: its options, and their checks. The testing is done by grader/. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "commands/sudoku/session.h"
#include "grader/class.h"
#include "strategies/cpus.h"
#include "support/pattern.h"
#include "support/program.h"

struct grade_options {
    struct class_request class;
    const char *says_valid, *says_invalid;
};

static const struct command_line HELP = {
    .usage =
        "% grade [options] -- PROGRAM [ARG...]\n       % grade --build [options] SUBMISSION...",
    .about = "Tests a validator of 9x9 grids, in any language, on valid grids and on grids that "
             "fool\nwrong ones. Each grid is on standard input, and {} in an argument stands for "
             "its file.\nIt runs in a sandbox, where it can read the system and the files that you "
             "name, can "
             "write\nonly in a temporary folder, and has no network.",
    .examples = "  % grade -- ./a.out {}\n"
                "  % grade --file input.txt --expect-threads 11 -- ./a.out\n"
                "  % grade --layout=csv --format=line -- python3 check.py {}\n"
                "  % grade --build --expect-threads 11,27 --format=csv submissions/*/\n",
};

static int parse(struct grade_options *options, int argc, char **argv)
{
    static const char *const layouts[] = {[LAYOUT_GRID] = "grid",
                                          [LAYOUT_LINE] = "line",
                                          [LAYOUT_CSV] = "csv",
                                          [LAYOUT_TSV] = "tsv",
                                          NULL};
    struct grade_request *request = &options->class.grading;
    int layout = LAYOUT_GRID, format = REPORT_TEXT;
    struct command_line line = HELP;
    const struct option table[] = {
        {.help = "Options:"},
        {.name = "build",
         .flag = &request->build,
         .help = "compile each C or C++ file, folder or zip, and look for faults too"},
        {.name = "file",
         .value = "NAME",
         .text = &request->extra_file,
         .help = "also write each grid under this name, for a program that opens it"},
        {.name = "layout",
         .choices = layouts,
         .integer = &layout,
         .given = &request->layout_given,
         .help = "write the grids only in this way (default: find the way that works)"},
        {.name = "expect-threads",
         .value = "N,...",
         .list = &request->expected_threads,
         .most = INT_MAX,
         .help = "require one of these numbers of threads, not joined one by one"},
        {.name = "timeout",
         .value = "SECONDS",
         .real = &request->timeout,
         .most = MAX_SECONDS,
         .help = "time limit for each grid (default 2; 0 for no limit)"},
        {.name = "seed",
         .value = "S",
         .large = &request->seed,
         .help = "seed for the grids and the thread delays (default 1)"},
        {.name = "format",
         .choices = report_names,
         .integer = &format,
         .help = "form of the report (default text); csv suits a gradebook"},
        {.name = "reports",
         .value = "FOLDER",
         .text = &options->class.reports_folder,
         .help = "with --build, also write each submission's full report there"},
        {.name = "allow",
         .value = "PATH",
         .texts = &request->allowed,
         .help = "let the program read this file or folder too; may be repeated"},
        {.name = "no-sandbox",
         .flag = &request->no_sandbox,
         .help = "run the compiler and the program with all your rights, and no limits"},
        {.help = "The verdict (needed only where the program's words are not understood):"},
        {.name = "says-valid",
         .value = "REGEX",
         .text = &options->says_valid,
         .help = "take output that matches REGEX to mean valid"},
        {.name = "says-invalid",
         .value = "REGEX",
         .text = &options->says_invalid,
         .help = "take output that matches REGEX to mean invalid; this is tried first"},
        {.name = "by-status",
         .flag = &request->rules.by_status,
         .help = "take exit status 0 to mean valid, and any other to mean invalid"},
        {0},
    };
    options_add(&line, table);
    int status = options_parse(&line, &argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    argv[argc] = NULL;
    options->class.operands = argv;
    options->class.format = (enum report_format)format;
    request->layout = (enum grid_layout)layout;
    return OPTIONS_PARSED;
}

static int check_options(const struct grade_options *options)
{
    const struct grade_request *request = &options->class.grading;
    char **operands = options->class.operands;
    if (!operands[0])
        return fail(EXIT_USAGE,
                    request->build
                        ? "name the submissions to grade, as in: grade --build submissions/*/"
                        : "name the program to grade, as in: grade -- ./a.out {}");
    if (request->rules.by_status && (options->says_valid || options->says_invalid))
        return fail(EXIT_USAGE, "--by-status ignores the output, so it cannot go with --says-valid "
                                "or --says-invalid");
    if (request->build && operands[1] && options->class.format == REPORT_GRADESCOPE)
        return fail(EXIT_USAGE, "--format=gradescope takes one submission; if it has several "
                                "files, name their folder");
    if (options->class.reports_folder && !request->build)
        return fail(EXIT_USAGE, "--reports is for submissions, and so needs --build");
    if (request->extra_file && matches("^/|(^|/)\\.\\.(/|$)|(^|/)\\.?$", request->extra_file))
        return fail(EXIT_USAGE, "--file takes a file name inside the program's folder, not '%.80s'",
                    request->extra_file);
    for (int i = 0; request->build && operands[i]; i++)
        if (access(operands[i], F_OK) != 0)
            return fail(EXIT_USAGE, "%s: %s", operands[i], strerror(errno));
    return 0;
}

/* If the user gave a pattern, compiles it into `storage` and points `rule` at it. Returns an exit
 * status. */
static int compile_pattern(const char *option, const char *pattern, regex_t *storage,
                           regex_t **rule)
{
    char why[128];
    int error = pattern ? regcomp(storage, pattern, REG_EXTENDED | REG_NOSUB) : 0;
    if (error)
        regerror(error, storage, why, sizeof why);
    *rule = pattern && !error ? storage : NULL;
    return error ? fail(EXIT_USAGE, "--%s '%.80s': %s", option, pattern, why) : 0;
}

int grade_command(int argc, char **argv)
{
    struct grade_options options = {
        .class = {.grading = {.timeout = 2, .seed = 1}, .processes = usable_cpus()}};
    int status = parse(&options, argc, argv);
    if (status != OPTIONS_PARSED || (status = check_options(&options)))
        return status;
    struct answer_rules *rules = &options.class.grading.rules;
    regex_t valid, invalid;
    status = compile_pattern("says-valid", options.says_valid, &valid, &rules->says_valid);
    if (!status)
        status =
            compile_pattern("says-invalid", options.says_invalid, &invalid, &rules->says_invalid);
    status = status ? status : grade_class(&options.class);
    g_clear_pointer(&rules->says_valid, regfree);
    g_clear_pointer(&rules->says_invalid, regfree);
    return status;
}
