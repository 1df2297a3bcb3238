/* ./sudoku grade: its four reports, and its options. The testing itself is done by grader/. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "commands/output/json.h"
#include "commands/sudoku/grade_mistakes.h"
#include "commands/sudoku/session.h"
#include "harness/base/program.h"
#include "harness/base/text.h"

enum { WIDTH = 80 };

static const char *const feature_names[FEATURE_COUNT] = {[FEATURE_MUTEX] = "mutexes",
                                                         [FEATURE_SEMAPHORE] = "semaphores",
                                                         [FEATURE_CANCELLATION] = "cancellation"};

static void print_command(FILE *out, char *const *command)
{
    for (char *const *word = command; *word; word++) {
        char safe[1024];
        escape_text(safe, sizeof safe, *word);
        fprintf(out, "%s%s", word == command ? "" : " ", safe);
    }
}

/* Prints text in lines of at most WIDTH columns, which it breaks between words. */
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

/* Prints a failed case, and what the program said about it. The grid is shown as the program got
 * it, so that it can be pasted into a file. */
static void print_example(FILE *out, const struct grading *grading, const struct grade_case *test)
{
    char *units = name_units(test->invalid_units);
    if (test->invalid_units)
        fprintf(out, "\nThis grid is invalid in %s:\n\n", units);
    else
        fputs("\nThis grid is valid:\n\n", out);
    free(units);
    write_in_layout(out, grading->request->layout, &test->grid);

    const struct program_answer *answer = &test->answer;
    fprintf(out, "\nThe result was \"%s\"", validator_result_names[answer->result]);
    if (answer->end == PROCESS_EXITED && (answer->code != 0 || grading->request->rules.by_status))
        fprintf(out, ", with exit status %d", answer->code);
    fputs(answer->line_count ? ". The program said:\n" : ". The program printed nothing.\n", out);
    for (int i = 0; i < answer->line_count; i++)
        fprintf(out, "  > %s\n", answer->lines[i]);
}

static void print_mistake(FILE *out, const struct grading *grading,
                          const struct criterion *criterion)
{
    char *mistake = explain_mistake(grading, criterion);
    print_paragraph(out, mistake);
    free(mistake);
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
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        fprintf(out, " %s %s%s", feature_names[feature], threads->used[feature] ? "yes" : "no",
                feature + 1 < FEATURE_COUNT ? "," : ".\n");
}

static int count_right(const struct case_list *list)
{
    int right = 0;
    for (int i = 0; i < list->count; i++)
        right += case_passed(&list->cases[i]);
    return right;
}

static void print_summary(FILE *out, const struct grading *grading,
                          const struct assessment *assessment)
{
    fprintf(out, "%s: %d of %d answers were right (seed %" PRIu64 ").\n",
            assessment->passed ? "PASS" : "FAIL", count_right(&grading->list), grading->list.count,
            grading->request->seed);
    if (grading->hangs == MAX_HANGS)
        fprintf(out, "Grading ended early, after the program had to be stopped %d times.\n",
                MAX_HANGS);
    if (grading->list.one_digit_values)
        fputs("10 and negative values were not tried: a line of digits cannot hold them.\n", out);
    print_threads(out, &grading->threads);
    if (isnan(grading->median_ns))
        fputs("Time:    no median, since no run came to a normal end.\n", out);
    else
        fprintf(out, "Time:    median %s, as a whole process.\n",
                duration_phrase(grading->median_ns).text);
}

/* Returns whether a criterion failed for a reason that is not shared by all the kinds of case. */
static bool has_own_failure(const struct criterion *criterion)
{
    return criterion->reason != FAILURE_NONE && criterion->reason != FAILURE_SAME_RESULT;
}

static void print_criterion(FILE *out, const struct criterion *criterion)
{
    bool ran = criterion->passed || criterion->cases > 0 || has_own_failure(criterion);
    struct phrase score = criterion->cases ? phrase("%d of %d", criterion->right, criterion->cases)
                                           : phrase("%s", ran ? "" : "not run");
    const char *status = criterion->passed ? "pass" : "FAIL";
    fprintf(out, "  %-4s  %-8s  %8s  %s\n", ran ? status : "-", criterion->name, score.text,
            criterion->summary);
}

static void print_text(FILE *out, const struct grading *grading,
                       const struct assessment *assessment)
{
    fputs("Grading ", out);
    print_command(out, grading->request->command);
    fputs("\n\n", out);
    const struct criterion *criteria = assessment->criteria;
    for (int i = 0; i < assessment->count; i++)
        print_criterion(out, &criteria[i]);
    /* A failure that all the kinds share is explained once. */
    if (criteria[0].reason == FAILURE_SAME_RESULT) {
        fputs("\n== every grid\n", out);
        print_mistake(out, grading, &criteria[0]);
    }
    for (int i = 0; i < assessment->count; i++) {
        if (has_own_failure(&criteria[i])) {
            fprintf(out, "\n== %s\n", criteria[i].name);
            print_mistake(out, grading, &criteria[i]);
        }
    }
    putc('\n', out);
    print_summary(out, grading, assessment);
}

static void print_line(FILE *out, const struct grading *grading,
                       const struct assessment *assessment)
{
    fputs(assessment->passed ? "PASS\t" : "FAIL\t", out);
    print_command(out, grading->request->command);
    fprintf(out, "\t%d of %d right\t", count_right(&grading->list), grading->list.count);
    if (grading->threads.seen)
        fprintf(out, "%d thread%s, %d at once", grading->threads.made,
                plural(grading->threads.made), grading->threads.at_once);
    else
        fputs("threads not seen", out);
    fprintf(out, "\t%s", duration_phrase(grading->median_ns).text);
    const struct criterion *criteria = assessment->criteria;
    char *failures = NULL;
    if (criteria[0].reason == FAILURE_SAME_RESULT)
        text_add(&failures, "always %s",
                 validator_result_names[criteria[0].example->answer.result]);
    for (int i = 0; i < assessment->count; i++)
        if (has_own_failure(&criteria[i]))
            text_add_item(&failures, ", ", "%s", criteria[i].name);
    if (failures)
        fprintf(out, "\t%s", failures);
    putc('\n', out);
    free(failures);
}

static json_t *json_of_features(const struct thread_use *threads)
{
    json_t *features = json_object();
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        json_object_set_new(features, feature_names[feature], json_boolean(threads->used[feature]));
    return features;
}

static void print_json(FILE *out, const struct grading *grading,
                       const struct assessment *assessment)
{
    json_t *cases = json_array(), *criteria = json_array();
    for (int i = 0; i < grading->list.count; i++) {
        const struct grade_case *test = &grading->list.cases[i];
        json_array_append_new(cases,
                              json_pack("{ss ss ss so}", "kind", kind_name(test->kind), "expected",
                                        validator_result_names[expected_result(test)], "got",
                                        validator_result_names[test->answer.result], "grid",
                                        json_of_grid(&test->grid)));
    }
    for (int i = 0; i < assessment->count; i++) {
        const struct criterion *criterion = &assessment->criteria[i];
        char *mistake = explain_mistake(grading, criterion);
        json_array_append_new(criteria, json_pack("{ss sb ss?}", "name", criterion->name, "passed",
                                                  criterion->passed, "mistake", mistake));
        free(mistake);
    }
    const struct thread_use *threads = &grading->threads;
    json_t *counts = threads->seen
                         ? json_pack("{si si}", "made", threads->made, "at_once", threads->at_once)
                         : json_null();
    json_print_line(
        out,
        json_pack("{sb so so}", "passed", assessment->passed, "cases", cases, "threads", counts),
        json_pack("{so so so}", "used", threads->seen ? json_of_features(threads) : json_null(),
                  "criteria", criteria, "median_ns",
                  json_of_optional(isnan(grading->median_ns) ? -1 : (int64_t)grading->median_ns)));
}

/* A stream in memory, so that text of several lines can be printed and then become a JSON string.
 */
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

/* Prints Gradescope's results.json, with one point for each criterion. */
static void print_gradescope(FILE *out, const struct grading *grading,
                             const struct assessment *assessment)
{
    struct capture output;
    json_t *tests = json_array();
    int score = 0;
    for (int i = 0; i < assessment->count; i++) {
        const struct criterion *criterion = &assessment->criteria[i];
        capture_start(&output);
        if (criterion->reason != FAILURE_NONE)
            print_mistake(output.stream, grading, criterion);
        else if (!criterion->passed)
            fputs("Not run, because of earlier failures.\n", output.stream);
        json_array_append_new(tests,
                              json_pack("{so si si ss so}", "name",
                                        json_sprintf("%s: %s", criterion->name, criterion->summary),
                                        "score", criterion->passed, "max_score", 1, "status",
                                        criterion->passed ? "passed" : "failed", "output",
                                        capture_end(&output)));
        score += criterion->passed;
    }
    capture_start(&output);
    print_summary(output.stream, grading, assessment);
    /* The format "text" keeps Gradescope from rendering any HTML that the program printed. */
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
    [REPORT_TEXT] = print_text,
    [REPORT_LINE] = print_line,
    [REPORT_JSON] = print_json,
    [REPORT_GRADESCOPE] = print_gradescope,
};

struct grade_options {
    struct grade_request request;
    const char *says_valid, *says_invalid;
    int report;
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
         .help = "require N threads, which must not be joined one by one"},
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
         .help = "form of the report (default text); line suits a list of a whole class"},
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
    if (argc == 0)
        return fail(EXIT_USAGE, "name the program to grade, as in: grade -- ./a.out {}");
    if (request->rules.by_status && (options->says_valid || options->says_invalid))
        return fail(EXIT_USAGE, "--by-status ignores the output, so it cannot go with --says-valid "
                                "or --says-invalid");
    argv[argc] = NULL;
    request->command = argv;
    request->layout = (enum grid_layout)layout;
    return OPTIONS_PARSED;
}

/* If the user gave a pattern, compiles it into `storage` and points `rule` at it. Returns an exit
 * status. */
static int compile_pattern(const char *option, const char *pattern, regex_t *storage,
                           const regex_t **rule)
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

static int grade(const struct grade_options *options)
{
    struct grading grading;
    int status = grading_run(&grading, &options->request);
    if (!status) {
        struct assessment assessment = assess(&grading);
        reports[options->report](stdout, &grading, &assessment);
        status = assessment.passed ? EXIT_GOOD : EXIT_BAD_ANSWER;
    }
    grading_free(&grading);
    return status;
}

int grade_command(int argc, char **argv)
{
    struct grade_options options = {
        .request = {.expected_threads = ANY_THREADS, .timeout = 2, .seed = 1}};
    int status = parse(&options, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    struct answer_rules *rules = &options.request.rules;
    regex_t valid, invalid;
    status = compile_pattern("says-valid", options.says_valid, &valid, &rules->says_valid);
    if (!status)
        status =
            compile_pattern("says-invalid", options.says_invalid, &invalid, &rules->says_invalid);
    if (!status)
        status = grade(&options);
    if (rules->says_valid)
        regfree(&valid);
    if (rules->says_invalid)
        regfree(&invalid);
    return status;
}
