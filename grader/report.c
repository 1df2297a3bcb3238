#include "grader/report.h"

#include <inttypes.h>
#include <math.h>

#include "grader/layout.h"
#include "grader/mistakes.h"
#include "support/csv.h"
#include "support/program.h"

static const char *const feature_names[FEATURE_COUNT] = {[FEATURE_MUTEX] = "mutexes",
                                                         [FEATURE_SEMAPHORE] = "semaphores",
                                                         [FEATURE_CANCELLATION] = "cancellation"};

static void print_answer(FILE *out, const struct grading *grading,
                         const struct program_answer *answer)
{
    fprintf(out, "\nThe result was \"%s\"", validator_result_names[answer->result]);
    if (answer->end == CHILD_EXITED && (answer->code != 0 || grading->request->rules.by_status))
        fprintf(out, ", with exit status %d", answer->code);
    fputs(answer->line_count ? ". The program said:\n" : ". The program printed nothing.\n", out);
    for (int i = 0; i < answer->line_count; i++)
        fprintf(out, "  > %s\n", answer->lines[i]);
}

/* Prints a failed case, and what the program said about it. The grid is shown as the program got
 * it, so that it can be pasted into a file. */
static void print_example(FILE *out, const struct grading *grading, const struct grade_case *test)
{
    g_autofree char *units = name_units(test->invalid_units);
    if (test->invalid_units)
        fprintf(out, "\nThis grid is invalid in %s:\n\n", units);
    else
        fputs("\nThis grid is valid:\n\n", out);
    g_autofree char *grid = layout_fill(grading->convention.layout, &test->grid);
    fputs(grid, out);

    print_answer(out, grading, &test->answer);
}

static void print_mistake(FILE *out, const struct grading *grading,
                          const struct criterion *criterion)
{
    g_autofree char *mistake = explain_mistake(grading, criterion);
    if (mistake)
        put_wrapped(out, mistake, 0, 0);
    if (criterion->reason == FAILURE_GRID_NOT_READ)
        print_answer(out, grading, &criterion->example->answer);
    else if (criterion->example)
        print_example(out, grading, criterion->example);
}

static void print_threads(FILE *out, const struct thread_use *threads)
{
    if (!threads->seen) {
        fputs("Threads: could not be seen; the program is static, or ignores LD_PRELOAD.\n", out);
        return;
    }
    if (threads->interpreted) {
        fputs("Threads: cannot be judged in Python or Java, which manage threads themselves.\n",
              out);
        return;
    }
    fprintf(out, "Threads: %d made, at most %d unjoined at once", threads->made, threads->at_once);
    if (threads->never_joined > 0)
        fprintf(out, ", %d never joined", threads->never_joined);
    if (threads->openmp)
        fputs(", counting the caller as one of OpenMP's team", out);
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

/* Adds what a reader should know about how a submission was graded, although it is no failure. */
static void add_remarks(char **text, const struct grading *grading,
                        const struct assessment *assessment)
{
    if (grading->build_note)
        text_add_item(text, " ", "%s", grading->build_note);
    if (grading->source_note && (grading->convention.in_source || !assessment->marked))
        text_add_item(text, " ", "%s", grading->source_note);
    if (grading->convention.note)
        text_add_item(text, " ", "%s", grading->convention.note);
    if (grading->was_retried && assessment->marked)
        text_add_item(text, " ",
                      "Its memory fault spoilt some answers. Those were taken from a "
                      "build with room around each variable, so that the fault costs one point.");
    if (grading->limit && !(*text && strstr(*text, grading->limit)))
        text_add_item(text, " ", "It went past %s.", grading->limit);
    for (int i = 0; i < assessment->count && assessment->marked; i++) {
        const struct criterion *criterion = &assessment->criteria[i];
        if (criterion->unjudged)
            text_add_item(text, " ", "%c%s %s not judged, and left out of the mark: %s.",
                          g_ascii_toupper(*criterion->name), criterion->name + 1,
                          g_str_has_suffix(criterion->name, "s") ? "were" : "was",
                          criterion->unjudged);
    }
}

/* Returns whether a criterion failed for a reason that is not shared by all the kinds of case. */
static bool has_own_failure(const struct criterion *criterion)
{
    return criterion->reason != FAILURE_NONE && !is_shared_failure(criterion->reason);
}

/* Adds the names of those criteria to a list. */
static void add_failed(char **list, const char *separator, const struct assessment *assessment)
{
    for (int i = 0; i < assessment->count; i++)
        if (has_own_failure(&assessment->criteria[i]))
            text_add_item(list, separator, "%s", assessment->criteria[i].name);
}

static void print_summary(FILE *out, const struct grading *grading,
                          const struct assessment *assessment)
{
    g_autofree char *failed = NULL;
    add_failed(&failed, ", ", assessment);
    if (assessment->marked)
        fprintf(out, "%s: %d of %d answers were right (seed %" PRIu64 ")%s%s.\n",
                assessment->passed ? "PASS" : "FAIL", count_right(&grading->list),
                grading->list.count, grading->request->seed, failed ? ". It fails " : "",
                failed ? failed : "");
    else
        fputs("NOT MARKED: it could not be judged, so a person must mark it.\n", out);
    if (grading->build_error)
        return;
    if (grading->hangs >= MAX_HANGS)
        fprintf(out, "Some grids were left out, since the program had to be stopped %d times.\n",
                grading->hangs);
    if (grading->list.one_digit_values)
        fputs("10 and negative values were not tried: a line of digits cannot hold them.\n", out);
    g_autofree char *remarks = NULL;
    add_remarks(&remarks, grading, assessment);
    if (remarks)
        put_wrapped(out, remarks, 0, 0);
    print_threads(out, &grading->threads);
    if (isnan(grading->median_ns))
        fputs("Time:    no median, since no run came to a normal end.\n", out);
    else
        fprintf(out, "Time:    median %s, as a whole process.\n",
                duration_phrase(grading->median_ns).text);
}

static void print_criterion(FILE *out, const struct criterion *criterion)
{
    struct phrase score = criterion->cases ? phrase("%d of %d", criterion->right, criterion->cases)
                                           : phrase("%s", criterion->unjudged ? "unjudged" : "");
    const char *status = criterion->passed ? "pass" : criterion->unjudged ? "-" : "FAIL";
    fprintf(out, "  %-4s  %-8s  %8s  %s\n", status, criterion->name, score.text,
            criterion->summary);
}

static void print_text(FILE *out, const struct grading *grading,
                       const struct assessment *assessment)
{
    fprintf(out, "Grading %s\n\n", grading->name);
    const struct criterion *criteria = assessment->criteria;
    for (int i = 0; i < assessment->count && assessment->marked; i++)
        print_criterion(out, &criteria[i]);
    if (!assessment->marked)
        print_mistake(out, grading, &criteria[0]);
    for (int i = 0; i < assessment->count; i++) {
        if (has_own_failure(&criteria[i])) {
            fprintf(out, "\n== %s\n", criteria[i].name);
            print_mistake(out, grading, &criteria[i]);
        }
    }
    putc('\n', out);
    print_summary(out, grading, assessment);
}

/* Returns what failed, in a few words, or NULL if nothing did. The caller frees the text. */
static char *list_failures(const struct assessment *assessment)
{
    static const char *const obstacles[] = {[FAILURE_NOT_BUILT] = "no usable build",
                                            [FAILURE_GRID_NOT_READ] = "does not read the grid",
                                            [FAILURE_NOT_UNDERSTOOD] = "not understood"};
    const struct criterion *criteria = assessment->criteria;
    char *failures = NULL;
    if (!assessment->marked && obstacles[criteria[0].reason])
        text_add(&failures, "%s", obstacles[criteria[0].reason]);
    if (assessment->same_result)
        text_add_item(&failures, ", ", "always %s",
                      validator_result_names[assessment->same_result->answer.result]);
    add_failed(&failures, ", ", assessment);
    return failures;
}

static void print_line(FILE *out, const struct grading *grading,
                       const struct assessment *assessment)
{
    fprintf(out, "%s\t%s\t",
            assessment->passed   ? "PASS"
            : assessment->marked ? "FAIL"
                                 : "NOT MARKED",
            grading->name);
    if (assessment->marked)
        fprintf(out, "%d of %d right", count_right(&grading->list), grading->list.count);
    putc('\t', out);
    if (grading->threads.interpreted)
        fputs("threads not judged", out);
    else if (grading->threads.seen)
        fprintf(out, "%d thread%s, %d at once", grading->threads.made,
                plural(grading->threads.made), grading->threads.at_once);
    else
        fputs("threads not seen", out);
    fprintf(out, "\t%s", duration_phrase(grading->median_ns).text);
    g_autofree char *failures = list_failures(assessment);
    if (failures)
        fprintf(out, "\t%s", failures);
    putc('\n', out);
}

/* Returns the note of a row in the gradebook: the first failure, then a race and a memory fault,
 * and any remarks. */
static char *write_note(const struct grading *grading, const struct assessment *assessment)
{
    char *note = text_format("%s", assessment->marked ? "" : "Not marked.");
    bool has_failure = false;
    for (int i = 0; i < assessment->count; i++) {
        const struct criterion *criterion = &assessment->criteria[i];
        g_autofree char *mistake = explain_mistake(grading, criterion);
        if (mistake && (!has_failure || criterion->reason >= FAILURE_RACE))
            text_add_item(&note, " ", "%s", mistake);
        has_failure |= mistake != NULL;
    }
    add_remarks(&note, grading, assessment);
    return note;
}

/* Returns the grid as an array of rows. */
static json_t *json_of_grid(const struct sudoku_grid *grid)
{
    json_t *rows = json_array(), *row = NULL;
    for (int cell = 0; cell < sudoku_cell_count(grid->shape); cell++) {
        if (cell % grid->shape.size == 0)
            json_array_append_new(rows, row = json_array());
        json_array_append_new(row, json_integer(sudoku_grid_get(grid, cell)));
    }
    return rows;
}

/* Writes the object as one line, and releases it. A failed write shows in ferror(out). */
static void json_print_line(FILE *out, json_t *object)
{
    json_dumpf(object, out, JSON_COMPACT);
    putc('\n', out);
    json_decref(object);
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
        g_autofree char *mistake = explain_mistake(grading, criterion);
        json_array_append_new(criteria, json_pack("{ss sb ss? sb}", "name", criterion->name,
                                                  "passed", criterion->passed, "mistake", mistake,
                                                  "judged", !criterion->unjudged));
    }
    const struct thread_use *threads = &grading->threads;
    json_t *used = threads->seen ? json_object() : json_null();
    for (int feature = 0; feature < FEATURE_COUNT && threads->seen; feature++)
        json_object_set_new(used, feature_names[feature], json_boolean(threads->used[feature]));
    json_t *counts = threads->seen
                         ? json_pack("{si si}", "made", threads->made, "at_once", threads->at_once)
                         : json_null();
    g_autofree char *note = write_note(grading, assessment);
    json_print_line(
        out,
        json_pack("{sb so so so so so ss ss sb}", "passed", assessment->passed, "cases", cases,
                  "threads", counts, "used", used, "criteria", criteria, "median_ns",
                  json_of_optional(isnan(grading->median_ns) ? -1 : (int64_t)grading->median_ns),
                  "submission", grading->name, "note", note, "marked", assessment->marked));
}

/* A stream in memory, for printed text that is to become a JSON string or a CSV field. */
struct printout {
    FILE *stream;
    char *text;
    size_t length;
};

static FILE *printout_start(struct printout *printout)
{
    printout->stream = open_memstream(&printout->text, &printout->length);
    if (!printout->stream)
        out_of_memory();
    return printout->stream;
}

/* Returns what was printed. The caller frees it. */
static char *printout_end(struct printout *printout)
{
    if (fclose(printout->stream) != 0)
        out_of_memory();
    return printout->text;
}

/* Prints Gradescope's results.json, with one point for each criterion that was judged. A program
 * that is not marked gets no score, and no tests. */
static void print_gradescope(FILE *out, const struct grading *grading,
                             const struct assessment *assessment)
{
    struct printout output;
    json_t *tests = json_array();
    for (int i = 0; i < assessment->count && assessment->marked; i++) {
        const struct criterion *criterion = &assessment->criteria[i];
        if (criterion->unjudged)
            continue;
        print_mistake(printout_start(&output), grading, criterion);
        g_autofree char *mistake = printout_end(&output);
        json_array_append_new(
            tests, json_pack("{so si si ss ss}", "name",
                             json_sprintf("%s: %s", criterion->name, criterion->summary), "score",
                             criterion->passed, "max_score", 1, "status",
                             criterion->passed ? "passed" : "failed", "output", mistake));
    }
    (assessment->marked ? print_summary : print_text)(printout_start(&output), grading, assessment);
    g_autofree char *summary = printout_end(&output);
    /* The format "text" keeps Gradescope from rendering any HTML that the program printed. */
    json_print_line(out, json_pack("{so* ss ss ss so}", "score",
                                   assessment->marked ? json_integer(assessment->points) : NULL,
                                   "output", summary, "output_format", "text", "test_output_format",
                                   "text", "tests", tests));
}

/* Returns the number of threads for a table, or "" if it is not known. */
static struct phrase thread_count(const struct thread_use *threads)
{
    return threads->seen && !threads->interpreted ? phrase("%d", threads->made) : phrase("%s", "");
}

static void print_csv_row(FILE *out, const struct grading *grading,
                          const struct assessment *assessment)
{
    /* csv_put_text writes a comma first, which the first field must not have. */
    struct printout first_field;
    csv_put_text(printout_start(&first_field), grading->name);
    g_autofree char *name = printout_end(&first_field);
    fprintf(out, "%s,%d,%s,%d", name + 1, assessment->passed,
            assessment->marked ? phrase("%d", assessment->points).text : "", assessment->out_of);

    g_autofree char *failed = NULL, *note = write_note(grading, assessment);
    if (assessment->marked)
        add_failed(&failed, ";", assessment);
    csv_put_text(out, failed ? failed : "");
    csv_put_text(out, thread_count(&grading->threads).text);
    csv_put_text(out, note);
    fprintf(out, ",%d\n", assessment->marked);
}

static void print_row(FILE *out, const struct grading *grading, const struct assessment *assessment)
{
    g_autofree char *failures = list_failures(assessment), *note = write_note(grading, assessment);
    fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s", grading->name,
            assessment->passed   ? "pass"
            : assessment->marked ? "FAIL"
                                 : "not marked",
            assessment->marked ? phrase("%d of %d", assessment->points, assessment->out_of).text
                               : "",
            thread_count(&grading->threads).text, failures ? failures : "", note);
}

const char *const report_names[] = {[REPORT_TEXT] = "text", [REPORT_LINE] = "line",
                                    [REPORT_JSON] = "json", [REPORT_GRADESCOPE] = "gradescope",
                                    [REPORT_CSV] = "csv",   NULL};

void report_print(FILE *out, enum report_format format, const struct grading *grading)
{
    static void (*const printers[])(FILE *, const struct grading *, const struct assessment *) = {
        [REPORT_TEXT] = print_text,   [REPORT_LINE] = print_line,
        [REPORT_JSON] = print_json,   [REPORT_GRADESCOPE] = print_gradescope,
        [REPORT_CSV] = print_csv_row, [REPORT_ROW] = print_row,
    };
    struct assessment assessment = assess(grading);
    printers[format](out, grading, &assessment);
}
