/* A pool whose caller never waits for a worker that has taken no work. The caller is worker 0, and
 * can do a whole run (one steal_for) alone. The other workers, called helpers, take part only if
 * they are awake and have a CPU in time.
 *
 * A run's items are counted in blocks, so that a range of them fits in one 64-bit word. A block is
 * usually one item. A run that is shared is a job. Its owner deals the blocks out into a range for
 * each worker of its team. A worker takes a chunk of blocks at a time by compare-and-swap: from the
 * front of its own range, and when that is empty, from the back of the others.
 *
 *     worker 0 takes ->  [ range 0 ]  <- worker 1 steals
 *     worker 1 takes ->  [ range 1 ]  <- worker 0 steals
 *
 * A helper that finds no more adds the number of its blocks to `helped`. The owner, once it finds
 * no more, waits until `helped` accounts for all that it did not run itself.
 *
 * The pool has one outer job, which belongs to whoever calls it from outside. Each worker also has
 * an inner job, for a loop that one of its items starts. That has a single range, from which any
 * idle worker may steal.
 *
 * Why each item runs once. A range only shrinks during a run, by one successful swap at a time, and
 * is empty when the run ends. A helper may stall between reading a range and swapping it, and find
 * the same value there in a later run. Then it has rightly taken blocks of that later run, for it
 * reads the rest of the job only after its first swap. From then on the run cannot end, because the
 * helper holds blocks that it has not reported.
 *
 * Why it is right under a weak memory model. The owner writes the job, and all that the items will
 * read, before it stores the ranges with release. Every later write of a range in that run is a
 * read-modify-write, so a swap that acquires sees all those writes. A helper reports with a
 * release, which the owner's wait acquires. So the owner sees the items' writes, and its next write
 * of the job follows the helper's last read. One owner hands the job on to the next through
 * `is_taken`, a lock that nobody waits for.
 *
 * Why no wake-up is lost. A worker sets its flag `asleep`, and then reads the words that it waits
 * on. Whoever changes such a word then reads the flag. All four are sequentially consistent, so at
 * least one of the two threads sees the other's write. The waker clears the flag before it calls
 * the kernel, which lets the sleeper sleep only while the flag is set.
 *
 * Why `worker` is unique within a run. Only a worker that is inside no item helps with a job: an
 * idle helper, or the outer job's owner once it has found no more of its own. In an inner job, the
 * owner and worker 0 exchange their numbers. An owner waits only for workers that hold its blocks,
 * and those wait only for loops that they started themselves, so no wait goes round in a circle.
 *
 * Why it does not matter which worker runs an item. The job holds its owner's floating-point modes
 * and, unless the user has waived that, its signal mask. A helper has both for as long as it holds
 * blocks. It adds the exceptions that it raised to `raised` before it reports, and the owner raises
 * them in turn.
 *
 * Why no helper outlives a run. If the owner's thread is cancelled or exits inside an item, a
 * clean-up handler takes all the blocks that are left, and waits for the helpers as usual. The
 * owner counts a chunk before it runs it, so the sum is right then too. A C++ exception would skip
 * that handler, so it is not let through: it ends the process, as it does on a helper.
 *
 * Why it works after a fork. No run needs any helper. If the parent was in a shared run, its job
 * stays taken in the child, and every steal_for there does without that job.
 *
 * Nothing above depends on which runs are shared, or among how many. That is decided by
 * measurement, under "Choosing a way" below. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): libc asks for this name */
#endif
#include "steal.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

/* These constants decide how fast the pool is, and never whether it is right. The first five are
 * rough prices, in nanoseconds, of what the pool cannot time without paying them. */
enum {
    TIMING_NS = 120,  /* timing a run, and remembering its time */
    CHUNK_NS = 200,   /* taking a chunk, and starting the loop's function again */
    DEALING_NS = 250, /* giving a range to a helper that is awake */
    WAKING_NS = 4000, /* what the waker pays for waking a helper */
    DELAY_NS = 20000, /* the time until that helper is at work */

    /* Timing runs, and trying other ways, may each cost about one part in this many. */
    OVERHEAD_PARTS = 64,
    /* A worker spins this long before it sleeps, and a way is tried for this long. Both must be
     * many times the delay of waking. */
    SPIN_NS = 200000,
    /* A helper that holds nothing offers its CPU to other threads this often. Otherwise the kernel
     * would take the CPU in the middle of a chunk, and the owner would wait for a whole time slice.
     */
    YIELD_EVERY_NS = 50000,
};

/* Processors fetch cache lines in pairs, so data that different cores write lies this far apart. */
enum { LINE_PAIR = 128 };

/* ---- The floating-point state ----
 *
 * One word holds the modes, such as rounding and flushing to zero, and in its bits FLOAT_FLAGS the
 * exceptions that have been raised. The functions of <fenv.h> are slow, and need -lm, so the two
 * common processors do without them. */
#if defined(__x86_64__)

enum { FLOAT_FLAGS = 0x3f }; /* SSE and the x87 unit keep their flags in the same bits. */

static uint64_t get_float_state(void)
{
    uint16_t control, status;
    __asm__ volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=a"(status));
    return (uint64_t)control << 32 | __builtin_ia32_stmxcsr() | (status & FLOAT_FLAGS);
}

static void set_float_state(uint64_t state)
{
    uint16_t control = (uint16_t)(state >> 32);
    __builtin_ia32_ldmxcsr((uint32_t)state);
    __asm__ volatile("fnclex; fldcw %0" : : "m"(control));
}

#elif defined(__aarch64__)

enum { FLOAT_FLAGS = 0x9f };

static uint64_t get_float_state(void)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
    return control << 32 | status;
}

static void set_float_state(uint64_t state)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(state >> 32), "r"(state & UINT32_MAX));
}

#else

enum { FLOAT_FLAGS = FE_ALL_EXCEPT };

static uint64_t get_float_state(void)
{
    return (uint64_t)fegetround() << 32 | (unsigned)fetestexcept(FE_ALL_EXCEPT);
}

static void set_float_state(uint64_t state)
{
    fesetround((int)(state >> 32));
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept((int)(state & FLOAT_FLAGS));
}

#endif

/* Setting the state is slow, and it is seldom different. */
static void change_float_state(uint64_t state)
{
    if (state != get_float_state())
        set_float_state(state);
}

/* ---- The pool ---- */

typedef void range_function(void *context, size_t first, size_t end, int worker);

/* The arguments of one steal_for. A block is one item or one `chunk`, unless there would be too
 * many to count in 32 bits. */
struct loop {
    range_function *run;
    void *context;
    size_t items, chunk;
    size_t block_items; /* The number of items in each block but the last. */
    uint32_t blocks;
};

struct range {
    /* The end of the range is in the high 32 bits, and its first block in the low 32. */
    alignas(LINE_PAIR) _Atomic uint64_t blocks;
    _Atomic uint32_t chunk; /* The most blocks to take at once. Any value is safe. */
};

/* The ways of running a loop. */
enum way {
    ALONE,        /* The caller does it all, which costs nothing. */
    WHOLE_RANGES, /* Each worker takes its range at once, which costs least of any sharing. */
    CHUNKS, /* Workers take small chunks and steal, which suits uneven items and late helpers. */
    WAY_COUNT
};

/* What is remembered of the runs of one function on about the same number of items. */
struct history {
    range_function *run;
    int magnitude; /* Numbers of items count as the same if their highest bit is. */
    enum way cheapest;
    int untimed_runs; /* How many runs may go untimed before the next is timed. */
    int wary_runs;    /* For how many more runs a long one is feared. */
    int calm_runs;    /* How many timed runs have been short since a long one, while feared. */
    uint32_t looks;   /* How often a run that goes alone looks at the clock while it is feared. */
    unsigned long_runs;
    int64_t work_ns;         /* What the latest timed run would have taken one worker. */
    int64_t cost[WAY_COUNT]; /* The recent time of each way, scaled by cost_of; 0 if not known. */
};

enum { HISTORY_SLOTS = 128, USUAL_LOOKS = 8 };

struct job {
    /* The owner writes these before it deals the ranges. */
    alignas(LINE_PAIR) struct loop loop;
    bool helpers_steal;
    int team; /* The number of ranges in use. */
    uint64_t float_state, signal_mask;
    /* These two never change. */
    struct worker *owner;
    struct range *ranges;

    alignas(LINE_PAIR) _Atomic uint64_t helped; /* The blocks that helpers have finished. */
    atomic_uint raised;                         /* The floating-point flags that they raised. */

    /* Only the thread that has set `is_taken` uses the remaining fields. */
    alignas(LINE_PAIR) atomic_bool is_taken;
    uint32_t random;
    long tick;                     /* The kernel's coarse clock, when a run was last timed. */
    enum way trial_way;            /* The way that all loops try, until `trial_end`. */
    int64_t trial_end;             /* This is 0 between trials. */
    int64_t spent_ns;              /* About how long all runs so far have taken. */
    int64_t next_trial[WAY_COUNT]; /* A way is tried again when `spent_ns` reaches this. */
    int history_count;
    struct history histories[HISTORY_SLOTS];
};

struct worker {
    alignas(LINE_PAIR) atomic_uint asleep;
    struct steal_pool *pool;
    int number;
    pthread_t thread;
    struct range inner_range;
    struct job inner;
};

struct steal_pool {
    /* The first group of fields does not change once the pool has been made. */
    int workers, cpus;
    int started; /* The number of workers that have a thread, counting the caller. */
    enum steal_wait wait;
    bool passes_signal_mask;
    pid_t process; /* The process in which the threads exist. */

    /* Idle workers watch this count, which goes up with each inner job, and when the pool closes.
     */
    alignas(LINE_PAIR) atomic_uint news;
    atomic_bool closing;

    struct job outer; /* Its ranges lie after the last worker. */
    struct worker each[];
};

/* The worker that this thread is, while it may be inside an item of a shared run. */
static _Thread_local struct worker *this_worker;

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Returns roughly the square root of `square`, from `least` to about `most`. `least` must be at
 * least 2. */
static int64_t rough_root(int64_t least, int64_t square, int64_t most)
{
    int64_t root = least;
    while (root * root < square && root < most)
        root += root / 2;
    return root;
}

/* ---- Waiting and waking ---- */

static int64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void pause_cpu(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void call_futex(atomic_uint *word, int operation)
{
#if defined(SYS_futex_time64) &&                                                                   \
    (__TIMESIZE == 64 || defined(__USE_TIME_BITS64) || !defined(__GLIBC__))
    if (syscall(SYS_futex_time64, word, operation, 1, NULL, NULL, 0) >= 0 || errno != ENOSYS)
        return;
#endif
#ifdef SYS_futex
    syscall(SYS_futex, word, operation, 1, NULL, NULL, 0);
#endif
}

/* Wakes the worker if it is asleep, and returns whether it was. */
static bool wake(struct worker *worker)
{
    bool was_asleep = worker->asleep && atomic_exchange(&worker->asleep, 0);
    if (was_asleep)
        call_futex(&worker->asleep, FUTEX_WAKE_PRIVATE);
    return was_asleep;
}

/* Waits until the word no longer holds `seen`, or the pool has later news than `news`. A worker
 * that is idle offers its CPU to other threads at the time *yield_at, which it then moves on. */
static void await_change(struct worker *self, _Atomic uint64_t *word, uint64_t seen, unsigned news,
                         int64_t *yield_at)
{
    enum { SPINS_PER_CLOCK_READ = 32 };
    const struct steal_pool *pool = self->pool;
    bool is_crowded =
        pool->workers > pool->cpus; /* A worker that holds a chunk may need this CPU. */
    for (int64_t start = 0; pool->wait != STEAL_WAIT_SLEEP;) {
        for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            if (*word != seen || pool->news != news)
                return;
            pause_cpu();
        }
        int64_t now = clock_ns();
        start = start ? start : now;
        if (now - start > (is_crowded ? DELAY_NS : SPIN_NS) && pool->wait == STEAL_WAIT_AUTO)
            break;
        if (now >= *yield_at || now - start > SPIN_NS || is_crowded) {
            sched_yield();
            *yield_at = clock_ns() + YIELD_EVERY_NS;
        }
    }
    self->asleep = 1;
    if (*word == seen && pool->news == news)
        call_futex(&self->asleep, FUTEX_WAIT_PRIVATE);
    self->asleep = 0;
}

/* ---- Taking and running chunks ---- */

/* How far one worker has come through a job. */
struct progress {
    struct job *job;
    int worker;           /* The number that its items are given. */
    int ranges_done;      /* It goes through the ranges in a circle, and starts with its own. */
    uint32_t blocks_done; /* This includes the chunk that it is running. */
};

struct span {
    uint32_t first, end;
};

static uint64_t pack(uint64_t first, uint64_t end)
{
    return end << 32 | first;
}

/* Calls the loop's function on these items, in pieces of `chunk` if the user gave one. */
static void run_items(const struct loop *loop, size_t first, size_t end, int worker)
{
    for (size_t size; first < end; first += size) {
        size = loop->chunk ? (size_t)smaller(loop->chunk, end - first) : end - first;
        loop->run(loop->context, first, first + size, worker);
    }
}

static void run_blocks(const struct loop *loop, struct span blocks, int worker)
{
    size_t end = blocks.end == loop->blocks ? loop->items : blocks.end * loop->block_items;
    run_items(loop, blocks.first * loop->block_items, end, worker);
}

/* Takes a chunk from the front or the back of a range, or returns false if the range is empty. */
static bool take_from(struct range *range, bool front, struct span *taken)
{
    uint64_t seen = atomic_load_explicit(&range->blocks, memory_order_relaxed);
    for (uint32_t first, end; (first = (uint32_t)seen) < (end = (uint32_t)(seen >> 32));) {
        uint32_t chunk = atomic_load_explicit(&range->chunk, memory_order_relaxed);
        uint32_t size = (uint32_t)smaller(chunk ? chunk : 1, end - first);
        *taken = front ? (struct span){first, first + size} : (struct span){end - size, end};
        uint64_t rest = front ? pack(first + size, end) : pack(first, end - size);
        if (atomic_compare_exchange_weak(&range->blocks, &seen, rest))
            return true;
    }
    return false;
}

/* Takes a chunk from the worker's own range or from another, or returns false if none is left for
 * it. A helper must already hold blocks, since only then may it read the job. */
static bool take(struct progress *progress, struct span *taken)
{
    const struct job *job = progress->job;
    int ranges = job->helpers_steal || progress->worker == 0 ? job->team : 1;
    for (; progress->ranges_done < ranges; progress->ranges_done++) {
        int range = (progress->worker + progress->ranges_done) % job->team;
        if (take_from(&job->ranges[range], range == progress->worker, taken)) {
            progress->blocks_done += taken->end - taken->first;
            return true;
        }
    }
    return false;
}

/* ---- Helping ---- */

/* Returns the calling thread's signal mask, and gives it `mask` unless that is NULL. Linux keeps
 * its 64 signals in the first bytes of a set. */
static uint64_t swap_signal_mask(const struct job *job, const uint64_t *mask)
{
    union {
        sigset_t set;
        uint64_t first;
    } next = {.first = mask ? *mask : 0}, earlier = {.first = 0};
    if (job->owner->pool->passes_signal_mask)
        pthread_sigmask(SIG_SETMASK, mask ? &next.set : NULL, &earlier.set);
    return earlier.first;
}

/* If the range has blocks left, runs chunks of its job until none is left, and reports them. */
static void help(struct job *job, struct range *range, int worker)
{
    struct span blocks;
    __builtin_prefetch(job);
    if (!take_from(range, range != job->ranges, &blocks))
        return;
    uint64_t own_mask = swap_signal_mask(job, &job->signal_mask);
    change_float_state(job->float_state);
    struct progress progress = {
        .job = job, .worker = worker, .blocks_done = blocks.end - blocks.first};
    do
        run_blocks(&job->loop, blocks, worker);
    while (take(&progress, &blocks));
    /* This comes before the report, after which the owner may block a signal and wait for it. */
    swap_signal_mask(job, &own_mask);
    atomic_fetch_or_explicit(&job->raised, get_float_state() & FLOAT_FLAGS, memory_order_relaxed);
    job->helped += progress.blocks_done;
    wake(job->owner);
}

/* Ends the process, since an owner would wait for ever for a helper that ends inside an item. */
static void abort_for_lost_helper(void *unused)
{
    (void)unused;
    fputs("libsteal: a thread of the pool was ended inside a loop\n", stderr);
    abort();
}

/* This may run on the user's own thread, which must keep its floating-point state, and must not be
 * cancelled while it holds another owner's blocks. */
static void help_inner_jobs(struct worker *self)
{
    int cancel_state;
    uint64_t float_state = get_float_state();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_cleanup_push(abort_for_lost_helper, NULL);
    for (int i = 0; i < self->pool->workers; i++)
        help(&self->pool->each[i].inner, &self->pool->each[i].inner_range,
             self->number ? self->number : i);
    pthread_cleanup_pop(false);
    pthread_setcancelstate(cancel_state, NULL);
    change_float_state(float_state);
}

static void help_until_closed(struct worker *self)
{
    struct steal_pool *pool = self->pool;
    struct range *own = &pool->outer.ranges[self->number];
    int64_t yield_at = 0;
    for (unsigned seen_news = 0;;) {
        unsigned news = pool->news;
        if (pool->closing)
            return;
        uint64_t seen = own->blocks;
        if ((uint32_t)seen < seen >> 32)
            help(&pool->outer, own, self->number);
        else if (news == seen_news)
            await_change(self, &own->blocks, seen, news, &yield_at);
        else {
            seen_news = news;
            help_inner_jobs(self);
        }
    }
}

static void *helper_main(void *self)
{
    this_worker = self;
    pthread_cleanup_push(abort_for_lost_helper, NULL);
    help_until_closed(self);
    pthread_cleanup_pop(false);
    return NULL;
}

/* ---- Choosing a way ----
 *
 * The pool remembers what each way has lately cost for each loop, and takes the cheapest. Now and
 * then it tries another. All loops try it together, because they pass data to each other: a loop
 * that alone changed its way would pay for moving that data between caches, and always lose.
 *
 * A run that takes far longer than its history foretold shows that cheap and costly runs share that
 * history. The pool is then wary for a while: it watches the clock during a run that it began
 * alone, and shares in chunks what it would have shared in whole ranges. */

/* How one run is to go. */
struct plan {
    enum way way;
    bool is_trial;
    uint32_t looks;      /* How often it looks at the clock if it goes alone; 0 if not watched. */
    int64_t start;       /* When the run began, or 0 if it is not timed. */
    int64_t expected_ns; /* The time of the cheapest way. */
    int64_t work_ns; /* The time that it takes one worker: first as foretold, then as measured. */
};

/* Returns a number below `limit`. Irregular choices cannot fall in step with a program's rhythm. */
static int64_t random_below(struct job *job, int64_t limit)
{
    job->random = job->random * 1664525 + 1013904223;
    return limit * (job->random >> 16) >> 16;
}

/* Returns a number from 64 to 127 that is in proportion to the items of the loops of one history.
 */
static int64_t scale_of(const struct loop *loop)
{
    return (int64_t)((uint64_t)loop->items << __builtin_clzll(loop->items) >> 57);
}

/* Returns the history of this loop. When the table gets full, everything is forgotten. */
static struct history *find_history(struct job *job, const struct loop *loop)
{
    int magnitude = __builtin_clzll(loop->items);
    for (size_t slot = (uintptr_t)loop->run / 16 * 41 + (size_t)magnitude;; slot++) {
        struct history *history = &job->histories[slot % HISTORY_SLOTS];
        if (history->run == loop->run && history->magnitude == magnitude)
            return history;
        if (history->run)
            continue;
        if (++job->history_count == HISTORY_SLOTS) {
            memset(job->histories, 0, sizeof job->histories);
            job->history_count = 0;
            return find_history(job, loop);
        }
        *history = (struct history){
            .run = loop->run, .magnitude = magnitude, .cheapest = CHUNKS, .work_ns = INT32_MAX};
        return history;
    }
}

/* Returns whether this run is to try `trial_way`, and starts or ends a trial if it is time to. A
 * long run seldom takes part, since it has more to lose. */
static bool joins_trial(struct job *job, struct history *history, int64_t now)
{
    if (now >= job->trial_end)
        job->trial_end = 0;
    if (job != &job->owner->pool->outer || !history->cost[CHUNKS] ||
        (history->work_ns > SPIN_NS && ++history->long_runs % OVERHEAD_PARTS))
        return false;
    for (enum way way = ALONE; way < WAY_COUNT && !job->trial_end; way++) {
        if (way != history->cheapest && job->spent_ns >= job->next_trial[way] &&
            (way == ALONE || history->work_ns > 4 * DEALING_NS)) {
            job->trial_way = way;
            job->trial_end = now + SPIN_NS;
            job->next_trial[way] = job->spent_ns + SPIN_NS * (4 + random_below(job, 8));
        }
    }
    return job->trial_end;
}

static struct plan choose_plan(struct job *job, struct history *history, const struct loop *loop)
{
    struct plan plan = {.way = history->cheapest,
                        .expected_ns = history->cost[history->cheapest] * scale_of(loop) / 64,
                        .work_ns = larger(history->work_ns, history->wary_runs * 4 * DEALING_NS)};
    job->spent_ns += plan.expected_ns;
    if (history->untimed_runs-- > 0 && !job->trial_end)
        return plan;
    plan.start = clock_ns();
    plan.is_trial = joins_trial(job, history, plan.start);
    plan.looks = history->wary_runs ? history->looks : plan.work_ns > DELAY_NS ? USUAL_LOOKS : 0;
    if (plan.is_trial)
        plan.way = job->trial_way;
    else if (history->wary_runs &&
             (plan.way != ALONE || loop->blocks < 8 * (uint32_t)job->owner->pool->workers))
        plan.way = CHUNKS; /* With few blocks, the first alone could be much of a long run. */
    return plan;
}

static bool is_surprise(const struct plan *plan, int64_t ns)
{
    return ns > 2 * plan->expected_ns + DELAY_NS;
}

/* Adds a timed run, which has just ended, to its history. A cost falls at once and rises slowly,
 * because an interrupt or a cold cache can only lengthen a run. */
static void remember(struct job *job, const struct loop *loop, const struct plan *plan, int64_t now)
{
    struct history *history = find_history(job, loop);
    int64_t *cost = history->cost, ns = plan->way == ALONE ? plan->work_ns : now - plan->start;
    int64_t latest = ns * 64 / scale_of(loop) + 1;
    if (!cost[plan->way] || latest < cost[plan->way] * 9 / 8)
        cost[plan->way] = latest;
    else
        cost[plan->way] += cost[plan->way] / 8 + 1;
    if (plan->work_ns < cost[ALONE] / 4)
        cost[ALONE] = 0; /* The work has shrunk, so that cost is out of date. */
    if (plan->is_trial)
        job->next_trial[plan->way] +=
            (WAY_COUNT - 1) * OVERHEAD_PARTS * larger(now - plan->start - plan->expected_ns, 0);

    history->work_ns = plan->work_ns;
    history->cheapest =
        cost[WHOLE_RANGES] && cost[WHOLE_RANGES] < cost[CHUNKS] ? WHOLE_RANGES : CHUNKS;
    /* Sharing must win clearly, since the next loop pays for fetching the data from other caches.
     */
    if (cost[ALONE] ? cost[ALONE] * 7 / 8 < cost[history->cheapest] : plan->work_ns < 2 * DELAY_NS)
        history->cheapest = ALONE;
    /* Whether an inner loop gets help depends on the moment, and offering it costs little. */
    if (job != &job->owner->pool->outer)
        history->cheapest = plan->work_ns < DELAY_NS ? ALONE : CHUNKS;

    if (is_surprise(plan, ns) && !plan->is_trial) {
        history->wary_runs =
            (int)smaller((uint64_t)plan->work_ns / 4 / DEALING_NS, 4 * OVERHEAD_PARTS);
        /* Every run pays for its looks, and a long one for the step after which it is noticed. */
        history->looks = (uint32_t)rough_root(
            4, plan->work_ns / (2 * TIMING_NS) / (history->calm_runs + 1), OVERHEAD_PARTS);
        history->calm_runs = 0;
    } else if (history->wary_runs) {
        history->wary_runs--;
        history->calm_runs++;
    }
    int64_t runs_per_timing =
        (int64_t)smaller(2 * OVERHEAD_PARTS * TIMING_NS / (uint64_t)(ns + 1), OVERHEAD_PARTS);
    history->untimed_runs = history->wary_runs ? 0 : (int)random_below(job, runs_per_timing + 1);
}

/* Returns how many workers the work repays. One more helper saves the others the difference between
 * two shares of it, and costs the owner a deal or a wake-up. A trial disregards who is asleep, or a
 * team could never grow. */
static int choose_team(const struct steal_pool *pool, const struct plan *plan, uint32_t blocks)
{
    int team = 2;
    for (; team < pool->workers && (uint32_t)team < blocks; team++) {
        bool is_ready = team < pool->cpus && (plan->is_trial || !pool->each[team].asleep);
        if (plan->work_ns / team / (team + 1) < (is_ready ? DEALING_NS : WAKING_NS))
            break;
    }
    return team;
}

/* ---- The owner's run ---- */

/* Runs the blocks from `first` onward on the caller, and stores in the plan how long the whole loop
 * takes at that speed. A watched run goes in growing steps, and ends early if it turns out long.
 * Returns the first block that is left. */
static uint32_t run_alone(const struct loop *loop, uint32_t first, struct plan *plan)
{
    uint32_t done = first, step = plan->looks ? loop->blocks / 64 + 1 : loop->blocks;
    for (int64_t before = plan->start, now; done < loop->blocks; before = now) {
        step = (uint32_t)larger((int64_t)smaller(step, loop->blocks - done), 1);
        run_blocks(loop, (struct span){done, done + step}, 0);
        done += step;
        now = clock_ns();
        /* This uses only integers, so that the pool itself raises no floating-point flag. */
        int64_t elapsed = now - plan->start;
        plan->work_ns =
            elapsed + (now - before) * ((loop->blocks - done + first) * INT64_C(64) / step) / 64;
        /* A single block that is left cannot be shared. */
        if (loop->blocks - done > 1 && elapsed > 4 * DEALING_NS && is_surprise(plan, plan->work_ns))
            break;
        step = (uint32_t)smaller(step * UINT64_C(4),
                                 loop->blocks / (plan->looks ? plan->looks : 1) + 1);
    }
    return done;
}

/* Makes the loop's blocks from `first` onward a job, and wakes as many workers as it repays. */
static void deal(struct job *job, const struct loop *loop, uint32_t first, const struct plan *plan)
{
    struct steal_pool *pool = job->owner->pool;
    uint32_t blocks = loop->blocks - first;
    int team = choose_team(pool, plan, blocks);
    job->signal_mask = swap_signal_mask(job, NULL);
    job->float_state = get_float_state();
    job->loop = *loop;
    job->helpers_steal = plan->way != WHOLE_RANGES;
    job->team = job == &pool->outer ? team : 1;
    atomic_store_explicit(&job->helped, 0, memory_order_relaxed);
    atomic_store_explicit(&job->raised, 0, memory_order_relaxed);

    /* Each chunk costs something, and the last one leaves the others idle for half its length. The
     * sum of both is least where the number of chunks goes with the root of the work. */
    int64_t chunks = rough_root(team, plan->work_ns * team / CHUNK_NS, 4 * OVERHEAD_PARTS * team);
    uint32_t chunk = !job->helpers_steal ? blocks
                     : loop->chunk       ? 1
                                         : (uint32_t)larger(blocks / chunks, 1);
    for (uint64_t ranges = (uint64_t)job->team, i = ranges; i-- > 0;) {
        atomic_store_explicit(&job->ranges[i].chunk, chunk, memory_order_relaxed);
        atomic_store_explicit(&job->ranges[i].blocks,
                              pack(first + (blocks * i + ranges - 1) / ranges,
                                   first + (blocks * (i + 1) + ranges - 1) / ranges),
                              memory_order_release);
    }
    if (job == &pool->outer) {
        atomic_thread_fence(memory_order_seq_cst);
        for (int i = 1; i < team; i++)
            wake(&pool->each[i]);
    } else {
        pool->news++;
        for (int i = 0; i < pool->workers && team > 1; i++)
            team -= wake(&pool->each[i]);
    }
}

/* Waits until helpers have reported this many blocks. The outer job's owner is inside no item, so
 * it helps with any inner job that came after the news `*seen_news`, unless that is NULL. */
static void await_helpers(struct job *job, uint64_t blocks, unsigned *seen_news)
{
    int64_t yield_at = INT64_MAX;
    for (uint64_t helped; blocks && (helped = job->helped) != blocks;) {
        unsigned news = job->owner->pool->news;
        if (seen_news && news != *seen_news) {
            *seen_news = news;
            help_inner_jobs(job->owner);
        } else {
            await_change(job->owner, &job->helped, helped, news, &yield_at);
        }
    }
    if (blocks)
        change_float_state(get_float_state() | job->raised);
}

/* A run that is being shared, with what its clean-up handler needs. */
struct shared_run {
    struct progress progress;
    uint32_t blocks;
    struct worker *earlier_worker; /* The value of this_worker before the run. */
};

__attribute__((noinline)) static void share(struct shared_run *run, const struct loop *loop,
                                            struct plan *plan)
{
    struct job *job = run->progress.job;
    unsigned news = job->owner->pool->news;
    deal(job, loop, loop->blocks - run->blocks, plan);
    int64_t dealt = plan->start ? clock_ns() : 0;
    for (struct span blocks; take(&run->progress, &blocks);)
        run_blocks(loop, blocks, 0);
    uint32_t own = run->progress.blocks_done;
    await_helpers(job, run->blocks - own, job == &job->owner->pool->outer ? &news : NULL);
    if (plan->start && plan->way != ALONE)
        plan->work_ns = (clock_ns() - dealt) *
                        (int64_t)smaller(run->blocks * UINT64_C(64) / (own ? own : 1),
                                         64 * (uint64_t)job->owner->pool->workers) /
                        64;
}

static bool take_job(struct job *job)
{
    return !atomic_load_explicit(&job->is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&job->is_taken, true, memory_order_acquire);
}

static void release_job(struct job *job)
{
    atomic_store_explicit(&job->is_taken, false, memory_order_release);
}

/* Ends a run without running the blocks that are left, for an owner that does not return from an
 * item. A forked child has no helpers to wait for. */
static void abandon_run(void *argument)
{
    struct shared_run *run = argument;
    struct job *job = run->progress.job;
    this_worker = run->earlier_worker;
    if (job->owner->pool->process != getpid())
        return;
    for (int i = 0; i < job->team; i++) {
        uint64_t left = atomic_exchange(&job->ranges[i].blocks, 0);
        run->progress.blocks_done += (uint32_t)(left >> 32) - (uint32_t)left;
    }
    await_helpers(job, run->blocks - run->progress.blocks_done, NULL);
    release_job(job);
}

/* C has no `noexcept`, so this is a personality routine that does its job. The unwinder asks such a
 * routine about each frame while it searches for a `catch`, before it has unwound anything. This
 * one fails the search, upon which C++ calls std::terminate. A cancellation makes no search, and
 * passes. Where the compiler writes no unwinding tables, the search fails by itself. */
#if defined(__GCC_HAVE_DWARF2_CFI_ASM) && !defined(__arm__)
_Unwind_Reason_Code steal_stop_exception(int version, _Unwind_Action actions);

__attribute__((used, visibility("hidden"))) _Unwind_Reason_Code
steal_stop_exception(int version, _Unwind_Action actions)
{
    (void)version;
    return actions & _UA_SEARCH_PHASE ? _URC_FATAL_PHASE1_ERROR : _URC_CONTINUE_UNWIND;
}

/* The number says that the routine's address is stored as a 32-bit offset. */
#define STOP_EXCEPTIONS_HERE() __asm__ volatile(".cfi_personality 0x1b, steal_stop_exception")
#else
#define STOP_EXCEPTIONS_HERE() (void)0
#endif

/* The directive holds for one unbroken function, so neither this one nor `share` may be inlined. It
 * stands after the call, which therefore cannot become a jump. */
__attribute__((noinline)) static void
share_without_exceptions(struct shared_run *run, const struct loop *loop, struct plan *plan)
{
    share(run, loop, plan);
    STOP_EXCEPTIONS_HERE();
}

static void share_from(struct job *job, const struct loop *loop, uint32_t first, struct plan *plan)
{
    struct shared_run run = {
        .progress.job = job, .blocks = loop->blocks - first, .earlier_worker = this_worker};
    this_worker = job->owner;
    pthread_cleanup_push(abandon_run, &run);
    share_without_exceptions(&run, loop, plan);
    pthread_cleanup_pop(false);
    this_worker = run.earlier_worker;
}

/* Reads a clock that moves only every few milliseconds, and is far cheaper than the exact one. */
static long coarse_tick(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_nsec;
}

/* Runs a loop with a job that the calling thread has taken, and releases the job. While the caller
 * works alone it does not hold the job, so that a loop inside this one can have the whole pool. */
static void run_with_job(struct job *job, struct loop *loop)
{
    size_t step = loop->chunk ? loop->chunk : 1;
    size_t steps = loop->chunk ? (loop->items - 1) / step + 1 : loop->items;
    size_t steps_per_block = (steps - 1) / UINT32_MAX + 1;
    loop->block_items = step * steps_per_block;
    loop->blocks = (uint32_t)(steps_per_block == 1 ? steps : (steps - 1) / steps_per_block + 1);

    struct plan plan = choose_plan(job, find_history(job, loop), loop);
    uint32_t done = 0;
    if (plan.way == ALONE) {
        long tick = job->tick;
        release_job(job);
        if (!plan.start) {
            /* Even a run that is not timed must not stay alone for long, if it has become heavy. */
            run_blocks(loop, (struct span){0, done = loop->blocks / 8 + 1}, 0);
            if (coarse_tick() == tick) {
                run_blocks(loop, (struct span){done, loop->blocks}, 0);
                return;
            }
            plan.start = clock_ns();
            plan.looks = USUAL_LOOKS;
        }
        done = run_alone(loop, done, &plan);
        if (!take_job(job)) {
            if (done < loop->blocks)
                run_blocks(loop, (struct span){done, loop->blocks}, 0);
            return;
        }
        job->tick = coarse_tick();
    }
    if (done < loop->blocks)
        share_from(job, loop, done, &plan);
    if (plan.start)
        remember(job, loop, &plan, clock_ns());
    release_job(job);
}

void steal_for(struct steal_pool *pool, size_t items, size_t chunk, range_function *run,
               void *context)
{
    struct loop loop = {.run = run, .context = context, .items = items, .chunk = chunk};
    struct job *job = this_worker && this_worker->pool == pool ? &this_worker->inner : &pool->outer;
    if (pool->workers > 1 && items > 1 && items > chunk && take_job(job))
        run_with_job(job, &loop);
    else
        run_items(&loop, 0, items, 0);
}

/* ---- The default number of workers ---- */

enum { CGROUPS_BYTES = 4096 };

static int cpus_in_affinity_mask(void)
{
    cpu_set_t mask[8]; /* Linux supports 8,192 CPUs, and one set holds 1,024. */
    return sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
}

/* Reads a short file into `text`, which is empty if there is no such file. A stream would cost a
 * program's first loop several page faults. */
static char *read_text(const char *path, char *text, size_t room)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    text[file < 0 ? 0 : larger(read(file, text, room - 1), 0)] = '\0';
    if (file >= 0)
        close(file);
    return text;
}

/* Lowers `cpus` to the quota of a control group and of each group above it. A container may see its
 * own group at the mount point, which the climb reaches last. */
static int apply_group_quota(int cpus, const char *group, bool version_2)
{
    char path[CGROUPS_BYTES + 64], text[64], *rest;
    char *top = stpcpy(path, version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    for (char *end = stpcpy(top, group[1] ? group : ""); end; end = strrchr(top, '/')) {
        stpcpy(end, version_2 ? "/cpu.max" : "/cpu.cfs_quota_us");
        long long quota = strtoll(read_text(path, text, sizeof text), &rest, 10);
        /* Version 2 has the period after the quota, and version 1 in another file. */
        stpcpy(end, "/cpu.cfs_period_us");
        if (quota > 0 && !version_2)
            rest = read_text(path, text, sizeof text);
        long long period = strtoll(rest, NULL, 10);
        if (quota > 0 && period > 0 && (quota - 1) / period < cpus)
            cpus = (int)((quota - 1) / period) + 1;
        *end = '\0';
    }
    return cpus;
}

/* Lowers `cpus` to the process's CPU quota, rounded up. Each line of /proc/self/cgroup is
 * "ID:CONTROLLERS:GROUP", where version 2 names no controllers. */
static int apply_quota(int cpus)
{
    char text[CGROUPS_BYTES], *lines = read_text("/proc/self/cgroup", text, sizeof text);
    for (char *group; (group = strsep(&lines, "\n"));) {
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        for (const char *name; group && *group && (name = strsep(&controllers, ","));)
            if (!*name || strcmp(name, "cpu") == 0)
                cpus = apply_group_quota(cpus, group, !*name);
    }
    return cpus;
}

/* ---- Making and destroying a pool ---- */

/* Starts a thread on another CPU than the caller's, and then lets it run anywhere. The kernel tends
 * to start it on the caller's CPU, where it would wait until the first loop is over. */
static int create_elsewhere(void *unused, int worker, pthread_t *thread, void *(*start)(void *),
                            void *argument)
{
    (void)unused, (void)worker;
    cpu_set_t allowed, others;
    int error = pthread_create(thread, NULL, start, argument), here = sched_getcpu();
    if (!error && here >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        others = allowed;
        CPU_CLR((size_t)here, &others);
        if (pthread_setaffinity_np(*thread, sizeof others, &others) == 0)
            pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
    }
    return error;
}

/* Starts the helpers, which inherit a mask that keeps the program's signals away from them while
 * they are idle. The signals of faults stay open, because Linux skips the program's handler for one
 * that is blocked. Returns 0 or an errno value. */
static int start_helpers(struct steal_pool *pool, const struct steal_options *options)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked, original;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &original);
    int error = 0;
    while (!error && pool->started < pool->workers) {
        struct worker *helper = &pool->each[pool->started];
        error = (options->create_thread ? options->create_thread : create_elsewhere)(
            options->create_thread_context, helper->number, &helper->thread, helper_main, helper);
        pool->started += !error;
    }
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return error;
}

static size_t size_of_pool(int workers)
{
    return sizeof(struct steal_pool) +
           (size_t)workers * (sizeof(struct worker) + sizeof(struct range));
}

static struct steal_pool *fail_with(int error)
{
    errno = error;
    return NULL;
}

struct steal_pool *steal_create_with(const struct steal_options *options)
{
    if (options->threads < 0 || options->cpus < 0)
        return fail_with(EINVAL);
    int cpus = options->cpus ? options->cpus : cpus_in_affinity_mask();
    int workers = options->threads ? options->threads : apply_quota(cpus);
    /* Fresh pages are zero, and cost nothing until a loop's history is written to them. */
    struct steal_pool *pool = (size_t)workers <= INT_MAX / 2 / sizeof *pool->each
                                  ? mmap(NULL, size_of_pool(workers), PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                  : MAP_FAILED;
    if (pool == MAP_FAILED)
        return fail_with(ENOMEM);
    pool->workers = workers;
    pool->cpus = cpus;
    pool->started = 1;
    pool->wait = options->wait;
    pool->passes_signal_mask = !options->starts_no_programs;
    pool->process = getpid();
    pool->outer.owner = pool->each;
    pool->outer.ranges = (struct range *)&pool->each[workers];
    for (int i = 0; i < workers; i++) {
        struct worker *worker = pool->each[i].inner.owner = &pool->each[i];
        worker->pool = pool;
        worker->number = i;
        worker->inner.ranges = &worker->inner_range;
    }
    int error = start_helpers(pool, options);
    if (!error)
        return pool;
    steal_destroy(pool);
    return fail_with(error);
}

struct steal_pool *steal_create(int threads)
{
    return steal_create_with(&(struct steal_options){.threads = threads});
}

int steal_workers(const struct steal_pool *pool)
{
    return pool->workers;
}

void steal_destroy(struct steal_pool *pool)
{
    if (!pool)
        return;
    if (this_worker && this_worker->pool == pool)
        this_worker = NULL; /* This is a child that was forked inside an item. */
    pool->closing = true;
    pool->news++;
    for (int i = 1; i < pool->started && pool->process == getpid(); i++) {
        wake(&pool->each[i]);
        pthread_join(pool->each[i].thread, NULL);
    }
    munmap(pool, size_of_pool(pool->workers));
}
