#include "workloads/sudoku/repair.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "support/clock.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/reference.h"

static bool is_past(void *deadline)
{
    return now_ns() >= *(const int64_t *)deadline;
}

static int make_plan(struct repair *repair)
{
    const struct sudoku_grid *input = repair->input;
    if (repair->check->valid) {
        memcpy(repair->target, input->cells, (size_t)sudoku_cell_count(input->shape));
        repair->plan = (struct sudoku_plan){.changes = 0, .minimal = true};
        return 0;
    }
    int64_t deadline = deadline_after(repair->timeout);
    enum sudoku_status status =
        sudoku_nearest(input->shape, input->cells, 0, (struct sudoku_stop){is_past, &deadline},
                       repair->target, &repair->plan);
    return status == SUDOKU_OK ? 0 : ENOMEM;
}

int repair_run(struct repair *repair, const struct sudoku_grid *input)
{
    repair->input = input;
    int error = check_run(repair->check, input);
    if (error)
        return error;

    int64_t start = now_ns();
    error = make_plan(repair);
    int64_t planned = now_ns();
    struct trace *trace = repair->check->work.team->trace;
    if (trace)
        trace_add_main(trace, SPAN_PLAN, -1, start);
    if (!error)
        error = apply_run(repair->apply, input, repair->target);
    repair->plan_ns = planned - start;
    repair->apply_ns = now_ns() - planned;

    if (error || repair->plan.changes == 0)
        return error;
    error = check_run(repair->check, &repair->apply->grid);
    return !error && !repair->check->valid ? EPROTO : error;
}

struct repair *repair_new(struct team *team, struct sudoku_shape shape,
                          const struct repair_options *options)
{
    struct repair *repair = calloc(1, sizeof *repair + (size_t)sudoku_cell_count(shape));
    if (!repair)
        return NULL;
    repair->timeout = options->timeout;
    repair->check = check_new(team, shape, &options->check);
    repair->apply = apply_new(team, shape, options->permits, options->check.cancel != CANCEL_NONE);
    if (repair->check && repair->apply)
        return repair;
    repair_free(repair);
    return NULL;
}

void repair_free(struct repair *repair)
{
    if (repair) {
        check_free(repair->check);
        apply_free(repair->apply);
        free(repair);
    }
}

/* The rest of this file is the benchmark's workload for --workload=repair. */

static const struct axis permits_axis = {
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

/* These are the indexes of the workload's metrics in a sample. */
enum { CANCELLED, PLAN, APPLY };
static const struct metric plan_metric = {.column = "plan_ns", .in_runs = true, .in_summary = true};
static const struct metric apply_metric = {
    .column = "apply_ns", .in_runs = true, .in_summary = true};

struct instance {
    struct repair *repair;
    const struct trial_setup *setup;
    struct sudoku_grid grid;
    struct grid_set set;
};

static struct needs needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = grid_case_tasks(asked, 3 * case_get(asked, &size_axis)),
                          .ends_early = case_get(asked, &cancel_axis) == CANCEL_ALL,
                          .added_ns = grid_case_grain_ns(asked, 2),
                          .time_limits = 1};
}

static void close_instance(void *context)
{
    struct instance *instance = context;
    repair_free(instance->repair);
    sudoku_grid_free(&instance->grid);
    free(instance);
}

static int open_instance(struct trial_setup *setup, void **context)
{
    struct instance *instance = *context = malloc(sizeof *instance);
    if (!instance)
        return ENOMEM;
    const struct repair_options options = {
        .check = {.cancel = (enum cancel_policy)case_get(setup->asked, &cancel_axis),
                  .grain_steps = grain_steps(setup)},
        .permits = case_get(setup->asked, &permits_axis)};
    *instance = (struct instance){.setup = setup, .set = grid_set_view(setup->input)};
    instance->repair = repair_new(setup->team, instance->set.shape, &options);
    if (instance->repair && sudoku_grid_blank(&instance->grid, instance->set.shape) == SUDOKU_OK)
        return 0;
    close_instance(instance);
    return ENOMEM;
}

static void load(void *context, size_t run)
{
    struct instance *instance = context;
    grid_set_get(&instance->set, run, &instance->grid);
    instance->repair->timeout = instance->setup->timeout;
}

static int run(void *context)
{
    struct instance *instance = context;
    return repair_run(instance->repair, &instance->grid);
}

static const char *verify(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    const struct repair *repair = instance->repair;
    const struct bench_case *asked = instance->setup->asked;
    sample->metrics[CANCELLED] = work_count_cancellations(&repair->apply->work);
    sample->metrics[PLAN] = repair->plan.minimal ? (double)repair->plan_ns : NAN;
    sample->metrics[APPLY] = (double)repair->apply_ns;
    sample->outcome = repair->plan.minimal ? OUTCOME_OK : OUTCOME_TIMEOUT;
    /* A generated grid can be repaired by undoing its errors. For a user's grid, no better limit is
     * known than changing every cell. */
    return reference_judge_repair(repair, case_has(asked, &invalid_axis)
                                              ? case_get(asked, &invalid_axis)
                                              : sudoku_cell_count(instance->set.shape));
}

static struct phrase note(const struct summary *summary)
{
    return phrase("plan %s, apply %s", duration_phrase(summary->of_runs[PLAN]).text,
                  duration_phrase(summary->of_runs[APPLY]).text);
}

const struct workload repair_workload = {
    .name = "repair",
    .axes = {&size_axis, &invalid_axis, &cancel_axis, &permits_axis, &grain_axis},
    .metrics = {[CANCELLED] = &cancelled_metric, [PLAN] = &plan_metric, [APPLY] = &apply_metric},
    .options = &grid_options,
    .usual_input = DEFAULT_ERRORS,
    .add_cases = grid_add_search_cases,
    .needs = needs,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
    .note = note,
};
