#include "workloads/loop_state.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/trial/cpu_time.h"
#include "strategies/registry.h"
#include "support/clock.h"
#include "support/program.h"

/* Returns the rest of a sentence that says what is wrong with the params, or "" if nothing is. */
static struct phrase find_fault_in_params(const struct bench_loop_param *params)
{
    for (int i = 0; params && params[i].name; i++) {
        const char *name = params[i].name;
        if (i == MOST_PARAMS)
            return phrase("has more than %d params, or no null name after the last", MOST_PARAMS);
        if (!*name || strlen(name) > LONGEST_PARAM_NAME || strpbrk(name, "=,;"))
            return phrase("has the param '%.40s'; a name takes 1 to %d characters, none of = , ;",
                          name, LONGEST_PARAM_NAME);
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(params[earlier].name, name) == 0)
                return phrase("has the param '%s' twice", name);
    }
    return (struct phrase){""};
}

/* Does the same for the whole loop. */
static struct phrase find_fault_in_loop(const struct bench_loop *loop)
{
    if (!loop->open || !loop->run)
        return phrase("lacks the hook `%s`", loop->open ? "run" : "open");
    if (loop->items > MOST_ITEMS)
        return phrase("asks for more than %d items", MOST_ITEMS);
    return find_fault_in_params(loop->params);
}

bool loop_code_load(struct loop_code *code, const char *path, const char *params, char *why,
                    size_t room)
{
    /* A case holds the values as "NAME=V;NAME=V", in the order in which the loop declares them. */
    for (int i = 0; i < MOST_PARAMS && (params = strchr(params, '=')); i++)
        code->params[i] = strtol(++params, NULL, 10);
    const struct bench_loop *declared = plugin_load(path, "loop", BENCH_LOOP_VERSION, why, room);
    if (!declared)
        return false;
    code->hooks = *declared;
    const struct phrase fault = find_fault_in_loop(declared);
    if (*fault.text)
        snprintf(why, room, "%s %s", path, fault.text);
    return !*fault.text;
}

/* Takes memory from the state's arena, and notes it at the head of one of the state's lists. */
static void *add_block(struct loop_state *state, struct loop_block **list, size_t size)
{
    unsigned char *bytes = arena_alloc(&state->arena, size, 1);
    struct loop_block *block = bytes ? arena_alloc(&state->bookkeeping, 1, sizeof *block) : NULL;
    if (!block)
        return NULL;
    *block = (struct loop_block){.bytes = bytes,
                                 .size = size,
                                 .word_count = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t),
                                 .number = *list ? (*list)->number + 1 : 1,
                                 .next = *list};
    *list = block;
    state->bytes += size;
    return bytes;
}

/* In these two, `setup` is the first member of its state. */

static void *alloc(const struct bench_loop_setup *setup, size_t bytes)
{
    struct loop_state *state = (struct loop_state *)setup;
    return add_block(state, &state->blocks, bytes);
}

static void *alloc_output(const struct bench_loop_setup *setup, size_t bytes)
{
    struct loop_state *state = (struct loop_state *)setup;
    return add_block(state, &state->outputs, bytes);
}

static void free_memory(struct loop_state *state)
{
    arena_free(state->bookkeeping);
    arena_free(state->arena);
}

/* Zeroes what `open` may have written to an output. A page that is not in memory has never been
 * written, and is left untouched for the first run. */
static void clear_touched_pages(const struct loop_block *output)
{
    size_t page = (size_t)getpagesize();
    for (unsigned char *at = output->bytes, *end = at + output->size, *next; at < end; at = next) {
        unsigned char *start = at - (uintptr_t)at % page, is_resident = 1;
        next = (size_t)(end - start) > page ? start + page : end;
        if (mincore(start, 1, &is_resident) != 0 || is_resident & 1)
            memset(at, 0, (size_t)(next - at));
    }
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
    for (const struct loop_block *output = state->outputs; output; output = output->next)
        clear_touched_pages(output);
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
    for (const struct loop_block *output = state->outputs; output; output = output->next) {
        size_t start = share_start(output->size, state->setup.items, first);
        memset(output->bytes + start, 0,
               share_start(output->size, state->setup.items, end) - start);
    }
}

static uint64_t add_to_checksum(uint64_t checksum, const struct loop_block *block)
{
    for (size_t i = 0; i < block->word_count; i++) {
        uint64_t word;
        memcpy(&word, block->bytes + i * sizeof word, sizeof word);
        checksum = checksum * UINT64_C(0x9e3779b97f4a7c15) + (word ^ word >> 32);
    }
    return checksum;
}

static uint64_t checksum_of_outputs(const struct loop_state *state)
{
    uint64_t checksum = 0;
    for (const struct loop_block *output = state->outputs; output; output = output->next)
        checksum = add_to_checksum(checksum + output->size, output);
    return checksum;
}

/* A run that writes only zeros shows on the second try, which starts from other bytes. */
bool loop_state_writes_output(const struct loop_state *state)
{
    for (int filling = 0; filling <= 1; filling++) {
        loop_state_clear(state, 0, state->setup.items);
        loop_state_reset(state);
        for (struct loop_block *output = state->outputs; output && filling; output = output->next)
            memset(output->bytes, filling, output->size);
        uint64_t before = checksum_of_outputs(state);
        state->code.hooks.run(state->user, 0, state->setup.items, 0);
        loop_state_finish(state);
        if (checksum_of_outputs(state) != before)
            return true;
    }
    return false;
}

/* Does a whole run on one thread. If the loop has several workers, this also finds which blocks a
 * run changes, since those are where they could race. */
static void run_and_watch_blocks(struct loop_state *state)
{
    struct loop_block *watched = state->setup.workers > 1 ? state->blocks : NULL;
    loop_state_clear(state, 0, state->setup.items);
    loop_state_reset(state);
    for (struct loop_block *block = watched; block; block = block->next)
        block->checksum = add_to_checksum(0, block);
    int64_t start = now_ns();
    state->code.hooks.run(state->user, 0, state->setup.items, 0);
    loop_state_finish(state);
    state->alone_ns = now_ns() - start;
    for (struct loop_block *block = watched; block; block = block->next)
        block->is_changed = block->checksum != add_to_checksum(0, block);
}

uint64_t loop_state_checksum_of_a_run(struct loop_state *state)
{
    run_and_watch_blocks(state);
    return checksum_of_outputs(state);
}

/* Finds what one thread writes, and leaves the outputs as they were. This waits until after the
 * first run, which would otherwise find its pages touched and its caches warm. */
static void find_expected_outputs(struct loop_state *state)
{
    for (struct loop_block *output = state->outputs; output; output = output->next) {
        if (!(output->expected = arena_alloc(&state->bookkeeping, output->size, 1)))
            out_of_memory();
        memcpy(output->expected, output->bytes, output->size);
    }
    run_and_watch_blocks(state);
    for (struct loop_block *output = state->outputs; output; output = output->next) {
        for (size_t i = 0; i < output->size; i++) {
            unsigned char got = output->expected[i];
            output->expected[i] = output->bytes[i];
            output->bytes[i] = got;
        }
    }
}

/* Returns whether the output could be an array of structs that differ only in their padding, which
 * a copy of a struct fills with whatever was on the stack. Padding only fills the gap up to the
 * next aligned address, so the byte at such an address always belongs to a member. */
static bool could_be_padding(const struct loop_block *output, size_t items)
{
    size_t struct_size = output->size % items ? output->size : output->size / items;
    size_t alignment = sizeof(double);
    while (alignment > 1 && (struct_size % alignment || struct_size == alignment))
        alignment /= 2;
    for (size_t at = 0; at < output->size; at += alignment)
        if (output->bytes[at] != output->expected[at])
            return false;
    return true;
}

const char *loop_state_verify(struct loop_state *state)
{
    if (state->code.hooks.verify)
        return state->code.hooks.verify(state->user);
    if (!state->outputs->expected)
        find_expected_outputs(state);
    const struct loop_block *wrong = NULL; /* The list ends with the first output. */
    for (const struct loop_block *output = state->outputs; output; output = output->next)
        if (memcmp(output->bytes, output->expected, output->size) != 0)
            wrong = output;
    if (!wrong)
        return NULL;
    size_t at = 0;
    while (wrong->bytes[at] == wrong->expected[at])
        at++;
    state->fault =
        phrase("byte %zu of output %d differs from a run on one thread%s", at, wrong->number,
               could_be_padding(wrong, state->setup.items)
                   ? "; padding in a struct could explain that, so memset any struct"
                   : "");
    return state->fault.text;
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
    enum { TRIES = 3, SETTLE_US = 20000, ENOUGH_NS = 20000000, LONGEST_NS = 1000000000 };
    if (count_threads() > threads_before)
        usleep(SETTLE_US); /* Threads that only `open` used may still be spinning. */
    long fewest_new = LONG_MAX;
    struct cpu_usage used = {0};
    int64_t until = now_ns() + LONGEST_NS;
    for (int try = 0; try < TRIES && used.total_ns < ENOUGH_NS && now_ns() < until; try++) {
        struct cpu_meter meter = cpu_meter_new();
        struct cpu_usage before = cpu_meter_read(&meter);
        cpu_meter_free(&meter);
        long latest = latest_thread_id();
        loop_state_clear(state, 0, state->setup.items);
        loop_state_reset(state);
        state->code.hooks.run(state->user, 0, 1, 0);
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
