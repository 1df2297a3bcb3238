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

static struct criterion assess_threads(const struct thread_use *threads, int expected)
{
    enum failure_reason reason = FAILURE_NONE;
    if (!threads->seen)
        reason = FAILURE_THREADS_NOT_SEEN;
    else if (threads->made != expected)
        reason = FAILURE_THREAD_COUNT;
    else if (expected > 1 && threads->at_once == 1)
        reason = FAILURE_JOINS_ONE_BY_ONE;
    return (struct criterion){.name = "threads",
                              .summary = "the expected number, not joined one by one",
                              .passed = reason == FAILURE_NONE,
                              .reason = reason};
}

struct assessment assess(const struct grading *grading)
{
    struct assessment assessment = {.passed = true};
    const struct grade_case *common_failure = find_common_failure(&grading->list);
    for (enum case_kind kind = 0; kind < KIND_COUNT; kind++)
        assessment.criteria[assessment.count++] = assess_kind(&grading->list, kind, common_failure);
    if (grading->request->expected_threads != ANY_THREADS)
        assessment.criteria[assessment.count++] =
            assess_threads(&grading->threads, grading->request->expected_threads);
    for (int i = 0; i < assessment.count; i++)
        assessment.passed &= assessment.criteria[i].passed;
    return assessment;
}
