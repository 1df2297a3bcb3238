#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "commands/output/json.h"
#include "commands/sudoku/session.h"
#include "grader/assess.h"
#include "harness/base/program.h"
#include "harness/base/text.h"

/* The reports of ./sudoku grade. */

enum { WIDTH = 80 };

static const char *const tool_names[TOOL_COUNT] = {[TOOL_MUTEX] = "mutexes",
                                                   [TOOL_SEMAPHORE] = "semaphores",
                                                   [TOOL_CANCELLATION] = "cancellation"};

static void print_command(FILE *out, char *const *command)
{
    for (char *const *word = command; *word; word++) {
        char safe[1024];
        escape_text(safe, sizeof safe, *word);
        fprintf(out, "%s%s", word == command ? "" : " ", safe);
    }
}

/* Breaks lines between words. */
static void print_paragraph(FILE *out, const char *text)
{
    for (int column = 0; *text; text += *text == ' ') {
        int length = (int)strcspn(text, " ");
        if (column > 0 && column + 1 + length > WIDTH) {
            putc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%s%.*s", column ? " " : "", length, text);
        text += length;
    }
    putc('\n', out);
}

/* The grid is shown as the program got it, so that it can be pasted into a file. */
static void print_example(FILE *out, const struct grading *grading, const struct grade_case *item)
{
    char *units = name_units(item->invalid_units);
    if (item->invalid_units)
        fprintf(out, "\nThis grid is invalid in %s:\n\n", units);
    else
        fputs("\nThis grid is valid:\n\n", out);
    free(units);
    format_write_grid(out, grading->request->layout, 1, &item->grid);

    const struct program_answer *answer = &item->answer;
    fprintf(out, "\nThe result was \"%s\"", outcome_names[answer->outcome]);
    if (answer->end == RUN_EXITED && (answer->code != 0 || grading->request->rules.by_status))
        fprintf(out, ", with exit status %d", answer->code);
    fputs(answer->line_count ? ". The program said:\n" : ". The program printed nothing.\n", out);
    for (int i = 0; i < answer->line_count; i++)
        fprintf(out, "  > %s\n", answer->lines[i]);
}

static void print_mistake(FILE *out, const struct grading *grading,
                          const struct criterion *criterion)
{
    print_paragraph(out, criterion->mistake);
    if (criterion->example)
        print_example(out, grading, criterion->example);
}

static void print_threads(FILE *out, const struct thread_use *threads)
{
    if (!threads->seen) {
        fputs("Threads: could not be seen; the program is static, or ignores LD_PRELOAD.\n", out);
        return;
    }
    fprintf(out, "Threads: %d made, at most %d unjoined at once", threads->made, threads->at_once);
    if (threads->never_joined > 0)
        fprintf(out, ", %d never joined", threads->never_joined);
    fputs(".\nUsed:   ", out);
    for (int tool = 0; tool < TOOL_COUNT; tool++)
        fprintf(out, " %s %s%s", tool_names[tool], threads->used[tool] ? "yes" : "no",
                tool + 1 < TOOL_COUNT ? "," : ".\n");
}

static int count_right(const struct case_list *list)
{
    int right = 0;
    for (int i = 0; i < list->count; i++)
        right += case_passed(&list->cases[i]);
    return right;
}

static void print_summary(FILE *out, const struct grading *grading, const struct assessment *result)
{
    fprintf(out, "%s: %d of %d answers were right (seed %" PRIu64 ").\n",
            result->passed ? "PASS" : "FAIL", count_right(&grading->list), grading->list.count,
            grading->request->seed);
    if (grading->hangs == MOST_HANGS)
        fprintf(out, "Grading ended early, after the program had to be stopped %d times.\n",
                MOST_HANGS);
    if (grading->list.one_digit_values)
        fputs("10 and negative values were not tried: a line of digits cannot hold them.\n", out);
    print_threads(out, &grading->threads);
    if (isnan(grading->median_ns))
        fputs("Time:    no median, since no run came to a normal end.\n", out);
    else
        fprintf(out, "Time:    median %s, as a whole process.\n",
                duration_phrase(grading->median_ns).text);
}

static bool did_not_run(const struct criterion *criterion)
{
    return !criterion->passed && !criterion->cases && !criterion->mistake;
}

static void grade_report_text(FILE *out, const struct grading *grading,
                              const struct assessment *result)
{
    fputs("Grading ", out);
    print_command(out, grading->request->command);
    fputs("\n\n", out);
    const struct criterion *first = result->criteria, *end = first + result->count;
    for (const struct criterion *at = first; at < end; at++)
        fprintf(out, "  %-4s  %-8s  %8s  %s\n",
                at->passed        ? "pass"
                : did_not_run(at) ? "-"
                                  : "FAIL",
                at->name,
                at->cases         ? phrase("%d of %d", at->right, at->cases).text
                : did_not_run(at) ? "not run"
                                  : "",
                at->summary);
    if (result->common.mistake) {
        fprintf(out, "\n== %s\n", result->common.name);
        print_mistake(out, grading, &result->common);
    }
    for (const struct criterion *at = first; at < end; at++) {
        if (at->mistake) {
            fprintf(out, "\n== %s\n", at->name);
            print_mistake(out, grading, at);
        }
    }
    putc('\n', out);
    print_summary(out, grading, result);
}

static void grade_report_line(FILE *out, const struct grading *grading,
                              const struct assessment *result)
{
    fputs(result->passed ? "PASS\t" : "FAIL\t", out);
    print_command(out, grading->request->command);
    fprintf(out, "\t%d of %d right\t", count_right(&grading->list), grading->list.count);
    if (grading->threads.seen)
        fprintf(out, "%d thread%s, %d at once", grading->threads.made,
                plural(grading->threads.made), grading->threads.at_once);
    else
        fputs("threads not seen", out);
    fprintf(out, "\t%s", duration_phrase(grading->median_ns).text);
    const char *joint = "\t";
    if (result->common.mistake) {
        fprintf(out, "\talways %s", outcome_names[result->common.example->answer.outcome]);
        joint = ", ";
    }
    for (int i = 0; i < result->count; i++) {
        if (result->criteria[i].mistake) {
            fprintf(out, "%s%s", joint, result->criteria[i].name);
            joint = ", ";
        }
    }
    putc('\n', out);
}

static json_t *json_of_tools(const struct thread_use *threads)
{
    json_t *tools = json_object();
    for (int tool = 0; tool < TOOL_COUNT; tool++)
        json_object_set_new(tools, tool_names[tool], json_boolean(threads->used[tool]));
    return tools;
}

/* The criterion that says why this one failed: itself, or the common cause. NULL if none does. */
static const struct criterion *cause_of(const struct assessment *result, const struct criterion *at)
{
    return at->mistake ? at : !at->passed && result->common.mistake ? &result->common : NULL;
}

static void grade_report_json(FILE *out, const struct grading *grading,
                              const struct assessment *result)
{
    json_t *cases = json_array(), *criteria = json_array();
    for (int i = 0; i < grading->list.count; i++) {
        const struct grade_case *item = &grading->list.cases[i];
        json_array_append_new(cases, json_pack("{ss ss ss so}", "kind", kind_name(item->kind),
                                               "expected", outcome_names[expected_outcome(item)],
                                               "got", outcome_names[item->answer.outcome], "grid",
                                               json_of_grid(&item->grid)));
    }
    for (int i = 0; i < result->count; i++) {
        const struct criterion *at = &result->criteria[i], *cause = cause_of(result, at);
        json_array_append_new(criteria,
                              json_pack("{ss sb ss?}", "name", at->name, "passed", at->passed,
                                        "mistake", cause ? cause->mistake : NULL));
    }
    const struct thread_use *threads = &grading->threads;
    json_t *counts = threads->seen
                         ? json_pack("{si si}", "made", threads->made, "at_once", threads->at_once)
                         : json_null();
    json_print_line(
        out, json_pack("{sb so so}", "passed", result->passed, "cases", cases, "threads", counts),
        json_pack("{so so so}", "used", threads->seen ? json_of_tools(threads) : json_null(),
                  "criteria", criteria, "median_ns",
                  json_of_index(isnan(grading->median_ns) ? -1 : (int64_t)grading->median_ns)));
}

/* Text that is printed to become a JSON string. */
struct capture {
    FILE *stream;
    char *text;
    size_t length;
};

static void capture_start(struct capture *capture)
{
    capture->stream = open_memstream(&capture->text, &capture->length);
    if (!capture->stream)
        out_of_memory();
}

static json_t *capture_end(struct capture *capture)
{
    if (fclose(capture->stream) != 0)
        out_of_memory();
    json_t *string = json_string(capture->text);
    free(capture->text);
    return string;
}

/* Gradescope's results.json, with one point for each criterion. */
static void grade_report_gradescope(FILE *out, const struct grading *grading,
                                    const struct assessment *result)
{
    struct capture output;
    json_t *tests = json_array();
    int score = 0;
    for (int i = 0; i < result->count; i++) {
        const struct criterion *at = &result->criteria[i], *cause = cause_of(result, at);
        capture_start(&output);
        if (cause)
            print_mistake(output.stream, grading, cause);
        else if (!at->passed)
            fputs("Not run, because of earlier failures.\n", output.stream);
        json_array_append_new(tests, json_pack("{so si si ss so}", "name",
                                               json_sprintf("%s: %s", at->name, at->summary),
                                               "score", at->passed, "max_score", 1, "status",
                                               at->passed ? "passed" : "failed", "output",
                                               capture_end(&output)));
        score += at->passed;
    }
    capture_start(&output);
    print_summary(output.stream, grading, result);
    /* With "text", Gradescope renders no HTML that a program may have printed. */
    json_print_line(out,
                    json_pack("{si so ss ss}", "score", score, "output", capture_end(&output),
                              "output_format", "text", "test_output_format", "text"),
                    json_pack("{so}", "tests", tests));
}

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
