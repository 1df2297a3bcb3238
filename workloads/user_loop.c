#include "workloads/user_loop.h"

#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "harness/experiment/request.h"
#include "support/child.h"
#include "support/inspect.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/loop_probe.h"
#include "workloads/loop_race.h"
#include "workloads/loop_state.h"
#include "workloads/registry.h"
#include "workloads/task_log.h"

/* What a loop declares. A child process loads the loop and sends this struct back, so it holds no
 * pointers. That way a loop that crashes as it is loaded does not take the benchmark with it. */
struct loop_facts {
    unsigned flags;
    bool has_finish, has_verify;
    int items, param_count;
    struct param_facts {
        char name[LONGEST_PARAM_NAME + 1], help[80];
        long fallback;
    } params[MOST_PARAMS];
};

/* Runs in the child process, and fills in a struct loop_facts. */
static bool read_facts(const char *path, void *answer, char *why, size_t room)
{
    struct loop_facts *facts = answer;
    const struct bench_case asked = case_new(&loop_workload, path);
    struct loop_code code = {0};
    if (!loop_code_load(&code, &asked, why, room))
        return false;
    const struct bench_loop loop = code.hooks;
    *facts = (struct loop_facts){.flags = loop.flags,
                                 .has_finish = loop.finish,
                                 .has_verify = loop.verify,
                                 .items = loop.items ? (int)loop.items : items_axis.fallback};
    for (const struct bench_loop_param *each = loop.params; each && each->name; each++) {
        struct param_facts *param = &facts->params[facts->param_count++];
        snprintf(param->name, sizeof param->name, "%s", each->name);
        snprintf(param->help, sizeof param->help, "%s", each->help ? each->help : "");
        param->fallback = each->fallback;
    }
    return true;
}

/* The values of --param, and what is known of the loops that they are for. */
struct loop_values {
    struct text_list given; /* each text has the form NAME=V1,V2 */
    /* Whether some loop has a parameter with the name of each of those. */
    bool used[MAX_LIST];
    char *known; /* lists the parameters of all the loops so far, for a message; may be NULL */
    char path[MAX_NAME]; /* the path of the loop that `facts` describes */
    struct loop_facts facts;
    /* For each set of that loop's parameters that has been tried out, the threads that it uses. */
    json_t *own_threads;
};

static void declare(void *values, struct command_line *line)
{
    const struct option table[] = {
        {"param", "NAME=LIST", "values for one of a loop's own parameters; may be given again",
         .texts = &((struct loop_values *)values)->given},
        {0},
    };
    options_add(line, table);
}

static int refuse_unknown_params(const void *argument)
{
    const struct loop_values *values = argument;
    for (int i = 0; i < values->given.count; i++) {
        const char *given = values->given.values[i];
        if (!values->used[i])
            return fail(EXIT_USAGE, "unknown --param '%.*s'; %s%s", (int)strcspn(given, "="), given,
                        values->known ? "choose from " : "the workload has none",
                        values->known ? values->known : "");
    }
    return 0;
}

static void free_values(void *values)
{
    free(((struct loop_values *)values)->known);
    json_decref(((struct loop_values *)values)->own_threads);
}

bool loop_has_finish(const void *values)
{
    return ((const struct loop_values *)values)->facts.has_finish;
}

const struct workload_options loop_options = {
    .size = sizeof(struct loop_values),
    .declare = declare,
    .check = refuse_unknown_params,
    .free = free_values,
};

/* Reads a whole number, written as "10000" or as "1e4", and moves `at` past it and past any comma
 * that follows. Returns false if the text is not such a number. */
static bool read_value(const char **at, long *value)
{
    char *end;
    errno = 0;
    *value = strtol(*at, &end, 10);
    if (end != *at && (*end == 'e' || *end == 'E' || *end == '.')) {
        double real = strtod(*at, &end);
        if (!(real > -0x1p53 && real < 0x1p53) || real != (double)(*value = (long)real))
            return false;
    }
    bool good = end != *at && !errno && (!*end || (*end == ',' && end[1]));
    *at = end + (*end == ',');
    return good;
}

/* A child process tries a loop out on a few items, and answers in this struct. */
struct tryout {
    struct bench_case asked;
    size_t most_items; /* the most that the loop or the user asks for */
    int own_threads;
    int status; /* the exit status, if the loop's answer cannot be checked */
    struct phrase refusal;
};

/* Returns whether the loop writes no output at any size. A right loop may have nothing to write for
 * a few items, as when it counts rare ones, so the size grows until it does write. */
static bool never_writes_output(const struct loop_code *code, size_t most_items)
{
    enum { FACTOR = 16 };
    for (size_t items = 1;; items = items < most_items / FACTOR ? items * FACTOR : most_items) {
        struct loop_state state = {.setup = {.items = items, .workers = 1, .seed = items},
                                   .code = *code};
        bool is_open = loop_state_open(&state) == 0;
        if (is_open && loop_state_writes_output(&state))
            return false;
        if (items == most_items)
            return is_open;
        if (is_open)
            loop_state_close(&state);
    }
}

static int try_loop(void *argument)
{
    enum { FEW_ITEMS = 1000 };
    struct tryout *tryout = argument;
    int items = case_get(&tryout->asked, &items_axis), threads_before = count_threads();
    struct loop_state state = {
        .setup = {.items = (size_t)(items < FEW_ITEMS ? items : FEW_ITEMS), .workers = 1}};
    if (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr) ||
        !loop_code_load(&state.code, &tryout->asked, state.fault.text, sizeof state.fault.text))
        return 0;
    int error = loop_state_open(&state);
    if (error == ENOEXEC) {
        tryout->refusal = state.fault;
        tryout->status = EXIT_USAGE;
    }
    if (error)
        return 0;
    tryout->own_threads = loop_state_count_own_threads(&state, threads_before);
    if (!state.code.hooks.verify && never_writes_output(&state.code, tryout->most_items)) {
        tryout->refusal = phrase("no run writes its output, so nothing was verified; store the "
                                 "results in the memory from `output`, or add a `verify`");
        tryout->status = EXIT_BAD_ANSWER;
    }
    return 0;
}

/* Finds out whether the loop can be verified, and whether it uses threads of its own. A loop that
 * fails here or takes long is let through, since its trials will say more exactly what is wrong. */
static int try_out(struct request *request, struct loop_values *values,
                   const struct bench_case *draft)
{
    struct tryout *tryout = shared_alloc(sizeof *tryout);
    *tryout = (struct tryout){.asked = *draft, .most_items = (size_t)values->facts.items};
    const struct int_list *sizes = request_list(request, &items_axis);
    for (int i = 0; i < sizes->count; i++)
        if (sizes->values[i] > (int)tryout->most_items)
            tryout->most_items = (size_t)sizes->values[i];
    /* Showing that no output is written takes a few whole runs, each as long as a trial allows. */
    double run_s = request->timeout_given ? request->effort.timeout : 10;
    struct child_result result =
        child_run(&(struct child){.main = try_loop,
                                  .argument = tryout,
                                  .hang_timeout_s = values->facts.has_verify ? 2 : 3 * run_s});
    int status = 0, threads = tryout->own_threads;
    if (result.end == CHILD_INTERRUPTED)
        status = fail(EXIT_UNFINISHED, "interrupted");
    else if (tryout->status)
        status = fail(tryout->status, "%s: %s", draft->workload_name, tryout->refusal.text);
    else if (threads > 0)
        tell(
            "%s uses %d thread%s of its own, which pinning would confine to one CPU; so unless you "
            "give --pin, it is measured with --pin=none",
            draft->workload_name, threads, plural(threads));
    json_object_set_new_nocheck(values->own_threads, draft->params, json_integer(threads));
    shared_free(tryout, sizeof *tryout);
    return status;
}

static int add_tried_case(struct expansion *expansion, struct loop_values *values,
                          const struct bench_case *draft)
{
    int status = json_object_get(values->own_threads, draft->params)
                     ? 0
                     : try_out(expansion->request, values, draft);
    struct bench_case asked = *draft;
    if (json_integer_value(json_object_get(values->own_threads, draft->params)) > 0 &&
        !case_has(draft, &pin_axis))
        case_set(&asked, &pin_axis, PIN_NONE);
    return status ? status : expansion_add(expansion, &asked, NULL);
}

/* Adds a case for every combination of values of the parameters from `index` onward. A case holds
 * its values as text, in the form "NAME=V;NAME=V". */
static int expand_params(struct expansion *expansion, struct loop_values *values,
                         const struct bench_case *draft, int index)
{
    if (index == values->facts.param_count)
        return add_tried_case(expansion, values, draft);
    const struct param_facts *param = &values->facts.params[index];
    const struct phrase fallback = phrase("%ld", param->fallback);
    const char *list = fallback.text;
    for (int i = 0; i < values->given.count; i++) {
        const char *given = values->given.values[i];
        size_t length = strcspn(given, "=");
        if (length == strlen(param->name) && strncmp(given, param->name, length) == 0) {
            if (list != fallback.text)
                return fail(EXIT_USAGE, "--param %s is given twice; list its values with commas",
                            param->name);
            list = given + length + (given[length] == '=');
            values->used[i] = true;
        }
    }
    int status = 0;
    const char *at = list;
    do {
        long value;
        if (!read_value(&at, &value))
            return fail(EXIT_USAGE, "--param %s= takes whole numbers with commas, not '%.80s'",
                        param->name, list);
        struct bench_case next = *draft;
        size_t used = strlen(next.params);
        snprintf(next.params + used, sizeof next.params - used, "%s%s=%ld", used ? ";" : "",
                 param->name, value);
        status = expand_params(expansion, values, &next, index + 1);
    } while (*at && !status);
    return status;
}

static int inspect(struct loop_values *values, const char *path)
{
    int status = plugin_inspect(path, read_facts, &values->facts, sizeof values->facts);
    if (status)
        return status;
    json_decref(values->own_threads);
    values->own_threads = json_object();
    snprintf(values->path, sizeof values->path, "%s", path);
    for (int i = 0; i < values->facts.param_count; i++) {
        const struct param_facts *param = &values->facts.params[i];
        text_add_item(&values->known, ", ", "%s (%s%sdefault %ld)", param->name, param->help,
                      *param->help ? "; " : "", param->fallback);
    }
    return 0;
}

/* Leaves out the strategies whose workers are processes. It is an error if the user asked for one
 * of them by name. */
static int leave_out_process_strategies(struct strategy_list *strategies, const char *path,
                                        bool announce)
{
    static const char why[] = "a child process's writes are lost unless the loop declares "
                              "BENCH_LOOP_PROCESSES, and writes only memory from `alloc`";
    for (int i = 0; i < strategies->count; i++) {
        struct listed_strategy *strategy = &strategies->of[i];
        if (!(strategy->flags & STRATEGY_PROCESSES))
            continue;
        if (strategy->named)
            return fail(EXIT_USAGE, "%s cannot run %s: %s", strategy->name, path, why);
        if (announce)
            tell("leaving out %s for %s: %s", strategy->name, path, why);
        strategy->left_out = true;
    }
    return 0;
}

static int add_cases(struct expansion *expansion, struct bench_case *draft)
{
    struct loop_values *values = request_options(expansion->request, &loop_options);
    bool is_new = strcmp(values->path, draft->workload_name) != 0;
    int status = is_new ? inspect(values, draft->workload_name) : 0;
    if (!status && !(values->facts.flags & BENCH_LOOP_PROCESSES))
        status = leave_out_process_strategies(&expansion->strategies, draft->workload_name, is_new);
    if (!case_has(draft, &items_axis))
        case_set(draft, &items_axis, values->facts.items);
    return status ? status : expand_params(expansion, values, draft, 0);
}

/* The rest of this file runs in a trial. It adapts the loop's hooks to those of struct workload, so
 * that the public contract can stay small. */

/* Workers get the stack that a thread has by default on Linux, because the user's code may count on
 * that much. */
enum { LOOP_STACK = 8 << 20 };

struct instance {
    struct work work;
    struct task_log log;
    struct loop_state state;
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
    if (instance->clearing)
        work_free(&instance->clearing->work);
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

static int open_instance(struct trial_setup *setup, void **context)
{
    int items = case_get(setup->asked, &items_axis);
    struct loop_code code = {0};
    if (!loop_code_load(&code, setup->asked, setup->why, sizeof setup->why))
        return ENOEXEC;
    struct instance *instance = *context =
        work_new_loop(setup->team, sizeof *instance, items, run_range);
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

static struct needs needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = item_tasks(case_get(asked, &items_axis)),
                          .stack_size = LOOP_STACK};
}

const struct workload loop_workload = {
    .name = "./FILE.so",
    .is_user_loop = true,
    .axes = {&items_axis, &chunk_axis},
    .items = &items_axis,
    .options = &loop_options,
    .repeats = true,
    .rotates = true,
    .probe = &loop_probe,
    .add_cases = add_cases,
    .needs = needs,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
};
