#include "grader/mistakes.h"

#include <inttypes.h>

enum { NINE_UNITS_MASK = (1 << GRADE_SIZE) - 1 };

static const char *const plural_units[] = {
    [SUDOKU_ROW] = "rows", [SUDOKU_COLUMN] = "columns", [SUDOKU_BOX] = "boxes"};

/* Returns only the rows, the columns or the boxes of a set of units, in the lowest nine bits. */
static uint32_t units_of_kind(uint32_t units, int kind)
{
    return units >> kind * GRADE_SIZE & NINE_UNITS_MASK;
}

char *name_units(uint32_t units)
{
    char *text = NULL;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++) {
        uint32_t set = units_of_kind(units, kind);
        int count = __builtin_popcount(set);
        if (count == GRADE_SIZE) {
            text_add_item(&text, ", ", "all %s", plural_units[kind]);
        } else if (count > 0) {
            text_add_item(&text, ", ", "%s ",
                          count > 1 ? plural_units[kind]
                                    : sudoku_unit_name((enum sudoku_unit_kind)kind));
            for (int i = 0; set; set &= set - 1, i++)
                text_add(&text, "%s%d", list_joint(i, count), __builtin_ctz(set) + 1);
        }
    }
    return text ? text : text_format("no unit");
}

static bool is_verdict(enum validator_result result)
{
    return result == RESULT_VALID || result == RESULT_INVALID;
}

static char *explain_range(const struct grade_case *test)
{
    int64_t value = 1;
    for (int cell = 0; value >= 1 && value <= GRADE_SIZE; cell++)
        value = sudoku_grid_get(&test->grid, cell);
    return text_format("It accepts the value %" PRId64 ". It looks for repeats, but not that each "
                       "value is from 1 to 9%s.",
                       value,
                       value < 0    ? "; or it drops the minus sign when it reads"
                       : value == 0 ? "; or it takes 0 for an empty cell, and fills it in before "
                                      "it checks. A grid with an empty cell counts as invalid"
                                    : "");
}

/* Returns whether the program gives a verdict only when it finds a fault. */
static bool is_silent_when_valid(const struct case_list *list)
{
    bool finds_faults = false;
    for (int i = 0; i < list->count; i++) {
        const struct grade_case *test = &list->cases[i];
        if (test->kind == KIND_VALID && test->answer.result != RESULT_UNCLEAR)
            return false;
        finds_faults |= test->answer.result == RESULT_INVALID;
    }
    return finds_faults;
}

/* Explains why no verdict was found in the output of a program that ended normally. */
static char *explain_silence(const struct case_list *list)
{
    if (is_silent_when_valid(list))
        return text_format(
            "It says when a grid is invalid, but gives no verdict on a valid one. It "
            "should say \"valid\"; for other words, use --says-valid.");
    return text_format("No verdict was found in its output. It should say \"valid\" or "
                       "\"invalid\"; for other words, use --says-valid and --says-invalid.");
}

static char *explain_missing_verdict(const struct grading *grading, const struct grade_case *test)
{
    const struct program_answer *answer = &test->answer;
    const char *cause = test->kind == KIND_RANGE
                            ? " Does it use a value as an index before it has checked its range?"
                            : "";
    if (*answer->fault)
        return text_format("%s", answer->fault);
    if (answer->too_long)
        return text_format("--says-valid or --says-invalid took too long on its output.");
    switch (answer->end) {
    case CHILD_CRASHED:
        return text_format("It crashed (%s).%s", strsignal(answer->code), cause);
    case CHILD_HUNG:
        return text_format("It did not end within %g s. Does it wait for more input, or for a lock "
                           "or a thread that is never released?",
                           grading->request->timeout);
    case CHILD_FLOODED:
        return text_format(
            "It printed more than %d MB, and was stopped. Does it ask again for ever "
            "at the end of its input?",
            MAX_OUTPUT_BYTES >> 20);
    case CHILD_LEFT_CHILDREN:
        return text_format("It left a process running. It must wait for each one that it starts.");
    case CHILD_OVER_LIMIT:
        return text_format("It went past %s.", answer->limit);
    default:
        break;
    }
    if (answer->result == RESULT_CRASH)
        return text_format("It crashed, with exit status %d.%s", answer->code, cause);
    return explain_silence(&grading->list);
}

/* Returns the invalid units of all the grids of one kind that the program called valid. */
static uint32_t overlooked_units(const struct case_list *list, enum case_kind kind)
{
    uint32_t units = 0;
    for (int i = 0; i < list->count; i++)
        if (list->cases[i].kind == kind && list->cases[i].answer.result == RESULT_VALID)
            units |= list->cases[i].invalid_units;
    return units;
}

static char *explain_units(const struct case_list *list, enum case_kind kind)
{
    if (kind != KIND_SINGLE && !cases_find(list, kind, true))
        return text_format("It does not check the %s, or it loses their results.",
                           kind == KIND_DIAGONAL ? "boxes" : kind_name(kind));
    g_autofree char *units = name_units(overlooked_units(list, kind));
    return text_format("It overlooked repeats in %s. Check where its loops start and end, and that "
                       "it uses the result of every thread.",
                       units);
}

static char *explain_sums(const struct case_list *list)
{
    if (!cases_find(list, KIND_SUMS, true))
        return text_format("It accepts every grid whose sums are 45. Nine numbers can add up to 45 "
                           "and still repeat a digit.");
    char *text = NULL;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++)
        if (units_of_kind(overlooked_units(list, KIND_SUMS), kind))
            text_add(&text, "%s %s", text ? " and" : "It accepts", plural_units[kind]);
    text_add(&text, " that repeat a digit when their sums are 45.");
    return text;
}

/* Explains a wrong verdict on a grid that the program got right before its threads were delayed. */
static char *explain_repeat(const struct grading *grading)
{
    int unjoined = grading->threads.never_joined;
    char *text = text_format("It answered this grid rightly before, so its answer changes from run "
                             "to run.");
    if (unjoined > 0)
        text_add(&text,
                 " It never joins %d of its threads: does it answer before they have finished?",
                 unjoined);
    else if (grading->races.fault)
        text_add(&text, " See \"races\".");
    else
        text_add(&text, " Does it answer before its joins, do its threads share a variable or an "
                        "argument that changes, or is a variable never set?");
    return text;
}

/* Returns whether the threads are proved to race for their argument: it changes before they start,
 * and a grid that the program got right goes wrong when they start late. */
static bool has_argument_race(const struct grading *grading)
{
    return grading->threads.argument_changed && grading->threads.never_joined == 0 &&
           cases_find(&grading->list, KIND_REPEAT, false);
}

static char *explain_wrong_verdict(const struct grading *grading, const struct grade_case *test)
{
    const struct case_list *list = &grading->list;
    if (test->kind == KIND_REPEAT)
        return explain_repeat(grading);
    const struct grade_case *repeat = cases_find(list, KIND_REPEAT, false);
    if (repeat && is_verdict(repeat->answer.result))
        return text_format("This may be chance, since its answers change: see \"repeat\".");
    if (grading->races.fault && test->kind != KIND_SUMS && test->kind != KIND_RANGE &&
        (test->kind == KIND_VALID || cases_find(list, test->kind, true)))
        return text_format("It gave the wrong answer. Mend its race first, since that may be the "
                           "cause: see \"races\".");
    if (grading->threads.argument_changed && test->kind != KIND_SUMS && test->kind != KIND_RANGE)
        return text_format("It gave the wrong answer. Several of its threads get the same pointer, "
                           "and the memory there changes while they are made. If they read their "
                           "job from it, that is a race; give each an argument of its own. If not, "
                           "check which cells each thread covers.");
    if (test->kind == KIND_VALID)
        return text_format("It rejects a valid grid. Look for an index that is off by one, or a "
                           "table of digits that is not cleared between units.");
    if (test->kind == KIND_DIAGONAL && cases_find(list, KIND_BOXES, true))
        return text_format("It seems to check only boxes 1, 5 and 9. Does one variable give both "
                           "the row and the column at which a box starts?");
    if (test->kind == KIND_SUMS)
        return explain_sums(list);
    return test->kind == KIND_RANGE ? explain_range(test) : explain_units(list, test->kind);
}

/* Explains why a program gave the same result, that of `test`, for every grid. */
static char *explain_same_result(const struct grading *grading, const struct grade_case *test)
{
    enum validator_result result = test->answer.result;
    char *text = is_verdict(result)
                     ? text_format("It says \"%s\" for every grid, so its checks cannot be judged.",
                                   validator_result_names[result])
                     : explain_missing_verdict(grading, test);
    if (test->answer.limit)
        return text;
    if (result == RESULT_CRASH && test->grid_use == GRID_NOT_READ)
        text_add(&text, " It had not read the grid yet. Does it expect other arguments%s?",
                 grading->request->build || grading->request->no_sandbox
                     ? ""
                     : ", or need a file that only --allow would let it read");
    else if (is_verdict(result) || (result == RESULT_CRASH && !*test->answer.fault))
        text_add(&text, " Does it expect the grid in a form that was not tried? A sample file in "
                        "its folder shows --build the form.");
    if (is_verdict(result) && grading->threads.never_joined > 0)
        text_add(&text,
                 " Or does it answer before its threads have finished? It leaves some unjoined.");
    return text;
}

static char *explain_unread_grid(const struct grading *grading, const struct grade_case *test)
{
    char *text = text_format("It does not read the grid, so its answers cannot be judged.");
    if (test->grid_use == GRID_PARTLY_READ)
        text_add(&text, " It reads only the start of its input, and asks for something other than "
                        "a size, a file name or the first choice of a menu.");
    else if (grading->missing_file && !grading->request->build)
        text_add(&text,
                 " It opens \"%s\", which is not there. Use --file with that name, or "
                 "--build, to put each grid there.",
                 grading->missing_file);
    else if (!grading->source_note)
        text_add(&text, " Does it read its input at all, or is a grid written in its source?");
    if (test->grid_use == GRID_NOT_READ && !grading->missing_file)
        text_add(&text, " It must read standard input, or the file that %s.",
                 grading->request->build ? "its one argument names"
                                         : "{} stands for among the arguments");
    return text;
}

static char *explain_thread_count(const struct grading *grading)
{
    const struct int_list *expected = &grading->request->expected_threads;
    int made = grading->threads.made;
    char *text = text_format("It makes %d thread%s, not ", made, plural(made));
    for (int i = 0; i < expected->count; i++)
        text_add(&text, "%s%d", i ? " or " : "", expected->values[i]);
    text_add(&text, ".");
    return text;
}

char *explain_mistake(const struct grading *grading, const struct criterion *criterion)
{
    const struct grade_case *test = criterion->example;
    switch (criterion->reason) {
    case FAILURE_NOT_BUILT:
        return text_format("%s", grading->build_error);
    case FAILURE_GRID_NOT_READ:
        return explain_unread_grid(grading, test);
    case FAILURE_SAME_RESULT:
        return explain_same_result(grading, test);
    case FAILURE_NOT_UNDERSTOOD:
        if (!is_verdict(test->answer.result))
            return explain_missing_verdict(grading, test);
        return text_format("It rejects most valid grids, so its checks cannot be judged. Does it "
                           "expect the grid in another form, or is an index off by one?");
    case FAILURE_WRONG_RESULT:
        if (test->kind == KIND_REPEAT && has_argument_race(grading))
            return text_format(
                "It has a race: several threads get the same pointer, and their creator "
                "changes what it points to before they have started. A thread that starts "
                "late then does another's job. Give each thread an argument of its own.");
        return is_verdict(test->answer.result) ? explain_wrong_verdict(grading, test)
                                               : explain_missing_verdict(grading, test);
    case FAILURE_THREAD_COUNT:
        return explain_thread_count(grading);
    case FAILURE_JOINS_ONE_BY_ONE:
        return text_format("It joins each thread before it makes the next, so no two ever run "
                           "together. Make them all in one loop, and join them in another.");
    case FAILURE_JOINS_MOST_AS_MADE:
        return text_format(
            "It joins %d of its %d threads as soon as it has made them, so those run "
            "one at a time. Make them all in one loop, and join them in another.",
            grading->threads.joined_as_made, grading->threads.made_on_valid);
    case FAILURE_RACE:
        return text_format("%s Guard both with the same mutex, and check that it is initialised; "
                           "or give each thread its own copy; or join the thread first.",
                           grading->races.fault);
    case FAILURE_MEMORY:
        return g_strdup(grading->memory.fault);
    case FAILURE_NONE:
        break;
    }
    return NULL;
}
