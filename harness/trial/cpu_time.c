#include "harness/trial/cpu_time.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "strategies/cgroup.h"
#include "support/clock.h"
#include "support/program.h"

struct cpu_meter cpu_meter_new(void)
{
    struct cpu_meter meter = {0};
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *entry; threads && (entry = readdir(threads));) {
        if (entry->d_name[0] == '.')
            continue;
        meter.thread_ids =
            reallocarray(meter.thread_ids, (size_t)meter.thread_count + 1, sizeof(int));
        if (!meter.thread_ids)
            out_of_memory();
        meter.thread_ids[meter.thread_count++] = (int)strtol(entry->d_name, NULL, 10);
    }
    if (threads)
        closedir(threads);
    return meter;
}

void cpu_meter_free(struct cpu_meter *meter)
{
    free(meter->thread_ids);
}

/* Returns Linux's ID for a thread's CPU clock. pthread_getcpuclockid would need a pthread_t, which
 * a threading library does not give out for its workers. The ID is the complement of the thread's,
 * followed by three bits: 4 means one thread, and 2 the scheduler's exact count. */
static clockid_t thread_clock(int thread_id)
{
    return (clockid_t)(~(unsigned)thread_id << 3 | 6);
}

struct cpu_usage cpu_meter_read(const struct cpu_meter *meter)
{
    /* The kernel charges a thread that spins on another CPU only at each tick, and ticks are
     * milliseconds apart. Reading the thread's own clock brings its account up to date. */
    for (int i = 0; i < meter->thread_count; i++)
        clock_read_ns(thread_clock(meter->thread_ids[i]));
    struct cpu_usage usage = {.total_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID),
                              .caller_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID)};
    struct rusage self = {0}, children = {0};
    getrusage(RUSAGE_SELF, &self);
    getrusage(RUSAGE_CHILDREN, &children);
    usage.total_ns += rusage_cpu_ns(&children);
    usage.switches = self.ru_nvcsw + self.ru_nivcsw + children.ru_nvcsw + children.ru_nivcsw;
    return usage;
}

void cpu_meter_add_since(const struct cpu_meter *meter, struct cpu_usage before,
                         struct cpu_usage *sum)
{
    struct cpu_usage now = cpu_meter_read(meter);
    sum->total_ns += now.total_ns - before.total_ns;
    sum->caller_ns += now.caller_ns - before.caller_ns;
    sum->switches += now.switches - before.switches;
}

double cpu_time_in_runs(struct cpu_usage used, double timed_ns, double untimed_ns, int pool_workers)
{
    double timed_share = timed_ns / (timed_ns + untimed_ns);
    double caller_ns = (double)used.caller_ns;
    double others_ns = fmax((double)used.total_ns - caller_ns, 0);

    /* The caller is normally busy for all of the untimed part, so that is subtracted. It may have
     * lost its CPU for a while, though, so no more is taken off than the untimed part's share. If
     * the caller plainly slept there, nothing tells how much to subtract. In any case it cannot
     * have used more than the timed runs lasted. */
    bool caller_slept = caller_ns < untimed_ns / 2;
    if (!caller_slept)
        caller_ns = fmax(caller_ns - untimed_ns, caller_ns * timed_share);
    caller_ns = fmin(caller_ns, timed_ns);

    /* A pool's workers spin through the untimed part too. Other workers exist only during runs. */
    if (pool_workers && caller_slept)
        others_ns = fmin(others_ns, timed_ns * pool_workers - caller_ns);
    else if (pool_workers)
        others_ns *= timed_share;
    return caller_ns + others_ns;
}

/* The process's own peak comes from /proc. The figure of getrusage survives an exec, and so would
 * be the parent's. */
double peak_rss_kb(void)
{
    double peak = file_number("/proc/self", "status", "VmHWM:", 0);
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    return (double)children.ru_maxrss > peak ? (double)children.ru_maxrss : peak;
}
