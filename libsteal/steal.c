/* A pool whose caller never waits for a worker that has taken no work. The caller is worker 0, and
 * can do a whole run (one steal_for) alone. The other workers, called helpers, take part only if
 * they are awake and have a CPU in time.
 *
 * A run's items are counted in blocks, so that a range of them fits in one 64-bit word. A block is
 * usually one item. Each worker has such a word, and the caller deals the blocks out among them. A
 * worker takes a chunk of blocks at a time by compare-and-swap: from the front of its own range,
 * and when that is empty, from the back of the others.
 *
 *     worker 0 takes ->  [ range 0 ]  <- worker 1 steals
 *     worker 1 takes ->  [ range 1 ]  <- worker 0 steals
 *
 * A helper that finds no more adds the number of its blocks to `helped`. The caller, once it finds
 * no more, waits until `helped` accounts for all that it did not run itself.
 *
 * Why each item runs once. A range only shrinks during a run, by one successful swap at a time, and
 * is empty when the run ends. A helper may stall between reading a word and swapping it, and find
 * the same value there in a later run. Then it has rightly taken a block of that later run: its
 * first chunk is always one block, and it reads `loop` only after that swap. From then on the run
 * cannot end, because the helper holds a block that it has not reported.
 *
 * Why it is right under a weak memory model. The caller writes `loop`, and all that the items will
 * read, before it stores the ranges with release. Every later write of a range in that run is a
 * read-modify-write, so a swap that acquires sees all those writes. A helper reports with a
 * release, which the caller's wait acquires. So the caller sees the items' writes, and its next
 * write of `loop` follows the helper's last read. One caller hands the pool on to the next through
 * `runs`, which works as a lock that nobody waits for.
 *
 * Why no wake-up is lost. Helpers sleep on `invitations`, and set their flag in that same word, so
 * an invitation either finds the flag or changes the word before the kernel compares it. A caller
 * sets `caller_asleep` and then reads `helped`; a helper raises `helped` and then reads the flag.
 * All four are sequentially consistent, so at least one of the two threads sees the other's write.
 *
 * Why helpers do not sleep through a long run. Help costs more than a short run does, so the caller
 * invites the helpers at once only if the loop's history says that it will pay, and otherwise
 * between chunks, when the run has turned out long. The caller cannot do that while it is inside
 * one long item, so worker 1 acts as a watchdog. While runs keep coming, it sleeps for only
 * WATCH_NS at a time, and invites the rest if it finds blocks left. When no run has come for that
 * long, it sets UNWATCHED and sleeps with no time limit, and the next run wakes it. It sets the
 * flag and then reads `runs`; a caller raises `runs` and then reads the flag. These four are
 * sequentially consistent too.
 *
 * Why it does not matter which worker runs an item. `loop` holds the caller's floating-point modes,
 * which a helper adopts before its first item. It adds the exceptions that it raised to `raised`
 * before it reports, and the caller raises them in turn. For the same stretch the helper has the
 * caller's signal mask, since a program that an item starts inherits the mask of its thread.
 *
 * Why no helper outlives a run. If the caller's thread is cancelled or exits inside an item, a
 * clean-up handler takes all the blocks that are left, and waits for the helpers as usual. The
 * caller counts a chunk before it runs it, so the sum is right then too. A C++ exception would skip
 * that handler, so it is not let through: it ends the process, as it does on a helper.
 *
 * Why it works after a fork. No run needs any helper. If the parent was in a run, then `runs` stays
 * odd in the child, and every steal_for there finds the pool busy and does without it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): libc asks for this name */
#endif
#include "steal.h"

#include <errno.h>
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
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

/* These constants decide how fast the pool is, and never whether it is right. */
enum {
    /* A run with less work than this is over before helpers that spin have repaid the cache misses
     * that they cause. */
    WORTH_SHARING_NS = 2000,
    /* A run with more work than this is called long. It is worth waking helpers for, which takes
     * about as long. */
    WORTH_WAKING_NS = 25000,
    /* A run must have lasted this long before its speed is used to estimate the work that is left,
     * because its first items meet cold caches. */
    MIN_TIMED_NS = 8000,
    /* After a long run of a loop, this many more are expected to be long. A needless wake-up costs
     * microseconds, while a missed one can cost half of a run. */
    LONG_RUNS_EXPECTED = 8,
    /* Sharing makes a short run look longer, so after this many the caller times one alone. */
    SHORT_RUNS_SHARED = 64,
    /* For the same reason, a shared run is long only if it also has this much work for each worker.
     * Otherwise the cache misses of sharing could keep a trivial loop shared for ever. */
    SHARING_COST_NS = 10000,
    /* Reading the clock between steps would be most of a trivial run. So after one that was timed
     * in full, this many are judged by their first quarter alone. */
    TRIVIAL_RUNS_GLANCED_AT = 15,
    /* The number of loops whose history is kept. The caller searches them all in turn. */
    LOOPS_REMEMBERED = 16,

    /* A worker's first chunk is one block, and each may be this many times the one before. */
    CHUNK_GROWTH = 4,
    /* A worker's share of a long run is cut into at least this many chunks. Items that were cheap
     * say nothing of the next ones, so only such a limit keeps one worker from taking a whole
     * cluster of heavy items, or from holding much when it loses its CPU. */
    CHUNKS_IF_LONG = 64,
    /* In a short run, the swaps would cost more than such fine balance gains. */
    CHUNKS_IF_SHORT = 4,

    /* How long a worker spins before it sleeps. This is several times the cost of a wake-up. */
    SPIN_NS = 200000,
    /* How long the caller spins when the helper that it waits for may need its CPU. */
    OVERSUBSCRIBED_SPIN_NS = 10000,
    /* A spinning worker reads the clock after this many pauses, or about once a microsecond. */
    SPINS_PER_CLOCK_READ = 32,
    /* A helper that holds nothing offers its CPU to other threads this often. Otherwise the kernel
     * would take the CPU in the middle of a chunk, and the caller would wait for a whole time
     * slice. An offer that nobody takes costs about a hundredth of this time. */
    YIELD_EVERY_NS = 50000,
    /* How long the watchdog sleeps. It wakes so seldom that it uses under a thousandth of a CPU. */
    WATCH_NS = 64000000,
};

/* Processors fetch cache lines in pairs, so data that different cores write lies this far apart. */
enum { LINE_PAIR = 128 };

/* The word `invitations` holds three flags, and above them a count. Helpers set ASLEEP and
 * UNWATCHED, and each invitation clears both. CLOSING is never cleared. */
enum { ASLEEP = 1, UNWATCHED = 2, CLOSING = 4, ONE_INVITATION = 8 };

/* ---- The floating-point environment ----
 *
 * The functions of <fenv.h> are slow, and need -lm, so the two common processors do without them.
 * The modes are the rounding, flushing to zero, and which exceptions trap. `adopt_float_modes` also
 * clears the thread's exception flags, and `raise_float_flags` sets some. */
#if defined(__x86_64__)

enum { FLOAT_FLAGS = 0x3f }; /* SSE and the x87 unit keep their flags in the same bits. */

struct float_modes {
    uint32_t sse;
    uint16_t x87;
};

static void get_float_modes(struct float_modes *modes)
{
    modes->sse = __builtin_ia32_stmxcsr() & ~(unsigned)FLOAT_FLAGS;
    __asm__ volatile("fnstcw %0" : "=m"(modes->x87));
}

static void adopt_float_modes(const struct float_modes *modes)
{
    __builtin_ia32_ldmxcsr(modes->sse);
    __asm__ volatile("fnclex; fldcw %0" : : "m"(modes->x87));
}

static unsigned get_float_flags(void)
{
    uint16_t x87;
    __asm__ volatile("fnstsw %0" : "=a"(x87));
    return (__builtin_ia32_stmxcsr() | x87) & FLOAT_FLAGS;
}

static void raise_float_flags(unsigned flags)
{
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flags);
}

#elif defined(__aarch64__)

struct float_modes {
    uint64_t control;
};

static void get_float_modes(struct float_modes *modes)
{
    __asm__ volatile("mrs %0, fpcr" : "=r"(modes->control));
}

static void adopt_float_modes(const struct float_modes *modes)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, xzr" : : "r"(modes->control));
}

static unsigned get_float_flags(void)
{
    uint64_t status;
    __asm__ volatile("mrs %0, fpsr" : "=r"(status));
    return (unsigned)status;
}

static void raise_float_flags(unsigned flags)
{
    __asm__ volatile("msr fpsr, %0" : : "r"((uint64_t)(get_float_flags() | flags)));
}

#else

struct float_modes {
    fenv_t environment;
};

static void get_float_modes(struct float_modes *modes)
{
    fegetenv(&modes->environment);
}

static void adopt_float_modes(const struct float_modes *modes)
{
    fesetenv(&modes->environment);
    feclearexcept(FE_ALL_EXCEPT);
}

static unsigned get_float_flags(void)
{
    return (unsigned)fetestexcept(FE_ALL_EXCEPT);
}

static void raise_float_flags(unsigned flags)
{
    feraiseexcept((int)flags);
}

#endif

/* ---- The pool ---- */

typedef void range_function(void *context, size_t first, size_t end, int worker);

/* The arguments of one steal_for, and how its items are cut. */
struct loop {
    range_function *run;
    void *context;
    size_t items, chunk;
    size_t block_items; /* The number of items in each block but the last. */
    uint32_t blocks;
    uint32_t max_chunk; /* The most blocks that a worker takes at once from a shared run. */
    struct float_modes float_modes; /* These are the caller's. */
};

/* What the pool remembers of the runs of one function on about the same number of items. */
struct history {
    range_function *run;
    int magnitude; /* Numbers of items count as the same if their highest bit is. */
    int long_runs_left, short_runs_left; /* These count down the runs that are to be shared. */
    bool was_worth_sharing;              /* This describes the last run that began alone. */
    int glances_left;                    /* This counts down the runs that are not timed in full. */
    int64_t end_ns;                      /* When the caller finished its part of the last run. */
};

struct worker {
    /* The end of the range is in the high 32 bits, and its first block in the low 32. */
    alignas(LINE_PAIR) _Atomic uint64_t range;
    alignas(LINE_PAIR) struct steal_pool *pool;
    int number;
    pthread_t thread;
};

struct steal_pool {
    /* The first group of fields does not change once the pool has been made. */
    int workers;
    int started; /* The number of workers that have a thread, counting the caller. */
    bool oversubscribed, never_sleeps;
    int64_t spin_ns;
    pid_t process; /* The process in which the threads exist. */

    alignas(LINE_PAIR) atomic_uint invitations; /* Idle helpers wait for this to change. */
    alignas(LINE_PAIR) struct loop loop;        /* Only the caller writes this. */
    _Atomic uint64_t signal_mask; /* The caller writes this too; see share_signal_mask. */

    /* Helpers add to these the blocks that they finished and the time that it took them. Both are
     * sums over all runs, and may wrap around. */
    alignas(LINE_PAIR) atomic_uint helped;
    _Atomic uint64_t helped_ns;
    atomic_uint raised; /* The helpers' floating-point flags, which the caller takes away. */
    atomic_bool caller_asleep;

    /* A caller adds one as it takes the pool and one as it leaves, so this is odd during a run. */
    alignas(LINE_PAIR) atomic_uint runs;
    /* Only the caller uses the remaining fields, apart from `each`. The first two are the values of
     * `helped` and `helped_ns` at the end of the latest run. */
    unsigned counted;
    uint64_t counted_ns;
    unsigned oldest_history;
    struct history histories[LOOPS_REMEMBERED];

    struct worker each[];
};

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

/* Sleeps if the word still holds `seen`, for at most `limit` unless that is NULL. It may also wake
 * for no reason. Returns whether the time ran out. */
static bool sleep_on(atomic_uint *word, unsigned seen, const struct timespec *limit)
{
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, limit, NULL, 0) && errno == ETIMEDOUT;
}

static void wake_all_on(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* Returns a value of `invitations` without the flags that sleepers set. */
static unsigned invitation_in(unsigned word)
{
    return word & ~(unsigned)(ASLEEP | UNWATCHED);
}

/* Tells all the helpers to look at the ranges. Returns the time that it spent waking them. */
static int64_t invite_helpers(struct steal_pool *pool)
{
    unsigned word = atomic_load_explicit(&pool->invitations, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&pool->invitations, &word,
                                         invitation_in(word) + ONE_INVITATION))
        continue;
    if (!(word & ASLEEP))
        return 0;
    int64_t start = clock_ns();
    wake_all_on(&pool->invitations);
    return clock_ns() - start;
}

/* ---- Signal masks ---- */

/* Tells the helpers the signal mask of the calling thread. That takes a system call, which would be
 * most of a trivial run, so the caller leaves it out of a run that it only glances at, until it
 * wants help. Linux keeps its 64 signals in the first bytes of a set. */
static void share_signal_mask(struct steal_pool *pool)
{
    sigset_t mask;
    uint64_t bits;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    memcpy(&bits, &mask, sizeof bits);
    atomic_store_explicit(&pool->signal_mask, bits, memory_order_relaxed);
}

/* Gives the calling helper the mask that was last shared, and stores its own in *idle_mask. */
static void adopt_signal_mask(struct steal_pool *pool, sigset_t *idle_mask)
{
    sigset_t mask;
    uint64_t bits = atomic_load_explicit(&pool->signal_mask, memory_order_relaxed);
    sigfillset(&mask);
    memcpy(&mask, &bits, sizeof bits);
    pthread_sigmask(SIG_SETMASK, &mask, idle_mask);
}

/* ---- Taking and running chunks ---- */

/* How far one worker has come through a run. */
struct progress {
    int worker;
    int ranges_done;      /* It goes through the ranges in a circle, and starts with its own. */
    uint32_t blocks_done; /* This includes the chunk that it is running. */
};

struct span {
    uint32_t first, end;
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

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

static void run_blocks(const struct loop *loop, struct progress *progress, struct span blocks)
{
    size_t end = blocks.end == loop->blocks ? loop->items : blocks.end * loop->block_items;
    progress->blocks_done += blocks.end - blocks.first;
    run_items(loop, blocks.first * loop->block_items, end, progress->worker);
}

/* Takes up to `most` blocks, or returns false if every range is empty. With `leave_half`, it takes
 * no more than half of a range, so that chunks shrink towards the end and the workers finish
 * together. */
static inline bool take(struct steal_pool *pool, struct progress *progress, uint64_t most,
                        bool leave_half, struct span *taken)
{
    for (; progress->ranges_done < pool->workers; progress->ranges_done++) {
        int owner = progress->worker + progress->ranges_done;
        _Atomic uint64_t *range =
            &pool->each[owner < pool->workers ? owner : owner - pool->workers].range;
        uint64_t seen = atomic_load_explicit(range, memory_order_relaxed);
        for (uint32_t first, end; (first = (uint32_t)seen) < (end = (uint32_t)(seen >> 32));) {
            uint32_t left = end - first;
            uint32_t size = (uint32_t)smaller(most, leave_half && left > 1 ? left / 2 : left);
            bool own = progress->ranges_done == 0;
            *taken = own ? (struct span){first, first + size} : (struct span){end - size, end};
            uint64_t rest = own ? pack(first + size, end) : pack(first, end - size);
            if (atomic_compare_exchange_weak_explicit(range, &seen, rest, memory_order_acquire,
                                                      memory_order_relaxed))
                return true;
        }
    }
    return false;
}

/* Runs growing chunks, beside the other workers, until none is left. A helper must already hold a
 * block, since only then may it read the loop. */
static void run_shared(struct steal_pool *pool, struct progress *progress, uint64_t first_chunk)
{
    const struct loop *loop = &pool->loop;
    struct span blocks;
    for (uint64_t most = first_chunk;; most *= CHUNK_GROWTH) {
        most = smaller(most, loop->max_chunk);
        if (!take(pool, progress, most, true, &blocks))
            return;
        run_blocks(loop, progress, blocks);
    }
}

/* ---- The helpers ---- */

/* Runs chunks until none is left, and reports them to the caller. Returns whether it got any. A
 * helper that finds work without an invitation brings in the others. */
static bool help(struct steal_pool *pool, int worker, bool invited)
{
    struct progress progress = {.worker = worker};
    struct span first;
    if (!take(pool, &progress, 1, true, &first))
        return false;
    if (!invited)
        invite_helpers(pool);
    sigset_t idle_mask;
    adopt_signal_mask(pool, &idle_mask);
    adopt_float_modes(&pool->loop.float_modes);
    int64_t start = clock_ns();
    run_blocks(&pool->loop, &progress, first);
    run_shared(pool, &progress, CHUNK_GROWTH);
    uint64_t spent_ns = (uint64_t)(clock_ns() - start);
    /* This comes before the report, after which the caller may block a signal and wait for it. */
    pthread_sigmask(SIG_SETMASK, &idle_mask, NULL);
    atomic_fetch_or_explicit(&pool->raised, get_float_flags(), memory_order_relaxed);
    atomic_fetch_add_explicit(&pool->helped_ns, spent_ns, memory_order_relaxed);
    pool->helped += progress.blocks_done;
    if (pool->caller_asleep)
        wake_all_on(&pool->helped);
    return true;
}

/* Spins until there is an invitation later than `seen`, or returns false when the pool's spinning
 * time is over. It offers its CPU to other threads at the time *yield_at, which it then moves on.
 */
static bool spin_for_invitation(struct steal_pool *pool, unsigned seen, int64_t *yield_at)
{
    for (int64_t start = clock_ns(), now = start; now - start < pool->spin_ns; now = clock_ns()) {
        if (now >= *yield_at) {
            sched_yield();
            *yield_at = clock_ns() + YIELD_EVERY_NS;
        }
        for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            if (invitation_in(pool->invitations) != seen)
                return true;
            pause_cpu();
        }
        if (pool->oversubscribed)
            *yield_at = 0; /* A worker that holds a chunk may need this CPU at once. */
    }
    return false;
}

/* Sleeps until there is an invitation later than `seen`. The watchdog also returns when it has
 * found an unfinished run and helped with it. */
static void sleep_for_invitation(struct steal_pool *pool, int worker, unsigned seen)
{
    const struct timespec watch = {.tv_nsec = WATCH_NS};
    const bool watchdog = worker == 1;
    unsigned runs = watchdog ? pool->runs : 0;
    for (bool watching = watchdog; invitation_in(pool->invitations) == seen;) {
        unsigned flags = ASLEEP | (watchdog && !watching ? UNWATCHED : 0);
        unsigned word = atomic_fetch_or(&pool->invitations, flags) | flags;
        if (invitation_in(word) != seen)
            return;
        if (flags & UNWATCHED && pool->runs != runs)
            watching = true; /* A run began just now, and may have missed the flag. */
        if (!sleep_on(&pool->invitations, word, watching ? &watch : NULL))
            continue;
        if (help(pool, worker, false))
            return;
        unsigned earlier = runs;
        runs = pool->runs;
        watching = runs != earlier || runs % 2 == 1;
    }
}

static void help_until_closed(const struct worker *self)
{
    struct steal_pool *pool = self->pool;
    int64_t yield_at = 0;
    for (bool invited = false;;) {
        unsigned seen = invitation_in(pool->invitations);
        if (seen & CLOSING)
            return;
        help(pool, self->number, invited);
        invited = spin_for_invitation(pool, seen, &yield_at);
        if (!invited && !pool->never_sleeps) {
            sleep_for_invitation(pool, self->number, seen);
            invited = true;
        }
    }
}

/* Ends the process, since the caller would wait for ever for a helper that ends inside an item. */
static void abort_for_lost_helper(void *unused)
{
    (void)unused;
    fputs("libsteal: a thread of the pool was ended inside a loop\n", stderr);
    abort();
}

static void *helper_main(void *self)
{
    pthread_cleanup_push(abort_for_lost_helper, NULL);
    help_until_closed(self);
    pthread_cleanup_pop(false);
    return NULL;
}

/* ---- The caller's plan, from the history of a loop ---- */

enum plan { BEGIN_ALONE, SHARE_SHORT_RUN, SHARE_LONG_RUN };

/* Returns the history of this loop. A new one replaces the oldest, and expects one long run. */
static struct history *find_history(struct steal_pool *pool, const struct loop *loop)
{
    int magnitude = __builtin_clzll(loop->items);
    for (int i = 0; i < LOOPS_REMEMBERED; i++) {
        struct history *known = &pool->histories[i];
        if (known->run == loop->run && known->magnitude == magnitude)
            return known;
    }
    struct history *history = &pool->histories[pool->oldest_history++ % LOOPS_REMEMBERED];
    *history = (struct history){.run = loop->run, .magnitude = magnitude, .long_runs_left = 1};
    return history;
}

/* A long run is always shared. A short one is shared if the helpers are awake, or if the loop comes
 * round so often that they will stay awake once they are woken. */
static enum plan choose_plan(struct steal_pool *pool, const struct history *history, int64_t now)
{
    if (history->long_runs_left > 0)
        return SHARE_LONG_RUN;
    if (history->short_runs_left > 0 &&
        (!(pool->invitations & ASLEEP) || now - history->end_ns < pool->spin_ns))
        return SHARE_SHORT_RUN;
    return BEGIN_ALONE;
}

/* Records a run on which all the workers together spent `work_ns`. */
static void remember(struct history *history, enum plan plan, int64_t work_ns, int workers)
{
    int64_t sharing_ns = plan == BEGIN_ALONE ? 0 : (int64_t)workers * SHARING_COST_NS;
    if (work_ns - sharing_ns > WORTH_WAKING_NS)
        history->long_runs_left = LONG_RUNS_EXPECTED;
    else if (plan == SHARE_LONG_RUN)
        history->long_runs_left--;

    if (plan == SHARE_SHORT_RUN) {
        history->short_runs_left--;
    } else if (plan == BEGIN_ALONE) {
        /* Two runs must agree, because one interrupt makes any run look worth sharing. */
        bool worth_sharing = work_ns > WORTH_SHARING_NS;
        history->short_runs_left =
            worth_sharing && history->was_worth_sharing ? SHORT_RUNS_SHARED : 0;
        history->was_worth_sharing = worth_sharing;
        history->glances_left = worth_sharing               ? 0
                                : history->glances_left > 0 ? history->glances_left - 1
                                                            : TRIVIAL_RUNS_GLANCED_AT;
    }
}

/* ---- The caller's run ---- */

/* Makes the loop's blocks available to the workers. A run that begins alone is all in range 0. */
static void publish(struct steal_pool *pool, struct loop loop, enum plan plan)
{
    /* A block is one item or one `chunk`, unless there would be too many to count in 32 bits. */
    size_t step = loop.chunk ? loop.chunk : 1;
    size_t steps = loop.chunk ? (loop.items - 1) / step + 1 : loop.items;
    size_t steps_per_block = (steps - 1) / UINT32_MAX + 1;
    loop.block_items = step * steps_per_block;
    loop.blocks = (uint32_t)(steps_per_block == 1 ? steps : (steps - 1) / steps_per_block + 1);

    uint32_t share = loop.blocks / (uint32_t)pool->workers;
    uint32_t most = plan == SHARE_SHORT_RUN ? share / CHUNKS_IF_SHORT : share / CHUNKS_IF_LONG;
    loop.max_chunk = loop.chunk || most == 0 ? 1 : most;
    pool->loop = loop;
    get_float_modes(&pool->loop.float_modes);

    uint64_t ranges = plan == BEGIN_ALONE ? 1 : (uint64_t)pool->workers;
    for (uint64_t i = 1, first = 0, end; i <= ranges; i++, first = end) {
        end = i == ranges ? loop.blocks : (loop.blocks * i + ranges - 1) / ranges;
        atomic_store_explicit(&pool->each[i - 1].range, pack(first, end), memory_order_release);
    }
}

/* Runs the loop with no invitation to the helpers, in a few growing steps of up to half of it, and
 * reads the clock into *now after each. Returns true, early, if the rest is worth waking them for.
 * With `glance`, it times only a first quarter, and if that is trivial, does the rest in one step.
 */
static bool run_alone(struct steal_pool *pool, struct progress *progress, bool glance,
                      int64_t start, int64_t *now)
{
    const struct loop *loop = &pool->loop;
    struct span blocks;
    for (uint64_t step = glance ? (loop->blocks + UINT64_C(3)) / 4 : 1;;
         step = smaller(step * CHUNK_GROWTH, loop->blocks / 2 + 1)) {
        uint64_t goal = smaller(progress->blocks_done + step, loop->blocks);
        while (progress->blocks_done < goal &&
               take(pool, progress, loop->chunk ? 1 : step, false, &blocks))
            run_blocks(loop, progress, blocks);
        *now = clock_ns();
        uint32_t done = progress->blocks_done;
        if (done < goal || done == loop->blocks)
            return false;
        int64_t elapsed = *now - start;
        if (glance && elapsed < WORTH_SHARING_NS / 4) {
            while (take(pool, progress, loop->blocks, false, &blocks))
                run_blocks(loop, progress, blocks);
            return false;
        }
        /* This uses only integers, so that the pool itself raises no floating-point flag. */
        if (elapsed > MIN_TIMED_NS &&
            elapsed > (int64_t)WORTH_WAKING_NS * done / (loop->blocks - done))
            return true;
    }
}

/* Spins until `helped` reaches `counted`, or returns false if it is time to sleep instead. */
static bool spin_for_helpers(struct steal_pool *pool, int64_t start)
{
    int64_t limit = pool->spin_ns;
    if (pool->oversubscribed && limit > OVERSUBSCRIBED_SPIN_NS)
        limit = OVERSUBSCRIBED_SPIN_NS;
    for (int64_t now = start; now - start < limit || pool->never_sleeps; now = clock_ns()) {
        if (now - start >= limit)
            sched_yield(); /* The helper that we wait for may need this CPU. */
        for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            if (atomic_load_explicit(&pool->helped, memory_order_acquire) == pool->counted)
                return true;
            pause_cpu();
        }
    }
    return false;
}

/* Waits until the helpers have reported this many blocks, and returns the time that they spent. */
static int64_t await_helpers(struct steal_pool *pool, uint32_t blocks, int64_t now)
{
    pool->counted += blocks;
    if (!spin_for_helpers(pool, now)) {
        pool->caller_asleep = true;
        for (unsigned seen; (seen = pool->helped) != pool->counted;)
            sleep_on(&pool->helped, seen, NULL);
        pool->caller_asleep = false;
    }
    raise_float_flags(atomic_exchange_explicit(&pool->raised, 0, memory_order_relaxed));
    uint64_t earlier_ns = pool->counted_ns;
    pool->counted_ns = atomic_load_explicit(&pool->helped_ns, memory_order_relaxed);
    return (int64_t)(pool->counted_ns - earlier_ns);
}

/* Runs a loop on a pool that the calling thread has taken. The time spent on waking helpers does
 * not count as work, or else one wake-up would make the run look worth the next. */
__attribute__((noinline)) static void run_on_pool(struct steal_pool *pool, const struct loop *loop,
                                                  struct progress *progress)
{
    struct history *history = find_history(pool, loop);
    int64_t start = clock_ns(), now;
    enum plan plan = choose_plan(pool, history, start);
    bool glance = history->glances_left > 0;
    if (plan != BEGIN_ALONE || !glance || pool->invitations & UNWATCHED)
        share_signal_mask(pool);
    publish(pool, *loop, plan);

    if (plan == BEGIN_ALONE && pool->invitations & UNWATCHED)
        start += invite_helpers(pool);
    if (plan != BEGIN_ALONE || run_alone(pool, progress, glance, start, &now)) {
        if (plan == BEGIN_ALONE)
            share_signal_mask(pool);
        start += invite_helpers(pool);
        run_shared(pool, progress, 1);
        now = clock_ns();
    }
    int64_t work_ns = now - start;
    if (progress->blocks_done < pool->loop.blocks)
        work_ns += await_helpers(pool, pool->loop.blocks - progress->blocks_done, now);
    history->end_ns = now;
    remember(history, plan, work_ns, pool->workers);
}

/* ---- A caller that does not return from an item ---- */

/* The thread that has taken the pool, and what its clean-up handler needs. */
struct caller {
    struct steal_pool *pool;
    unsigned runs; /* The value of the pool's `runs` before it was taken. */
    struct progress progress;
};

static void release_pool(const struct caller *caller)
{
    atomic_store_explicit(&caller->pool->runs, caller->runs + 2, memory_order_release);
}

/* Ends a run without running the blocks that are left. A forked child has no helpers to wait for.
 */
static void abandon_run(void *argument)
{
    struct caller *caller = argument;
    struct steal_pool *pool = caller->pool;
    if (pool->process != getpid())
        return;
    uint32_t held_by_helpers = pool->loop.blocks - caller->progress.blocks_done;
    for (struct span left; take(pool, &caller->progress, UINT32_MAX, false, &left);)
        held_by_helpers -= left.end - left.first;
    await_helpers(pool, held_by_helpers, clock_ns());
    release_pool(caller);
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

/* The directive holds for one unbroken function, so neither this one nor run_on_pool may be
 * inlined. It stands after the call, which therefore cannot become a jump. */
__attribute__((noinline)) static void run_without_exceptions(struct caller *caller,
                                                             const struct loop *loop)
{
    run_on_pool(caller->pool, loop, &caller->progress);
    STOP_EXCEPTIONS_HERE();
}

static void run_as_caller(struct caller *caller, const struct loop *loop)
{
    pthread_cleanup_push(abandon_run, caller);
    run_without_exceptions(caller, loop);
    pthread_cleanup_pop(false);
    release_pool(caller);
}

void steal_for(struct steal_pool *pool, size_t items, size_t chunk, range_function *run,
               void *context)
{
    const struct loop loop = {.run = run, .context = context, .items = items, .chunk = chunk};
    bool divisible = pool->workers > 1 && items > 1 && items > chunk;
    unsigned runs = atomic_load_explicit(&pool->runs, memory_order_relaxed);
    if (divisible && runs % 2 == 0 && atomic_compare_exchange_strong(&pool->runs, &runs, runs + 1))
        run_as_caller(&(struct caller){.pool = pool, .runs = runs}, &loop);
    else
        run_items(&loop, 0, items, 0);
}

/* ---- The default number of workers ---- */

static int cpus_in_affinity_mask(void)
{
    cpu_set_t mask[8]; /* Linux supports 8,192 CPUs, and one set holds 1,024. */
    return sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
}

/* Returns the number in the first or second column of a control group's file, or 0 if there is
 * none. */
static long long read_setting(const char *mount, const char *group, const char *name, int column)
{
    char path[PATH_MAX], text[64], *rest = text;
    int length = snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
    FILE *file = length < (int)sizeof path ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    long long number = 0;
    if (fgets(text, sizeof text, file))
        for (int i = 0; i <= column; i++)
            number = strtoll(rest, &rest, 10);
    fclose(file);
    return number;
}

/* Lowers `cpus` to the quota of a control group and of each group above it, and shortens `group` as
 * it climbs. A container may see its own group at the mount point, which the climb reaches last. */
static int apply_group_quota(int cpus, char *group, bool version_2)
{
    const char *mount = version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    for (char *slash;; *slash = '\0') {
        long long quota = read_setting(mount, group, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
        long long period = version_2 ? read_setting(mount, group, "cpu.max", 1)
                                     : read_setting(mount, group, "cpu.cfs_period_us", 0);
        if (quota > 0 && period > 0 && (quota - 1) / period < cpus)
            cpus = (int)((quota - 1) / period) + 1;
        if (!(slash = strrchr(group, '/')))
            return cpus;
    }
}

/* Lowers `cpus` to the process's CPU quota, rounded up. Each line of /proc/self/cgroup is
 * "ID:CONTROLLERS:GROUP", where version 2 names no controllers. */
static int apply_quota(int cpus)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return cpus;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *fields = line;
        strsep(&fields, ":");
        char *controllers = strsep(&fields, ":"), *group = strsep(&fields, "\n");
        for (const char *name; group && (name = strsep(&controllers, ","));)
            if (!*name || strcmp(name, "cpu") == 0)
                cpus = apply_group_quota(cpus, group, !*name);
    }
    fclose(file);
    return cpus;
}

/* ---- Making and destroying a pool ---- */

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
        error = options->create_thread
                    ? options->create_thread(options->create_thread_context, helper->number,
                                             &helper->thread, helper_main, helper)
                    : pthread_create(&helper->thread, NULL, helper_main, helper);
        pool->started += !error;
    }
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return error;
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
    struct steal_pool *pool = NULL;
    if ((size_t)workers <= INT_MAX / sizeof *pool->each) /* A larger size could overflow. */
        pool = aligned_alloc(LINE_PAIR, sizeof *pool + (size_t)workers * sizeof *pool->each);
    if (!pool)
        return fail_with(ENOMEM);

    /* Helpers that never sleep keep watch by looking at the ranges after each spell of spinning. */
    *pool = (struct steal_pool){.workers = workers,
                                .started = 1,
                                .oversubscribed = workers > cpus,
                                .never_sleeps = options->wait == STEAL_WAIT_SPIN,
                                .spin_ns = options->wait == STEAL_WAIT_SLEEP ? 0 : SPIN_NS,
                                .process = getpid()};
    for (int i = 0; i < workers; i++)
        pool->each[i] = (struct worker){.pool = pool, .number = i};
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
    if (pool && pool->process == getpid()) {
        pool->invitations |= CLOSING;
        invite_helpers(pool);
        for (int i = 1; i < pool->started; i++)
            pthread_join(pool->each[i].thread, NULL);
    }
    free(pool);
}
