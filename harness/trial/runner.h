/* A workload has two halves. A struct workload (harness/workload.h) describes it to the parent, and
 * a struct runner runs it in a trial. The trial's executable links only the runners, so they must
 * not use GLib, Jansson, the options, or `fail`. */
#ifndef HARNESS_RUNNER_H
#define HARNESS_RUNNER_H

#include "harness/results/sample.h"
#include "harness/runtime/team.h"

/* Each axis has an ID, which is the index of its value in a case. These are the IDs of the
 * harness's axes, and the workloads number theirs from FIRST_WORKLOAD_AXIS. No axis has the ID 0.
 */
enum {
    AXIS_THREADS = 1,
    AXIS_PIN,
    AXIS_SCHEDULE,
    AXIS_WAIT,
    AXIS_GAP,
    AXIS_BUSY,
    AXIS_CHUNK,
    FIRST_WORKLOAD_AXIS,
    MOST_AXES = 32
};

/* The largest value of --busy, and the room for a path and for a loop's parameters. */
enum { MOST_BUSY = 256, MAX_NAME = 1024, MAX_PARAMS_TEXT = 512 };

/* What a case needs of the trial that runs it. */
struct needs {
    struct task_counts tasks;
    size_t stack_size; /* for one task; 0 for very little */
    bool ends_early;   /* a task may end the run before all tasks have run */
    bool racy;         /* its answer is wrong by design, so its time gets no speed-up */
    double added_ns;   /* the total CPU work that a run adds with grain_burn */
    int time_limits;   /* how often a run may use up --timeout and stop by itself; 0 if it cannot */
};

/* A case as a trial sees it, with every default filled in; see case_for_trial. */
struct trial_case {
    int runner;            /* the index of its runner in the trial's table */
    int values[MOST_AXES]; /* by ID; 0 for an axis that the case lacks, or its strategy ignores */
    struct needs needs;
    char workload_name[MAX_NAME], strategy[MAX_NAME], params[MAX_PARAMS_TEXT];
};

/* A probe runs a loop with one thing changed, to show why it is slow or wrong; see diagnose.c. */
enum probe_kind {
    PROBE_NONE,          /* the case is run by its own runner */
    PROBE_AS_IS,         /* nothing is changed */
    PROBE_SLOTS_APART,   /* the loop sees workers 0, 64, 128 and so on */
    PROBE_STATE_EACH,    /* each worker has a state of its own */
    PROBE_PROCESS_EACH,  /* each of --threads workers has a state and a process of its own */
    PROBE_ONE_THREAD,    /* one thread plays all of --threads workers in turn */
    PROBE_COUNT_THREADS, /* the loop's own threads are counted */
};

/* Workers whose numbers are this far apart have their slots on different cache lines, even if a
 * slot is only two bytes. */
enum { SLOT_DISTANCE = 64 };

/* The metrics of a probe's sample. */
enum {
    PROBE_IN_RUN_NS, /* the time in the loop's `run`, summed over the workers */
    PROBE_FAULTS,    /* the page faults there; only with one worker */
    PROBE_SLEEPS,    /* the times that the worker went to sleep there; only with one worker */
    PROBE_IN_FINISH_NS = PROBE_SLEEPS,   /* the time in `finish`; only with several workers */
    PROBE_OWN_THREADS = PROBE_IN_RUN_NS, /* the only metric of PROBE_COUNT_THREADS */
};

/* What the instances of a workload in one trial share. */
struct trial_setup {
    const struct trial_case *asked;
    struct team *team;
    const void *input; /* the bytes of the case's struct case_input, or NULL */
    uint64_t seed;
    double steps_per_ns;   /* for grain_burn; the same in every trial */
    double timeout;        /* in seconds, or 0 for none; shorter during the warm-up */
    void *shared;          /* for the workload's use; starts as NULL, and the harness frees it */
    int instance;          /* the number, from 0, of the instance that `open` is to make */
    size_t instance_bytes; /* a runner that `rotates` sets this to the size of an instance */
    enum probe_kind probe;
    char why[128]; /* `open` may explain its failure here */
};

/* An instance holds the input and the answer of one run, so that several runs can go back to back
 * between two readings of the clock, and each still be verified. */
struct runner {
    bool repeats; /* a run can be too short for the clock, so a sample may hold several */
    bool rotates; /* each instance has one input for good, so runs must go through several */
    bool reruns;  /* an instance may run again before it is verified and loaded */

    /* `open` and `run` return 0 or an errno value, and only `run` is timed. */
    int (*open)(struct trial_setup *setup, void **instance);
    void (*load)(void *instance, size_t run); /* optional: takes the input of that run */
    int (*run)(void *instance);
    /* Sets the sample's metrics, and its outcome after a time-out. Returns NULL for a right answer,
     * or says what is wrong. */
    const char *(*verify)(void *instance, struct sample *sample);
    void (*close)(void *instance);

    /* Optional: the runner that takes the place of this one when a case is probed. */
    const struct runner *probe;
};

#endif
