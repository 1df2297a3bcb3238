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
                                                         : test->answer.end == PROCESS_EXITED;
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

static struct criterion assess_kind(const struct case_list *list, enum case_kind kind,
                                    const struct grade_case *common_failure)
{
    struct criterion criterion = {.name = kind_name(kind), .summary = kind_summary(kind)};
    for (int i = 0; i < list->count; i++) {
        criterion.cases += list->cases[i].kind == kind;
        criterion.right += list->cases[i].kind == kind && case_passed(&list->cases[i]);
    }
    criterion.example = common_failure ? common_failure : cases_find(list, kind, false);
    if (criterion.example)
        criterion.reason = common_failure ? FAILURE_SAME_RESULT : FAILURE_WRONG_RESULT;
    criterion.passed = criterion.cases > 0 && criterion.reason == FAILURE_NONE;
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
    if (!threads->seen)
        reason = FAILURE_THREADS_NOT_SEEN;
    else if (threads->interpreted)
        reason = FAILURE_NONE;
    else if (!makes_expected_number(threads, expected))
        reason = FAILURE_THREAD_COUNT;
    else if (threads->made > 1 && threads->at_once == 1)
        reason = FAILURE_JOINS_ONE_BY_ONE;
    else if (threads->made_on_valid > 1 && 2 * threads->joined_as_made > threads->made_on_valid)
        reason = FAILURE_JOINS_MOST_AS_MADE;
    return (struct criterion){.name = "threads",
                              .summary = "the expected number, not joined one by one",
                              .passed = reason == FAILURE_NONE,
                              .unjudged = threads->interpreted,
                              .reason = reason};
}

static struct criterion assess_races(const struct grading *grading)
{
    return (struct criterion){.name = "races",
                              .summary = "ThreadSanitizer finds no data race",
                              .passed = grading->races_tried && !grading->race,
                              .unjudged = grading->races_unjudged != NULL,
                              .reason = grading->race ? FAILURE_RACE : FAILURE_NONE};
}

struct assessment assess(const struct grading *grading)
{
    const struct grade_request *request = grading->request;
    const struct grade_case *common_failure = find_common_failure(&grading->list);
    struct assessment assessment = {.same_result = common_failure};
    for (enum case_kind kind = 0; kind < KIND_COUNT; kind++)
        assessment.criteria[assessment.count++] = assess_kind(&grading->list, kind, common_failure);
    if (request->expected_threads.count > 0)
        assessment.criteria[assessment.count++] =
            assess_threads(&grading->threads, &request->expected_threads);
    if (request->build)
        assessment.criteria[assessment.count++] = assess_races(grading);

    /* If the program was not built or did not read its grids, that is the only diagnosis. */
    const struct grade_case *unread = find_unread_case(grading);
    for (int i = 0; i < assessment.count; i++) {
        struct criterion *criterion = &assessment.criteria[i];
        if (grading->build_error || (unread && (i < KIND_COUNT || !criterion->passed))) {
            criterion->passed = false;
            criterion->reason = unread ? FAILURE_GRID_NOT_READ : FAILURE_NOT_BUILT;
            criterion->example = unread;
        }
        /* A program that always crashes or hangs may never have come to make its threads. */
        if (criterion->reason == FAILURE_THREAD_COUNT && common_failure &&
            common_failure->answer.end != PROCESS_EXITED) {
            criterion->reason = FAILURE_SAME_RESULT;
            criterion->example = common_failure;
        }
        assessment.points += criterion->passed;
    }
    assessment.passed = assessment.points == assessment.count;
    return assessment;
}

static bool is_threaded_validator(const struct grading *grading)
{
    return grading->threads.made > 0 && !find_unread_case(grading) &&
           !find_common_failure(&grading->list);
}

bool is_better(const struct grading *a, const struct grading *b)
{
    if (is_threaded_validator(a) != is_threaded_validator(b))
        return is_threaded_validator(a);
    return assess(a).points > assess(b).points;
}
