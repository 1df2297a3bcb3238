/* A workload is the work that is measured, such as checking a grid. This header is for the half
 * that describes it to the parent process, and harness/trial/runner.h is for the half that runs.
 * The harness knows workloads only through these two, and finds them all in a struct schema. */
#ifndef HARNESS_WORKLOAD_H
#define HARNESS_WORKLOAD_H

#include "harness/results/results.h"
#include "support/options.h"

struct sweep; /* see sweep.h */

/* The data that a case runs on. Every trial of the case maps the same bytes. */
struct case_input {
    const char *name; /* two inputs have the same name only if they have the same bytes */
    GBytes *bytes;
    /* Optional. If this is set, `bytes` holds only a plan, and this makes the data from it when
     * they are first needed. */
    GBytes *(*generate)(const void *plan, uint64_t seed);
};

/* A case that a workload wants measured under each strategy. Only `asked` is required, and an axis
 * that is UNSET there gets its default. The harness copies what it keeps. */
struct new_case {
    const struct bench_case *asked;
    const struct case_input *input;
    /* Set this to measure the case under seq alone, even if --strategy does not name seq. Add it
     * before the cases that are to be compared with it. */
    bool is_baseline;
    const char *why_no_processes; /* if the workers must not be processes, the reason */
    const char *warning;          /* a sentence that gives a reason to doubt its results */
};

/* What a workload is told of the command line while it makes its cases. */
struct expansion {
    void *options;                /* the values of the workload's own set of options */
    const struct int_list *lists; /* by ID, the values that the user gave for each axis, if any */
    const char *workloads;        /* the comma list of --workload */
    int runs;                     /* how many runs a case gets */
    double timeout;               /* the seconds that one of them may take, or 0 for no limit */
    int (*add)(struct expansion *expansion, struct new_case new_case); /* returns an exit status */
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
    /* Optional: returns the file that a trial must load for that path, if it is another. */
    const char *(*file_to_load)(const char *path);
    bool is_user_program; /* Its cases are commands, and the first of them is the baseline. */
    /* Optional, for workloads that share a name: returns whether the case belongs to this one. */
    bool (*accepts)(const struct bench_case *asked);
    const struct axis *axes[MOST_OWN_AXES + 1]; /* beside those that all workloads have */
    const struct axis
        *untitled;            /* one of those that the title of a table leaves out; may be NULL */
    const struct axis *items; /* for a loop over items, the axis that gives their number */
    const struct metric *metrics[MOST_RUN_METRICS]; /* what a sample's `metrics` hold, in order */
    const struct workload_options *options;         /* may be NULL */
    const char *usual_input; /* a case's `input` if no option changes it; NULL stands for "" */
    double timeout;          /* the default of --timeout; 0 for the common one */
    bool uneven;             /* its tasks differ in length, so the default schedule is dynamic */
    bool can_probe;          /* its runner has a `probe`; this needs `items` */
    int runner;              /* the index of its runner in the trial's table */

    /* Turns a draft into cases, and passes each to expansion->add. The draft is one combination of
     * the values that the user gave, and its other axes are UNSET. Returns an exit status. */
    int (*add_cases)(struct expansion *expansion, struct bench_case *draft);
    struct needs (*needs)(const struct bench_case *asked);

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

/* Returns whether any name in the comma list means this workload. */
bool workload_is_listed(const struct workload *workload, const char *list);

#endif
