/* Adapts the hooks of a loop to those of a runner, so that the public contract can stay small. The
 * loop is a user's, or the built-in tally. */
#include <errno.h>
#include <stdio.h>

#include "workloads/loop_state.h"
#include "workloads/runners.h"
#include "workloads/tally.h"
#include "workloads/task_log.h"

struct instance {
    struct work work;
    struct task_log log;
    struct loop_state state;
    const struct trial_setup *setup;
    /* A second loop over the same items, which clears the outputs. NULL if the caller does that. */
    struct clearing {
        struct work work;
        const struct loop_state *state;
    } * clearing;
    bool looks_for_race; /* The first instance of a trial does that, after its first run. */
    alignas(LINE_PAIR) bool has_run; /* The main thread writes these two in each run. */
    int clearing_error;
};

static void run_range(void *work, size_t first, size_t end, int worker)
{
    const struct instance *instance = work;
    if (task_log_add_range(&instance->log, first, end, worker))
        instance->state.code.hooks.run(instance->state.user, first, end, worker);
}

static void clear_range(void *work, size_t first, size_t end, int worker)
{
    (void)worker;
    loop_state_clear(((const struct clearing *)work)->state, first, end);
}

static void close_instance(void *context)
{
    struct instance *instance = context;
    loop_state_close(&instance->state);
    work_free((struct work *)instance->clearing);
    work_free(&instance->work);
}

/* If the caller cleared the outputs, they would all be in its cache, and each run would pay to move
 * them to the workers. A program that repeats its loop does not pay that, so the threads of a team
 * clear the outputs themselves, dividing the items as they do in a run. */
static int open_clearing(struct instance *instance, struct team *team)
{
    if (!instance->state.outputs || team->strategy->cut != CUT_SHARED || team->arena.shared)
        return 0;
    instance->clearing = work_new_loop(team, sizeof *instance->clearing,
                                       (int)instance->state.setup.items, clear_range);
    if (!instance->clearing) {
        close_instance(instance);
        return ENOMEM;
    }
    instance->clearing->state = &instance->state;
    return 0;
}

bool loop_code_of_trial(struct loop_code *code, struct trial_setup *setup)
{
    const struct trial_case *asked = setup->asked;
    if (asked->runner != RUNNER_TALLY)
        return loop_code_load(code, asked->workload_name, asked->params, setup->why,
                              sizeof setup->why);
    *code = tally_code(setup);
    return true;
}

static int open_instance(struct trial_setup *setup, void **context)
{
    int items = setup->asked->values[AXIS_ITEMS];
    struct loop_code code = {0};
    if (!loop_code_of_trial(&code, setup))
        return ENOEXEC;
    /* The tally's items all cost alike, and --sync=local is to add to the total once for a long
     * range. So it is not left to the strategy, which might deal the items out one by one. */
    struct instance *instance = *context =
        setup->asked->runner == RUNNER_TALLY
            ? work_new_ranges(setup->team, sizeof *instance, items, run_range)
            : work_new_loop(setup->team, sizeof *instance, items, run_range);
    if (!instance)
        return ENOMEM;
    instance->log = task_log_new(&instance->work);
    if (!work_unless_failed(&instance->work))
        return ENOMEM;
    /* A team may have room for more workers than take part. The loop is told how many really do. */
    instance->log.workers = team_ranges(setup->team, items, 1);
    instance->state =
        (struct loop_state){.setup = {.items = (size_t)items,
                                      .workers = instance->log.workers,
                                      .seed = setup->seed + (uint64_t)setup->instance},
                            .code = code,
                            .arena = team_arena(setup->team)};
    int error = loop_state_open(&instance->state);
    if (error) {
        snprintf(setup->why, sizeof setup->why, "%s", instance->state.fault.text);
        work_free(&instance->work);
        return error;
    }
    instance->setup = setup;
    setup->instance_bytes = instance->state.bytes;
    instance->looks_for_race = setup->instance == 0;
    return open_clearing(instance, setup->team);
}

/* New outputs are zero already, and clearing them would touch their pages before the first run. */
static void load(void *context, size_t run)
{
    struct instance *instance = context;
    (void)run;
    if (instance->has_run && instance->clearing)
        instance->clearing_error = work_run_loop(&instance->clearing->work);
    else if (instance->has_run)
        loop_state_clear(&instance->state, 0, instance->state.setup.items);
    instance->has_run = true;
    loop_state_reset(&instance->state);
}

static int run(void *context)
{
    struct instance *instance = context;
    int error = work_run_loop(&instance->work);
    if (!error)
        loop_state_finish(&instance->state);
    return error ? error : instance->clearing_error;
}

static const char *verify(void *context, struct sample *sample)
{
    struct instance *instance = context;
    (void)sample;
    const char *fault = task_log_verify_ranges(&instance->log, instance->state.setup.items);
    fault = fault ? fault : loop_state_verify(&instance->state);
    if (!instance->looks_for_race)
        return fault;
    instance->looks_for_race = false;
    return fault ? fault : loop_find_race(&instance->state, instance->work.team);
}

const struct runner loop_runner = {
    .repeats = true,
    .rotates = true,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
    .probe = &probe_runner,
};

/* The tally has two things that the contract lacks: a time-out, and a metric. */

static int run_tally(void *context)
{
    struct instance *instance = context;
    tally_set_timeout(instance->state.user, instance->setup->timeout);
    return run(instance);
}

static const char *verify_tally(void *context, struct sample *sample)
{
    tally_fill_sample(((struct instance *)context)->state.user, sample);
    return verify(context, sample);
}

const struct runner tally_runner = {
    .repeats = true,
    .open = open_instance,
    .load = load,
    .run = run_tally,
    .verify = verify_tally,
    .close = close_instance,
    .probe = &probe_runner,
};
