#include "workloads/loop_state.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/trial/cpu_time.h"
#include "support/program.h"
#include "workloads/axes.h"

#define END_OF(field) (offsetof(struct bench_loop, field) + sizeof((struct bench_loop *)0)->field)

/* The number of bytes that a struct bench_loop has in each version of the contract. */
static const size_t size_in_version[] = {[1] = END_OF(close), [2] = END_OF(finish)};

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
    const char *missing = !loop->open                           ? "open"
                          : !loop->run                          ? "run"
                          : !loop->verify && loop->version == 1 ? "verify"
                                                                : NULL;
    if (missing)
        return text_format("lacks the hook `%s`", missing);
    if (loop->items > (size_t)items_axis.most)
        return text_format("asks for more than %d items", items_axis.most);
    return find_fault_in_params(loop->params);
}

bool loop_code_load(struct loop_code *code, const struct bench_case *asked, char *why, size_t room)
{
    /* A case holds the values as "NAME=V;NAME=V", in the order in which the loop declares them. */
    const char *path = asked->workload_name, *at = asked->params;
    for (int i = 0; i < MOST_PARAMS && (at = strchr(at, '=')); i++)
        code->params[i] = strtol(++at, NULL, 10);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(why, room, "cannot load the loop: %s", dlerror());
        return false;
    }
    char *fault = read_declaration(library, &code->hooks);
    if (!fault)
        return true;
    snprintf(why, room, "%s %s", path, fault);
    free(fault);
    return false;
}

/* One piece of memory that a run fills. */
struct loop_output {
    unsigned char *bytes;
    size_t size;
    unsigned char *expected; /* what one thread writes there; NULL until that has been found */
    struct loop_output *next;
};

/* `setup` is the first member of its state. */
static void *alloc(const struct bench_loop_setup *setup, size_t bytes)
{
    struct loop_state *state = (struct loop_state *)setup;
    state->bytes += bytes;
    return arena_alloc(&state->arena, bytes, 1);
}

static void *alloc_output(const struct bench_loop_setup *setup, size_t bytes)
{
    struct loop_output **last = &((struct loop_state *)setup)->outputs;
    while (*last)
        last = &(*last)->next;
    unsigned char *memory = alloc(setup, bytes);
    if (memory) {
        *last = must_alloc(1, sizeof **last);
        **last = (struct loop_output){.bytes = memory, .size = bytes};
    }
    return memory;
}

static void free_memory(struct loop_state *state)
{
    for (struct loop_output *output = state->outputs, *next; output; output = next) {
        next = output->next;
        free(output->expected);
        free(output);
    }
    arena_free(state->arena);
}

int loop_state_open(struct loop_state *state)
{
    state->arena.untouched = true; /* The first run pays for its pages, as a real program's does. */
    state->setup.params = state->code.params;
    state->setup.alloc = alloc;
    state->setup.output = alloc_output;
    int error = state->code.hooks.open(&state->setup, &state->user);
    if (error) {
        state->fault = phrase("the loop's `open` failed: %s", strerror(error));
        free_memory(state);
        return error == ENOEXEC ? EINVAL : error;
    }
    if (state->code.hooks.verify || state->outputs)
        return 0;
    state->fault = phrase("the loop lacks the hook `verify`, and its `open` asks for no `output`, "
                          "so its answer cannot be checked");
    loop_state_close(state);
    return ENOEXEC;
}

void loop_state_close(struct loop_state *state)
{
    if (state->code.hooks.close)
        state->code.hooks.close(state->user);
    free_memory(state);
}

void loop_state_reset(const struct loop_state *state)
{
    if (state->code.hooks.reset)
        state->code.hooks.reset(state->user);
}

/* Returns where the share of `item` starts, in `size` bytes that are divided among all items. */
static size_t share_start(size_t size, size_t items, size_t item)
{
    return size / items * item + size % items * item / items;
}

void loop_state_clear(const struct loop_state *state, size_t first, size_t end)
{
    for (const struct loop_output *output = state->outputs; output; output = output->next) {
        size_t start = share_start(output->size, state->setup.items, first);
        memset(output->bytes + start, 0,
               share_start(output->size, state->setup.items, end) - start);
    }
}

static void run_alone(const struct loop_state *state, size_t items)
{
    loop_state_clear(state, 0, state->setup.items);
    loop_state_reset(state);
    state->code.hooks.run(state->user, 0, items, 0);
}

/* Finds what one thread writes, and leaves the outputs as they were. This waits until after the
 * first run, which would otherwise find its pages touched and its caches warm. */
static void find_expected_outputs(struct loop_state *state)
{
    for (struct loop_output *output = state->outputs; output; output = output->next)
        output->expected = memcpy(must_alloc(output->size, 1), output->bytes, output->size);
    run_alone(state, state->setup.items);
    loop_state_finish(state);
    for (struct loop_output *output = state->outputs; output; output = output->next) {
        for (size_t i = 0; i < output->size; i++) {
            unsigned char got = output->expected[i];
            output->expected[i] = output->bytes[i];
            output->bytes[i] = got;
        }
    }
}

const char *loop_state_verify(struct loop_state *state)
{
    if (state->code.hooks.verify)
        return state->code.hooks.verify(state->user);
    if (!state->outputs->expected)
        find_expected_outputs(state);
    int number = 1;
    for (const struct loop_output *output = state->outputs; output; output = output->next) {
        if (memcmp(output->bytes, output->expected, output->size) != 0) {
            size_t at = 0;
            while (output->bytes[at] == output->expected[at])
                at++;
            state->fault =
                phrase("byte %zu of output %d differs from a run on one thread", at, number);
            return state->fault.text;
        }
        number++;
    }
    return NULL;
}

int count_threads(void)
{
    struct cpu_meter meter = cpu_meter_new();
    cpu_meter_free(&meter);
    return meter.thread_count;
}

/* Returns the ID of the latest new thread or process, or 0 if it is unknown. */
static long latest_thread_id(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/loadavg", "re");
    const char *last_field = file && fgets(line, sizeof line, file) ? strrchr(line, ' ') : NULL;
    if (file)
        fclose(file);
    return last_field ? strtol(last_field, NULL, 10) : 0;
}

/* Threads count as used if they take CPU time while the items run. Those that stay alive are easy
 * to count. Those that have ended again show in how far the kernel's IDs have moved. Other programs
 * move them too, so the least of a few tries is taken. */
int loop_state_count_own_threads(struct loop_state *state, int threads_before)
{
    enum { TRIES = 3, SETTLE_US = 20000, ENOUGH_NS = 20000000 };
    if (count_threads() > threads_before)
        usleep(SETTLE_US); /* Threads that only `open` used may still be spinning. */
    long fewest_new = LONG_MAX;
    struct cpu_usage used = {0};
    for (int try = 0; try < TRIES && used.total_ns < ENOUGH_NS; try++) {
        struct cpu_meter meter = cpu_meter_new();
        struct cpu_usage before = cpu_meter_read(&meter);
        cpu_meter_free(&meter);
        long latest = latest_thread_id();
        run_alone(state, 1);
        long new_ids = latest_thread_id() - latest;
        fewest_new = new_ids >= 0 && new_ids < fewest_new ? new_ids : fewest_new;
        meter = cpu_meter_new();
        cpu_meter_add_since(&meter, before, &used);
        cpu_meter_free(&meter);
    }
    if (used.total_ns - used.caller_ns < used.total_ns / 10)
        return 0;
    int alive = count_threads() - threads_before;
    return alive > 0 ? alive : fewest_new < INT_MAX ? (int)fewest_new : 0;
}
