/* A workload is the work that is measured, such as checking a grid. The harness knows workloads
 * only through this header, and finds them all in a struct schema. */
#ifndef HARNESS_WORKLOAD_H
#define HARNESS_WORKLOAD_H

#include "harness/results/results.h"
#include "harness/runtime/team.h"
#include "support/options.h"

struct expansion; /* see request.h */
struct sweep;     /* see sweep.h */

/* What a case needs of the trial that runs it. */
struct needs {
    struct task_counts tasks;
    size_t stack_size; /* for one task; 0 for very little */
    bool ends_early;   /* a task may end the run before all tasks have run */
    bool racy;         /* its answer is wrong by design, so its time gets no speed-up */
    double added_ns;   /* the total CPU work that a run adds with grain_burn */
    int time_limits;   /* how often a run may use up --timeout and stop by itself; 0 if it cannot */
};

/* A probe runs a loop with one thing changed, to show why it is slow or wrong; see diagnose.c. */
enum probe_kind {
    PROBE_NONE,          /* the case is run by its own workload */
    PROBE_AS_IS,         /* nothing is changed */
    PROBE_SLOTS_APART,   /* the loop sees workers 0, 64, 128 and so on */
    PROBE_STATE_EACH,    /* each worker has a state of its own */
    PROBE_PROCESS_EACH,  /* each of --threads workers has a state and a process of its own */
    PROBE_ONE_THREAD,    /* one thread plays all of --threads workers in turn */
    PROBE_COUNT_THREADS, /* the loop's own threads are counted */
};

/* The metrics of a probe's sample. */
enum {
    PROBE_IN_RUN_NS, /* the time in the loop's `run`, summed over the workers */
    PROBE_FAULTS,    /* the page faults there; only with one worker */
    PROBE_SLEEPS,    /* the times that the worker went to sleep there; only with one worker */
    PROBE_OWN_THREADS = PROBE_IN_RUN_NS, /* the only metric of PROBE_COUNT_THREADS */
};

/* What the instances of a workload in one trial share. */
struct trial_setup {
    const struct bench_case *asked;
    struct team *team;
    const void *input; /* the bytes of the case's struct input_file, or NULL */
    uint64_t seed;
    double steps_per_ns; /* for grain_burn; the same in every trial */
    double timeout;      /* in seconds, or 0 for none; shorter during the warm-up */
    void *shared;        /* for the workload's use; starts as NULL, and the harness frees it */
    int instance;        /* the number, from 0, of the instance that `open` is to make */
    size_t
        instance_bytes; /* a workload that `rotates` sets this to the size of an instance's data */
    enum probe_kind probe;
    char why[128]; /* `open` may explain its failure here */
};

/* A set of options that are not axes, such as --input. Workloads that share a set also share its
 * values. */
struct workload_options {
    size_t size; /* of the values, which start zeroed */
    void (*declare)(void *values, struct command_line *line);
    /* Optional: once all cases are added, reports any option that no workload used. Returns an exit
     * status. */
    int (*check)(const void *values);
    void (*free)(void *values); /* optional: frees what the values point to */
};

struct workload {
    const char *name; /* for --workload */
    /* Set this if the workload runs a user's loop. --workload then names it by the loop's path. */
    bool is_user_loop;
    /* Optional, for workloads that share a name: returns whether the case belongs to this one. */
    bool (*accepts)(const struct bench_case *asked);
    const struct axis *axes[MOST_OWN_AXES + 1]; /* beside those that all workloads have */
    const struct axis *items; /* for a loop over items, the axis that gives their number */
    const struct metric *metrics[MOST_RUN_METRICS]; /* what a sample's `metrics` hold, in order */
    const struct workload_options *options;         /* may be NULL */
    const char *usual_input; /* a case's `input` if no option changes it; NULL stands for "" */
    double timeout;          /* the default of --timeout; 0 for the common one */
    bool uneven;             /* its tasks differ in length, so the default schedule is dynamic */
    bool repeats; /* a run can be too short for the clock, so a sample may hold several */
    bool rotates; /* each instance has one input for good, so runs must go through several */
    bool reruns;  /* an instance may run again before it is verified and loaded */

    /* Turns a draft into cases, and passes each to expansion_add. The draft is one combination of
     * the values that the user gave, and its other axes are UNSET. Returns an exit status. */
    int (*add_cases)(struct expansion *expansion, struct bench_case *draft);
    struct needs (*needs)(const struct bench_case *asked);

    /* These run in a trial. An instance holds the input and the answer of one run, so that several
     * runs can go back to back between two readings of the clock, and each still be verified.
     * `open` and `run` return 0 or an errno value, and only `run` is timed. */
    int (*open)(struct trial_setup *setup, void **instance);
    void (*load)(void *instance, size_t run); /* optional: takes the input of that run */
    int (*run)(void *instance);
    /* Sets the sample's metrics, and its outcome after a time-out. Returns NULL for a right answer,
     * or says what is wrong. */
    const char *(*verify)(void *instance, struct sample *sample);
    void (*close)(void *instance);

    /* Optional: a workload whose hooks take the place of these when a case is probed. It needs
     * `items`. */
    const struct workload *probe;

    /* Optional: returns what the table should say beside the case's times. */
    struct phrase (*note)(const struct summary *summary);
};

struct schema {
    const struct workload *const *workloads; /* ended by NULL; the first is the default */
    const struct sweep *sweeps;              /* ended by one with no name */
    /* The released columns of the two CSV files, in their promised order and joined by commas. Any
     * other columns follow them. */
    const char *runs_columns, *summary_columns;
    void (*describe)(json_t *context); /* adds what the workloads know of the machine */
};

/* Returns whether --workload=`name` means this workload. */
bool workload_has_name(const struct workload *workload, const char *name);

#endif
