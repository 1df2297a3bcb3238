/* Looks for a race in the memory that a loop got from `alloc`.
 *
 * The team does a run, and its ranges are recorded. One thread then replays them, each as the
 * worker that had it. The workers' own slots get the same values both times, so a block that
 * differs was shared between workers.
 *
 * Sharing is not yet a race: under a lock, a list still gets its entries in another order, and a
 * sum is rounded differently. A block may also hold addresses, times or random numbers. So there is
 * a second replay, on another thread and with the workers in the opposite order. A race is reported
 * only where the two replays agree with each other, and the team's run disagrees with them. */
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "harness/runtime/work.h"
#include "support/clock.h"
#include "support/program.h"
#include "workloads/loop_state.h"

enum {
    MOST_RANGES = 1 << 20,
    SLOWEST_RUN_NS = 1000000000, /* the replays of a slower run could be taken for a hang */

    /* Workers meet only by chance in a short run, so such a run gets several tries. */
    MOST_TRIES = 16,
    ALL_TRIES_NS = 5000000,
};

/* Another order of its terms is taken to change a sum by up to this many units of rounding. */
static const double MOST_ROUNDING = 1e4;

struct range_log {
    struct work work;
    const struct loop_state *state;
    /* A worker takes an entry by adding to the count. Entries are read only between runs. */
    atomic_size_t count;
    size_t capacity;
    struct range {
        size_t first, end;
        int worker;
    } * ranges;
};

static void run_and_log(void *work, size_t first, size_t end, int worker)
{
    struct range_log *log = work;
    if (worker < 0 || worker >= log->state->setup.workers)
        return; /* The measured runs report this fault of the strategy. */
    size_t at = atomic_fetch_add_explicit(&log->count, 1, memory_order_relaxed);
    if (at < log->capacity)
        log->ranges[at] = (struct range){.first = first, .end = end, .worker = worker};
    log->state->code.hooks.run(log->state->user, first, end, worker);
}

static void replay_worker(const struct range_log *log, int worker)
{
    const struct loop_state *state = log->state;
    for (size_t i = 0; i < log->count; i++)
        if (log->ranges[i].worker == worker)
            state->code.hooks.run(state->user, log->ranges[i].first, log->ranges[i].end, worker);
}

/* These are the three ways to run the items. Each returns whether it could. */

static bool run_on_team(struct range_log *log)
{
    log->count = 0;
    return work_run_loop(&log->work) == 0 && log->count <= log->capacity;
}

static bool replay(struct range_log *log)
{
    for (int worker = 0; worker < log->state->setup.workers; worker++)
        replay_worker(log, worker);
    return true;
}

/* Fills the stack below the caller, so that the padding of a struct which is copied from there will
 * differ between the replays. */
__attribute__((noinline)) static void fill_stack(void)
{
    volatile unsigned char bytes[1 << 14];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 0xa5;
}

static void *replay_backwards(void *argument)
{
    const struct range_log *log = argument;
    fill_stack();
    for (int worker = log->state->setup.workers - 1; worker >= 0; worker--)
        replay_worker(log, worker);
    return NULL;
}

static bool replay_on_other_thread(struct range_log *log)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, replay_backwards, log) == 0 &&
           pthread_join(thread, NULL) == 0;
}

/* The harness does not know what type a word has, so it tries each of these. */
union word {
    uint64_t integer;
    double real;
    float halves[2];
};

/* What one run did: the words of all the changed blocks, one block after another. */
struct effect {
    union word *before, *after;
};

static size_t count_changed_words(const struct loop_state *state)
{
    size_t count = 0;
    for (const struct loop_block *block = state->blocks; block; block = block->next)
        count += block->is_changed ? block->word_count : 0;
    return count;
}

static void copy_changed_blocks(const struct loop_state *state, union word *to)
{
    for (const struct loop_block *block = state->blocks; block; block = block->next) {
        if (block->is_changed) {
            memcpy(to, block->bytes, block->word_count * sizeof *to);
            to += block->word_count;
        }
    }
}

static bool find_effect(struct range_log *log, bool (*run)(struct range_log *log),
                        struct effect effect)
{
    const struct loop_state *state = log->state;
    loop_state_clear(state, 0, state->setup.items);
    loop_state_reset(state);
    copy_changed_blocks(state, effect.before);
    if (!run(log))
        return false;
    loop_state_finish(state);
    copy_changed_blocks(state, effect.after);
    return true;
}

/* Returns how many units of rounding a difference is, in a number that is as large as `value` and
 * has this precision. A small integer looks like a number below `least`, and is never rounded. */
static double roundings(double difference, double value, double epsilon, double least)
{
    double units = fabs(difference / value) / epsilon;
    return difference == 0 ? 0 : fabs(value) >= least && isfinite(units) ? units : INFINITY;
}

/* Returns how far apart two runs left a word, in units of rounding. It compares what they added to
 * it, since a total that no `reset` clears starts each run from another value. */
static double distance(struct effect a, struct effect b, size_t at)
{
    union word a0 = a.before[at], a1 = a.after[at], b0 = b.before[at], b1 = b.after[at];
    if (a1.integer == b1.integer || a1.integer - a0.integer == b1.integer - b0.integer)
        return 0;
    double as_floats = 0;
    for (int i = 0; i < 2; i++) {
        double a_added = (double)a1.halves[i] - a0.halves[i];
        double b_added = (double)b1.halves[i] - b0.halves[i];
        as_floats =
            fmax(as_floats, roundings(a_added - b_added, a1.halves[i], FLT_EPSILON, FLT_MIN));
    }
    return fmin(as_floats, roundings((a1.real - a0.real) - (b1.real - b0.real), a1.real,
                                     DBL_EPSILON, DBL_MIN));
}

/* Returns whether any block shows a race, and then says where in the state's `fault`. */
static bool compare_effects(struct loop_state *state, struct effect on_team, struct effect replayed,
                            struct effect backwards)
{
    size_t start = 0;
    for (const struct loop_block *block = state->blocks; block; block = block->next) {
        size_t count = block->is_changed ? block->word_count : 0;
        double noise = 0;
        for (size_t i = 0; i < count; i++)
            noise = fmax(noise, distance(replayed, backwards, start + i));
        for (size_t i = 0; i < count && noise < MOST_ROUNDING; i++) {
            if (distance(on_team, replayed, start + i) > MOST_ROUNDING + 100 * noise) {
                state->fault = phrase("near byte %zu, the memory from call %d of `alloc` differs "
                                      "from the same ranges on one thread",
                                      i * sizeof(union word), block->number);
                return true;
            }
        }
        start += count;
    }
    return false;
}

const char *loop_find_race(struct loop_state *state, struct team *team)
{
    enum { ON_TEAM, REPLAYED, BACKWARDS, RUNS };
    size_t words = count_changed_words(state), items = state->setup.items;
    if (words == 0 || state->alone_ns > SLOWEST_RUN_NS)
        return NULL;
    struct range_log *log = work_new_loop(team, sizeof *log, (int)items, run_and_log);
    if (!log)
        out_of_memory();
    log->state = state;
    log->capacity = items < MOST_RANGES ? items : MOST_RANGES;
    log->work.arena.untouched = true; /* Most runs have far fewer ranges than items. */
    log->ranges = work_alloc(&log->work, log->capacity, sizeof(struct range));
    struct effect effects[RUNS];
    for (int i = 0; i < RUNS; i++)
        effects[i] = (struct effect){.before = work_alloc(&log->work, words, sizeof(union word)),
                                     .after = work_alloc(&log->work, words, sizeof(union word))};
    if (log->work.arena.failed)
        out_of_memory();

    bool has_race = false;
    int64_t until = now_ns() + ALL_TRIES_NS;
    for (int try = 0; try < MOST_TRIES && !has_race && (try == 0 || now_ns() < until); try++)
        has_race = find_effect(log, run_on_team, effects[ON_TEAM]) &&
                   find_effect(log, replay, effects[REPLAYED]) &&
                   memcmp(effects[ON_TEAM].after, effects[REPLAYED].after,
                          words * sizeof(union word)) != 0 &&
                   find_effect(log, replay_on_other_thread, effects[BACKWARDS]) &&
                   compare_effects(state, effects[ON_TEAM], effects[REPLAYED], effects[BACKWARDS]);
    work_free(&log->work);
    return has_race ? state->fault.text : NULL;
}
