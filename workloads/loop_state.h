/* The harness's side of the contract in loop.h: it loads a user's loop, opens a state for it, and
 * judges its answer. All of this runs the user's code, so only child processes may call it. */
#ifndef WORKLOADS_LOOP_STATE_H
#define WORKLOADS_LOOP_STATE_H

#include "harness/trial/runner.h"
#include "support/phrase.h"
#include "workloads/loop.h"

enum { MOST_PARAMS = 8, LONGEST_PARAM_NAME = 31, MOST_ITEMS = 2000000000 };

/* A loop's hooks, with the values of its parameters. */
struct loop_code {
    struct bench_loop hooks;
    long params[MOST_PARAMS];
};

/* Loads a plug-in into this process, which runs its constructors, and reads the values from a
 * case's `params`. The plug-in is never unloaded. If it cannot be loaded or breaks the contract,
 * this returns false and writes the reason to `why`, which has `room` bytes. */
bool loop_code_load(struct loop_code *code, const char *path, const char *params, char *why,
                    size_t room);

/* Does the same for a trial's case, which may be the tally. It gives its reason in `setup`. */
bool loop_code_of_trial(struct loop_code *code, struct trial_setup *setup);

/* One piece of memory from `alloc` or `output`. It may be read in whole words, since an arena
 * rounds it up. */
struct loop_block {
    unsigned char *bytes;
    size_t size, word_count;
    int number;              /* which call of its function gave it, counted from 1 */
    uint64_t checksum;       /* of the words, before the run on one thread; only from `alloc` */
    bool is_changed;         /* whether that run changed them */
    unsigned char *expected; /* for an output, what one thread writes there, once that is known */
    struct loop_block *next;
};

/* To open a state, set `code`, `arena.shared` and the first three fields of `setup`, and leave the
 * rest zero. It must not move afterwards. */
struct loop_state {
    struct bench_loop_setup setup;
    struct loop_code code;
    void *user;                 /* what the loop's `open` made */
    struct arena arena;         /* holds all that came from `alloc` and `output` */
    size_t bytes;               /* how much that is */
    struct arena bookkeeping;   /* holds each struct loop_block, and its `expected` */
    struct loop_block *outputs; /* what came from `output`, the latest first */
    struct loop_block *blocks;  /* what came from `alloc`, likewise */
    int64_t alone_ns;           /* how long the run on one thread took, if there has been one */
    struct phrase fault;
};

/* Returns 0, or an errno value with the reason in `fault`. The value is ENOEXEC for a loop that
 * gives no way to tell whether its answer is right. */
int loop_state_open(struct loop_state *state);
void loop_state_close(struct loop_state *state);

/* These call the optional hooks, if the loop has them. */
void loop_state_reset(const struct loop_state *state);
static inline void loop_state_finish(const struct loop_state *state)
{
    if (state->code.hooks.finish)
        state->code.hooks.finish(state->user);
}

/* Zeroes the share of each output that corresponds to these items. */
void loop_state_clear(const struct loop_state *state, size_t first, size_t end);

/* Returns NULL if the last run was right, and otherwise what is wrong. For a loop that has no
 * `verify`, the first call does a run on one thread. */
const char *loop_state_verify(struct loop_state *state);

/* Looks for a race in the memory that a loop got from `alloc`, which no comparison of its outputs
 * would show. It runs the loop a few more times, on the team and on one thread; see loop_race.c.
 * Returns NULL if that shows no race, and otherwise says where one is. The state must have been
 * verified once. A loop that has a `verify` is judged by that alone, and is not run. */
const char *loop_find_race(struct loop_state *state, struct team *team);

/* Runs the loop on one thread, and returns a checksum of its outputs. */
uint64_t loop_state_checksum_of_a_run(struct loop_state *state);

/* Runs the loop on one thread, and returns whether that writes to any output. It gives the loop
 * outputs that are not zero, so the loop may crash, and the state cannot be verified afterwards. */
bool loop_state_writes_output(const struct loop_state *state);

/* Runs the first item a few times, and returns how many threads of its own the loop used for it.
 * `threads_before` is what count_threads gave before the loop was loaded. The state cannot be
 * verified afterwards. */
int loop_state_count_own_threads(struct loop_state *state, int threads_before);

/* Returns how many threads this process has. */
int count_threads(void);

#endif
