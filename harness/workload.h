/* What a workload declares. The harness knows workloads only through this header, and finds them
 * all in a struct schema. */
#ifndef HARNESS_WORKLOAD_H
#define HARNESS_WORKLOAD_H

#include "harness/base/options.h"
#include "harness/results/results.h"
#include "harness/runtime/team.h"

struct expansion; /* see request.h */
struct sweep;     /* see sweep.h */

/* What a case needs of the trial that runs it. */
struct needs {
    struct task_counts tasks;
    size_t stack_size; /* for one task; 0 for very little */
    bool ends_early;   /* a task may end the run before all have run */
    bool racy;         /* its answer is wrong by design, so its time gets no speed-up */
    double added_ns;   /* CPU work that a run adds with grain_burn, in all */
    int time_limits;   /* how often a run may use up --timeout and stop by itself; 0 if it cannot */
};

/* What the instances of a workload in one trial share. */
struct trial_setup {
    const struct bench_case *asked;
    struct team *team;
    const void *input; /* what the case's struct input wrote, or NULL */
    uint64_t seed;
    double steps_per_ns; /* for grain_burn; the same in every trial */
    double timeout;      /* seconds, or 0 for none. It is shorter during the warm-up */
    void *shared;        /* the workload's own, at first NULL; the harness calls free on it */
    char why[128];       /* `open` may word its failure here */
};

/* Options that are no axes. Several workloads may share one set, and then share its values. */
struct workload_options {
    size_t size; /* of the values, which start zeroed */
    void (*declare)(void *values, struct command_line *line);
    /* Optional, once all cases are added: reports what no workload used. Returns an exit status. */
    int (*check)(const void *values);
    void (*free)(void *values); /* optional: what the values point to */
};

struct workload {
    const char *name; /* for --workload; NULL for the one that takes the paths of plug-ins */
    /* Optional, for workloads that share a name: whether the case is this one's. */
    bool (*accepts)(const struct bench_case *asked);
    const struct axis *axes[MOST_OWN_AXES + 1];     /* beside those that all workloads have */
    const struct metric *metrics[MOST_RUN_METRICS]; /* the places in a sample's `metrics` */
    const struct workload_options *options;         /* may be NULL */
    const struct sweep *sweeps;                     /* ended by one with no name; may be NULL */
    const char *usual_input; /* a case's `input` when no option changes it, unless that is "" */
    double timeout;          /* the default of --timeout; 0 for the usual */
    bool uneven;             /* its tasks differ in length, so the default schedule is dynamic */
    bool repeats; /* a run can be too short for the clock, so a sample may hold several */
    bool reruns;  /* an instance may run again before it is verified and loaded */

    /* Makes cases of one combination of the axes' values, in which only those that the user gave
     * are set, and passes each to expansion_add. Returns an exit status. */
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

    /* Optional: what the table should say beside the case's times. */
    struct phrase (*note)(const struct summary *summary);
};

struct schema {
    const struct workload *const *workloads; /* ended by NULL; the first is the default */
    /* The columns of the two CSVs whose places are promised, with commas. Others follow them. */
    const char *runs_columns, *summary_columns;
    void (*describe)(json_t *context); /* adds what the workloads know of the machine */
};

/* Whether --workload=`name` means this workload. */
bool workload_has_name(const struct workload *workload, const char *name);

#endif
