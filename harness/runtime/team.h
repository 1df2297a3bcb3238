/* A strategy that is open, with its workers placed.
 *
 * In harness/runtime, a function that returns int gives 0 or an errno value, unless it says
 * otherwise, and one that returns a pointer gives NULL when memory runs out. None prints. */
#ifndef HARNESS_TEAM_H
#define HARNESS_TEAM_H

#include <stdbool.h>

#include "harness/runtime/arena.h"
#include "harness/runtime/trace.h"
#include "strategies/placement.h"
#include "strategies/strategy.h"

enum { MAX_THREADS = 4096 };

/* Into how many tasks some work is cut. */
struct task_counts {
    int most;         /* at most, under any cut */
    int course, unit; /* under CUT_COURSE and CUT_UNIT */
};

struct team_options {
    const struct strategy *strategy;
    int threads; /* 0 for as many as there are CPUs, within any quota */
    enum pin_policy pin;
    const struct placement *placement; /* for that policy, if it is known already; else NULL */
    enum strategy_schedule schedule;
    enum strategy_wait wait;
    size_t stack_size;   /* that a task needs; 0 for very little */
    bool observed;       /* record who ran what and where, for a report */
    struct trace *trace; /* may be NULL */
};

struct team {
    struct strategy_setup setup;
    const struct strategy *strategy;
    void *state;
    struct task_counts tasks;
    bool observed;
    struct trace *trace;
    int64_t open_ns; /* how long the strategy took to open */
    struct placement placement;
    struct arena arena;
};

/* How many workers share the work. `threads` is as in the options. */
int team_size(enum strategy_cut cut, unsigned flags, int threads, struct task_counts tasks);

/* The team must not move until it is closed, and only one may be open at a time. */
int team_open(struct team *team, const struct team_options *options, struct task_counts tasks);
void team_close(struct team *team);

/* Into how many tasks to cut `items` items: one for each worker if workers have a task each, else
 * at most `per_worker` for each. */
int team_ranges(const struct team *team, int items, int per_worker);

/* The same, for items that cost alike: one range for each worker that has a fixed share, since more
 * would only add to the cost, and else enough for a dynamic schedule to even things out. */
int team_even_ranges(const struct team *team, int items);

/* An empty arena whose memory the team's workers can write. */
struct arena team_arena(const struct team *team);

/* Words an error from a team or its work. */
const char *team_error_text(int error);

#endif
