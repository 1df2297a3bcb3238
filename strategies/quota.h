/* A control group's limit on CPU time, such as `docker --cpus` sets. Once the group has used its
 * time for a period, the kernel stops all its threads until the next period, so more threads only
 * reach the limit sooner. */
#ifndef STRATEGIES_QUOTA_H
#define STRATEGIES_QUOTA_H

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
