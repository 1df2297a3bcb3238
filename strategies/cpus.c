#include "strategies/cpus.h"

#include <math.h>
#include <unistd.h>

#include "strategies/cgroup.h"

/* The CPUs that the process was allowed when it started. Only remember_start writes it. */
static struct affinity at_start;

/* Records the allowed CPUs before main starts. Later would be too late: under OMP_PROC_BIND or
 * OMP_PLACES, loading libgomp binds the main thread to one place. */
__attribute__((constructor)) static void remember_start(void)
{
    if (sched_getaffinity(0, sizeof at_start, at_start.set) != 0)
        for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu-- > 0;)
            CPU_SET_S((size_t)cpu, sizeof at_start, at_start.set);
}

const struct affinity *affinity_allowed(void)
{
    return &at_start;
}

struct affinity affinity_of_cpu(int cpu)
{
    struct affinity affinity = {0};
    CPU_SET_S((size_t)cpu, sizeof affinity, affinity.set);
    return affinity;
}

bool affinity_has(const struct affinity *affinity, int cpu)
{
    return CPU_ISSET_S((size_t)cpu, sizeof *affinity, affinity->set);
}

int affinity_count(const struct affinity *affinity)
{
    return CPU_COUNT_S(sizeof *affinity, affinity->set);
}

bool affinity_apply(const struct affinity *affinity)
{
    return sched_setaffinity(0, sizeof *affinity, affinity->set) == 0;
}

bool affinity_is_only(int cpu)
{
    struct affinity now;
    return sched_getaffinity(0, sizeof now, now.set) == 0 && affinity_count(&now) == 1 &&
           affinity_has(&now, cpu);
}

void affinity_move_to(int cpu)
{
    struct affinity now, only = affinity_of_cpu(cpu);
    if (sched_getaffinity(0, sizeof now, now.set) == 0 && affinity_has(&now, cpu) &&
        affinity_apply(&only))
        affinity_apply(&now);
}

void affinity_restore(void)
{
    struct affinity now;
    if (sched_getaffinity(0, sizeof now, now.set) != 0 ||
        !CPU_EQUAL_S(sizeof now, now.set, at_start.set))
        affinity_apply(&at_start);
}

const char *const pin_policy_names[] = {"spread", "compact", "none", NULL};

/* Adds the limit of a control group to a struct quota, if that group has a limit. */
static void add_group(struct cgroup group, void *context)
{
    struct quota *quota = context;
    double cpus = group.version_2 ? file_number(group.folder, "cpu.max", "", 0) /
                                        file_number(group.folder, "cpu.max", "", 1)
                                  : file_number(group.folder, "cpu.cfs_quota_us", "", 0) /
                                        file_number(group.folder, "cpu.cfs_period_us", "", 0);
    if (!isfinite(cpus) || cpus <= 0)
        return;
    if (quota->cpus == 0 || cpus < quota->cpus)
        quota->cpus = cpus;
    quota->throttled += (long)fmax(file_number(group.folder, "cpu.stat", "nr_throttled ", 0), 0);
}

struct quota quota_read(const char *root)
{
    struct quota quota = {0};
    cgroups_visit(root, "cpu", add_group, &quota);
    return quota;
}

int usable_cpus(void)
{
    int cpus = affinity_count(affinity_allowed());
    double limit = quota_read("").cpus;
    return limit > 0 && limit < cpus ? (int)ceil(limit) : cpus;
}
