/* Tests libsteal through its header. Where a test waits for something, a fault shows as a timeout
 * after HANG_TIMEOUT_S. Nothing here depends on how fast the machine is.
 *
 * With a number as its argument, the program instead makes that many mixed runs, as a soak. */
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "libsteal/steal.h"
#include "tests/unit.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { HANG_TIMEOUT_S = 120, MAX_ITEMS = 1000, MAX_WORKERS = 8, NAP_US = 200 };

static const enum steal_wait waits[] = {STEAL_WAIT_AUTO, STEAL_WAIT_SPIN, STEAL_WAIT_SLEEP};

static struct steal_pool *create(struct steal_options options)
{
    alarm(HANG_TIMEOUT_S);
    struct steal_pool *pool = steal_create_with(&options);
    assert_non_null(pool);
    return pool;
}

/* A loop that checks the contract. Only `faults` is atomic, so ThreadSanitizer checks that the pool
 * orders all the other reads and writes. */
struct checked_loop {
    struct steal_pool *pool;
    size_t items, chunk;
    int spins;  /* The work of each item. */
    bool nests; /* Whether each range runs another loop on the same pool. */
    atomic_int faults;
    volatile bool in_use[MAX_WORKERS];
    unsigned char visits[MAX_ITEMS];
};

static bool runs_rightly(struct checked_loop *loop);

static void visit(void *context, size_t first, size_t end, int worker)
{
    struct checked_loop *loop = context;
    bool whole_chunk = !loop->chunk || (first % loop->chunk == 0 && end - first <= loop->chunk &&
                                        (end - first == loop->chunk || end == loop->items));
    if (first >= end || end > loop->items || !whole_chunk || worker < 0 ||
        worker >= steal_workers(loop->pool) || loop->in_use[worker]) {
        loop->faults++;
        return;
    }
    loop->in_use[worker] = true;
    for (size_t item = first; item < end; item++) {
        for (int i = 0; i < loop->spins; i++)
            __asm__ volatile("");
        loop->visits[item]++;
    }
    if (loop->nests &&
        !runs_rightly(&(struct checked_loop){.pool = loop->pool,
                                             .items = 5 + first % 30,
                                             .spins = 4000,
                                             .nests = first % 16 == 15 && !loop->spins}))
        loop->faults++;
    loop->in_use[worker] = false;
}

static bool runs_rightly(struct checked_loop *loop)
{
    steal_for(loop->pool, loop->items, loop->chunk, visit, loop);
    for (size_t item = 0; item < loop->items; item++)
        if (loop->visits[item] != 1)
            return false;
    return loop->faults == 0;
}

TEST(each_item_runs_once_in_ranges_of_the_chunk)
{
    static const size_t counts[] = {0, 1, 2, 3, 27, 64, MAX_ITEMS}, chunks[] = {0, 1, 7, SIZE_MAX};
    for (int threads = 1; threads <= MAX_WORKERS; threads *= 2) {
        for (size_t w = 0; w < LENGTH(waits); w++) {
            struct steal_pool *pool = create((struct steal_options){threads, .wait = waits[w]});
            assert_int_equal(steal_workers(pool), threads);
            for (size_t i = 0; i < LENGTH(counts); i++)
                for (size_t c = 0; c < LENGTH(chunks); c++)
                    assert_true(runs_rightly(&(struct checked_loop){
                        .pool = pool, .items = counts[i], .chunk = chunks[c]}));
            steal_destroy(pool);
        }
    }
}

/* The ranges of a loop that is too large to visit. If they cover it exactly, their lengths add up
 * to its items, and the differences of the squares of their ends to the square of that. */
struct sums {
    atomic_size_t lengths, squares;
};

static void add_range(void *context, size_t first, size_t end, int worker)
{
    (void)worker;
    struct sums *sums = context;
    sums->lengths += end - first;
    sums->squares += end * end - first * first;
}

TEST(any_number_of_items_works)
{
    static const size_t counts[] = {UINT32_MAX, (size_t)UINT32_MAX + 1, SIZE_MAX / 3, SIZE_MAX};
    struct steal_pool *pool = create((struct steal_options){.threads = 3});
    for (size_t turn = 0; turn < 50 * LENGTH(counts); turn++) { /* so that each way is taken */
        size_t i = turn % LENGTH(counts);
        const size_t chunks[] = {0, 0, counts[i] / 100, counts[i] - 1};
        for (size_t c = 0; c < LENGTH(chunks); c++) {
            struct sums sums = {0};
            steal_for(pool, counts[i], chunks[c], add_range, &sums);
            assert_true(sums.lengths == counts[i] && sums.squares == counts[i] * counts[i]);
        }
    }
    steal_destroy(pool);
}

/* A loop in which the caller's first range, if it `stalls`, lasts until all the other items are
 * done. So it ends only if helpers come. */
struct stalling_loop {
    size_t items;
    bool stalls;
    size_t by_caller, largest_range;
    atomic_size_t done;
    atomic_int helper_id;
};

static void stall_caller(void *context, size_t first, size_t end, int worker)
{
    struct stalling_loop *loop = context;
    if (worker != 0)
        loop->helper_id = gettid();
    loop->done += end - first;
    if (worker != 0)
        return;
    loop->by_caller += end - first;
    if (end - first > loop->largest_range)
        loop->largest_range = end - first;
    while (loop->stalls && loop->done < loop->items)
        usleep(NAP_US);
}

/* Returns a number of items for which the pool has no history. Only such a loop is sure to be
 * shared in chunks. */
static size_t new_size(void)
{
    static atomic_int calls;
    return (size_t)MAX_ITEMS << calls++ % 16;
}

/* Returns the thread id of a helper that took part. */
static int run_with_stalled_caller(struct steal_pool *pool)
{
    struct stalling_loop loop = {.items = new_size(), .stalls = true};
    steal_for(pool, loop.items, 0, stall_caller, &loop);
    assert_true(loop.done == loop.items && loop.by_caller <= loop.items / 4);
    return loop.helper_id;
}

TEST(helpers_come_to_a_new_loop_whether_they_spin_or_sleep)
{
    for (size_t w = 0; w < LENGTH(waits); w++) {
        struct steal_pool *pool = create((struct steal_options){3, .wait = waits[w]});
        for (useconds_t pause_us = 0; pause_us <= 4000; pause_us += 2000) {
            usleep(pause_us);
            run_with_stalled_caller(pool);
        }
        steal_destroy(pool);
    }
}

/* Returns how often a thread has gone to sleep, or -1 if it is not asleep now. */
static long sleeps_of(int thread_id)
{
    static const char label[] = "\nvoluntary_ctxt_switches:";
    char text[8192] = {0};
    snprintf(text, sizeof text, "/proc/self/task/%d/status", thread_id);
    FILE *file = fopen(text, "r");
    assert_non_null(file);
    assert_true(fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    return strstr(text, "(sleeping)") ? strtol(strstr(text, label) + strlen(label), NULL, 10) : -1;
}

TEST(an_idle_pool_sleeps_for_good_and_wakes_for_the_next_run)
{
    struct steal_pool *pool = create((struct steal_options){.threads = 2});
    int helper = run_with_stalled_caller(pool);
    for (long before = -1, sleeps; (sleeps = sleeps_of(helper)) < 0 || sleeps != before;) {
        before = sleeps;
        usleep(100000);
    }
    assert_int_equal(run_with_stalled_caller(pool), helper);
    steal_destroy(pool);
}

/* Helpers that do not start until the semaphore lets them. */
static sem_t release;
static void *(*held_start)(void *);

static void *start_when_released(void *argument)
{
    while (sem_wait(&release) != 0)
        continue;
    sem_post(&release);
    return held_start(argument);
}

static int create_held(void *context, int worker, pthread_t *thread, void *(*start)(void *),
                       void *argument)
{
    (void)context, (void)worker;
    held_start = start;
    return pthread_create(thread, NULL, start_when_released, argument);
}

static struct steal_pool *create_with_held_helpers(int workers)
{
    sem_init(&release, 0, 0);
    return create((struct steal_options){workers, .cpus = workers, .create_thread = create_held});
}

TEST(the_caller_takes_small_ranges_and_does_not_wait_for_a_helper_that_cannot_run)
{
    struct steal_pool *pool = create_with_held_helpers(2);
    struct stalling_loop loop = {0};
    steal_for(pool, MAX_ITEMS, 0, stall_caller, &loop);
    assert_int_equal(loop.by_caller, MAX_ITEMS);
    assert_in_range(loop.largest_range, 1, MAX_ITEMS / 50);
    sem_post(&release);
    steal_destroy(pool);
}

/* While this is not 0, it is the time that the pool sees, and only the items move it on. */
static _Atomic int64_t made_up_ns;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int64_t ns = atomic_load_explicit(&made_up_ns, memory_order_relaxed);
    ns -= clock == CLOCK_MONOTONIC_COARSE ? ns % 4000000 : 0;
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
    return ns || timespec_get(now, TIME_UTC) ? 0 : -1;
}

enum way { ALONE, WHOLE_RANGES, CHUNKS, WAY_COUNT };

/* A loop that passes made-up time. The helpers are held, so the caller's ranges show how the pool
 * meant to run it: it goes through its own range in order, and through the others from the back. */
struct timed_loop {
    const int64_t *cost_ns; /* what a run takes in each way; may be NULL */
    int64_t late_item_ns;   /* what each item of the second half adds */
    size_t done, in_order;
    enum way way;
};

static void pass_time(void *context, size_t first, size_t end, int worker)
{
    (void)worker;
    struct timed_loop *loop = context;
    if (first == 0 && end == MAX_ITEMS / 2)
        loop->way = WHOLE_RANGES;
    if (first != loop->done)
        loop->way = CHUNKS;
    loop->done += end - first;
    loop->in_order = loop->way == ALONE ? loop->done : loop->in_order;
    for (size_t item = first; item < end; item++)
        made_up_ns += item >= MAX_ITEMS / 2 ? loop->late_item_ns : 0;
    if (loop->done == MAX_ITEMS && loop->cost_ns)
        made_up_ns += loop->cost_ns[loop->way];
}

static struct timed_loop run_timed(struct steal_pool *pool, struct timed_loop loop)
{
    made_up_ns += 100;
    steal_for(pool, MAX_ITEMS, 0, pass_time, &loop);
    return loop;
}

static void end_timed_runs(struct steal_pool *pool)
{
    made_up_ns = 0;
    sem_post(&release);
    steal_destroy(pool);
}

TEST(the_cheapest_way_is_taken_and_a_change_is_noticed)
{
    enum { RUNS = 10000 };
    static const int64_t costs_ns[][WAY_COUNT] = {
        {10000, 15000, 16000}, {10000, 6000, 8000}, {10000, 9000, 6000}, {10000, 14000, 13000}};
    struct steal_pool *pool = create_with_held_helpers(2);
    for (size_t phase = 0; phase < LENGTH(costs_ns); phase++) {
        int taken = 0;
        for (int i = 0; i < RUNS; i++)
            taken += run_timed(pool, (struct timed_loop){costs_ns[phase]}).way == phase % WAY_COUNT;
        assert_in_range(taken, RUNS * 8 / 10, RUNS);
    }
    end_timed_runs(pool);
}

TEST(runs_whose_later_items_are_heavy_are_shared_in_any_rhythm_with_cheap_ones)
{
    for (int period = 2; period <= 16; period *= 2) {
        struct steal_pool *pool = create_with_held_helpers(2);
        int shared = 0;
        for (int i = -1000; i < 100 * period; i++) {
            bool is_heavy = i >= 0 && i % period == 1;
            enum way way =
                run_timed(pool, (struct timed_loop){.late_item_ns = is_heavy ? 2000 : 0}).way;
            shared += is_heavy && way != ALONE;
        }
        assert_in_range(shared, 85, 100);
        end_timed_runs(pool);
    }
}

/* Returns among how many of 64 workers the pool shares a loop that takes this long. */
static size_t team_for(int64_t ns)
{
    const int64_t cost_ns[WAY_COUNT] = {2 * ns, 2 * ns, ns};
    struct steal_pool *pool = create_with_held_helpers(64);
    struct timed_loop loop = {0};
    for (int i = 0; i < 10 || loop.way != CHUNKS || loop.in_order == 0; i++)
        loop = run_timed(pool, (struct timed_loop){cost_ns});
    end_timed_runs(pool);
    return MAX_ITEMS / loop.in_order;
}

TEST(a_loop_gets_as_many_workers_as_its_work_repays)
{
    assert_in_range(team_for(5000), 2, 8);
    assert_in_range(team_for(10000000), 60, 64);
}

struct overlap {
    struct steal_pool *pool;
    atomic_int faults;
};

/* Runs a loop on a pool that is busy, and counts a fault unless worker 0 does it all. */
static void *run_on_busy_pool(void *context)
{
    struct overlap *overlap = context;
    struct stalling_loop loop = {0};
    steal_for(overlap->pool, MAX_ITEMS, 10, stall_caller, &loop);
    overlap->faults += loop.by_caller != MAX_ITEMS || loop.largest_range != 10;
    return NULL;
}

static void call_from_another_thread(void *context, size_t first, size_t end, int worker)
{
    (void)first, (void)end, (void)worker;
    pthread_t second_caller;
    if (pthread_create(&second_caller, NULL, run_on_busy_pool, context) != 0)
        abort();
    pthread_join(second_caller, NULL);
}

TEST(a_second_caller_runs_its_loop_alone_as_worker_0)
{
    struct overlap overlap = {.pool = create((struct steal_options){.threads = 3})};
    steal_for(overlap.pool, 12, 1, call_from_another_thread, &overlap);
    assert_int_equal(overlap.faults, 0);
    run_with_stalled_caller(overlap.pool);
    steal_destroy(overlap.pool);
}

/* An outer loop of two items, one on each of two workers. One of them runs an inner loop that ends
 * only if the other helps. */
struct nesting {
    struct steal_pool *pool;
    int nesting_worker;
    atomic_int arrived;
    struct stalling_loop inner;
};

static void nest(void *context, size_t first, size_t end, int worker)
{
    (void)first, (void)end;
    struct nesting *nesting = context;
    for (nesting->arrived++; nesting->arrived < 2;)
        usleep(NAP_US);
    if (worker == nesting->nesting_worker)
        steal_for(nesting->pool, nesting->inner.items, 0, stall_caller, &nesting->inner);
}

TEST(an_idle_helper_or_the_waiting_caller_helps_with_an_inner_loop)
{
    for (size_t i = 0; i < 2 * LENGTH(waits); i++) {
        struct nesting nesting = {.pool = create((struct steal_options){2, .wait = waits[i / 2]}),
                                  .nesting_worker = (int)(i % 2),
                                  .inner = {.items = MAX_ITEMS, .stalls = true}};
        steal_for(nesting.pool, 2, 1, nest, &nesting);
        assert_int_equal(nesting.inner.helper_id == gettid(), nesting.nesting_worker == 1);
        assert_int_equal(nesting.inner.done, MAX_ITEMS);
        steal_destroy(nesting.pool);
    }
}

/* Returns whether a forked child can use the pool, destroy it, and get help from a new one. */
static bool works_in_child(struct steal_pool *pool)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(HANG_TIMEOUT_S);
        bool right = true;
        for (int i = 0; i < 20; i++)
            right &= runs_rightly(&(struct checked_loop){pool, MAX_ITEMS, .spins = i % 2 * 100});
        /* A sanitizer may not survive a new thread here. Elsewhere, the new pool's thread may get
         * the id of the old one's, which destroying the old pool must therefore not wait for. */
        const char *sanitizers = getenv("SANITIZERS");
        struct steal_pool *own = sanitizers && *sanitizers ? NULL : steal_create(2);
        steal_destroy(pool);
        if (own)
            steal_for(own, MAX_ITEMS, 0, stall_caller,
                      &(struct stalling_loop){MAX_ITEMS, .stalls = true});
        steal_destroy(own);
        _exit(!right);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void fork_in_first_item(void *context, size_t first, size_t end, int worker)
{
    (void)end, (void)worker;
    struct overlap *overlap = context;
    overlap->faults += first == 0 && !works_in_child(overlap->pool);
}

TEST(a_pool_works_in_a_child_that_was_forked_between_runs_or_during_one)
{
    struct overlap overlap = {.pool = create((struct steal_options){.threads = 2})};
    run_with_stalled_caller(overlap.pool);
    assert_true(works_in_child(overlap.pool));
    steal_for(overlap.pool, 8, 1, fork_in_first_item, &overlap);
    assert_int_equal(overlap.faults, 0);
    steal_destroy(overlap.pool);
}

static bool is_blocked(int signal_number)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, signal_number);
}

/* A loop in which the caller does nothing but wait, while helpers call `action`. */
struct helped_loop {
    struct stalling_loop stalling;
    bool (*action)(void); /* Returns whether all was well. */
    atomic_int faults;
};

static void act_on_helpers(void *context, size_t first, size_t end, int worker)
{
    struct helped_loop *loop = context;
    if (worker != 0 && !loop->action())
        loop->faults++;
    stall_caller(&loop->stalling, first, end, worker);
}

static bool holds_on_helpers(struct steal_pool *pool, bool (*action)(void))
{
    struct helped_loop loop = {.stalling = {new_size(), .stalls = true}, .action = action};
    steal_for(pool, loop.stalling.items, loop.stalling.items / 4, act_on_helpers, &loop);
    return loop.stalling.helper_id != 0 && loop.faults == 0;
}

static bool blocks_only_the_users_signal(void)
{
    return is_blocked(SIGUSR1) && !is_blocked(SIGINT) && !is_blocked(SIGRTMAX);
}

static bool starts_a_program_that_a_signal_ends(void)
{
    char *const arguments[] = {(char[]){"sleep"}, (char[]){"10"}, NULL};
    pid_t child;
    int status;
    return posix_spawnp(&child, "sleep", NULL, NULL, arguments, environ) == 0 &&
           kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

TEST(helpers_have_the_callers_signal_mask_in_a_run_and_take_no_signal_after_it)
{
    struct steal_pool *pool = create((struct steal_options){.threads = 3});
    sigset_t users;
    sigemptyset(&users);
    sigaddset(&users, SIGUSR1);
    assert_true(holds_on_helpers(pool, starts_a_program_that_a_signal_ends));

    /* A helper that still had the mask of that run would take this signal, and die of it. */
    pthread_sigmask(SIG_BLOCK, &users, NULL);
    kill(getpid(), SIGUSR1);
    assert_int_equal(sigwaitinfo(&users, NULL), SIGUSR1);

    assert_true(holds_on_helpers(pool, blocks_only_the_users_signal));
    assert_true(blocks_only_the_users_signal());
    pthread_sigmask(SIG_UNBLOCK, &users, NULL);
    steal_destroy(pool);
}

static bool blocks_interrupts(void)
{
    return is_blocked(SIGINT);
}

TEST(helpers_keep_signals_blocked_if_no_program_is_started)
{
    struct steal_pool *pool =
        create((struct steal_options){.threads = 3, .starts_no_programs = true});
    assert_true(holds_on_helpers(pool, blocks_interrupts));
    assert_false(blocks_interrupts());
    steal_destroy(pool);
}

static bool rounds_upward(void)
{
    volatile double tiny = DBL_MIN;
    volatile long double long_tiny = LDBL_MIN;
    return 1 + tiny > 1 && 1 + long_tiny > 1;
}

static bool does_not_round_upward(void)
{
    return !rounds_upward();
}

TEST(helpers_round_as_the_caller_does)
{
    struct steal_pool *pool = create((struct steal_options){.threads = 3});
    fesetround(FE_UPWARD);
    bool followed = holds_on_helpers(pool, rounds_upward);
    fesetround(FE_TONEAREST);
    assert_true(followed && holds_on_helpers(pool, does_not_round_upward));
    steal_destroy(pool);
}

#ifdef __x86_64__
static bool flushes_to_zero(void)
{
    volatile double tiny = DBL_MIN;
    return tiny / 2 == 0;
}
#endif

TEST(helpers_flush_to_zero_if_the_caller_does)
{
#ifdef __x86_64__
    enum { FLUSH_TO_ZERO = 0x8000 };
    struct steal_pool *pool = create((struct steal_options){.threads = 3});
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_TO_ZERO);
    bool followed = holds_on_helpers(pool, flushes_to_zero);
    fesetenv(FE_DFL_ENV);
    assert_true(followed && !holds_on_helpers(pool, flushes_to_zero));
    steal_destroy(pool);
#else
    skip();
#endif
}

static bool overflows_and_divides_by_zero(void)
{
    volatile double large = DBL_MAX;
    volatile long double zero = 0;
    return large * 2 > DBL_MAX && 1 / zero > 0;
}

TEST(the_caller_gets_the_floating_point_flags_of_its_own_run_only)
{
    struct steal_pool *pool = create((struct steal_options){.threads = 2});
    feclearexcept(FE_ALL_EXCEPT);
    assert_true(holds_on_helpers(pool, overflows_and_divides_by_zero));
    assert_int_equal(fetestexcept(FE_OVERFLOW | FE_DIVBYZERO), FE_OVERFLOW | FE_DIVBYZERO);
    feclearexcept(FE_ALL_EXCEPT);
    run_with_stalled_caller(pool);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    steal_destroy(pool);
}

/* A loop whose caller is cancelled in its first item, while a helper is inside another. */
struct cancelled_loop {
    struct steal_pool *pool;
    atomic_int calls, helpers_inside;
    atomic_bool cancelled;
};

static void cancel_caller(void *context, size_t first, size_t end, int worker)
{
    (void)first, (void)end;
    struct cancelled_loop *loop = context;
    loop->calls++;
    if (worker == 0) {
        while (!loop->helpers_inside)
            usleep(NAP_US);
        pthread_cancel(pthread_self());
        loop->cancelled = true;
        pthread_testcancel();
    }
    loop->helpers_inside++;
    while (!loop->cancelled)
        usleep(NAP_US);
    usleep(100 * NAP_US); /* This gives a caller that does not wait the time to show it. */
    loop->helpers_inside--;
}

static void *call_and_be_cancelled(void *context)
{
    struct cancelled_loop *loop = context;
    steal_for(loop->pool, MAX_ITEMS, 1, cancel_caller, loop);
    return NULL;
}

TEST(a_cancelled_caller_stops_the_helpers_and_leaves_the_pool_fit_for_use)
{
    struct cancelled_loop loop = {.pool = create((struct steal_options){.threads = 3})};
    pthread_t caller;
    void *result;
    assert_int_equal(pthread_create(&caller, NULL, call_and_be_cancelled, &loop), 0);
    pthread_join(caller, &result);
    int calls = loop.calls;
    assert_true(result == PTHREAD_CANCELED && loop.helpers_inside == 0 && calls < MAX_ITEMS);
    run_with_stalled_caller(loop.pool);
    steal_destroy(loop.pool);
    assert_int_equal(loop.calls, calls);
}

static int refuse_one(void *refused, int worker, pthread_t *thread, void *(*start)(void *),
                      void *argument)
{
    return worker == *(int *)refused ? EAGAIN : pthread_create(thread, NULL, start, argument);
}

TEST(a_refused_thread_or_a_bad_size_is_an_error)
{
    for (int refused = 1; refused < 4; refused++) {
        assert_null(steal_create_with(&(struct steal_options){4, .create_thread = refuse_one,
                                                              .create_thread_context = &refused}));
        assert_int_equal(errno, EAGAIN);
        assert_false(is_blocked(SIGINT));
    }
    assert_null(steal_create(-1));
    assert_int_equal(errno, EINVAL);
    assert_null(steal_create(INT_MAX));
    assert_int_equal(errno, ENOMEM);
    steal_destroy(NULL);
}

/* While this is set, `open` finds only these files. Each path is followed by the file's text. */
static const char *const *made_up_files;

int open_made_up_file(const char *path, int flags, mode_t mode) __asm__("open");

int open_made_up_file(const char *path, int flags, mode_t mode)
{
    if (!made_up_files)
        return openat(AT_FDCWD, path, flags, mode);
    for (const char *const *file = made_up_files; *file; file += 2) {
        int fd = strcmp(path, file[0]) == 0 ? memfd_create("made up", 0) : -1;
        if (fd >= 0 && pwrite(fd, file[1], strlen(file[1]), 0) > 0)
            return fd;
    }
    return -1;
}

static int default_size(int cpus, const char *const *files)
{
    made_up_files = files;
    struct steal_pool *pool = create((struct steal_options){.cpus = cpus});
    made_up_files = NULL;
    int workers = steal_workers(pool);
    steal_destroy(pool);
    return workers;
}

TEST(the_default_size_respects_the_affinity_mask)
{
    static const char *const no_files[] = {NULL};
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(default_size(0, no_files), CPU_COUNT(&all));
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    int size = default_size(0, no_files);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(size, 1);
}

TEST(the_default_size_respects_the_tightest_quota_rounded_up)
{
    /* clang-format off */
    static const char *const version_2[] = {
        "/proc/self/cgroup", "0::/user/app/job\n",
        "/sys/fs/cgroup/user/app/job/cpu.max", "max 100000\n",
        "/sys/fs/cgroup/user/app/cpu.max", "400000 100000\n",
        "/sys/fs/cgroup/user/cpu.max", "125000 50000\n", NULL};
    static const char *const version_1_container[] = {
        "/proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/docker/abc\n0::/\n",
        "/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1000\n",
        "/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n",
        "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n",
        "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n", NULL};
    static const char *const unlimited[] = {
        "/proc/self/cgroup", "1:cpu:/\n",
        "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n",
        "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n", NULL};
    /* clang-format on */
    assert_int_equal(default_size(6, version_2), 3);
    assert_int_equal(default_size(2, version_2), 2);
    assert_int_equal(default_size(6, version_1_container), 2);
    assert_int_equal(default_size(6, unlimited), 6);
}

/* One thread's series of runs that differ in size, chunk, work, nesting and the pause before. */
struct mixture {
    struct steal_pool *pool;
    long runs;
    unsigned seed;
    long wrong;
};

static void *run_mixture(void *context)
{
    struct mixture *mixture = context;
    unsigned *seed = &mixture->seed;
    for (long i = 0; i < mixture->runs; i++) {
        /* The work changes only now and then, so that the pool goes through all its plans. */
        bool heavy = rand_r(seed) % (i / 256 % 4 == 0 ? 8 : 512) == 0;
        struct checked_loop loop = {.pool = mixture->pool};
        loop.items = (size_t)(rand_r(seed) % (rand_r(seed) % 16 ? 40 : MAX_ITEMS));
        loop.chunk = (size_t)(rand_r(seed) % 4 ? 0 : rand_r(seed) % 9);
        loop.spins = heavy ? 100000 / ((int)loop.items + 1) : i / 256 % 4 == 1 ? 200 : 0;
        loop.nests = rand_r(seed) % 64 == 0;
        mixture->wrong += !runs_rightly(&loop);
        if (rand_r(seed) % 1024 == 0)
            usleep((useconds_t)(rand_r(seed) % 512 ? rand_r(seed) % 400 : 10000));
    }
    return NULL;
}

/* Makes this many mixed runs, on pools of each size and way of waiting in turn. Every other pool
 * has two callers. */
static void mix(long runs, long runs_per_pool)
{
    for (unsigned i = 0; i < runs / runs_per_pool; i++) {
        struct steal_pool *pool =
            create((struct steal_options){2 + (int)(i % (MAX_WORKERS - 1)), .wait = waits[i % 3]});
        struct mixture second = {.pool = pool, .runs = i % 2 * runs_per_pool / 2, .seed = 2 * i};
        struct mixture first = {
            .pool = pool, .runs = runs_per_pool - second.runs, .seed = 2 * i + 1};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, run_mixture, &second), 0);
        run_mixture(&first);
        pthread_join(thread, NULL);
        steal_destroy(pool);
        assert_int_equal(first.wrong + second.wrong, 0);
    }
}

TEST(mixed_runs_from_one_caller_and_from_two_are_all_right)
{
    mix(6000, 1000);
}

static void soak(void **runs)
{
    enum { RUNS_PER_POOL = 10000 };
    assert_true(*(long *)*runs >= RUNS_PER_POOL);
    mix(*(long *)*runs, RUNS_PER_POOL);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        long runs = strtol(argv[1], NULL, 10);
        const struct CMUnitTest only_soak[] = {cmocka_unit_test_prestate(soak, &runs)};
        return cmocka_run_group_tests(only_soak, NULL, NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_runs_once_in_ranges_of_the_chunk),
        cmocka_unit_test(any_number_of_items_works),
        cmocka_unit_test(helpers_come_to_a_new_loop_whether_they_spin_or_sleep),
        cmocka_unit_test(an_idle_pool_sleeps_for_good_and_wakes_for_the_next_run),
        cmocka_unit_test(
            the_caller_takes_small_ranges_and_does_not_wait_for_a_helper_that_cannot_run),
        cmocka_unit_test(the_cheapest_way_is_taken_and_a_change_is_noticed),
        cmocka_unit_test(runs_whose_later_items_are_heavy_are_shared_in_any_rhythm_with_cheap_ones),
        cmocka_unit_test(a_loop_gets_as_many_workers_as_its_work_repays),
        cmocka_unit_test(a_second_caller_runs_its_loop_alone_as_worker_0),
        cmocka_unit_test(an_idle_helper_or_the_waiting_caller_helps_with_an_inner_loop),
        cmocka_unit_test(a_pool_works_in_a_child_that_was_forked_between_runs_or_during_one),
        cmocka_unit_test(helpers_have_the_callers_signal_mask_in_a_run_and_take_no_signal_after_it),
        cmocka_unit_test(helpers_keep_signals_blocked_if_no_program_is_started),
        cmocka_unit_test(helpers_round_as_the_caller_does),
        cmocka_unit_test(helpers_flush_to_zero_if_the_caller_does),
        cmocka_unit_test(the_caller_gets_the_floating_point_flags_of_its_own_run_only),
        cmocka_unit_test(a_cancelled_caller_stops_the_helpers_and_leaves_the_pool_fit_for_use),
        cmocka_unit_test(a_refused_thread_or_a_bad_size_is_an_error),
        cmocka_unit_test(the_default_size_respects_the_affinity_mask),
        cmocka_unit_test(the_default_size_respects_the_tightest_quota_rounded_up),
        cmocka_unit_test(mixed_runs_from_one_caller_and_from_two_are_all_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
