/* The library that is preloaded into a user's program for a watched run. It must not change what
 * the program does.
 *
 * Each thread gets a timer on its own CPU time. The kernel checks such timers at each tick of its
 * clock, which comes to all CPUs at once. So the signals of one tick show what all running threads
 * were doing at the same moment, and a thread that sleeps gets none that could cut its sleep short.
 * Unwinding a stack is not safe in a signal handler, so the handler only copies it. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#include "profiler/recording.h"
#include "support/clock.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier):
 * the names of glibc and of its parameters are reserved */
int __libc_allocate_rtsig(int high);
extern void *__libc_stack_end;

/* Calls the function that this library's function of the same name stands in front of. */
#define REAL(name) (__extension__(__typeof__(&(name))) real_function(#name, &real_##name))

static struct recording *recording; /* NULL until it is mapped, or if that fails */
static int image, tick_signal;
static atomic_int current_region = -1;

static _Thread_local struct {
    int entry; /* in the table of threads */
    uintptr_t stack_top;
    size_t stack_size;
    bool has_timer;
    timer_t timer;
} self __attribute__((tls_model("initial-exec")));

static void *real_function(const char *name, _Atomic(void *) *known)
{
    if (!*known)
        *known = dlsym(RTLD_NEXT, name);
    return *known;
}

static _Atomic(void *) real_pthread_create, real_pthread_join, real_pthread_sigmask, real_sigaction,
    real_signal;

/* ---- Snapshots ---- */

static void take_snapshot(const ucontext_t *context, enum snapshot_kind kind, int64_t now)
{
    int index =
        recording->snapshot_count < MOST_SNAPSHOTS ? recording->snapshot_count++ : MOST_SNAPSHOTS;
    if (index >= MOST_SNAPSHOTS)
        return;
    struct snapshot *snapshot = &recording->snapshots[index];
#if defined(__x86_64__)
    static const int in_dwarf_order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                         REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                         REG_R12, REG_R13, REG_R14, REG_R15};
    for (int i = 0; i < REGISTER_COUNT; i++)
        snapshot->registers[i] = (uint64_t)context->uc_mcontext.gregs[in_dwarf_order[i]];
    snapshot->pc = (uint64_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    memcpy(snapshot->registers, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    snapshot->registers[STACK_POINTER] = context->uc_mcontext.sp;
    snapshot->pc = context->uc_mcontext.pc;
#endif
    /* A coroutine's stack lies elsewhere and has an unknown end, so nothing is copied from it. */
    uintptr_t pointer = snapshot->registers[STACK_POINTER], used = self.stack_top - pointer;
    if (used <= self.stack_size) {
        snapshot->stack_bytes = used < SNAPSHOT_STACK_BYTES ? used : SNAPSHOT_STACK_BYTES;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the number is a register's */
        memcpy(snapshot->stack, (const void *)pointer, snapshot->stack_bytes);
    }
    snapshot->thread = self.entry;
    snapshot->image = image;
    snapshot->region = current_region;
    snapshot->cpu = sched_getcpu();
    snapshot->time_ns = now;
    snapshot->kind = (int)kind;
}

static void on_tick(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number, (void)info;
    int error = errno;
    int64_t now = now_ns(), tick = (now + recording->tick_ns / 2) / recording->tick_ns;
    if (tick / TICKS_IN_WINDOW % recording->window_stride == 0)
        take_snapshot(context, SNAPSHOT_RUNNING, now);
    errno = error;
}

/* ---- The program's code ---- */

/* Adds a module, unless this image has it already. Its argument counts the modules so far. */
static int add_module(struct dl_phdr_info *loaded, size_t size, void *position)
{
    (void)size;
    static unsigned long long known_loads;
    static int first_entry = -1;
    bool is_first = (*(int *)position)++ == 0;
    if (is_first && known_loads == loaded->dlpi_adds)
        return 1;
    known_loads = loaded->dlpi_adds;
    first_entry = first_entry < 0 ? recording->module_count : first_entry;
    for (int i = first_entry; i < ENTRIES_IN(recording->modules, recording->module_count); i++)
        if (recording->modules[i].image == image && recording->modules[i].bias == loaded->dlpi_addr)
            return 0;
    int index = recording->module_count++;
    if (index < MOST_MODULES) {
        struct module *module = &recording->modules[index];
        *module =
            (struct module){.image = image, .is_executable = is_first, .bias = loaded->dlpi_addr};
        if (is_first)
            (void)!readlink("/proc/self/exe", module->path, sizeof module->path - 1);
        else
            strncpy(module->path, loaded->dlpi_name, sizeof module->path - 1);
    }
    return 0;
}

/* This is called whenever a library may have been loaded since. dlopen itself cannot be wrapped,
 * because it searches the paths of whoever calls it. */
static void add_new_modules(void)
{
    dl_iterate_phdr(add_module, &(int){0});
}

/* ---- Threads ---- */

/* Returns a cleared entry of the table of threads, or NULL if the next one is still in use. */
static struct watched_thread *new_thread(int creator)
{
    struct watched_thread *thread =
        &recording->threads[recording->thread_count++ % MOST_WATCHED_THREADS];
    if (atomic_exchange(&thread->is_in_use, true))
        return NULL;
    *thread = (struct watched_thread){
        .is_in_use = true, .pid = getpid(), .image = image, .creator = creator};
    return thread;
}

static void watch_this_thread(struct watched_thread *thread)
{
    self.entry = (int)(thread - recording->threads);
    thread->tid = thread->started_tid = gettid();
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = tick_signal};
    event._sigev_un._tid = thread->started_tid;
    self.has_timer =
        recording->window_stride && timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &self.timer) == 0;
    if (self.has_timer) {
        sigset_t ours;
        sigemptyset(&ours);
        sigaddset(&ours, tick_signal);
        REAL(pthread_sigmask)(SIG_UNBLOCK, &ours, NULL);
        /* A timer this short has expired at every tick. */
        timer_settime(self.timer, 0, &(struct itimerspec){{0, 1000}, {0, 1000}}, NULL);
    }
    thread->start_ns = now_ns();
}

static void end_thread(void *argument)
{
    struct watched_thread *thread = argument;
    if (self.has_timer)
        timer_delete(self.timer);
    thread->end_ns = now_ns();
    thread->tid = 0;
    thread->is_in_use = false;
}

static void *run_thread(void *argument)
{
    struct watched_thread *thread = argument;
    void *result;
    self.stack_top = (uintptr_t)__builtin_frame_address(0);
    self.stack_size = thread->stack_size;
    thread->handle = pthread_self();
    watch_this_thread(thread);
    pthread_cleanup_push(end_thread, thread);
    result = thread->start(thread->argument);
    pthread_cleanup_pop(true);
    return result;
}

static void watch_this_process(void)
{
    struct watched_thread *thread = new_thread(-1);
    current_region = -1;
    if (thread)
        watch_this_thread(thread);
}

__attribute__((constructor)) static void start_recording(void)
{
    static atomic_bool has_started;
    const char *path = getenv(RECORDING_VARIABLE);
    int error = errno,
        fd = path && !atomic_exchange(&has_started, true) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *memory = fd < 0
                       ? MAP_FAILED
                       : mmap(NULL, sizeof *recording, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (fd >= 0)
        close(fd);
    if (memory != MAP_FAILED) {
        /* This takes a signal out of the range that the program sees as free. */
        tick_signal = __libc_allocate_rtsig(0);
        recording = memory;
        image = ++recording->image_count;
        const struct sigaction action = {.sa_sigaction = on_tick,
                                         .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
        REAL(sigaction)(tick_signal, &action, NULL);
        self.stack_top = (uintptr_t)__libc_stack_end;
        self.stack_size = 64 << 20; /* Linux maps nothing else within 128 MB below this stack. */
        add_new_modules();
        pthread_atfork(NULL, NULL, watch_this_process);
        watch_this_process();
        atomic_compare_exchange_strong(&recording->loaded_ns, &(long long){0}, now_ns());
    }
    errno = error;
}

__attribute__((destructor)) static void end_recording(void)
{
    if (recording) {
        recording->exiting_ns = now_ns();
        add_new_modules();
    }
}

/* The cost of making a thread is taken in CPU time, since the new thread may take over this CPU. */
int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    enum { SNAPSHOT_EVERY = 61 };
    start_recording(); /* Another library's constructor may get here before ours has run. */
    struct watched_thread *thread = recording ? new_thread(self.entry) : NULL;
    if (!thread)
        return REAL(pthread_create)(handle, attributes, start, argument);
    add_new_modules();
    ucontext_t here;
    if (recording->threads_made++ % SNAPSHOT_EVERY == 0 &&
        recording->snapshot_count < MOST_SNAPSHOTS / 8 && getcontext(&here) == 0)
        take_snapshot(&here, SNAPSHOT_CREATING, now_ns());
    pthread_attr_t usual;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(attributes ? attributes : &usual, &thread->stack_size);
    thread->start = start;
    thread->argument = argument;
    int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    thread->create_ns = now_ns();
    int error = REAL(pthread_create)(handle, attributes, run_thread, thread);
    thread->created_ns = now_ns();
    recording->thread_cost_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    if (error)
        thread->is_in_use = false;
    return error;
}

/* C11's threads do not go through pthread_create. glibc's thrd_join reads an int from the pointer
 * that the thread returns, and both come back in the same register. */
int thrd_create(thrd_t *handle, thrd_start_t start, void *argument)
{
    int error = pthread_create(handle, NULL, (void *(*)(void *))(void (*)(void))start, argument);
    return !error ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}

static struct watched_thread *find_unjoined(pthread_t handle)
{
    enum { MOST_SEARCHED = 2048 };
    pid_t pid = getpid();
    for (unsigned count = recording->thread_count, i = 1; i <= count && i <= MOST_SEARCHED; i++) {
        struct watched_thread *thread = &recording->threads[(count - i) % MOST_WATCHED_THREADS];
        if (thread->handle == handle && thread->pid == pid)
            return thread->joined_ns ? NULL : thread;
    }
    return NULL;
}

/* Joining costs the wait before the thread has started, and after it has ended. A long wait before
 * it has started means that other threads had the CPUs, which is no cost of joining. */
int pthread_join(pthread_t handle, void **result)
{
    enum { LONGEST_START_NS = 100000 };
    int64_t began = now_ns();
    int error = REAL(pthread_join)(handle, result);
    int64_t ended = now_ns();
    struct watched_thread *thread = recording && !error ? find_unjoined(handle) : NULL;
    if (thread && thread->end_ns) {
        int64_t before = thread->start_ns - began;
        int64_t after = ended - (thread->end_ns > began ? thread->end_ns : began);
        thread->join_ns = began;
        thread->joined_ns = ended;
        recording->thread_cost_ns += (before > 0 && before < LONGEST_START_NS ? before : 0) +
                                     (after < LONGEST_START_NS ? after : LONGEST_START_NS);
    }
    return error;
}

/* ---- A program that blocks or handles every signal must leave ours as it is ---- */

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t without_ours;
    if (set && tick_signal) {
        without_ours = *set;
        sigdelset(&without_ours, tick_signal);
        set = &without_ours;
    }
    return REAL(pthread_sigmask)(how, set, old);
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = pthread_sigmask(how, set, old);
    errno = error ? error : errno;
    return error ? -1 : 0;
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return REAL(sigaction)(number, number == tick_signal ? NULL : action, old);
}

sighandler_t signal(int number, sighandler_t handler)
{
    return number && number == tick_signal ? SIG_DFL : REAL(signal)(number, handler);
}

/* ---- OpenMP's parallel regions ---- */

/* Returns the entry of the region with that address, or NULL if the table is full there. */
static struct region *find_region(uintptr_t address)
{
    enum { MOST_PROBES = 64 };
    for (size_t i = 0; recording && i < MOST_PROBES; i++) {
        struct region *region = &recording->regions[(address / 16 + i) % MOST_REGIONS];
        uintptr_t known = region->address;
        if (!known && atomic_compare_exchange_strong(&region->address, &known, address)) {
            region->image = image;
            add_new_modules();
            return region;
        }
        if (known == address && region->image == image)
            return region;
    }
    return NULL;
}

/* Returns the time, or 0 if this region lies within another, which is then the one that counts. */
static int64_t enter_region(const struct region *region)
{
    bool is_outermost = region && current_region < 0 &&
                        atomic_compare_exchange_strong(&current_region, &(int){-1},
                                                       (int)(region - recording->regions));
    return is_outermost ? now_ns() : 0;
}

static void leave_region(int64_t entered_ns)
{
    if (entered_ns && current_region >= 0) {
        struct region *region = &recording->regions[current_region];
        region->wall_ns += now_ns() - entered_ns;
        region->calls++;
        atomic_store_explicit(&current_region, -1, memory_order_release);
    }
}

/* GCC starts a region through one of several functions. Each takes the outlined body, and at most
 * seven more words, which this passes on whether they are meant or not. */
typedef long region_entry(void *body, long a, long b, long c, long d, long e, long f, long g);

/* A library that was opened with dlopen may have a runtime of its own, which only it can see. */
static void *find_runtime_entry(const char *name, void *body)
{
    Dl_info module;
    void *entry = dlsym(RTLD_NEXT, name);
    void *library =
        !entry && dladdr(body, &module) ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? dlsym(library, name) : entry;
}

static long run_region(const char *name, void *body, const long words[7])
{
    struct region *region = find_region((uintptr_t)body);
    void *entry = region ? region->runtime_entry : NULL;
    if (!entry) {
        entry = find_runtime_entry(name, body);
        if (region)
            region->runtime_entry = entry;
    }
    int64_t entered_ns = enter_region(region);
    long result = (__extension__(region_entry *) entry)(body, words[0], words[1], words[2],
                                                        words[3], words[4], words[5], words[6]);
    leave_region(entered_ns);
    return result;
}

#define WRAP_REGION(name)                                                                          \
    region_entry name;                                                                             \
    long name(void *body, long a, long b, long c, long d, long e, long f, long g)                  \
    {                                                                                              \
        return run_region(#name, body, (const long[]){a, b, c, d, e, f, g});                       \
    }

WRAP_REGION(GOMP_parallel)
WRAP_REGION(GOMP_parallel_sections)
WRAP_REGION(GOMP_parallel_reductions)
WRAP_REGION(GOMP_parallel_loop_static)
WRAP_REGION(GOMP_parallel_loop_dynamic)
WRAP_REGION(GOMP_parallel_loop_guided)
WRAP_REGION(GOMP_parallel_loop_runtime)
WRAP_REGION(GOMP_parallel_loop_nonmonotonic_dynamic)
WRAP_REGION(GOMP_parallel_loop_nonmonotonic_guided)
WRAP_REGION(GOMP_parallel_loop_nonmonotonic_runtime)
WRAP_REGION(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* LLVM's runtime reports its regions through OMPT, the tool interface of OpenMP 5. The few types
 * and numbers that this needs are declared here, since GCC has no omp-tools.h. */
enum { OMPT_PARALLEL_BEGIN = 3, OMPT_PARALLEL_END = 4 };

typedef void any_function(void);

static void on_parallel_begin(void *task, const void *frame, int64_t *region_data, unsigned threads,
                              int flags, const void *return_address)
{
    (void)task, (void)frame, (void)threads, (void)flags;
    *region_data = return_address && current_region < 0
                       ? enter_region(find_region((uintptr_t)return_address - 1))
                       : 0;
}

static void on_parallel_end(const int64_t *region_data)
{
    leave_region(*region_data);
}

static int start_tool(any_function *(*look_up)(const char *name))
{
    int (*set_callback)(int, any_function *) =
        (int (*)(int, any_function *))look_up("ompt_set_callback");
    set_callback(OMPT_PARALLEL_BEGIN, (any_function *)on_parallel_begin);
    set_callback(OMPT_PARALLEL_END, (any_function *)on_parallel_end);
    return 1;
}

static void end_tool(void)
{
}

void *ompt_start_tool(void);

void *ompt_start_tool(void)
{
    static struct {
        int (*start)(any_function *(*look_up)(const char *name));
        void (*end)(void);
        uint64_t data;
    } tool = {start_tool, end_tool};
    return &tool;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier) */
