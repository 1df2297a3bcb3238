/* ./sudoku grade: its options, and the loop over a class. The testing is done by grader/. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "commands/sudoku/session.h"
#include "grader/build.h"
#include "grader/pattern.h"
#include "grader/report.h"
#include "support/program.h"
#include "support/progress.h"
#include "support/text.h"

struct grade_options {
    struct grade_request request;
    const char *says_valid, *says_invalid;
    int report;
    char **operands; /* the command, or under --build the submissions; NULL follows the last */
    int operand_count;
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
    struct grade_request *request = &options->request;
    int layout = LAYOUT_GRID;
    struct command_line line = HELP;
    const struct option table[] = {
        {.help = "Options:"},
        {.name = "build",
         .flag = &request->build,
         .help = "compile each C or C++ file or folder, grade it, and look for races"},
        {.name = "file",
         .value = "NAME",
         .text = &request->extra_file,
         .help = "also write each grid under this name, for a program that opens it"},
        {.name = "layout",
         .choices = layouts,
         .integer = &layout,
         .help = "how the grids are written (default grid: 9 lines of 9 numbers)"},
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
         .integer = &options->report,
         .help = "form of the report (default text); csv suits a gradebook"},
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
    options->operands = argv;
    options->operand_count = argc;
    request->layout = (enum grid_layout)layout;
    return OPTIONS_PARSED;
}

static int check_options(const struct grade_options *options)
{
    const struct grade_request *request = &options->request;
    if (options->operand_count == 0)
        return fail(EXIT_USAGE,
                    request->build
                        ? "name the submissions to grade, as in: grade --build submissions/*/"
                        : "name the program to grade, as in: grade -- ./a.out {}");
    if (request->rules.by_status && (options->says_valid || options->says_invalid))
        return fail(EXIT_USAGE, "--by-status ignores the output, so it cannot go with --says-valid "
                                "or --says-invalid");
    if (request->build && options->operand_count > 1 && options->report == REPORT_GRADESCOPE)
        return fail(EXIT_USAGE, "--format=gradescope takes one submission; if it has several "
                                "files, name their folder");
    if (request->extra_file && matches("^/|(^|/)\\.\\.(/|$)|(^|/)\\.?$", request->extra_file))
        return fail(EXIT_USAGE, "--file takes a file name inside the program's folder, not '%.80s'",
                    request->extra_file);
    for (int i = 0; request->build && i < options->operand_count; i++)
        if (access(options->operands[i], F_OK) != 0)
            return fail(EXIT_USAGE, "%s: %s", options->operands[i], strerror(errno));
    return 0;
}

/* If the user gave a pattern, compiles it into a new `rule`. Returns an exit status. */
static int compile_pattern(const char *option, const char *pattern, regex_t **rule)
{
    char why[128];
    *rule = pattern ? g_new(regex_t, 1) : NULL;
    int error = pattern ? regcomp(*rule, pattern, REG_EXTENDED | REG_NOSUB) : 0;
    if (error)
        regerror(error, *rule, why, sizeof why);
    return error ? fail(EXIT_USAGE, "--%s '%.80s': %s", option, pattern, why) : 0;
}

/* Grades the program, or each submission in turn. After an interruption, the report still has the
 * submissions that were finished. */
static int grade_all(void *argument)
{
    struct grade_options *options = argument;
    struct answer_rules *rules = &options->request.rules;
    struct grader grader;
    int status = compile_pattern("says-valid", options->says_valid, &rules->says_valid);
    if (!status)
        status = compile_pattern("says-invalid", options->says_invalid, &rules->says_invalid);
    if (status || (status = grader_open(&grader, &options->request)))
        return status;
    if (options->request.build)
        build_set_environment();
    int count = options->request.build ? options->operand_count : 1;
    struct grade_report report = {.format = (enum report_format)options->report, .total = count};
    struct progress progress = progress_start(count);
    progress.shown &= options->request.build;
    for (int i = 0; i < count && !status; i++) {
        struct phrase stage = phrase("%d of %d", i + 1, count);
        progress.stage = stage.text;
        progress.done = i;
        progress.drawn_ns = 0; /* The bar was erased, so it is drawn again at once. */
        progress_tick(&progress);
        struct grading grading;
        status = options->request.build ? grade_submission(&grader, options->operands[i], &grading)
                                        : grade_program(&grader, options->operands, &grading);
        progress_end(&progress);
        if (!status)
            grade_report_add(&report, &grading);
        grading_free(&grading);
    }
    grade_report_end(&report);
    return program_end(status ? status : report.passed == count ? EXIT_GOOD : EXIT_BAD_ANSWER);
}

int grade_command(int argc, char **argv)
{
    struct grade_options options = {.request = {.timeout = 2, .seed = 1}};
    int status = parse(&options, argc, argv);
    if (status != OPTIONS_PARSED || (status = check_options(&options)))
        return status;
    /* The grading is done in a child, which cleans up even if this process is killed. */
    struct child_result result =
        child_run(&(struct child){.main = grade_all, .argument = &options, .has_children = true});
    return result.end == CHILD_EXITED
               ? result.status
               : fail(EXIT_UNFINISHED, "grading %s", result.description.text);
}
