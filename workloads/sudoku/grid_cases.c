/* Describes the four workloads on grids, which run in grid_runners.c. */
#include "workloads/sudoku/grid_cases.h"

#include "generator/puzzle.h"
#include "libsudoku/verdict.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/repair.h"
#include "workloads/sudoku/shape.h"
#include "workloads/sudoku/solve.h"

/* A case has this as its `input` when its grids are generated with the default kinds of error. */
#define DEFAULT_ERRORS "swap+range+digit"

static struct phrase size_phrase(int size)
{
    return phrase("%dx%d", size, size);
}

const struct axis size_axis = {
    .id = AXIS_SIZE,
    .option = "size",
    .column = "size",
    .value = "N",
    .help = "cells on each side of a grid (default 9)",
    .least = SUDOKU_MIN_SIZE,
    .most = SUDOKU_MAX_SIZE,
    .label = "grid size N (cells a side)",
    .fallback = 9,
    .always_in_title = true,
    .word = size_phrase,
};

static struct phrase invalid_phrase(int count)
{
    return count ? phrase("%d invalid", count) : phrase("valid");
}

const struct axis invalid_axis = {
    .id = AXIS_INVALID,
    .option = "invalid",
    .column = "invalid",
    .value = "K",
    .help = "invalid entries in each grid (default 3)",
    .most = SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE,
    .label = "invalid entries (cells)",
    .fallback = 3,
    .always_in_title = true,
    .word = invalid_phrase,
};

const struct axis cancel_axis = {
    .id = AXIS_CANCEL,
    .option = "cancel",
    .column = "cancel",
    .help = "which tasks a worker may cancel once it finds an error (default boxes)",
    .choices = cancel_policy_names,
    .fallback = CANCEL_BOXES,
    .always_in_title = true,
};

const struct axis difficulty_axis = {
    .id = AXIS_DIFFICULTY,
    .option = "difficulty",
    .column = "difficulty",
    .help = "how hard the generated puzzles are (default medium)",
    .choices = difficulty_names,
    .fallback = DIFFICULTY_MEDIUM,
    .always_in_title = true,
};

const struct axis batch_axis = {
    .id = AXIS_BATCH,
    .option = "batch",
    .column = "batch",
    .value = "GRIDS",
    .help = "whole grids that one run checks or solves (default 1)",
    .least = 1,
    .most = 100000000,
    .label = "batch (grids a run)",
    .fallback = 1,
};

static const struct axis kernel_axis = {
    .id = AXIS_KERNEL,
    .option = "kernel",
    .column = "kernel",
    .help = "what checks a batch (default vector)",
    .choices =
        (const char *const[]){
            [SUDOKU_KERNEL_VECTOR] = "vector", [SUDOKU_KERNEL_SCALAR] = "scalar", NULL},
    .fallback = SUDOKU_KERNEL_VECTOR,
};

static const struct axis permits_axis = {
    .id = AXIS_PERMITS,
    .option = "permits",
    .column = "permits",
    .value = "P",
    .help = "repair workers that may act at once (default 2)",
    .least = 1,
    .most = MAX_THREADS,
    .label = "workers that may act at once",
    .fallback = DEFAULT_PERMITS,
    .always_in_title = true,
};

const struct axis solver_axis = {
    .id = AXIS_SOLVER,
    .option = "solver",
    .column = "solver",
    .help = "the solver that the solve workload uses (default auto)",
    .choices = solver_names,
    .fallback = SUDOKU_SOLVER_AUTO,
    .always_in_title = true,
    .missing = solver_missing,
};

struct task_counts grid_case_tasks(const struct bench_case *asked, int most)
{
    return grid_tasks((struct sudoku_shape){.size = case_get(asked, &size_axis)}, most);
}

/* Returns the nanoseconds of work that --grain adds to a run that checks `grids` grids. */
static double grid_case_grain_ns(const struct bench_case *asked, double grids)
{
    return grids * 3 * case_get(asked, &size_axis) * case_get(asked, &grain_axis);
}

static bool check_accepts(const struct bench_case *asked)
{
    return case_get(asked, &batch_axis) == 1;
}

static struct needs check_needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = grid_case_tasks(asked, 3 * case_get(asked, &size_axis)),
                          .ends_early = case_get(asked, &cancel_axis) == CANCEL_ALL,
                          .added_ns = grid_case_grain_ns(asked, 1)};
}

const struct workload check_workload = {
    .name = "check",
    .accepts = check_accepts,
    .axes = {&size_axis, &invalid_axis, &cancel_axis, &batch_axis, &grain_axis},
    .metrics = {&cancelled_metric},
    .options = &grid_options,
    .usual_input = DEFAULT_ERRORS,
    .runner = RUNNER_CHECK,
    .add_cases = grid_add_cases,
    .needs = check_needs,
};

static bool batch_accepts(const struct bench_case *asked)
{
    return case_get(asked, &batch_axis) > 1;
}

static struct needs batch_needs(const struct bench_case *asked)
{
    int grids = case_get(asked, &batch_axis);
    return (struct needs){.tasks = grid_case_tasks(asked, grids),
                          .added_ns = grid_case_grain_ns(asked, grids)};
}

const struct workload batch_workload = {
    .name = "check",
    .accepts = batch_accepts,
    .axes = {&size_axis, &invalid_axis, &batch_axis, &kernel_axis, &grain_axis},
    .metrics = {&cancelled_metric},
    .options = &grid_options,
    .usual_input = DEFAULT_ERRORS,
    .runner = RUNNER_BATCH,
    .add_cases = grid_add_cases,
    .needs = batch_needs,
};

static const struct metric plan_metric = {.column = "plan_ns", .in_runs = true, .in_summary = true};
static const struct metric apply_metric = {
    .column = "apply_ns", .in_runs = true, .in_summary = true};

static struct needs repair_needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = grid_case_tasks(asked, 3 * case_get(asked, &size_axis)),
                          .ends_early = case_get(asked, &cancel_axis) == CANCEL_ALL,
                          .added_ns = grid_case_grain_ns(asked, 2),
                          .time_limits = 1};
}

static struct phrase repair_note(const struct summary *summary)
{
    return phrase("plan %s, apply %s", duration_phrase(summary->of_runs[REPAIR_PLAN_NS]).text,
                  duration_phrase(summary->of_runs[REPAIR_APPLY_NS]).text);
}

const struct workload repair_workload = {
    .name = "repair",
    .axes = {&size_axis, &invalid_axis, &cancel_axis, &permits_axis, &grain_axis},
    .metrics = {[CANCELLED_TASKS] = &cancelled_metric,
                [REPAIR_PLAN_NS] = &plan_metric,
                [REPAIR_APPLY_NS] = &apply_metric},
    .options = &grid_options,
    .usual_input = DEFAULT_ERRORS,
    .runner = RUNNER_REPAIR,
    .add_cases = grid_add_cases,
    .needs = repair_needs,
    .note = repair_note,
};

static const struct metric guesses_metric = {
    .column = "guesses", .in_runs = true, .in_summary = true, .counts_work = true};
static const struct metric alone_metric = {
    .column = "alone", .reduction = REDUCE_MEAN, .in_summary = true};

static struct needs solve_needs(const struct bench_case *asked)
{
    int puzzles = case_get(asked, &batch_axis);
    return (struct needs){.tasks = grid_case_tasks(asked, puzzles > 1 ? puzzles : MAX_THREADS),
                          .stack_size = SOLVER_STACK,
                          .ends_early = true,
                          .time_limits = puzzles};
}

static struct phrase solve_note(const struct summary *summary)
{
    double guesses = summary->of_runs[SOLVE_GUESSES], alone = summary->of_runs[SOLVE_ALONE];
    if (alone > 0)
        return phrase("%.0f guesses; %.0f%% of runs were too quick to use the workers", guesses,
                      100 * alone);
    return isfinite(guesses) ? phrase("%.0f guess%s", guesses, guesses == 1 ? "" : "es")
                             : (struct phrase){""};
}

const struct workload solve_workload = {
    .name = "solve",
    .axes = {&size_axis, &solver_axis, &difficulty_axis, &batch_axis},
    .metrics = {[CANCELLED_TASKS] = &cancelled_metric,
                [SOLVE_GUESSES] = &guesses_metric,
                [SOLVE_ALONE] = &alone_metric},
    .options = &grid_options,
    .timeout = DEFAULT_SOLVE_SECONDS,
    .uneven = true,
    .runner = RUNNER_SOLVE,
    .add_cases = grid_add_cases,
    .needs = solve_needs,
    .note = solve_note,
};
