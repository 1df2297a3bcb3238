/* A profile says what the CPUs did in the watched runs of one command on one number of threads.
 * With P CPUs and runs of T in all, it divides P x T among uses and places. */
#ifndef PROFILER_PROFILE_H
#define PROFILER_PROFILE_H

#include <glib.h>

#include "profiler/stacks.h"
#include "profiler/watch.h"

/* What a CPU's time goes to. An idle CPU's time belongs to the place that keeps it idle. */
enum use {
    USE_WORK,
    USE_SERIAL,    /* idle while a thread works outside any parallel part */
    USE_IMBALANCE, /* idle while other threads finish a parallel part */
    USE_DISPATCH,  /* making, waking and joining threads */
    USE_LOCK,      /* in a lock's code, or idle while threads wait for one */
    USE_BLOCKING,  /* idle while threads sleep on something else */
    USE_COUNT
};

struct site {
    struct place place;
    /* The library's function in which a thread there was last seen at work, at a lock, and blocked.
     * Each may be NULL. */
    const char *callee, *locked_in, *blocked_in;
    double ns[USE_COUNT];
    double ns_in_calls; /* the part of its work and its locking that was seen inside a library */
    /* If the site is the pragma of an OpenMP region: how often it ran, and for how long in all. */
    double calls, region_ns;
    /* While a run is read: the idle CPUs that looks found waiting there for a lock, or blocked. */
    double looks_locked, looks_blocked;
};

enum { MOST_WATCHED_RUNS = 60 };

/* Start from {.cpus}. A single figure is a sum over the runs. */
struct profile {
    int cpus, runs;
    double wall_ns;
    double ticks; /* the number of moments that were sampled, whether or not a thread ran */
    double threads_made;
    /* These are kept for each run: the time from the start of `main` to the start of the exit, and
     * what making and joining its threads took. */
    double inner_ns[MOST_WATCHED_RUNS], thread_cost_ns[MOST_WATCHED_RUNS];
    GPtrArray *sites; /* of struct site; NULL before the first run */
};

/* Adds a watched run, which lasted from `start_ns` to `end_ns`. */
void profile_add(struct profile *profile, const struct watcher *watcher, int64_t start_ns,
                 int64_t end_ns);

/* Returns the profile's site at that place. It adds one if there is none. */
struct site *profile_site(struct profile *profile, struct place place);

/* Returns the median of a figure that is kept for each run, or 0 if there are no runs. */
double profile_median(const struct profile *profile, const double *figures);

double profile_total(const struct profile *profile, enum use use);
void profile_free(struct profile *profile);

#endif
