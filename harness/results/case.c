#include "harness/results/case.h"

#include <stdlib.h>
#include <string.h>

#include "generator/puzzle.h"
#include "harness/base/program.h"
#include "workloads/sudoku/batch.h"
#include "workloads/sudoku/repair.h"
#include "workloads/sudoku/solve.h"

static const char *const workload_names[] = {"check", "repair", "solve", "empty", NULL};
static const char *const kernel_names[] = {"vector", "scalar", NULL};
static const char *const schedule_names[] = {"static", "dynamic", NULL};
static const char *const wait_names[] = {"auto", "spin", "sleep", NULL};

const struct axis_info axes[AXIS_COUNT] = {
    {"workload", "workload", NULL, "what a run does (default check)", workload_names},
    {"size", "size", "N", "of the grids (default 9)", NULL, SUDOKU_MIN_SIZE, SUDOKU_MAX_SIZE, 9},
    {"invalid", "invalid", "K", "invalid entries in each grid (default 3)", NULL, 0,
     SUDOKU_MAX_SIZE *SUDOKU_MAX_SIZE, 3},
    {"cancel", "cancel", NULL, "whom a worker may cancel (default boxes)", cancel_policy_names,
     .fallback = CANCEL_BOXES},
    {"permits", "permits", "P", "repair workers that may act at once (default 2)", NULL, 1,
     MAX_THREADS, DEFAULT_PERMITS},
    {"solver", "solver", NULL, "for solve (default auto)", solver_names},
    {"difficulty", "difficulty", NULL, "of the puzzles (default medium)", difficulty_names,
     .fallback = DIFFICULTY_MEDIUM},
    {"batch", "batch", "GRIDS", "whole grids that one run checks or solves (default 1)", NULL, 1,
     100000000, 1},
    {"kernel", "kernel", NULL, "what checks a batch (default vector)", kernel_names},
    {"tasks", "tasks", "T", "tasks of the empty workload (default 3N)", NULL, 1, 10000000, DEPENDS},
    {"grain", "grain_ns", "NS", "CPU work added to each region or task (default 0)", NULL, 0,
     1000000000},
    {"threads", "threads", "T", "for strategies that take a number (default: all CPUs)", NULL, 1,
     MAX_THREADS, DEPENDS, true},
    {"pin", "pin", NULL, "where workers run (default spread)", pin_policy_names,
     .of_workers = true},
    {"schedule", "schedule", NULL, "how tasks are shared (default static; dynamic for solve)",
     schedule_names, .fallback = DEPENDS, .of_workers = true},
    {"wait", "wait", NULL, "how idle workers of omp and pool wait (default auto)", wait_names,
     .of_workers = true},
    {"gap", "gap_us", "US", "idle time before each run, untimed (default 0)", NULL, 0, 60000000},
};

int axis_default(const struct bench_case *asked, enum axis axis)
{
    if (axis == AXIS_TASKS)
        return 3 * asked->axis[AXIS_SIZE];
    if (axis == AXIS_SCHEDULE)
        return asked->axis[AXIS_WORKLOAD] == WORKLOAD_SOLVE ? SCHEDULE_DYNAMIC : SCHEDULE_STATIC;
    return axes[axis].fallback;
}

bool case_has_default(const struct bench_case *asked, enum axis axis)
{
    if (axis == AXIS_THREADS)
        return asked->default_threads;
    return asked->axis[axis] == NOT_APPLICABLE || asked->axis[axis] == axis_default(asked, axis);
}

struct phrase axis_phrase(enum axis axis, int value)
{
    if (value == NOT_APPLICABLE)
        return phrase("%s", "");
    return axes[axis].choices ? phrase("%s", axes[axis].choices[value]) : phrase("%d", value);
}

bool case_same_work(const struct bench_case *a, const struct bench_case *b)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (!axes[axis].of_workers && a->axis[axis] != b->axis[axis])
            return false;
    return strcmp(a->input, b->input) == 0;
}

bool case_equal(const struct bench_case *a, const struct bench_case *b)
{
    return memcmp(a->axis, b->axis, sizeof a->axis) == 0 && strcmp(a->input, b->input) == 0 &&
           strcmp(a->strategy, b->strategy) == 0;
}

/* Frees `text`, and returns it with more at its end. */
static char *extend(char *text, const char *joint, const char *more)
{
    char safe[sizeof(struct bench_case) * 4];
    escape_text(safe, sizeof safe, more);
    char *longer = must_format("%s%s%s", text ? text : "", joint, safe);
    free(text);
    return longer;
}

static struct phrase setting(const struct bench_case *asked, enum axis axis)
{
    int value = asked->axis[axis];
    switch (axis) {
    case AXIS_SIZE:
        return phrase("%dx%d", value, value);
    case AXIS_INVALID:
        return value ? phrase("%d invalid", value) : phrase("valid");
    case AXIS_GRAIN:
    case AXIS_GAP:
        return phrase("%s %s", axes[axis].option,
                      duration_phrase(axis == AXIS_GAP ? value * 1e3 : value).text);
    default:
        return phrase("%s=%s", axes[axis].option, axis_phrase(axis, value).text);
    }
}

char *case_title(const struct bench_case *asked)
{
    char *title = extend(NULL, "", workload_names[asked->axis[AXIS_WORKLOAD]]);
    for (enum axis axis = AXIS_SIZE; axis < AXIS_COUNT; axis++) {
        bool always = axis <= AXIS_DIFFICULTY || axis == AXIS_TASKS;
        if (!axes[axis].of_workers && asked->axis[axis] != NOT_APPLICABLE &&
            (always || !case_has_default(asked, axis)))
            title = extend(title, ", ", setting(asked, axis).text);
    }
    return *asked->input && strcmp(asked->input, DEFAULT_ERRORS) != 0
               ? extend(title, ", ", asked->input)
               : title;
}

char *case_label(const struct bench_case *asked)
{
    char *label = extend(NULL, "", asked->strategy);
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        if (axes[axis].of_workers && !case_has_default(asked, axis))
            label = extend(label, " ", setting(asked, axis).text);
    return label;
}

char *case_name(const struct bench_case *asked)
{
    char *name = extend(NULL, "", workload_names[asked->axis[AXIS_WORKLOAD]]);
    name = extend(name, "/", asked->strategy);
    for (enum axis axis = AXIS_SIZE; axis < AXIS_COUNT; axis++)
        if (asked->axis[axis] != NOT_APPLICABLE)
            name = extend(
                name, "/",
                phrase("%s:%s", axes[axis].column, axis_phrase(axis, asked->axis[axis]).text).text);
    return *asked->input ? extend(name, "/input:", asked->input) : name;
}
