#include "grader/assess.h"

/* Returns a failed case if every case had the same result, and otherwise NULL. Crashes and
 * time-outs are ignored unless there is nothing else, so a program that says "valid" whenever it
 * does not crash still counts as having one result. */
static const struct grade_case *find_common_failure(const struct case_list *list)
{
    const struct grade_case *answered = NULL, *failed = NULL;
    for (int i = 0; i < list->count; i++) {
        const struct grade_case *test = &list->cases[i];
        if (test->answer.result == RESULT_CRASH || test->answer.result == RESULT_TIMEOUT)
            continue;
        if (answered && answered->answer.result != test->answer.result)
            return NULL;
        answered = test;
        failed = failed || case_passed(test) ? failed : test;
    }
    return answered ? failed : list->cases;
}

/* Only valid grids count, because a program may stop reading at the first error. A majority of them
 * is enough, because a menu may take a grid's first digit for the choice to read the rest. */
const struct grade_case *find_unread_case(const struct grading *grading)
{
    const struct case_list *list = &grading->list;
    const struct grade_case *example = NULL;
    int valid = 0, unread = 0, invalid_right = 0;
    for (int i = 0; i < list->count; i++) {
        const struct grade_case *test = &list->cases[i];
        /* A crash or a hang is a diagnosis of its own, unless a missing file explains the crash. */
        bool ended = test->answer.result == RESULT_CRASH ? grading->missing_file != NULL
                                                         : test->answer.end == CHILD_EXITED;
        valid += test->kind == KIND_VALID;
        invalid_right += test->invalid_units && case_passed(test);
        if (test->kind == KIND_VALID && ended && test->grid_use != GRID_READ) {
            example = example ? example : test;
            unread++;
        }
    }
    /* A program that tells the grids apart has read them in a way that cannot be seen. */
    bool tells_apart = !cases_find(list, KIND_VALID, false) && 2 * invalid_right > list->count;
    return 2 * unread > valid && !tells_apart ? example : NULL;
}

/* Returns a case that shows that the program and the grader do not understand each other, or NULL.
 * A program that reads another layout fails most valid grids, and one with words of its own seems
 * to give no verdict on most valid grids or on most invalid ones. If its fixed answers were learnt,
 * any output that is neither of them shows that they were learnt wrongly. */
static const struct grade_case *find_misunderstood_case(const struct grading *grading)
{
    const struct case_list *list = &grading->list;
    const struct grade_case *unclear_case = NULL;
    int valid = 0, accepted = 0, invalid = 0, unclear = 0;
    for (int i = 0; i < list->count; i++) {
        const struct grade_case *test = &list->cases[i];
        valid += test->kind == KIND_VALID;
        accepted += test->kind == KIND_VALID && case_passed(test);
        invalid += test->invalid_units != 0;
        if (test->invalid_units && test->answer.result == RESULT_UNCLEAR &&
            test->answer.end == CHILD_EXITED) {
            unclear_case = unclear_case ? unclear_case : test;
            unclear++;
        }
    }
    if (2 * accepted < valid)
        return cases_find(list, KIND_VALID, false);
    return 2 * unclear > invalid || grading->convention.rules.fixed[RESULT_VALID] ? unclear_case
                                                                                  : NULL;
}

/* Returns why a program cannot be marked, or FAILURE_NONE, and sets `example` to a case that shows
 * it. */
static enum failure_reason find_obstacle(const struct grading *grading,
                                         const struct grade_case **example)
{
    *example = NULL;
    if (grading->build_error)
        return FAILURE_NOT_BUILT;
    if ((*example = find_unread_case(grading)))
        return FAILURE_GRID_NOT_READ;
    if ((*example = find_common_failure(&grading->list)))
        return FAILURE_SAME_RESULT;
    *example = find_misunderstood_case(grading);
    return *example ? FAILURE_NOT_UNDERSTOOD : FAILURE_NONE;
}

static struct criterion assess_kind(const struct case_list *list, enum case_kind kind)
{
    struct criterion criterion = {.name = kind_name(kind), .summary = kind_summary(kind)};
    for (int i = 0; i < list->count; i++) {
        criterion.cases += list->cases[i].kind == kind;
        criterion.right += list->cases[i].kind == kind && case_passed(&list->cases[i]);
    }
    criterion.example = cases_find(list, kind, false);
    criterion.reason = criterion.example ? FAILURE_WRONG_RESULT : FAILURE_NONE;
    return criterion;
}

/* Returns whether the program makes one of the expected numbers of threads: in all, or before a
 * second phase begins. */
static bool makes_expected_number(const struct thread_use *threads, const struct int_list *expected)
{
    for (int i = 0; i < expected->count; i++) {
        int count = expected->values[i];
        if (count == threads->made ||
            (count > 1 && (count == threads->made_on_valid || count == threads->first_phase)))
            return true;
    }
    return false;
}

static struct criterion assess_threads(const struct thread_use *threads,
                                       const struct int_list *expected)
{
    enum failure_reason reason = FAILURE_NONE;
    const char *unjudged = NULL;
    if (!threads->seen)
        unjudged = "the program is static, or ignores LD_PRELOAD";
    else if (threads->interpreted)
        unjudged = "Python and Java manage threads themselves";
    else if (!makes_expected_number(threads, expected))
        reason = FAILURE_THREAD_COUNT;
    else if (threads->made > 1 && threads->at_once == 1)
        reason = FAILURE_JOINS_ONE_BY_ONE;
    else if (threads->made_on_valid > 1 && 2 * threads->joined_as_made > threads->made_on_valid)
        reason = FAILURE_JOINS_MOST_AS_MADE;
    return (struct criterion){.name = "threads",
                              .summary = "the expected number, not joined one by one",
                              .unjudged = unjudged,
                              .reason = reason};
}

static struct criterion assess_faults(const char *name, const char *summary,
                                      struct sanitizer_result result, enum failure_reason reason)
{
    return (struct criterion){.name = name,
                              .summary = summary,
                              .unjudged = result.fault ? NULL : result.unjudged,
                              .reason = result.fault ? reason : FAILURE_NONE};
}

struct assessment assess(const struct grading *grading)
{
    const struct grade_request *request = grading->request;
    const struct grade_case *example;
    enum failure_reason obstacle = find_obstacle(grading, &example);
    struct assessment assessment = {.marked = obstacle == FAILURE_NONE,
                                    .same_result = find_common_failure(&grading->list)};
    for (enum case_kind kind = 0; kind < KIND_COUNT; kind++)
        assessment.criteria[assessment.count++] = assess_kind(&grading->list, kind);
    if (request->expected_threads.count > 0)
        assessment.criteria[assessment.count++] =
            assess_threads(&grading->threads, &request->expected_threads);
    if (request->build) {
        assessment.criteria[assessment.count++] = assess_faults(
            "races", "ThreadSanitizer finds no data race", grading->races, FAILURE_RACE);
        assessment.criteria[assessment.count++] = assess_faults(
            "memory", "AddressSanitizer finds no memory fault", grading->memory, FAILURE_MEMORY);
    }

    for (int i = 0; i < assessment.count; i++) {
        struct criterion *criterion = &assessment.criteria[i];
        /* The obstacle is the only diagnosis, apart from a race, which may be its cause. */
        if (!assessment.marked && criterion->reason != FAILURE_RACE) {
            criterion->unjudged = "the program is not marked";
            criterion->reason = obstacle;
            criterion->example = example;
        }
        criterion->passed = criterion->reason == FAILURE_NONE && !criterion->unjudged;
        assessment.points += criterion->passed;
        assessment.out_of += !criterion->unjudged || !assessment.marked;
    }
    assessment.passed = assessment.points == assessment.out_of;
    return assessment;
}

int rank_program(const struct grading *grading)
{
    if (grading->threads.made == 0)
        return assess(grading).marked ? 1 : 0;
    return find_unread_case(grading) ? 2 : 3;
}

bool have_same_mark(const struct grading *a, const struct grading *b)
{
    struct assessment first = assess(a), second = assess(b);
    return first.marked == second.marked && first.points == second.points &&
           first.out_of == second.out_of;
}
