/* Adapts a user's loop to the harness's own interface, so that the public one can stay small. */
#include <errno.h>
#include <string.h>

#include "harness/sweep.h"
#include "workloads/axes.h"
#include "workloads/loop/cases.h"
#include "workloads/registry.h"
#include "workloads/task_log.h"

/* What a thread gets by default on Linux, and so what the user's code may count on. */
enum { LOOP_STACK = 8 << 20 };

struct instance {
    struct work work;
    struct bench_loop loop;
    void *state;
    int items;
    struct task_log log;
    struct bench_loop_setup setup;
    long params[MOST_PARAMS];
    struct arena arena;
};

static int run_range(struct job *job, int task, int worker)
{
    const struct instance *it = (const struct instance *)job;
    if (task_log_add(&it->log, task, worker) && (unsigned)task < (unsigned)job->tasks)
        it->loop.run(it->state, (size_t)range_start(it->items, job->tasks, task),
                     (size_t)range_start(it->items, job->tasks, task + 1), worker);
    return 1;
}

static void *alloc(const struct bench_loop_setup *setup, size_t bytes)
{
    struct instance *it =
        (struct instance *)((const char *)setup - offsetof(struct instance, setup));
    return arena_alloc(&it->arena, bytes, 1);
}

static int open_loop(struct instance *it, struct trial_setup *setup)
{
    if (!loop_load(&it->loop, setup->asked->workload_name, setup->why, sizeof setup->why))
        return ENOEXEC;
    it->items = case_get(setup->asked, &items_axis);
    int tasks = team_even_ranges(setup->team, it->items);
    work_init(&it->work, setup->team, &it->arena, tasks, run_range);
    work_arrange(&it->work, (struct work_rules){.tasks = tasks, .first_cancellable = tasks});
    it->log = task_log_new(setup->team, &it->arena);
    if (it->arena.failed)
        return ENOMEM;
    it->log.workers = team_ranges(setup->team, it->items, 1);
    loop_read_params(setup->asked, it->params);
    it->setup = (struct bench_loop_setup){.items = (size_t)it->items,
                                          .workers = it->log.workers,
                                          .seed = setup->seed,
                                          .params = it->params,
                                          .alloc = alloc};
    int error = it->loop.open(&it->setup, &it->state);
    if (error)
        snprintf(setup->why, sizeof setup->why, "the loop's `open` failed: %s", strerror(error));
    return error;
}

static int open_instance(struct trial_setup *setup, void **instance)
{
    struct arena arena = team_arena(setup->team);
    struct instance *it = *instance = arena_alloc(&arena, 1, sizeof *it);
    if (!it)
        return ENOMEM;
    it->arena = arena;
    int error = open_loop(it, setup);
    if (error)
        arena_free(it->arena);
    return error;
}

static void load(void *instance, size_t run)
{
    const struct instance *it = instance;
    (void)run;
    if (it->loop.reset)
        it->loop.reset(it->state);
}

static int run(void *instance)
{
    return work_run(&((struct instance *)instance)->work);
}

static const char *verify(void *instance, struct sample *sample)
{
    const struct instance *it = instance;
    (void)sample;
    const char *fault = task_log_verify(&it->log, it->work.job.tasks, 1);
    return fault ? fault : it->loop.verify(it->state);
}

static void close_instance(void *instance)
{
    const struct instance *it = instance;
    if (it->loop.close)
        it->loop.close(it->state);
    arena_free(it->arena);
}

static struct needs needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = item_tasks(case_get(asked, &items_axis)),
                          .stack_size = LOOP_STACK};
}

static const struct sweep sweeps[] = {
    {
        .name = "your loop",
        .workload = &loop_workload,
        .along = {&items_axis},
        .who = WHO_NO_SUITE,
        .question = QUESTION_SIZE,
        .role = ROLE_ANSWERS,
        .for_breakeven = true,
        .ladder_from = 2,
        .ladder_to = 1 << 27,
        .crossings = {{
            .name = "items",
            .title = "Items from which it beats seq",
            .measure = MEASURE_SPEEDUP,
            .level = 1,
            .unit = "items",
        }},
    },
    {0},
};

const struct workload loop_workload = {
    .axes = {&items_axis},
    .options = &loop_options,
    .sweeps = sweeps,
    .repeats = true,
    .add_cases = loop_add_cases,
    .needs = needs,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
};
