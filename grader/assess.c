#include "grader/assess.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/base/text.h"

enum { ONE_KIND_OF_UNIT = (1 << GRADE_SIZE) - 1 };

static const char *const plural_units[] = {
    [SUDOKU_ROW] = "rows", [SUDOKU_COLUMN] = "columns", [SUDOKU_BOX] = "boxes"};

/* Makes `*text`, which may be NULL, longer. */
static void append(char **text, const char *joint, const char *more)
{
    char *old = *text;
    *text = old ? must_format("%s%s%s", old, joint, more) : must_format("%s", more);
    free(old);
}

static uint32_t units_of_kind(uint32_t units, int kind)
{
    return units >> kind * GRADE_SIZE & ONE_KIND_OF_UNIT;
}

char *name_units(uint32_t units)
{
    char *text = NULL;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++) {
        uint32_t set = units_of_kind(units, kind);
        int count = __builtin_popcount(set);
        if (count == GRADE_SIZE) {
            append(&text, ", ", phrase("all %s", plural_units[kind]).text);
        } else if (count > 0) {
            append(&text, ", ",
                   count > 1 ? plural_units[kind] : sudoku_unit_name((enum sudoku_unit_kind)kind));
            for (int i = 0; set; set &= set - 1, i++)
                append(&text, i ? list_joint(i, count) : " ",
                       phrase("%d", __builtin_ctz(set) + 1).text);
        }
    }
    return text ? text : must_format("no unit");
}

static bool is_verdict(enum outcome outcome)
{
    return outcome == OUTCOME_VALID || outcome == OUTCOME_INVALID;
}

/* For a case that got no verdict. */
static char *explain_failure(const struct grading *grading, const struct grade_case *item)
{
    const struct program_answer *answer = &item->answer;
    const char *cause = item->kind == KIND_RANGE
                            ? " Does it use a value as an index before it has checked its range?"
                            : "";
    switch (answer->end) {
    case RUN_SIGNALLED:
        return must_format("It crashed (%s).%s", strsignal(answer->code), cause);
    case RUN_TIMED_OUT:
        return must_format("It did not end within %g s. Does it wait for more input, or for a lock "
                           "or a thread that is never released?",
                           grading->request->timeout);
    case RUN_FLOODED:
        return must_format(
            "It printed more than %d MB, and was stopped. Does it ask again for ever "
            "at the end of its input?",
            MOST_OUTPUT >> 20);
    case RUN_LEFT_CHILDREN:
        return must_format("It left a process running. It must wait for each one that it starts.");
    case RUN_EXITED:
        break;
    }
    if (answer->outcome == OUTCOME_CRASH)
        return must_format("It crashed, with exit status %d.%s", answer->code, cause);
    return must_format(
        "No verdict was found in its output. It should say \"valid\" or \"invalid\"; "
        "for other words, use --says-valid and --says-invalid.");
}

/* The units that were invalid in the grids of one kind that the program accepted. */
static uint32_t overlooked_units(const struct case_list *list, enum case_kind kind)
{
    uint32_t units = 0;
    for (int i = 0; i < list->count; i++)
        if (list->cases[i].kind == kind && list->cases[i].answer.outcome == OUTCOME_VALID)
            units |= list->cases[i].invalid_units;
    return units;
}

static char *explain_units(const struct case_list *list, enum case_kind kind)
{
    if (kind != KIND_SINGLE && !cases_find(list, kind, true))
        return must_format("It does not check the %s, or it loses their results.",
                           kind == KIND_DIAGONAL ? "boxes" : kind_name(kind));
    char *units = name_units(overlooked_units(list, kind));
    char *text =
        must_format("It overlooked repeats in %s. Check where its loops start and end, and "
                    "that it uses the result of every thread.",
                    units);
    free(units);
    return text;
}

static char *explain_sums(const struct case_list *list)
{
    if (!cases_find(list, KIND_SUMS, true))
        return must_format("It accepts every grid whose sums are 45. Nine numbers can add up to 45 "
                           "and still repeat a digit.");
    char *text = NULL;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++)
        if (units_of_kind(overlooked_units(list, KIND_SUMS), kind))
            append(&text, " and ", plural_units[kind]);
    char *sentence = must_format("It accepts %s that repeat a digit when their sums are 45.", text);
    free(text);
    return sentence;
}

static char *explain_range(const struct grade_case *item)
{
    int64_t value = 1;
    for (int cell = 0; value >= 1 && value <= GRADE_SIZE; cell++)
        value = sudoku_grid_get(&item->grid, cell);
    return must_format("It accepts the value %" PRId64 ". It looks for repeats, but not that each "
                       "value is from 1 to 9%s.",
                       value, value < 0 ? "; or it drops the minus sign when it reads" : "");
}

static char *explain_repeat(const struct grading *grading)
{
    int unjoined = grading->threads.never_joined;
    char *text = must_format("It answered this grid rightly before, so its answer changes from run "
                             "to run.");
    if (unjoined > 0) {
        append(&text, " ", phrase("It never joins %d of its threads:", unjoined).text);
        append(&text, " ", "does it answer before they have finished?");
    } else {
        append(&text, " ",
               "Does it answer before its joins, do its threads share a variable or an argument "
               "that changes, or is a variable never set?");
    }
    return text;
}

/* For a case that got the wrong verdict. */
static char *explain_verdict(const struct grading *grading, const struct grade_case *item)
{
    const struct case_list *list = &grading->list;
    if (item->kind == KIND_REPEAT)
        return explain_repeat(grading);
    const struct grade_case *repeat = cases_find(list, KIND_REPEAT, false);
    if (repeat && is_verdict(repeat->answer.outcome))
        return must_format("This may be chance, since its answers change: see \"repeat\".");
    if (item->kind == KIND_VALID)
        return must_format("It rejects a valid grid. Look for an index that is off by one, or a "
                           "table of digits that is not cleared between units.");
    if (item->kind == KIND_DIAGONAL && cases_find(list, KIND_BOXES, true))
        return must_format("It seems to check only boxes 1, 5 and 9. Does one variable give both "
                           "the row and the column at which a box starts?");
    if (item->kind == KIND_SUMS)
        return explain_sums(list);
    return item->kind == KIND_RANGE ? explain_range(item) : explain_units(list, item->kind);
}

/* A failed case with the outcome that every case had, or NULL if they differed. A few crashes and
 * time-outs among answers that are all the same make no difference. */
static const struct grade_case *find_common_failure(const struct case_list *list)
{
    const struct grade_case *answered = NULL, *failed = NULL;
    for (int i = 0; i < list->count; i++) {
        const struct grade_case *item = &list->cases[i];
        if (item->answer.outcome == OUTCOME_CRASH || item->answer.outcome == OUTCOME_TIMEOUT)
            continue;
        if (answered && answered->answer.outcome != item->answer.outcome)
            return NULL;
        answered = item;
        failed = failed || case_passed(item) ? failed : item;
    }
    return answered ? failed : list->cases;
}

static struct criterion explain_common_failure(const struct grading *grading,
                                               const struct grade_case *item)
{
    enum outcome outcome = item->answer.outcome;
    char *text = is_verdict(outcome)
                     ? must_format("It says \"%s\" for every grid, so it passes no kind.",
                                   outcome_names[outcome])
                     : explain_failure(grading, item);
    if (item->answer.end == RUN_EXITED || item->answer.end == RUN_SIGNALLED)
        append(
            &text, " ",
            "Does it read its input? The grid is on standard input; {} among the arguments "
            "passes it as a file, --file NAME gives it a fixed name, and --layout another form.");
    if (is_verdict(outcome) && grading->threads.never_joined > 0)
        append(&text, " ",
               "Or does it answer before its threads have finished? It leaves some "
               "unjoined.");
    return (struct criterion){.name = "every grid", .example = item, .mistake = text};
}

static struct criterion assess_kind(const struct grading *grading, enum case_kind kind,
                                    bool has_common_cause)
{
    const struct case_list *list = &grading->list;
    struct criterion criterion = {.name = kind_name(kind), .summary = kind_summary(kind)};
    for (int i = 0; i < list->count; i++) {
        criterion.cases += list->cases[i].kind == kind;
        criterion.right += list->cases[i].kind == kind && case_passed(&list->cases[i]);
    }
    criterion.passed =
        !has_common_cause && criterion.cases > 0 && criterion.right == criterion.cases;
    const struct grade_case *item = has_common_cause ? NULL : cases_find(list, kind, false);
    if (item) {
        criterion.example = item;
        criterion.mistake = is_verdict(item->answer.outcome) ? explain_verdict(grading, item)
                                                             : explain_failure(grading, item);
    }
    return criterion;
}

static struct criterion assess_threads(const struct thread_use *threads, int expected)
{
    char *mistake = NULL;
    if (!threads->seen)
        mistake =
            must_format("Its threads could not be seen, so they could not be counted. Link it "
                        "without -static.");
    else if (threads->made != expected)
        mistake = must_format("It makes %d thread%s, not %d.", threads->made, plural(threads->made),
                              expected);
    else if (expected > 1 && threads->at_once == 1)
        mistake = must_format("It joins each thread before it makes the next, so no two ever run "
                              "together. Make them all in one loop, and join them in another.");
    return (struct criterion){.name = "threads",
                              .summary = "the expected number, not joined one by one",
                              .passed = !mistake,
                              .mistake = mistake};
}

struct assessment assess(const struct grading *grading)
{
    struct assessment result = {.passed = true};
    const struct grade_case *common = find_common_failure(&grading->list);
    if (common)
        result.common = explain_common_failure(grading, common);
    for (enum case_kind kind = 0; kind < KIND_COUNT; kind++)
        result.criteria[result.count++] = assess_kind(grading, kind, common != NULL);
    if (grading->request->expected_threads != ANY_THREADS)
        result.criteria[result.count++] =
            assess_threads(&grading->threads, grading->request->expected_threads);
    for (int i = 0; i < result.count; i++)
        result.passed &= result.criteria[i].passed;
    return result;
}

void assessment_free(struct assessment *assessment)
{
    for (int i = 0; i < assessment->count; i++)
        free(assessment->criteria[i].mistake);
    free(assessment->common.mistake);
}
