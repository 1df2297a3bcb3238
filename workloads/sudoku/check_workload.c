/* --workload=check with one grid a run, as the benchmark measures it. */
#include <errno.h>
#include <stdlib.h>

#include "harness/sweep.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/reference.h"

struct instance {
    struct check *check;
    struct sudoku_grid grid;
    struct grid_set set;
};

static bool accepts(const struct bench_case *asked)
{
    return case_get(asked, &batch_axis) == 1;
}

static struct needs needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = grid_case_tasks(asked, 3 * case_get(asked, &size_axis)),
                          .ends_early = case_get(asked, &cancel_axis) == CANCEL_ALL,
                          .added_ns = grid_case_grain_ns(asked, 1)};
}

static void close_instance(void *instance)
{
    struct instance *it = instance;
    check_free(it->check);
    sudoku_grid_free(&it->grid);
    free(it);
}

static int open_instance(struct trial_setup *setup, void **instance)
{
    struct instance *it = *instance = calloc(1, sizeof *it);
    if (!it)
        return ENOMEM;
    const struct check_options options = {
        .cancel = (enum cancel_policy)case_get(setup->asked, &cancel_axis),
        .grain_steps = grain_steps(setup)};
    it->set = grid_set_view(setup->input);
    it->check = check_new(setup->team, it->set.shape, &options);
    if (it->check && sudoku_grid_blank(&it->grid, it->set.shape) == SUDOKU_OK)
        return 0;
    close_instance(it);
    return ENOMEM;
}

static void load(void *instance, size_t run)
{
    struct instance *it = instance;
    grid_set_get(&it->set, run, &it->grid);
}

static int run(void *instance)
{
    struct instance *it = instance;
    return check_run(it->check, &it->grid);
}

static const char *verify(void *instance, struct sample *sample)
{
    const struct instance *it = instance;
    sample->metrics[0] = work_count_cancellations(&it->check->work);
    return reference_judge_check(it->check);
}

static const struct sweep sweeps[] = {
    {
        .name = "checking one 9x9 grid with 3 invalid entries",
        .workload = &check_workload,
        .who = WHO_ALL,
        .question = QUESTION_COST,
        .role = ROLE_LEADS,
        .has_table = true,
        .figures =
            {{
                 .name = "time",
                 .title = "Time to check one 9x9 grid with 3 invalid entries",
                 .caption = "Each dot is a median, and its bar the 95% interval. The scale is "
                            "logarithmic: each labelled step is ten times slower.",
                 .form = FORM_ROWS,
             },
             {
                 .name = "first-run",
                 .title = "The first run in a new process, with the strategy's start-up",
                 .caption =
                     "This is all that counts for a program that does one small job and exits.",
                 .form = FORM_ROWS,
                 .measure = MEASURE_FIRST,
             },
             {
                 .name = "distribution",
                 .title = "Distribution of runs: one 9x9 grid with 3 invalid entries",
                 .caption =
                     "Each line shows what share of runs took at most a given time. A steep line "
                     "is a steady strategy; a long top is a tail of slow runs.",
                 .form = FORM_SPREAD,
             }},
    },
    {
        .name = "one valid grid",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}},
        .along = {&gap_axis, {VALUES(0, 10000)}},

        .for_breakeven = true,
        .question = QUESTION_CONDITIONS,
        .role = ROLE_LEADS,
        .figures = {{
            .name = "cold",
            .title = "Hot and cold: one valid grid, back to back or after an idle gap",
            .caption = "After a gap, sleeping workers must be woken and caches refilled. A pool "
                       "that stays fast has spent the gap spinning.",
            .form = FORM_ROWS,
        }},
    },
    {
        .name = "one valid grid with work added to each of its 27 regions",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}},
        .along = {&grain_axis,
                  {VALUES(32, 512, 4096, 131072),
                   VALUES(4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144)}},
        .for_breakeven = true,
        .ladder_from = 4,
        .ladder_to = 1 << 20,
        .crossings =
            {{
                 .name = "grain_ns",
                 .title = "Grain from which it beats seq, in work for each of a grid's 27 regions",
                 .measure = MEASURE_SPEEDUP,
                 .level = 1,
             },
             {
                 .name = "metg_ns",
                 .title = "METG: the least time x CPUs / tasks that keeps 50% parallel efficiency",
                 .measure = MEASURE_EFFICIENCY,
                 .level = 0.5,
             }},
        .who = WHO_ALL,
        .question = QUESTION_SIZE,
        .role = ROLE_LEADS,
        .figures =
            {{
                 .name = "grain-speedup",
                 .title = "Speed-up against grain: work added to each of a valid grid's 27 regions",
                 .caption = "Above the dashed line a strategy beats seq. A ring marks the grain "
                            "from which it does.",
                 .measure = MEASURE_SPEEDUP,
                 .level = 1,
             },
             {
                 .name = "efficiency",
                 .title = "Parallel efficiency against grain, on one valid 9x9 grid",
                 .caption =
                     "Efficiency is the speed-up for each CPU used. A ring marks the smallest "
                     "grain that keeps half.",
                 .measure = MEASURE_EFFICIENCY,
                 .level = 0.5,
             }},
    },
    {
        .name = "one grid of each size",
        .workload = &check_workload,
        .along = {&size_axis, {VALUES(4, 9, 64), VALUES(4, 9, 16, 25, 36, 64, 100, 225)}},
        .question = QUESTION_SIZE,
        .figures = {{
            .name = "size",
            .title = "Time to check one grid, against its size",
            .caption =
                "The work grows with the square of the size, and the threads of spec and "
                "unit only in step with it. Where a line falls below that of seq, threads pay.",
        }},
    },
    {
        .name = "one grid under each way of pinning",
        .workload = &check_workload,
        .along = {&pin_axis},
        .question = QUESTION_COST,
        .figures = {{
            .name = "pinning",
            .title = "The effect of pinning: one 9x9 grid with 3 invalid entries",
            .caption = "Compare the rows of one colour. Spread and compact differ only where CPUs "
                       "share cores or caches unevenly; with none, the scheduler decides.",
            .form = FORM_ROWS,
        }},
    },
    {
        .name = "one invalid grid under each way of cancelling",
        .workload = &check_workload,
        .fixed = {{&grain_axis, 20000}},
        .along = {&cancel_axis},
        .question = QUESTION_WHERE,
        .figures = {{
            .name = "cancellation",
            .title = "What cancellation saves: 3 invalid entries, 20 us of work a region",
            .caption =
                "With all, the first finding ends the run, and the rest of the work is saved. "
                "With boxes, every region is still checked, so it saves nothing.",
            .form = FORM_ROWS,
        }},
    },
    {
        .name = "one valid grid with 4 us of work in each region",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}, {&grain_axis, 4096}},
        .explained = true,
        .question = QUESTION_WHERE,
        .role = ROLE_LEADS,
        .timelines = true,
        .figures = {{
            .name = "shares",
            .title = "Where the CPUs' time goes: one valid grid with 4 us of work in each region",
            .caption = SHARES_CAPTION,
            .form = FORM_SHARES,
        }},
    },
    {
        .name = "one valid grid with 4 us of work in each region",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}, {&grain_axis, 4096}},
        .along = {&busy_axis, {VALUES(0, 1)}},
        .question = QUESTION_CONDITIONS,
        .role = ROLE_ANSWERS,
        .figures = {{
            .name = "busy",
            .title = "Beside a busy process: one valid grid with 4 us of work in each region",
            .caption = "These are means, since a median hides the runs that wait for a worker "
                       "which has lost its CPU.",
            .form = FORM_ROWS,
            .measure = MEASURE_MEAN,
        }},
    },
    {0},
};

const struct workload check_workload = {
    .name = "check",
    .accepts = accepts,
    .axes = {&size_axis, &invalid_axis, &cancel_axis, &batch_axis, &grain_axis},
    .metrics = {&cancelled_metric},
    .options = &grid_options,
    .sweeps = sweeps,
    .usual_input = DEFAULT_ERRORS,
    .repeats = true,
    .reruns = true,
    .add_cases = grid_add_cases,
    .needs = needs,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
};
