/* The preloaded library sees only threads that run. So a thread of ours also looks from outside,
 * through /proc, at those that sleep. */
#include "profiler/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "strategies/module.h"
#include "support/child_link.h"
#include "support/clock.h"
#include "support/phrase.h"
#include "support/program.h"

EMBED_FILE(recorder_library, "record.so");

/* Returns the time between two ticks of the kernel's clock, which is from 1 to 10 ms. */
static int64_t tick_ns(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return CLAMP(tick.tv_nsec, 1000000, 10000000);
}

/* Fills in a snapshot of the thread if it is asleep, and returns whether it is. The file in /proc
 * then has a system call's number and arguments, the stack pointer and the program counter. */
static bool look_at(const struct watched_thread *thread, int tid, struct snapshot *snapshot)
{
    char text[256] = "";
    int fd = open(phrase("/proc/%d/task/%d/syscall", thread->pid, tid).text, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        (void)!read(fd, text, sizeof text - 1);
        close(fd);
    }
    g_auto(GStrv) fields = g_strsplit(text, " ", 0);
    guint count = g_strv_length(fields);
    snapshot->awake += g_str_has_prefix(text, "running");
    if (count < 3)
        return false;
    snapshot->system_call = (long)g_ascii_strtoll(fields[0], NULL, 10);
    snapshot->registers[STACK_POINTER] = g_ascii_strtoull(fields[count - 2], NULL, 16);
    snapshot->pc = g_ascii_strtoull(fields[count - 1], NULL, 16);
    /* The copy ends early where the stack does. */
    const struct iovec here = {snapshot->stack, sizeof snapshot->stack};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is in another process */
    const struct iovec there = {(void *)(uintptr_t)snapshot->registers[STACK_POINTER],
                                sizeof snapshot->stack};
    ssize_t copied = snapshot->pc ? process_vm_readv(tid, &here, 1, &there, 1, 0) : 0;
    snapshot->stack_bytes = (size_t)MAX(copied, 0);
    snapshot->image = thread->image;
    return snapshot->pc;
}

/* Adds a snapshot of each thread that is asleep, all with one time, and returns how many threads
 * there are. These snapshots may fill at most half of the table. */
static int look_at_threads(struct watcher *watcher, GArray *asleep)
{
    struct recording *recording = watcher->recording;
    struct snapshot seen = {.kind = SNAPSHOT_ASLEEP, .region = -1, .time_ns = now_ns()};
    int threads = 0;
    g_array_set_size(asleep, 0);
    for (int i = 0; i < ENTRIES_IN(recording->threads, recording->thread_count); i++) {
        int tid = recording->threads[i].tid;
        seen.thread = i;
        threads += tid != 0;
        if (tid && look_at(&recording->threads[i], tid, &seen))
            g_array_append_val(asleep, seen);
    }
    if (recording->snapshot_count + (int)asleep->len > MOST_SNAPSHOTS / 2)
        return threads;
    watcher->looks++;
    for (guint i = 0; i < asleep->len; i++) {
        struct snapshot *kept = &recording->snapshots[recording->snapshot_count++ % MOST_SNAPSHOTS];
        *kept = g_array_index(asleep, struct snapshot, i);
        kept->awake = seen.awake;
    }
    return threads;
}

/* Looks at irregular times, and less often if there are many threads, so that looking takes under a
 * hundredth of the CPUs' time. */
static void *look_until_stopped(void *argument)
{
    enum { MEAN_PAUSE_US = 5000, THREADS_IN_A_PAUSE = 4, NAP_US = 20000 };
    struct watcher *watcher = argument;
    g_autoptr(GArray) asleep = g_array_new(false, false, sizeof(struct snapshot));
    for (int threads = 1; !watcher->stops; threads = look_at_threads(watcher, asleep)) {
        double pause_us = g_random_double_range(0.5, 1.5) * (double)MEAN_PAUSE_US *
                          watcher->recording->window_stride *
                          MAX((double)threads / (double)THREADS_IN_A_PAUSE, 1);
        for (; pause_us > 0 && !watcher->stops; pause_us -= (double)NAP_US)
            g_usleep((gulong)MIN(pause_us, NAP_US));
    }
    return NULL;
}

static long sleeps_of_children(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_nvcsw;
}

int watcher_start(struct watcher *watcher, double run_ns, int cpus)
{
    enum { WANTED_SAMPLES = MOST_SNAPSHOTS / 8, FEWEST_SAMPLED_TICKS = 4 };
    *watcher = (struct watcher){.pid = getpid(),
                                .recording_fd = memory_file(sizeof *watcher->recording),
                                .sleeps = -sleeps_of_children()};
    if (watcher->recording_fd < 0 || embedded_file_open(&recorder_library) < 0 ||
        !(watcher->recording = memory_file_map(watcher->recording_fd, true)))
        return fail(EXIT_UNFINISHED, "cannot make a file in memory: %s", strerror(errno));
    watcher->recording->tick_ns = tick_ns();
    /* Of a run too brief to be sampled, only the making and joining of threads is recorded. */
    double ticks = run_ns / (double)tick_ns();
    if (ticks < FEWEST_SAMPLED_TICKS)
        return 0;
    /* However many CPUs there are, a run must have a few windows. */
    watcher->recording->window_stride =
        1 + (int)MIN(ticks * cpus / (double)WANTED_SAMPLES, ticks / (double)TICKS_IN_WINDOW / 4);
    /* The thread starts with all signals blocked, so that it takes none of the supervisor's. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&watcher->thread, NULL, look_until_stopped, watcher);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        watcher_free(watcher);
    return error ? fail(EXIT_UNFINISHED, "cannot start a thread: %s", strerror(error)) : 0;
}

/* The paths lead through this process, so they work even in a child that closes all its files. */
void watcher_attach(const struct watcher *watcher)
{
    const char *others = getenv("LD_PRELOAD");
    g_autofree char *preload = g_strdup_printf("/proc/%d/fd/%d %s", watcher->pid,
                                               recorder_library.fd, others ? others : "");
    setenv("LD_PRELOAD", preload, true);
    setenv(RECORDING_VARIABLE, phrase("/proc/%d/fd/%d", watcher->pid, watcher->recording_fd).text,
           true);
}

void watcher_stop(struct watcher *watcher)
{
    watcher->stops = true;
    if (watcher->recording->window_stride)
        pthread_join(watcher->thread, NULL);
    watcher->sleeps += sleeps_of_children();
}

/* Making a thread takes CPU time that no tick can show, so that is allowed for. */
const char *watcher_blindness(const struct watcher *watcher, double cpu_ns)
{
    enum { FEWEST_TICKS = 20, UNSEEN_NS_A_THREAD = 200000 };
    const struct recording *recording = watcher->recording;
    if (!recording->image_count)
        return "it is linked statically, or takes no preloaded library for another reason";
    double seen = 0, tick = (double)recording->tick_ns * recording->window_stride;
    for (int i = 0; i < ENTRIES_IN(recording->snapshots, recording->snapshot_count); i++)
        seen += recording->snapshots[i].kind == SNAPSHOT_RUNNING;
    double unseen_ns =
        cpu_ns - seen * tick - (double)(recording->threads_made * UNSEEN_NS_A_THREAD);
    if (tick > 0 && unseen_ns > cpu_ns / 2 && unseen_ns > (double)FEWEST_TICKS * tick)
        return "most of its work is done by processes that are static or brief, "
               "or by threads that are not pthreads";
    return NULL;
}

void watcher_free(struct watcher *watcher)
{
    munmap(watcher->recording, sizeof *watcher->recording);
    close(watcher->recording_fd);
}
