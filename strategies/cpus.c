#include "strategies/cpus.h"

#include <errno.h>
#include <hwloc.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

struct cpu {
    hwloc_obj_t object;
    /* Higher is faster. All CPUs have the same value if hwloc knows of no kinds of core. */
    int speed;
};

/* Orders CPUs for PIN_COMPACT: the faster ones first, and otherwise in hwloc's own order, which
 * keeps neighbours together. */
static int compare_compact(const void *left, const void *right)
{
    const struct cpu *a = left, *b = right;
    return a->speed != b->speed ? b->speed - a->speed
                                : (int)a->object->logical_index - (int)b->object->logical_index;
}

/* Orders CPUs for PIN_SPREAD. Think of a CPU's place in hwloc's tree as a number with a digit for
 * each level: which thread of its core, which core under its cache, and so on up to which package.
 * Sorting with the lowest level as the most significant digit makes the packages alternate fastest
 * and the SMT siblings come last, so every prefix of the order is spread out too. A core's speed
 * ranks second, after the digit for the thread. */
static int compare_spread(const void *left, const void *right)
{
    const struct cpu *first = left, *second = right;
    hwloc_obj_t a = first->object, b = second->object;
    bool has_cores = a->parent->type == HWLOC_OBJ_CORE;
    if (first->speed != second->speed && (!has_cores || a->sibling_rank == b->sibling_rank))
        return second->speed - first->speed;
    for (; a && b; a = a->parent, b = b->parent)
        if (a->sibling_rank != b->sibling_rank)
            return a->sibling_rank < b->sibling_rank ? -1 : 1;
    return (a != NULL) - (b != NULL);
}

static int speed_of(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    int efficiency = 0; /* In hwloc, a higher "efficiency" means a faster core. */
#if HWLOC_API_VERSION >= 0x20400
    int kind = hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0);
    if (kind >= 0)
        hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, &efficiency, NULL, NULL, 0);
#else
    (void)topology, (void)cpu;
#endif
    return efficiency;
}

/* Removes the CPUs that the process may not use from the topology, and returns 0 on success. hwloc
 * honours the cgroup by itself, but not taskset. */
static int restrict_to_allowed(hwloc_topology_t topology)
{
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    int failed = !allowed;
    for (int cpu = 0; cpu < MAX_CPUS && !failed; cpu++)
        if (affinity_has(affinity_allowed(), cpu))
            failed = hwloc_bitmap_set(allowed, (unsigned)cpu);
    if (!failed)
        failed = hwloc_topology_restrict(topology, allowed, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
    hwloc_bitmap_free(allowed);
    return failed;
}

static int fill_placement(struct placement *placement, hwloc_topology_t topology,
                          enum pin_policy policy)
{
    int count = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    if (count < 1)
        return EINVAL;
    struct cpu *order = calloc((size_t)count, sizeof *order);
    int *cpus = calloc((size_t)count, sizeof *cpus);
    if (!order || !cpus) {
        free(order);
        free(cpus);
        return ENOMEM;
    }
    for (int i = 0; i < count; i++) {
        order[i].object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, (unsigned)i);
        order[i].speed = speed_of(topology, order[i].object);
    }
    qsort(order, (size_t)count, sizeof *order,
          policy == PIN_SPREAD ? compare_spread : compare_compact);
    int alike = 0;
    for (int i = 0; i < count; i++) {
        cpus[i] = (int)order[i].object->os_index;
        alike += alike == i && order[i].speed == order->speed;
    }
    free(order);
    *placement = (struct placement){
        .packages = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE),
        .numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE),
        .cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE),
        .cpu_count = count,
        .cpus = cpus,
        .alike = alike,
        .real = hwloc_topology_is_thissystem(topology),
    };
    return 0;
}

int placement_load(struct placement *placement, enum pin_policy policy)
{
    /* Turn off hwloc's plug-ins, which find GPUs and PCI devices, and its x86 back end, which
     * visits every CPU. Both cost milliseconds, and add nothing to what Linux says of the CPUs. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return ENOMEM;
    (void)hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");

    errno = 0;
    int error;
    if (hwloc_topology_load(topology) != 0 ||
        (hwloc_topology_is_thissystem(topology) && restrict_to_allowed(topology) != 0))
        error = errno ? errno : EINVAL;
    else
        error = fill_placement(placement, topology, policy);
    hwloc_topology_destroy(topology);
    return error;
}

void placement_free(struct placement *placement)
{
    free(placement->cpus);
    *placement = (struct placement){0};
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* Reads up to two numbers from the first line that starts with `key`. A missing number, or a word
 * such as "max", is read as 0. */
static void read_numbers(const char *folder, const char *name, const char *key, double numbers[2])
{
    FILE *file = open_in(folder, name);
    numbers[0] = numbers[1] = 0;
    for (char line[256], *rest; file && fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) == 0) {
            numbers[0] = strtod(line + strlen(key), &rest);
            numbers[1] = strtod(rest, NULL);
            break;
        }
    }
    if (file)
        fclose(file);
}

/* Adds the limit of the control group in `folder` to `quota`, if that group has a limit. */
static void add_group(struct quota *quota, const char *folder, bool version_2)
{
    double limit[2], other[2];
    read_numbers(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", "", limit);
    if (!version_2 && limit[0] > 0) {
        read_numbers(folder, "cpu.cfs_period_us", "", other);
        limit[1] = other[0];
    }
    if (!(limit[0] > 0 && limit[1] > 0))
        return;
    if (quota->cpus == 0 || limit[0] / limit[1] < quota->cpus)
        quota->cpus = limit[0] / limit[1];
    read_numbers(folder, "cpu.stat", "nr_throttled ", other);
    quota->throttled += (long)other[0];
}

/* Returns whether a comma-separated list of controllers includes "cpu". */
static bool lists_cpu(const char *list)
{
    for (const char *at = list; (at = strstr(at, "cpu")); at++)
        if ((at == list || at[-1] == ',') && strchr(",\n", at[3]))
            return true;
    return false;
}

/* If this line of mountinfo mounts the hierarchy that limits CPU time, adds the limits of `group`
 * and of its ancestors to `quota`. A line is "ID PARENT DEVICE ROOT POINT OPTIONS... - TYPE SOURCE
 * OPTIONS". ROOT is the group that appears at the mount point. In a container, the groups above it
 * cannot be seen. */
static void add_mount(struct quota *quota, const char *root, const char *line, const char *group,
                      bool version_2)
{
    char mount_root[1024], mount_point[1024], type[16], options[256], folder[PATH_MAX];
    const char *tail = strstr(line, " - ");
    if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", mount_root, mount_point) != 2 ||
        sscanf(tail, " - %15s %*s %255s", type, options) != 2 ||
        strcmp(type, version_2 ? "cgroup2" : "cgroup") != 0 || !(version_2 || lists_cpu(options)))
        return;
    size_t hidden = strcmp(mount_root, "/") == 0 ? 0 : strlen(mount_root);
    if (strncmp(group, mount_root, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return;
    const char *below = strcmp(group + hidden, "/") == 0 ? "" : group + hidden;
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount_point, below) >= (int)sizeof folder)
        return;
    for (char *mounted = folder + strlen(root) + strlen(mount_point), *slash;; *slash = '\0') {
        add_group(quota, folder, version_2);
        if (!(slash = strrchr(mounted, '/')))
            break;
    }
}

struct quota quota_read(const char *root)
{
    struct quota quota = {0};
    FILE *groups = open_in(root, "proc/self/cgroup");
    /* Each line is "ID:CONTROLLERS:GROUP", and version 2 names no controllers. */
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        FILE *mounts = group && (!*controllers || lists_cpu(controllers))
                           ? open_in(root, "proc/self/mountinfo")
                           : NULL;
        for (char mount[PATH_MAX]; mounts && fgets(mount, sizeof mount, mounts);)
            add_mount(&quota, root, mount, group, !*controllers);
        if (mounts)
            fclose(mounts);
    }
    if (groups)
        fclose(groups);
    return quota;
}

int usable_cpus(void)
{
    int cpus = affinity_count(affinity_allowed());
    double limit = quota_read("").cpus;
    return limit > 0 && limit < cpus ? (int)ceil(limit) : cpus;
}
