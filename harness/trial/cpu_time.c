#include "harness/trial/cpu_time.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "harness/base/clock.h"
#include "harness/base/program.h"

struct meter meter_new(void)
{
    struct meter meter = {0};
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; tasks && (entry = readdir(tasks));) {
        if (entry->d_name[0] == '.')
            continue;
        meter.tids = must_resize(meter.tids, (size_t)meter.count + 1, sizeof *meter.tids);
        meter.tids[meter.count++] = (int)strtol(entry->d_name, NULL, 10);
    }
    if (tasks)
        closedir(tasks);
    return meter;
}

/* Linux's ID for a thread's CPU clock. pthread_getcpuclockid wants a pthread_t, which a library
 * does not give out for its workers. */
static clockid_t thread_clock(int tid)
{
    return (clockid_t)(~(unsigned)tid << 3 | 6);
}

static int64_t to_ns(struct timeval time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_usec * INT64_C(1000);
}

struct usage meter_read(const struct meter *meter)
{
    /* A thread that spins on another CPU is charged only at each tick, milliseconds apart, unless
     * its own clock is read. */
    for (int i = 0; i < meter->count; i++)
        clock_read_ns(thread_clock(meter->tids[i]));
    struct usage usage = {.cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID),
                          .own_cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID)};
    struct rusage self = {0}, children = {0};
    getrusage(RUSAGE_SELF, &self);
    getrusage(RUSAGE_CHILDREN, &children);
    usage.cpu_ns += to_ns(children.ru_utime) + to_ns(children.ru_stime);
    usage.switches = self.ru_nvcsw + self.ru_nivcsw + children.ru_nvcsw + children.ru_nivcsw;
    return usage;
}

void meter_add_since(const struct meter *meter, struct usage before, struct usage *total)
{
    struct usage now = meter_read(meter);
    total->cpu_ns += now.cpu_ns - before.cpu_ns;
    total->switches += now.switches - before.switches;
    total->own_cpu_ns += now.own_cpu_ns - before.own_cpu_ns;
}

/* Not from getrusage, whose figure survives exec, and so would be the parent's. */
double peak_rss_kb(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return NAN;
    double peak = NAN;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, key, strlen(key)) == 0)
            peak = strtod(line + strlen(key), NULL);
    fclose(status);
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    return (double)children.ru_maxrss > peak ? (double)children.ru_maxrss : peak;
}
