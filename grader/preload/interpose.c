/* This is the library that ./sudoku grade preloads into a validator. It wraps the C library's
 * thread functions, counts their calls in shared memory, and starts threads late when the grader
 * asks.
 *
 * A delayed thread uses only raw system calls and static memory, for two reasons. The C library's
 * sleep functions are cancellation points, which would let a thread be cancelled where the program
 * does not expect it. And a sanitizer in the program is not ready to serve a thread until that
 * thread's own start routine runs. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "grader/preload/counters.h"
#include "libsudoku/random.h"

enum { MAX_DELAYED = 1024, NS_PER_SECOND = 1000000000 };

/* A thread whose start is delayed. Its creator fills this in, and whoever joins it sets `awaited`.
 */
struct delayed_thread {
    void *(*posix_start)(void *);
    thrd_start_t c11_start;
    void *argument;
    long delay_ns;
    _Atomic pthread_t id;
    atomic_int awaited;
};

/* The wrappers must have the C library's signatures, so their state has to be global. Calls are
 * counted in `unshared` until the grader's memory has been mapped. */
static struct thread_counters unshared, *counters = &unshared;
static struct delayed_thread delayed[MAX_DELAYED];
static atomic_int delayed_count;
static _Atomic int64_t wait_ends_ns;

static void *find_next(const char *name, void *_Atomic *cache)
{
    if (!*cache)
        *cache = dlsym(RTLD_NEXT, name);
    return *cache;
}

/* Gives the function that `name` would be without this library. It is looked up at its first use,
 * because that may come before the constructor has run. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic cache;                                                                \
        (__typeof__(&(name)))find_next(#name, &cache);                                             \
    })

__attribute__((constructor)) static void map_counters(void)
{
    const char *path = getenv(COUNTERS_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    void *shared = mmap(NULL, sizeof *counters, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (shared != MAP_FAILED) {
        counters = shared;
        counters->loaded = true;
    }
}

static int64_t monotonic_ns(void)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * (int64_t)NS_PER_SECOND + now.tv_nsec;
}

/* Chooses the delay of the thread that is about to be made. Returns NULL if it is to start at once.
 */
static struct delayed_thread *plan_delay(void *argument)
{
    int index = counters->delay == DELAY_NONE ? MAX_DELAYED : delayed_count++;
    if (index >= MAX_DELAYED)
        return NULL;
    int64_t unset = 0;
    atomic_compare_exchange_strong(&wait_ends_ns, &unset, monotonic_ns() + JOIN_WAIT_NS);
    struct sudoku_random random = {.state = counters->seed + (uint64_t)index};
    delayed[index].delay_ns = sudoku_random_below(&random, RANDOM_DELAY_NS);
    delayed[index].argument = argument;
    return &delayed[index];
}

static void wait_to_start(struct delayed_thread *thread)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = thread->delay_ns}, NULL);
    while (counters->delay == DELAY_UNTIL_JOIN && !thread->awaited) {
        int64_t left_ns = wait_ends_ns - monotonic_ns();
        if (left_ns <= 0)
            return;
        struct timespec left = {.tv_nsec = (long)left_ns};
        syscall(SYS_futex, &thread->awaited, FUTEX_WAIT_PRIVATE, 0, &left);
    }
}

static void *start_posix_thread(void *argument)
{
    struct delayed_thread *thread = argument;
    wait_to_start(thread);
    return thread->posix_start(thread->argument);
}

static int start_c11_thread(void *argument)
{
    struct delayed_thread *thread = argument;
    wait_to_start(thread);
    return thread->c11_start(thread->argument);
}

/* Counts a new thread if `status` says that it was made, and returns `status`. Success is 0 for
 * both pthread_create and thrd_create. */
static int count_creation(int status, const pthread_t *id, struct delayed_thread *thread)
{
    if (status != 0)
        return status;
    if (thread)
        thread->id = *id;
    counters->made++;
    int unjoined = ++counters->unjoined, highest = counters->at_once;
    while (unjoined > highest &&
           !atomic_compare_exchange_weak(&counters->at_once, &highest, unjoined))
        continue;
    return 0;
}

/* Lets a thread start if it is waiting to be joined. A thread ID can be reused after a join, so
 * more than one entry may have it. */
static void release_for_join(pthread_t id)
{
    for (int i = 0; i < delayed_count && i < MAX_DELAYED; i++)
        if (pthread_equal(delayed[i].id, id) && !atomic_exchange(&delayed[i].awaited, true))
            syscall(SYS_futex, &delayed[i].awaited, FUTEX_WAKE_PRIVATE, 1);
}

static int count_join(int status)
{
    counters->unjoined -= status == 0;
    return status;
}

/* The C library's headers give these parameters reserved names, which cannot be copied here. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    struct delayed_thread *thread = plan_delay(argument);
    if (thread) {
        thread->posix_start = start;
        start = start_posix_thread;
        argument = thread;
    }
    return count_creation(NEXT(pthread_create)(id, attributes, start, argument), id, thread);
}

int thrd_create(thrd_t *id, thrd_start_t start, void *argument)
{
    struct delayed_thread *thread = plan_delay(argument);
    if (thread) {
        thread->c11_start = start;
        start = start_c11_thread;
        argument = thread;
    }
    return count_creation(NEXT(thrd_create)(id, start, argument), id, thread);
}

int pthread_join(pthread_t id, void **result)
{
    release_for_join(id);
    return count_join(NEXT(pthread_join)(id, result));
}

int pthread_tryjoin_np(pthread_t id, void **result)
{
    release_for_join(id);
    return count_join(NEXT(pthread_tryjoin_np)(id, result));
}

int pthread_timedjoin_np(pthread_t id, void **result, const struct timespec *deadline)
{
    release_for_join(id);
    return count_join(NEXT(pthread_timedjoin_np)(id, result, deadline));
}

int thrd_join(thrd_t id, int *result)
{
    release_for_join(id);
    return count_join(NEXT(thrd_join)(id, result));
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    counters->used[FEATURE_MUTEX] = true;
    return NEXT(pthread_mutex_lock)(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    counters->used[FEATURE_MUTEX] = true;
    return NEXT(pthread_mutex_trylock)(mutex);
}

int mtx_lock(mtx_t *mutex)
{
    counters->used[FEATURE_MUTEX] = true;
    return NEXT(mtx_lock)(mutex);
}

int sem_wait(sem_t *semaphore)
{
    counters->used[FEATURE_SEMAPHORE] = true;
    return NEXT(sem_wait)(semaphore);
}

int sem_post(sem_t *semaphore)
{
    counters->used[FEATURE_SEMAPHORE] = true;
    return NEXT(sem_post)(semaphore);
}

int pthread_cancel(pthread_t id)
{
    counters->used[FEATURE_CANCELLATION] = true;
    return NEXT(pthread_cancel)(id);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
