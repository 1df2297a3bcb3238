/* A control group's limit on CPU time, such as `docker --cpus` sets. It stops the whole group for
 * the rest of each period in which the limit is reached, so more threads only reach it sooner. */
#ifndef STRATEGIES_QUOTA_H
#define STRATEGIES_QUOTA_H

struct quota {
    double cpus;    /* the tightest limit of this process's group and those above; 0 for none */
    long throttled; /* periods so far in which any of those was stopped */
};

/* Reads versions 1 and 2 from /proc and the mounted groups, all under `root`, which is "" but in
 * tests. What cannot be read sets no limit. */
struct quota quota_read(const char *root);

/* The CPUs that the process may use, but no more than its quota rounded up. */
int usable_cpus(void);

#endif
