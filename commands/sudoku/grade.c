#include <limits.h>

#include "commands/sudoku/report/grade.h"
#include "commands/sudoku/session.h"
#include "harness/base/program.h"
#include "harness/base/text.h"

enum report { REPORT_TEXT, REPORT_LINE, REPORT_JSON, REPORT_GRADESCOPE };

static const char *const report_names[] = {[REPORT_TEXT] = "text",
                                           [REPORT_LINE] = "line",
                                           [REPORT_JSON] = "json",
                                           [REPORT_GRADESCOPE] = "gradescope",
                                           NULL};

static void (*const reports[])(FILE *, const struct grading *, const struct assessment *) = {
    [REPORT_TEXT] = grade_report_text,
    [REPORT_LINE] = grade_report_line,
    [REPORT_JSON] = grade_report_json,
    [REPORT_GRADESCOPE] = grade_report_gradescope,
};

struct choices {
    struct grade_request request;
    const char *says_valid, *says_invalid;
    int report;
};

static int parse(struct choices *choices, int argc, char **argv)
{
    static const char *const layouts[] = {"grid", "line", "csv", "tsv", NULL};
    struct grade_request *request = &choices->request;
    int layout = 0;
    struct command_line line = {
        .usage = "% grade [options] -- PROGRAM [ARG...]",
        .about =
            "Tests a validator of 9x9 grids, in any language, on valid grids and on grids that "
            "fool\nwrong ones. Each grid is on standard input, and {} in an argument stands for "
            "its file.\nThis is no sandbox: the program can do all that you can.",
        .examples = "  % grade -- ./a.out {}\n"
                    "  % grade --file input.txt --expect-threads 11 -- ./a.out\n"
                    "  % grade --layout=csv --format=line -- python3 check.py {}\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {.name = "file",
         .value = "NAME",
         .text = &request->extra_file,
         .help = "also write each grid under this name, for a program that opens it"},
        {.name = "layout",
         .choices = layouts,
         .integer = &layout,
         .help = "how the grids are written (default grid: 9 lines of 9 numbers)"},
        {.name = "expect-threads",
         .value = "N",
         .integer = &request->expected_threads,
         .most = INT_MAX,
         .help = "fail unless it makes N threads, and does not join them one by one"},
        {.name = "timeout",
         .value = "SECONDS",
         .real = &request->timeout,
         .most = MAX_SECONDS,
         .help = "for each grid (default 2; 0 for none)"},
        {.name = "seed",
         .value = "S",
         .large = &request->seed,
         .help = "chooses the grids and the delays (default 1)"},
        {.name = "format",
         .choices = report_names,
         .integer = &choices->report,
         .help = "the report (default text); line is for a class list"},
        {.help = "The verdict (needed only where the program's words are not understood):"},
        {.name = "says-valid",
         .value = "REGEX",
         .text = &choices->says_valid,
         .help = "output that matches means valid"},
        {.name = "says-invalid",
         .value = "REGEX",
         .text = &choices->says_invalid,
         .help = "output that matches means invalid; this is tried first"},
        {.name = "by-status",
         .flag = &request->rules.by_status,
         .help = "exit status 0 means valid, and any other invalid"},
        {0},
    };
    options_add(&line, table);
    int status = options_parse(&line, &argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;
    if (argc == 0)
        return fail(EXIT_USAGE, "name the program to grade, as in: grade -- ./a.out {}");
    if (request->rules.by_status && (choices->says_valid || choices->says_invalid))
        return fail(EXIT_USAGE, "--by-status ignores the output, so it cannot go with --says-valid "
                                "or --says-invalid");
    argv[argc] = NULL;
    request->command = argv;
    request->layout = (enum format)find_name(format_names, layouts[layout]);
    return OPTIONS_GO_ON;
}

/* Points `rule` at `storage` if the user gave a pattern and it is sound. */
static int compile(const char *option, const char *pattern, regex_t *storage, const regex_t **rule)
{
    if (!pattern)
        return 0;
    int error = regcomp(storage, pattern, REG_EXTENDED | REG_NEWLINE);
    if (error) {
        char why[128];
        regerror(error, storage, why, sizeof why);
        return fail(EXIT_USAGE, "--%s '%.80s': %s", option, pattern, why);
    }
    *rule = storage;
    return 0;
}

static int grade(const struct choices *choices)
{
    struct grading grading;
    int status = grading_run(&grading, &choices->request);
    if (!status) {
        struct assessment assessment = assess(&grading);
        reports[choices->report](stdout, &grading, &assessment);
        status = assessment.passed ? EXIT_GOOD : EXIT_BAD_ANSWER;
        assessment_free(&assessment);
    }
    grading_free(&grading);
    return status;
}

int grade_command(int argc, char **argv)
{
    struct choices choices = {
        .request = {.expected_threads = ANY_THREADS, .timeout = 2, .seed = 1}};
    int status = parse(&choices, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;
    struct answer_rules *rules = &choices.request.rules;
    regex_t valid, invalid;
    status = compile("says-valid", choices.says_valid, &valid, &rules->says_valid);
    if (!status)
        status = compile("says-invalid", choices.says_invalid, &invalid, &rules->says_invalid);
    if (!status)
        status = grade(&choices);
    if (rules->says_valid)
        regfree(&valid);
    if (rules->says_invalid)
        regfree(&invalid);
    return status;
}
