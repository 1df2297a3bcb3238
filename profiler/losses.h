/* Names the causes of what a program loses. With P CPUs and a run of T, P x T is the baseline's
 * time and the losses. Each is found by setting the program's profile against its own on one
 * thread. */
#ifndef PROFILER_LOSSES_H
#define PROFILER_LOSSES_H

#include "harness/results/stats.h"
#include "profiler/profile.h"

enum loss_kind {
    LOSS_SERIAL,
    LOSS_IMBALANCE,
    LOSS_DISPATCH,
    LOSS_LOCK,
    LOSS_CONTENTION,
    LOSS_ADDED_WORK,
    LOSS_BLOCKING,
    LOSS_KIND_COUNT
};

/* The name of each kind, as scripts see it. */
extern const char *const loss_names[LOSS_KIND_COUNT];

/* A command on some number of threads. */
struct measured_case {
    int threads;
    double median_ns;        /* of the timed runs */
    struct estimate speedup; /* against the baseline */
    struct profile profile;  /* it has no runs if the command could not be watched */
};

/* What is known of one command. If it is the baseline, `baseline` and `one` are the same. */
struct scaling {
    struct measured_case *baseline, *one, *most;
    int cores;         /* how many cores the CPUs of `most` belong to */
    double other_load; /* how much of those CPUs other processes took, where one whole CPU is 1 */
};

struct loss {
    enum loss_kind kind;
    double share;      /* of P x T */
    struct site *site; /* where most of it is */
};

struct losses {
    double shares[LOSS_KIND_COUNT];     /* of every kind, however small; none is negative */
    double work_share;                  /* the baseline's time, as a share of P x T */
    bool is_efficient;                  /* its measured speed-up is that of a good program */
    bool is_healthy;                    /* it is not clearly less efficient than a good program */
    bool is_disturbed;                  /* other load kept smaller causes from being named */
    int count;                          /* how many are beyond the noise; 0 for a healthy program */
    struct loss named[LOSS_KIND_COUNT]; /* the weightiest first */
};

struct losses losses_find(const struct scaling *scaling);

/* Words the evidence for a loss, its usual cure, and the most that curing it could gain. The caller
 * frees the text. */
char *loss_words(const struct scaling *scaling, const struct loss *loss);

/* Words a place, such as "main.c:17 (step)". The caller frees the text. */
char *place_words(struct place place);

/* Returns the time of an average watched run in a figure of a profile, scaled to the timed runs. */
double ns_a_run(const struct measured_case *measured, double profile_ns);

/* Returns what making and joining its threads takes in a typical run. */
double thread_cost_ns(const struct measured_case *measured);

#endif
