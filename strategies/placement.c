/* Reads the machine's topology with hwloc, and orders its CPUs for each policy of pinning. This is
 * a file of its own so that a trial, which is given its placement, does not link hwloc. */
#include <errno.h>
#include <hwloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "strategies/cpus.h"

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

/* Returns what hwloc knows of a kind of core under that name, or NULL. */
static const char *fact_of_kind(hwloc_topology_t topology, int kind, const char *name)
{
    unsigned count = 0;
    struct hwloc_info_s *facts = NULL;
    hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, NULL, &count, &facts, 0);
    for (unsigned i = 0; i < count; i++)
        if (strcmp(facts[i].name, name) == 0)
            return facts[i].value;
    return NULL;
}

/* hwloc makes a kind of every difference, such as capacities of 997, 1017 and 1024 among cores of
 * one design. Two kinds count as one here if they are of the same type, and all the figures that
 * both have lie within 10%. Kinds with no figure in common stay apart. */
static bool kinds_are_alike(hwloc_topology_t topology, int first, int second)
{
    static const char *const figures[] = {"LinuxCapacity", "FrequencyMaxMHz", "FrequencyBaseMHz"};
    const double least_ratio = 0.9;
    const char *a = fact_of_kind(topology, first, "CoreType");
    const char *b = fact_of_kind(topology, second, "CoreType");
    if (a && b && strcmp(a, b) != 0)
        return false;
    bool compared = false;
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        a = fact_of_kind(topology, first, figures[i]);
        b = fact_of_kind(topology, second, figures[i]);
        if (!a || !b)
            continue;
        double x = strtod(a, NULL), y = strtod(b, NULL);
        if (fmin(x, y) < least_ratio * fmax(x, y))
            return false;
        compared = true;
    }
    return compared;
}

/* hwloc numbers the kinds from the slowest to the fastest. Going down from the fastest, each kind
 * takes the speed of the last kind that kept its own, if the two are alike. */
static int speed_of(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    int own = hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0);
    if (own < 0)
        return 0;
    int leader = hwloc_cpukinds_get_nr(topology, 0) - 1;
    for (int kind = leader - 1; kind >= own; kind--)
        if (!kinds_are_alike(topology, leader, kind))
            leader = kind;
    int efficiency = 0; /* In hwloc, a higher "efficiency" means a faster core. */
    hwloc_cpukinds_get_info(topology, (unsigned)leader, NULL, &efficiency, NULL, NULL, 0);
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
    if (count < 1 || count > MAX_CPUS)
        return EINVAL;
    struct cpu *order = calloc((size_t)count, sizeof *order);
    if (!order)
        return ENOMEM;
    for (int i = 0; i < count; i++) {
        order[i].object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, (unsigned)i);
        order[i].speed = speed_of(topology, order[i].object);
    }
    qsort(order, (size_t)count, sizeof *order,
          policy == PIN_SPREAD ? compare_spread : compare_compact);
    *placement = (struct placement){
        .packages = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE),
        .numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE),
        .cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE),
        .cpu_count = count,
        .real = hwloc_topology_is_thissystem(topology),
    };
    for (int i = 0; i < count; i++) {
        placement->cpus[i] = (int)order[i].object->os_index;
        placement->alike += placement->alike == i && order[i].speed == order->speed;
    }
    free(order);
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

const struct placement *placement_for(enum pin_policy policy)
{
    static struct placement known[PIN_NONE];
    if (policy == PIN_NONE)
        return NULL;
    if (known[policy].cpu_count == 0)
        placement_load(&known[policy], policy);
    return &known[policy];
}
