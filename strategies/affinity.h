/* The set of CPUs on which a thread may run. */
#ifndef STRATEGIES_AFFINITY_H
#define STRATEGIES_AFFINITY_H

#include <sched.h>
#include <stdbool.h>

enum { MAX_CPUS = 8192 }; /* Linux cannot be built for more CPUs than this. */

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

#endif
