/* This is the library that ./sudoku grade preloads into a validator. It wraps the C library's
 * thread functions, counts their calls in shared memory, and steers the start of each thread as
 * counters.h describes. It also wraps the functions that open a file, to notice a missing one.
 *
 * A delayed thread uses only raw system calls and static memory, for two reasons. The C library's
 * sleep functions are cancellation points, which would let a thread be cancelled where the program
 * does not expect it. And a sanitizer in the program is not ready to serve a thread until that
 * thread's own start routine runs. */

/* With either of these, the C library's headers would define or rename `open` themselves. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "grader/preload/counters.h"
#include "libsudoku/random.h"

enum { MAX_DELAYED = 1024, NS_PER_SECOND = 1000000000, POLL_NS = 20000, ARGUMENT_BYTES = 32 };

/* A thread whose start is steered. */
struct delayed_thread {
    /* Its creator writes these. */
    void *(*posix_start)(void *);
    thrd_start_t c11_start;
    void *argument;
    char argument_bytes[ARGUMENT_BYTES]; /* what the argument pointed to when it was made */
    long delay_ns;
    _Atomic pthread_t id;

    atomic_int awaited; /* Whoever joins the thread sets this. */

    /* The thread writes these, and `started` last. */
    long stat_file; /* its own /proc/thread-self/stat, which wait_for_turn_of closes */
    clockid_t cpu_clock;
    atomic_int started;
};

/* The wrappers must have the C library's signatures, so their state has to be global. Calls are
 * counted in `unshared` until the grader's memory has been mapped. */
static struct thread_counters unshared, *counters = &unshared;
static struct delayed_thread delayed[MAX_DELAYED];
static atomic_int delayed_count;
static _Atomic int64_t wait_ends_ns;
static struct delayed_thread *_Atomic last_to_start;
static _Thread_local pthread_t just_made; /* the caller's last thread, until its next join */
static bool is_interpreter;               /* whether this process is Python or Java */
static bool behind_sanitizer; /* whether calls reach this library through Clang's sanitizers */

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

/* Returns the path of the library or executable that holds an address. */
static const char *file_holding(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

__attribute__((constructor)) static void start_library(void)
{
    is_interpreter = dlsym(RTLD_DEFAULT, "Py_Initialize") || dlsym(RTLD_DEFAULT, "JLI_Launch");
    behind_sanitizer =
        strcmp(file_holding(dlsym(RTLD_DEFAULT, "pthread_create")), file_holding(&unshared)) != 0;
    const char *path = getenv(COUNTERS_VARIABLE);
    int file = path ? NEXT(open)(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    void *shared = mmap(NULL, sizeof *counters, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (shared != MAP_FAILED) {
        counters = shared;
        counters->loaded++;
    }
}

static int64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, clock, &now);
    return now.tv_sec * (int64_t)NS_PER_SECOND + now.tv_nsec;
}

/* Notes whether a thread shares its argument with an earlier one that has not started, although the
 * bytes there have changed. The size of the object is not known, so this is a suspicion and no
 * proof. The bytes are read through /proc because the argument may be a number, and no pointer. */
static void compare_argument(struct delayed_thread *thread)
{
    long memory = syscall(SYS_openat, AT_FDCWD, "/proc/self/mem", O_RDONLY | O_CLOEXEC);
    long length =
        syscall(SYS_pread64, memory, thread->argument_bytes, ARGUMENT_BYTES, thread->argument);
    syscall(SYS_close, memory);
    for (const struct delayed_thread *earlier = delayed; earlier < thread; earlier++)
        for (long i = 0; i < length && earlier->argument == thread->argument; i++)
            if (!earlier->started && earlier->argument_bytes[i] != thread->argument_bytes[i])
                counters->argument_changed = true;
}

/* Chooses the delay of the thread that is about to be made. Returns NULL if it is not steered. */
static struct delayed_thread *plan_delay(void *argument)
{
    bool steered =
        counters->delay != DELAY_NONE && !(is_interpreter && counters->delay == DELAY_CREATOR);
    int index = steered ? delayed_count++ : MAX_DELAYED;
    if (index >= MAX_DELAYED)
        return NULL;
    int64_t unset = 0;
    atomic_compare_exchange_strong(&wait_ends_ns, &unset, clock_ns(CLOCK_MONOTONIC) + JOIN_WAIT_NS);
    struct sudoku_random random = {.state = counters->seed + (uint64_t)index};
    delayed[index].delay_ns = sudoku_random_below(&random, RANDOM_DELAY_NS);
    delayed[index].argument = argument;
    /* A sanitizer or an interpreter passes an argument of its own, and not the program's. */
    if (counters->delay == DELAY_UNTIL_JOIN && !behind_sanitizer && !is_interpreter)
        compare_argument(&delayed[index]);
    return &delayed[index];
}

/* Returns whether a thread is running, or waits only for a CPU or a disk. Its state is the letter
 * after the last bracket in its stat file, which cannot be read once the thread has ended. */
static bool is_runnable(const struct delayed_thread *thread)
{
    char stat[64];
    for (long i = syscall(SYS_pread64, thread->stat_file, stat, sizeof stat, 0L) - 3; i >= 0; i--)
        if (stat[i] == ')')
            return stat[i + 2] == 'R' || stat[i + 2] == 'D';
    return false;
}

/* Waits until a thread has ended, has blocked, or has used up its turn. The turn is measured in CPU
 * time, so that the load of the machine does not change the order of events. */
static void wait_for_turn_of(const struct delayed_thread *thread)
{
    int64_t turn_ns = (counters->is_sanitized ? 10 : 1) * (int64_t)TURN_CPU_NS;
    while (!thread->started || (is_runnable(thread) && clock_ns(thread->cpu_clock) < turn_ns))
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = POLL_NS}, NULL);
    syscall(SYS_close, thread->stat_file);
}

static void start_late(struct delayed_thread *thread)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = thread->delay_ns}, NULL);
    while (counters->delay == DELAY_UNTIL_JOIN && !thread->awaited) {
        struct timespec left = {.tv_nsec = (long)(wait_ends_ns - clock_ns(CLOCK_MONOTONIC))};
        if (left.tv_nsec <= 0)
            break;
        syscall(SYS_futex, &thread->awaited, FUTEX_WAIT_PRIVATE, 0, &left);
    }
    const struct delayed_thread *previous = atomic_exchange(&last_to_start, thread);
    if (previous)
        wait_for_turn_of(previous);
}

static void wait_to_start(struct delayed_thread *thread)
{
    if (counters->delay != DELAY_CREATOR)
        start_late(thread);
    thread->stat_file =
        syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/stat", O_RDONLY | O_CLOEXEC);
    /* This is how Linux numbers a thread's CPU clock. Sanitizers wrap pthread_getcpuclockid. */
    thread->cpu_clock = (clockid_t)(~(unsigned)syscall(SYS_gettid) << 3 | 6);
    thread->started = true;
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
    just_made = *id;
    counters->interpreted |= is_interpreter;
    counters->made++;
    int unjoined = ++counters->unjoined, highest = counters->at_once;
    while (unjoined > highest &&
           !atomic_compare_exchange_weak(&counters->at_once, &highest, unjoined))
        continue;
    if (thread && counters->delay == DELAY_CREATOR)
        wait_for_turn_of(thread);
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

static int count_join(pthread_t id, int status)
{
    if (status != 0)
        return status;
    counters->joined_as_made += pthread_equal(id, just_made) != 0;
    just_made = 0;
    if (--counters->unjoined == 0 && counters->first_phase == 0)
        counters->first_phase = counters->made;
    return 0;
}

static bool belongs_to_openmp(void *(*start)(void *))
{
    const char *library = file_holding(__extension__(const void *) start);
    return strstr(library, "/libgomp") || strstr(library, "/libomp") || strstr(library, "/libiomp");
}

/* Returns whether a file is more likely to be sought by a runtime than by the program. An
 * interpreter looks for many by their full paths, and a sanitizer looks for debugging information.
 * What is under /proc or /sys is the kernel's. */
static bool is_runtimes_file(const char *path)
{
    return (*path == '/' && is_interpreter) || strstr(path, ".debug") || strstr(path, "/.dwz/") ||
           strstr(path, "vdso") || strstr(path, "/proc/") || strncmp(path, "/sys/", 5) == 0;
}

/* Returns the file to open for reading when the program asks for `path`. If that is missing, its
 * name is noted. */
static const char *file_to_read(const char *path)
{
    int old_errno = errno;
    bool missing = access(path, F_OK) != 0 && errno == ENOENT && !is_runtimes_file(path);
    if (missing)
        snprintf(counters->missing_file, MISSING_FILE_BYTES, "%s", path);
    errno = old_errno;
    bool supplies = strcmp(counters->supplied, SUPPLY_ANY_FILE) == 0 ||
                    (*path && strcmp(counters->supplied, path) == 0);
    return missing && supplies ? GRID_FILE : path;
}

/* The C library's headers give these parameters reserved names, which cannot be copied here. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    /* A sanitizer passes an argument to each of the program's threads, and none to its own. */
    bool is_openmp = belongs_to_openmp(start);
    counters->openmp_made += is_openmp;
    if (is_openmp || (behind_sanitizer && !argument))
        return NEXT(pthread_create)(id, attributes, start, argument);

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
    return count_join(id, NEXT(pthread_join)(id, result));
}

int pthread_tryjoin_np(pthread_t id, void **result)
{
    release_for_join(id);
    return count_join(id, NEXT(pthread_tryjoin_np)(id, result));
}

int pthread_timedjoin_np(pthread_t id, void **result, const struct timespec *deadline)
{
    release_for_join(id);
    return count_join(id, NEXT(pthread_timedjoin_np)(id, result, deadline));
}

int thrd_join(thrd_t id, int *result)
{
    release_for_join(id);
    return count_join(id, NEXT(thrd_join)(id, result));
}

/* ThreadSanitizer has a thread of its own, which would keep the process alive for ever after `main`
 * has ended in this way. The function below stops that thread. */
void pthread_exit(void *result)
{
    void (*stop_sanitizer_thread)(void *) =
        __extension__(void (*)(void *)) dlsym(RTLD_DEFAULT, "__sanitizer_sandbox_on_notify");
    if (stop_sanitizer_thread && syscall(SYS_gettid) == getpid())
        stop_sanitizer_thread(NULL);
    NEXT(pthread_exit)(result);
    abort();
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

/* Shells start a program with the first of these, and wrappers such as env with the second. Each
 * returns only if it has failed. */
int execve(const char *path, char *const argv[], char *const environment[])
{
    counters->executed++;
    NEXT(execve)(path, argv, environment);
    counters->executed--;
    return -1;
}

int execvp(const char *name, char *const argv[])
{
    counters->executed++;
    NEXT(execvp)(name, argv);
    counters->executed--;
    return -1;
}

FILE *fopen64(const char *path, const char *mode)
{
    return NEXT(fopen64)(*mode == 'r' ? file_to_read(path) : path, mode);
}

FILE *freopen(const char *path, const char *mode, FILE *stream)
{
    return NEXT(freopen)(path && *mode == 'r' ? file_to_read(path) : path, mode, stream);
}

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    bool reads = !creates && (flags & O_ACCMODE) != O_WRONLY;
    return NEXT(open64)(reads ? file_to_read(path) : path, flags, mode);
}

/* These differ from the two above only in that they may refuse a very large file. */
__attribute__((alias("fopen64"))) FILE *fopen(const char *path, const char *mode);
__attribute__((alias("open64"))) int open(const char *path, int flags, ...);

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
