/* Measures the CPU time and the memory that a trial uses, with its threads and its children. */
#ifndef HARNESS_CPU_TIME_H
#define HARNESS_CPU_TIME_H

#include <stdint.h>

struct cpu_usage {
    int64_t total_ns;  /* of all threads, and of the child processes that have ended */
    int64_t caller_ns; /* the part of that total which the calling thread used */
    int64_t switches;  /* context switches */
};

/* A meter knows the threads that existed when it was made, which are those that outlive a run. */
struct cpu_meter {
    int thread_count;
    int *thread_ids;
};

struct cpu_meter cpu_meter_new(void);
void cpu_meter_free(struct cpu_meter *meter);
struct cpu_usage cpu_meter_read(const struct cpu_meter *meter);

/* Adds to `sum` what has been used since the reading `before`. */
void cpu_meter_add_since(const struct cpu_meter *meter, struct cpu_usage before,
                         struct cpu_usage *sum);

/* Reading the meter takes too long to do around each run, so `used` covers a stretch of timed runs
 * (`timed_ns` of wall time) with the loading and verifying between them (`untimed_ns`). Returns the
 * part of it that the timed runs used. `pool_workers` is the size of a pool that was kept awake
 * throughout, or 0 if there was none. */
double cpu_time_in_runs(struct cpu_usage used, double timed_ns, double untimed_ns,
                        int pool_workers);

/* The most memory that this process or any one of its children has held, or NAN if unknown. */
double peak_rss_kb(void);

#endif
