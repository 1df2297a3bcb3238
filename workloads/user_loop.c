#include "workloads/user_loop.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "support/inspect.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/loop_source.h"
#include "workloads/loop_state.h"
#include "workloads/registry.h"

/* What a loop declares. A child process loads the loop and sends this struct back, so it holds no
 * pointers. That way a loop that crashes as it is loaded does not take the benchmark with it. */
struct loop_facts {
    char path[MAX_NAME];
    unsigned flags;
    bool has_finish, has_verify;
    int items, param_count;
    struct param_facts {
        char name[LONGEST_PARAM_NAME + 1], help[80];
        long fallback;
    } params[MOST_PARAMS];
};

/* Runs in the child process, and fills in a struct loop_facts that has only its path. */
static int read_facts(void *data)
{
    struct loop_facts *facts = data;
    struct loop_code code;
    char why[2 * MAX_NAME];
    const char *object = loop_object_path(facts->path);
    if (!loop_code_load(&code, object, "", why, sizeof why)) {
        g_auto(GStrv) parts = g_strsplit(why, object, 0); /* The user knows only the source. */
        g_autofree char *message = g_strjoinv(facts->path, parts);
        return fail(EXIT_USAGE, "%s", message);
    }
    const struct bench_loop loop = code.hooks;
    facts->flags = loop.flags;
    facts->has_finish = loop.finish;
    facts->has_verify = loop.verify;
    facts->items = loop.items ? (int)loop.items : items_axis.fallback;
    for (const struct bench_loop_param *each = loop.params; each && each->name; each++) {
        struct param_facts *param = &facts->params[facts->param_count++];
        snprintf(param->name, sizeof param->name, "%s", each->name);
        snprintf(param->help, sizeof param->help, "%s", each->help ? each->help : "");
        param->fallback = each->fallback;
    }
    return 0;
}

/* The values of --cflags and --param, and what is known of the loops that they are for. */
struct loop_values {
    const char *cflags;
    struct text_list given; /* each text has the form NAME=V1,V2 */
    /* Whether some loop has a parameter with the name of each of those. */
    bool used[MAX_LIST];
    char *known; /* lists the parameters of all the loops so far, for a message; may be NULL */
    struct loop_facts facts; /* of the loop whose cases were added last */
    /* For each set of that loop's parameters that has been tried out, the threads that it uses. */
    json_t *own_threads;
};

static void declare(void *values, struct command_line *line)
{
    const struct option table[] = {
        {"param", "NAME=LIST", "values for one of a loop's own parameters; may be given again",
         .texts = &((struct loop_values *)values)->given},
        {"cflags", "'FLAGS'", "more flags for building a loop from its source, after -O2",
         .text = &((struct loop_values *)values)->cflags},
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
    g_free(((struct loop_values *)values)->known);
    json_decref(((struct loop_values *)values)->own_threads);
}

bool loop_has_finish(const void *values)
{
    return ((const struct loop_values *)values)->facts.has_finish;
}

const char *loop_cflags(const void *values)
{
    return ((const struct loop_values *)values)->cflags;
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
    const struct bench_case *asked;
    size_t most_items; /* the most that the loop or the user asks for */
    int own_threads;
    struct phrase refusal; /* why the loop's answer cannot be checked, if it cannot */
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

/* Opens the case's loop for one worker, in a child process. Returns what loop_state_open does. */
static int open_alone(struct loop_state *state, const struct bench_case *asked, int items,
                      uint64_t seed)
{
    *state = (struct loop_state){.setup = {.items = (size_t)items, .workers = 1, .seed = seed}};
    return loop_code_load(&state->code, loop_object_path(asked->workload_name), asked->params,
                          state->fault.text, sizeof state->fault.text)
               ? loop_state_open(state)
               : EINVAL;
}

static int try_loop(void *data)
{
    enum { FEW_ITEMS = 1000 };
    struct tryout *tryout = data;
    int items = case_get(tryout->asked, &items_axis), threads_before = count_threads();
    if (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr))
        return 0;
    struct loop_state state;
    int error = open_alone(&state, tryout->asked, MIN(items, FEW_ITEMS), 0);
    tryout->refusal = state.fault;
    if (error)
        return error == ENOEXEC ? EXIT_USAGE : 0;
    tryout->own_threads = loop_state_count_own_threads(&state, threads_before);
    if (state.code.hooks.verify || !never_writes_output(&state.code, tryout->most_items))
        return 0;
    tryout->refusal = phrase("no run writes its output, so nothing was verified; store the "
                             "results in the memory from `output`, or add a `verify`");
    return EXIT_BAD_ANSWER;
}

/* Finds out whether the loop can be verified, and whether it uses threads of its own. A loop that
 * fails here or takes long is let through, since its trials will say more exactly what is wrong. */
static int try_out(const struct expansion *expansion, const struct bench_case *draft)
{
    struct loop_values *values = expansion->options;
    struct tryout tryout = {.asked = draft, .most_items = (size_t)values->facts.items};
    const struct int_list *sizes = &expansion->lists[AXIS_ITEMS];
    for (int i = 0; i < sizes->count; i++)
        if (sizes->values[i] > (int)tryout.most_items)
            tryout.most_items = (size_t)sizes->values[i];
    /* Showing that no output is written takes a few whole runs, each as long as a trial allows. */
    int status = plugin_inspect(
        (struct inspection){.function = try_loop,
                            .data = &tryout,
                            .size = sizeof tryout,
                            .timeout = values->facts.has_verify ? 2 : 3 * expansion->timeout});
    if (status && *tryout.refusal.text)
        return fail(status, "%s: %s", draft->workload_name, tryout.refusal.text);
    if (tryout.own_threads > 0)
        tell(
            "%s uses %d thread%s of its own, which pinning would confine to one CPU; so unless you "
            "give --pin, it is measured with --pin=none",
            draft->workload_name, tryout.own_threads, plural(tryout.own_threads));
    json_object_set_new_nocheck(values->own_threads, draft->params,
                                json_integer(tryout.own_threads));
    return status;
}

static int add_tried_case(struct expansion *expansion, struct bench_case asked)
{
    const struct loop_values *values = expansion->options;
    int status =
        json_object_get(values->own_threads, asked.params) ? 0 : try_out(expansion, &asked);
    if (json_integer_value(json_object_get(values->own_threads, asked.params)) > 0 &&
        !case_has(&asked, &pin_axis))
        case_set(&asked, &pin_axis, PIN_NONE);
    struct new_case new_case = {.asked = &asked};
    if (!(values->facts.flags & BENCH_LOOP_PROCESSES))
        new_case.why_no_processes = "a child process's writes are lost unless the loop declares "
                                    "BENCH_LOOP_PROCESSES, and writes only memory from `alloc`";
    return status ? status : expansion->add(expansion, new_case);
}

/* Adds a case for every combination of values of the parameters from `index` onward. A case holds
 * its values as text, in the form "NAME=V;NAME=V". */
static int expand_params(struct expansion *expansion, const struct bench_case *draft, int index)
{
    struct loop_values *values = expansion->options;
    if (index == values->facts.param_count)
        return add_tried_case(expansion, *draft);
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
        status = expand_params(expansion, &next, index + 1);
    } while (*at && !status);
    return status;
}

static int inspect(struct loop_values *values, const char *path)
{
    values->facts = (struct loop_facts){0};
    g_strlcpy(values->facts.path, path, sizeof values->facts.path);
    int status = plugin_inspect((struct inspection){.function = read_facts,
                                                    .data = &values->facts,
                                                    .size = sizeof values->facts,
                                                    .action = "loading",
                                                    .subject = path,
                                                    .timeout = LOAD_TIMEOUT_S});
    if (status)
        return status;
    json_decref(values->own_threads);
    values->own_threads = json_object();
    for (int i = 0; i < values->facts.param_count; i++) {
        const struct param_facts *param = &values->facts.params[i];
        text_add_item(&values->known, ", ", "%s (%s%sdefault %ld)", param->name, param->help,
                      *param->help ? "; " : "", param->fallback);
    }
    return 0;
}

static int add_cases(struct expansion *expansion, struct bench_case *draft)
{
    struct loop_values *values = expansion->options;
    bool is_new = strcmp(values->facts.path, draft->workload_name) != 0;
    if (is_new && values->cflags && !loop_is_source(draft->workload_name))
        tell("--cflags is ignored for %s, which is already built", draft->workload_name);
    int status = loop_source_build(draft->workload_name, values->cflags);
    status = is_new && !status ? inspect(values, draft->workload_name) : status;
    if (!case_has(draft, &items_axis))
        case_set(draft, &items_axis, values->facts.items);
    return status ? status : expand_params(expansion, draft, 0);
}

/* Workers get the stack that a thread has by default on Linux, because the user's code may count on
 * that much. */
enum { LOOP_STACK = 8 << 20 };

static struct needs needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = item_tasks(case_get(asked, &items_axis)),
                          .stack_size = LOOP_STACK};
}

const struct workload loop_workload = {
    .name = "./FILE.so",
    .is_user_loop = true,
    .file_to_load = loop_object_path,
    .axes = {&items_axis, &chunk_axis},
    .items = &items_axis,
    .options = &loop_options,
    .can_probe = true,
    .runner = RUNNER_LOOP,
    .add_cases = add_cases,
    .needs = needs,
};

/* What one run of a loop gives. Each loop runs in a process of its own, so that both start alike
 * even if they call `rand`. */
struct loop_outcome {
    const struct bench_case *asked;
    uint64_t seed;
    bool has_verify; /* The child writes these two. */
    uint64_t checksum;
};

static int find_answer(void *data)
{
    struct loop_outcome *answer = data;
    struct loop_state state;
    if (open_alone(&state, answer->asked, case_get(answer->asked, &items_axis), answer->seed) != 0)
        return fail(EXIT_UNFINISHED, "%s could not run on one thread: %s",
                    answer->asked->workload_name, state.fault.text);
    answer->has_verify = state.code.hooks.verify;
    answer->checksum = loop_state_checksum_of_a_run(&state);
    return 0;
}

int loops_compare_outputs(const struct bench_case *old, const struct bench_case *new, uint64_t seed,
                          double timeout, bool *differ)
{
    struct loop_outcome answers[] = {{.asked = old, .seed = seed}, {.asked = new, .seed = seed}};
    int status = 0;
    /* Opening the loop may take as long as its run. */
    for (int i = 0; i < 2 && !status; i++)
        status = plugin_inspect((struct inspection){.function = find_answer,
                                                    .data = &answers[i],
                                                    .size = sizeof *answers,
                                                    .action = "on one thread,",
                                                    .subject = answers[i].asked->workload_name,
                                                    .timeout = 2 * timeout});
    *differ = answers[0].checksum != answers[1].checksum &&
              !(answers[0].has_verify && answers[1].has_verify);
    return status;
}
