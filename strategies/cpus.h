/* The CPUs that the process may use: which they are (affinity), in what order workers get them
 * (placement), and how much of their time the process may take (quota). */
#ifndef STRATEGIES_CPUS_H
#define STRATEGIES_CPUS_H

#include <sched.h>
#include <stdbool.h>

enum { MAX_CPUS = 8192 }; /* Linux cannot be built for more CPUs than this. */

/* A set of CPUs on which a thread may run. */
struct affinity {
    cpu_set_t set[MAX_CPUS / CPU_SETSIZE];
};

/* Returns the CPUs that taskset and the cgroup allowed when the process started. */
const struct affinity *affinity_allowed(void);

struct affinity affinity_of_cpu(int cpu);
bool affinity_has(const struct affinity *affinity, int cpu);
int affinity_count(const struct affinity *affinity);

/* Returns whether the calling thread may run on this CPU and on no other. */
bool affinity_is_only(int cpu);

/* Gives the calling thread all the allowed CPUs again, if pinning or OpenMP has narrowed them. */
void affinity_restore(void);

/* Restricts the calling thread to these CPUs. Returns false if the system refuses. */
bool affinity_apply(const struct affinity *affinity);

/* Moves the calling thread to that CPU, if the thread may run there, without pinning it: its set of
 * CPUs is the same afterwards. */
void affinity_move_to(int cpu);

/* The order in which workers get CPUs. On a hybrid processor, both orders put the faster cores
 * before the slower. */
enum pin_policy {
    PIN_SPREAD,  /* Workers lie far apart, and every core is used before any SMT sibling. */
    PIN_COMPACT, /* Workers fill SMT siblings first, and then cores that share a cache. */
    PIN_NONE,
};

/* The policies' names, ended by NULL. */
extern const char *const pin_policy_names[];

/* The part of the machine that the process may use, as hwloc describes it. */
struct placement {
    int packages, numa_nodes, cores, cpu_count;
    /* How many of the first `cpus` are of the same kind as cpus[0]. That is all of them, except on
     * a hybrid processor. Cores whose speeds lie within 10% are of one kind. */
    int alike;
    bool real;          /* False if hwloc describes some other machine, as under HWLOC_SYNTHETIC. */
    int cpus[MAX_CPUS]; /* The system's CPU numbers, in the order in which workers get them. */
};

/* Fills `placement`, and returns 0 or an errno value. It changes the environment, so call it before
 * any thread starts. */
int placement_load(struct placement *placement, enum pin_policy policy);

/* Returns the placement for the policy, which the first call loads, or NULL for PIN_NONE. If it
 * cannot be loaded, it is all zero, and so is not `real`. Only the main thread may call this. */
const struct placement *placement_for(enum pin_policy policy);

/* A control group's limit on CPU time, such as `docker --cpus` sets. Once the group has used its
 * time for a period, the kernel stops all its threads until the next period, so more threads only
 * reach the limit sooner. */
struct quota {
    /* The tightest limit on this process's group and its ancestors, in CPUs, or 0 if there is
     * none. */
    double cpus;
    long throttled; /* The number of periods so far in which one of those groups was stopped. */
};

/* Reads the quota from /proc and the mounted control groups, of version 1 or 2. `root` is put
 * before every path, and is "" except in tests. A file that cannot be read sets no limit. */
struct quota quota_read(const char *root);

/* Returns the number of CPUs that the process may use, but no more than its quota rounded up. */
int usable_cpus(void);

#endif
