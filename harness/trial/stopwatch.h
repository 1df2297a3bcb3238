/* The stopwatch: the time of every run is read in stopwatch_sample. (A strategy's start-up is timed
 * in harness/runtime/team.c, and CPU time is read in sampling.c.)
 *
 * A run can be too short for the clock. So a trial may open several instances of its workload, each
 * with its own input and its own answer. A sample runs `inner` of them back to back, and its time
 * is their mean. If more than that are open, each sample takes the next ones in rotation.
 *
 * A function here that returns false has put the reason in the trial's report. */
#ifndef HARNESS_STOPWATCH_H
#define HARNESS_STOPWATCH_H

#include "harness/runtime/work.h"
#include "harness/trial/trial.h"

enum { MOST_INSTANCES = 256 };

struct stopwatch {
    struct trial_report *report;
    const struct trial_request *request;
    const struct runner *runner;
    struct team team;
    struct trial_setup setup;

    void *instances[MOST_INSTANCES];
    int instance_count; /* how many are open, which is a multiple of `inner` */
    int inner;          /* how many a sample runs */
    void **current;     /* the first of those that the latest sample ran */
    int64_t opening_ns; /* how long they took to open */

    /* An empty job that is run before each sample, to wake a pool's workers. It is NULL if there is
     * no pool, or if the workers are meant to fall asleep in a gap. */
    struct work *wake_job;
    int64_t last_run_ended_ns;

    /* What the latest sample took: in its runs, and in loading, waking and verifying. */
    int64_t timed_ns, untimed_ns;
};

/* Opens instances until there are `count`. */
bool stopwatch_open_instances(struct stopwatch *watch, int count);
void stopwatch_close_instances(struct stopwatch *watch);

/* Takes one sample: loads the inputs of run number `run`, sleeps for the gap, times the instances,
 * and verifies their answers. */
bool stopwatch_sample(struct stopwatch *watch, size_t run, int gap_us, struct sample *sample);

/* Runs the latest sample's instances again, on the same inputs. Returns 0 or an errno value. */
int stopwatch_run_instances(struct stopwatch *watch);

/* Verifies the latest runs, which returned `error`, and fills in all of the sample but its time. A
 * wrong answer marks the sample, but the trial goes on. */
bool stopwatch_verify(struct stopwatch *watch, int error, struct sample *sample);

/* Reports the errno value as the reason why the trial cannot go on, and returns false. */
bool stopwatch_fail(struct stopwatch *watch, int error);

/* Reads a clock that stands still while Ctrl-Z has the benchmark suspended. */
int64_t stopwatch_now_ns(const struct stopwatch *watch);

#endif
