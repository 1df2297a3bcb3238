#include "grader/grading.h"

#include <math.h>
#include <stdlib.h>

#include "grader/folder.h"
#include "harness/base/program.h"

/* The exit statuses of a shell, env or the dynamic loader that could not start a program. */
enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

/* What is needed only while the cases run. */
struct runner {
    struct folder_plan plan;
    struct supervisor supervisor;
    struct probe probe;
    struct sudoku_random random; /* seeds the delays */
    int64_t *times_ns;
    size_t time_count;
};

/* The delays are ours, so they do not count against the program's time. */
static double time_limit(const struct grade_request *request, enum delay delay)
{
    return request->timeout > 0 && delay != DELAY_NONE
               ? request->timeout + 2e-9 * (double)JOIN_WAIT_NS
               : request->timeout;
}

static int run_case(struct grading *grading, struct runner *runner, struct grade_case *item)
{
    const struct grade_request *request = grading->request;
    char *folder = NULL;
    struct run run = {0};
    probe_reset(&runner->probe, item->delay, sudoku_random_next(&runner->random));
    int status = folder_enter(&runner->plan, &item->grid, &folder);
    if (!status)
        status = supervisor_run(&runner->supervisor, runner->plan.argv, GRID_FILE,
                                time_limit(request, item->delay), &run);
    folder_remove(folder);
    if (status)
        return status;

    item->answer = answer_of_run(&request->rules, &run);
    bool exited = item->answer.end == RUN_EXITED;
    if (item == grading->list.cases && exited &&
        (run.code == STATUS_NOT_EXECUTABLE || run.code == STATUS_NOT_FOUND))
        return fail(EXIT_USAGE, "cannot run %s (exit status %d): %s", request->command[0], run.code,
                    item->answer.lines[0]);
    probe_collect(&runner->probe, exited && !item->invalid_units, &grading->threads);
    grading->hangs += run.end != RUN_EXITED && run.end != RUN_SIGNALLED;
    if (exited && item->delay == DELAY_NONE) {
        runner->times_ns = must_grow(runner->times_ns, runner->time_count, sizeof(int64_t));
        runner->times_ns[runner->time_count++] = run.ns;
    }
    return 0;
}

static int run_cases(struct grading *grading, struct runner *runner)
{
    struct case_list *list = &grading->list;
    int status = 0, done = 0;
    for (enum case_kind kind = 0; kind < KIND_COUNT && done == list->count; kind++) {
        cases_add(list, kind, grading->request->seed);
        while (done < list->count && !status && grading->hangs < MOST_HANGS)
            status = run_case(grading, runner, &list->cases[done++]);
    }
    cases_drop(list, done);
    return status;
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static double median_of(int64_t *times, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(times, count, sizeof *times, compare_times);
    int64_t middle_two = times[(count - 1) / 2] + times[count / 2];
    return (double)middle_two / 2;
}

int grading_run(struct grading *grading, const struct grade_request *request)
{
    *grading = (struct grading){.request = request,
                                .list = {.one_digit_values = request->layout == FORMAT_LINE}};
    struct runner runner = {.random = {.state = request->seed}};
    int status =
        folder_plan_make(&runner.plan, request->command, request->extra_file, request->layout);
    if (status)
        return status;
    status = supervisor_start(&runner.supervisor);
    if (!status) {
        status = probe_open(&runner.probe);
        if (!status) {
            status = run_cases(grading, &runner);
            probe_close(&runner.probe);
        }
        supervisor_stop(&runner.supervisor);
    }
    grading->median_ns = median_of(runner.times_ns, runner.time_count);
    free(runner.times_ns);
    folder_plan_free(&runner.plan);
    return status;
}

void grading_free(struct grading *grading)
{
    cases_drop(&grading->list, 0);
}
