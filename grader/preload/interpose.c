/* The library that ./sudoku grade preloads. It stands in front of the C library's thread functions,
 * counts their calls in the shared record, and starts threads late when the record asks for it.
 *
 * A delayed thread uses only raw system calls and static memory. The library's sleeps are
 * cancellation points, which the program may not have; and a sanitizer that is linked into the
 * program cannot serve a thread before that thread's own start routine runs. */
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

#include "grader/preload/record.h"
#include "libsudoku/random.h"

enum { MOST_DELAYED = 1024, NS_PER_SECOND = 1000000000 };

/* A delayed thread. Its creator fills this in; whoever joins it sets `awaited`. */
struct delayed {
    void *(*posix_start)(void *);
    thrd_start_t c11_start;
    void *argument;
    long delay_ns;
    _Atomic pthread_t id;
    atomic_int awaited;
};

/* These functions have their callers' signatures, so their state has to be global. */
static struct thread_record unshared, *record = &unshared;
static struct delayed delayed[MOST_DELAYED];
static atomic_int delayed_count;
static _Atomic int64_t wait_ends_ns;

static void *find_next(const char *name, void *_Atomic *cache)
{
    if (!*cache)
        *cache = dlsym(RTLD_NEXT, name);
    return *cache;
}

/* The function that `name` would be without this library. It is looked up at its first use, which
 * may come before the constructor. */
#define NEXT(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic cache;                                                                \
        (__typeof__(&(name)))find_next(#name, &cache);                                             \
    })

__attribute__((constructor)) static void map_record(void)
{
    const char *path = getenv(RECORD_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    void *shared = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (shared != MAP_FAILED) {
        record = shared;
        record->loaded = true;
    }
}

static int64_t monotonic_ns(void)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * (int64_t)NS_PER_SECOND + now.tv_nsec;
}

/* NULL if the next thread is to start at once. */
static struct delayed *plan_delay(void *argument)
{
    int index = record->delay == DELAY_NONE ? MOST_DELAYED : delayed_count++;
    if (index >= MOST_DELAYED)
        return NULL;
    int64_t unset = 0;
    atomic_compare_exchange_strong(&wait_ends_ns, &unset, monotonic_ns() + JOIN_WAIT_NS);
    struct sudoku_random random = {.state = record->seed + (uint64_t)index};
    delayed[index].delay_ns = sudoku_random_below(&random, RANDOM_DELAY_NS);
    delayed[index].argument = argument;
    return &delayed[index];
}

static void wait_to_start(struct delayed *thread)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = thread->delay_ns}, NULL);
    while (record->delay == DELAY_UNTIL_JOIN && !thread->awaited) {
        int64_t left_ns = wait_ends_ns - monotonic_ns();
        if (left_ns <= 0)
            return;
        struct timespec left = {.tv_nsec = (long)left_ns};
        syscall(SYS_futex, &thread->awaited, FUTEX_WAIT_PRIVATE, 0, &left);
    }
}

static void *start_posix_thread(void *argument)
{
    struct delayed *thread = argument;
    wait_to_start(thread);
    return thread->posix_start(thread->argument);
}

static int start_c11_thread(void *argument)
{
    struct delayed *thread = argument;
    wait_to_start(thread);
    return thread->c11_start(thread->argument);
}

/* Takes and returns the status of a creation. Success is 0 in both POSIX's and C11's functions. */
static int count_creation(int status, const pthread_t *id, struct delayed *thread)
{
    if (status != 0)
        return status;
    if (thread)
        thread->id = *id;
    record->made++;
    int unjoined = ++record->unjoined, most = record->at_once;
    while (unjoined > most && !atomic_compare_exchange_weak(&record->at_once, &most, unjoined))
        continue;
    return 0;
}

/* Lets the thread start. An ID is used again after a join, so more than one entry may have it. */
static void announce_join(pthread_t id)
{
    for (int i = 0; i < delayed_count && i < MOST_DELAYED; i++)
        if (pthread_equal(delayed[i].id, id) && !atomic_exchange(&delayed[i].awaited, true))
            syscall(SYS_futex, &delayed[i].awaited, FUTEX_WAKE_PRIVATE, 1);
}

static int count_join(int status)
{
    record->unjoined -= status == 0;
    return status;
}

/* The C library's headers give these parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    struct delayed *thread = plan_delay(argument);
    if (thread) {
        thread->posix_start = start;
        start = start_posix_thread;
        argument = thread;
    }
    return count_creation(NEXT(pthread_create)(id, attributes, start, argument), id, thread);
}

int thrd_create(thrd_t *id, thrd_start_t start, void *argument)
{
    struct delayed *thread = plan_delay(argument);
    if (thread) {
        thread->c11_start = start;
        start = start_c11_thread;
        argument = thread;
    }
    return count_creation(NEXT(thrd_create)(id, start, argument), id, thread);
}

int pthread_join(pthread_t id, void **result)
{
    announce_join(id);
    return count_join(NEXT(pthread_join)(id, result));
}

int pthread_tryjoin_np(pthread_t id, void **result)
{
    announce_join(id);
    return count_join(NEXT(pthread_tryjoin_np)(id, result));
}

int pthread_timedjoin_np(pthread_t id, void **result, const struct timespec *deadline)
{
    announce_join(id);
    return count_join(NEXT(pthread_timedjoin_np)(id, result, deadline));
}

int thrd_join(thrd_t id, int *result)
{
    announce_join(id);
    return count_join(NEXT(thrd_join)(id, result));
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    record->used[TOOL_MUTEX] = true;
    return NEXT(pthread_mutex_lock)(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    record->used[TOOL_MUTEX] = true;
    return NEXT(pthread_mutex_trylock)(mutex);
}

int mtx_lock(mtx_t *mutex)
{
    record->used[TOOL_MUTEX] = true;
    return NEXT(mtx_lock)(mutex);
}

int sem_wait(sem_t *semaphore)
{
    record->used[TOOL_SEMAPHORE] = true;
    return NEXT(sem_wait)(semaphore);
}

int sem_post(sem_t *semaphore)
{
    record->used[TOOL_SEMAPHORE] = true;
    return NEXT(sem_post)(semaphore);
}

int pthread_cancel(pthread_t id)
{
    record->used[TOOL_CANCELLATION] = true;
    return NEXT(pthread_cancel)(id);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
