#include "workloads/user_loop.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/inspect.h"
#include "harness/base/program.h"
#include "harness/experiment/request.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sweeps.h"
#include "workloads/task_log.h"

enum { MOST_PARAMS = 8, LONGEST_PARAM_NAME = 31 };

/* What a loop declares. A child process loads the loop and sends this struct back, so it holds no
 * pointers. That way a loop that crashes as it is loaded does not take the benchmark with it. */
struct loop_facts {
    unsigned flags;
    int items, param_count;
    struct param_facts {
        char name[LONGEST_PARAM_NAME + 1], help[80];
        long fallback;
    } params[MOST_PARAMS];
};

#define END_OF(field) (offsetof(struct bench_loop, field) + sizeof((struct bench_loop *)0)->field)

/* The number of bytes that a struct bench_loop has in each version of the contract. */
static const size_t size_in_version[] = {[1] = END_OF(close)};

_Static_assert(sizeof size_in_version / sizeof *size_in_version == BENCH_LOOP_VERSION + 1,
               "each version of the contract needs its size");

/* Returns the rest of a sentence that says what is wrong with the params, or NULL if nothing is.
 * The caller frees it. */
static char *find_fault_in_params(const struct bench_loop_param *params)
{
    for (int i = 0; params && params[i].name; i++) {
        const char *name = params[i].name;
        if (i == MOST_PARAMS)
            return text_format("has more than %d params, or no null name after the last",
                               MOST_PARAMS);
        if (!*name || strlen(name) > LONGEST_PARAM_NAME || strpbrk(name, "=,;"))
            return text_format(
                "has the param '%.40s'; a name takes 1 to %d characters, none of = , ;", name,
                LONGEST_PARAM_NAME);
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(params[earlier].name, name) == 0)
                return text_format("has the param '%s' twice", name);
    }
    return NULL;
}

/* Does the same for the loop that `library` declares, which it copies to `loop`. */
static char *read_declaration(void *library, struct bench_loop *loop)
{
    const struct bench_loop *declared = dlsym(library, "sudoku_bench_loop");
    if (!declared && dlsym(library, "sudoku_bench_strategy"))
        return text_format("is a strategy, not a loop; name it with --strategy");
    if (!declared)
        return text_format("is no loop: it does not define sudoku_bench_loop");
    if (declared->version < 1 || declared->version > BENCH_LOOP_VERSION)
        return text_format("has contract version %d, but this program takes up to version %d",
                           declared->version, BENCH_LOOP_VERSION);
    /* The fields that the plug-in's version does not have stay zero. */
    *loop = (struct bench_loop){0};
    memcpy(loop, declared, size_in_version[declared->version]);
    const char *missing = !loop->open     ? "open"
                          : !loop->run    ? "run"
                          : !loop->verify ? "verify"
                                          : NULL;
    if (missing)
        return text_format("lacks the hook `%s`", missing);
    if (loop->items > (size_t)items_axis.most)
        return text_format("asks for more than %d items", items_axis.most);
    return find_fault_in_params(loop->params);
}

bool loop_load(struct bench_loop *loop, const char *path, char *why, size_t room)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(why, room, "cannot load the loop: %s", dlerror());
        return false;
    }
    char *fault = read_declaration(library, loop);
    if (!fault)
        return true;
    snprintf(why, room, "%s %s", path, fault);
    free(fault);
    return false;
}

/* Runs in the child process, and fills in a struct loop_facts. */
static bool read_facts(const char *path, void *answer, char *why, size_t room)
{
    struct loop_facts *facts = answer;
    struct bench_loop loop = {0};
    if (!loop_load(&loop, path, why, room))
        return false;
    *facts = (struct loop_facts){.flags = loop.flags,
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

/* Adds a case for every combination of values of the parameters from `index` onward. A case holds
 * its values as text, in the form "NAME=V;NAME=V". */
static int expand_params(struct expansion *expansion, struct loop_values *values,
                         const struct bench_case *draft, int index)
{
    if (index == values->facts.param_count)
        return expansion_add(expansion, draft, NULL);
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

/* Reads that text back. The values are in the order in which the loop declares its parameters. */
static void read_params(const struct bench_case *asked, long values[MOST_PARAMS])
{
    const char *at = asked->params;
    for (int i = 0; i < MOST_PARAMS && (at = strchr(at, '=')); i++)
        values[i] = strtol(++at, NULL, 10);
}

static int inspect(struct loop_values *values, const char *path)
{
    int status = plugin_inspect(path, read_facts, &values->facts, sizeof values->facts);
    if (status)
        return status;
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
    struct bench_loop loop;
    void *state;
    int items;
    struct task_log log;
    struct bench_loop_setup setup;
    long params[MOST_PARAMS];
};

static int run_range(struct job *job, int task, int worker)
{
    const struct instance *instance = (const struct instance *)job;
    if (task_log_add(&instance->log, task, worker) && (unsigned)task < (unsigned)job->tasks) {
        struct item_range range = work_range(job, instance->items, task);
        instance->loop.run(instance->state, (size_t)range.first, (size_t)range.end, worker);
    }
    return 1;
}

static void *alloc(const struct bench_loop_setup *setup, size_t bytes)
{
    struct instance *instance =
        (struct instance *)((const char *)setup - offsetof(struct instance, setup));
    return work_alloc(&instance->work, bytes, 1);
}

static int open_loop(struct instance *instance, struct trial_setup *setup)
{
    if (!loop_load(&instance->loop, setup->asked->workload_name, setup->why, sizeof setup->why))
        return ENOEXEC;
    instance->log = task_log_new(&instance->work);
    if (instance->work.arena.failed)
        return ENOMEM;
    /* A team may have room for more workers than take part. The loop is told how many really do. */
    instance->log.workers = team_ranges(setup->team, instance->items, 1);
    read_params(setup->asked, instance->params);
    instance->setup = (struct bench_loop_setup){.items = (size_t)instance->items,
                                                .workers = instance->log.workers,
                                                .seed = setup->seed,
                                                .params = instance->params,
                                                .alloc = alloc};
    int error = instance->loop.open(&instance->setup, &instance->state);
    if (error)
        snprintf(setup->why, sizeof setup->why, "the loop's `open` failed: %s", strerror(error));
    return error;
}

static int open_instance(struct trial_setup *setup, void **context)
{
    int items = case_get(setup->asked, &items_axis);
    struct instance *instance = *context =
        work_new(setup->team, sizeof *instance, team_even_ranges(setup->team, items), run_range);
    if (!instance)
        return ENOMEM;
    instance->items = items;
    int error = open_loop(instance, setup);
    if (error)
        work_free(&instance->work);
    return error;
}

static void load(void *context, size_t run)
{
    const struct instance *instance = context;
    (void)run;
    if (instance->loop.reset)
        instance->loop.reset(instance->state);
}

static int run(void *context)
{
    return work_run(&((struct instance *)context)->work);
}

static const char *verify(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    (void)sample;
    const char *fault = task_log_verify(&instance->log, instance->work.job.tasks, 1);
    return fault ? fault : instance->loop.verify(instance->state);
}

static void close_instance(void *context)
{
    struct instance *instance = context;
    if (instance->loop.close)
        instance->loop.close(instance->state);
    work_free(&instance->work);
}

static struct needs needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = item_tasks(case_get(asked, &items_axis)),
                          .stack_size = LOOP_STACK};
}

const struct workload loop_workload = {
    .axes = {&items_axis},
    .options = &loop_options,
    .sweeps = loop_sweeps,
    .repeats = true,
    .add_cases = add_cases,
    .needs = needs,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
};
