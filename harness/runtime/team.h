/* A team is a strategy that has been opened, with its workers placed on CPUs.
 *
 * In harness/runtime, a function that returns int gives 0 or an errno value, unless it says
 * otherwise, and one that returns a pointer gives NULL when memory runs out. None prints. */
#ifndef HARNESS_TEAM_H
#define HARNESS_TEAM_H

#include <stdbool.h>

#include "harness/runtime/arena.h"
#include "harness/runtime/trace.h"
#include "strategies/cpus.h"
#include "strategies/strategy.h"

enum { MAX_THREADS = 4096 };

/* The number of tasks that some work is cut into. */
struct task_counts {
    int most;         /* the most, under any cut */
    int course, unit; /* under CUT_COURSE and CUT_UNIT */
};

struct team_options {
    const struct strategy *strategy;
    int threads;                       /* 0 for as many as there are CPUs, within any quota */
    const struct placement *placement; /* the CPUs to pin the workers to, or NULL not to pin */
    enum strategy_schedule schedule;
    enum strategy_wait wait;
    int chunk;         /* how many of a loop's items a worker takes at a time; 0 for the default */
    size_t stack_size; /* what a task needs; 0 if that is very little */
    bool observed;     /* record who ran what and where, for a report */
    struct trace *trace; /* may be NULL */
};

struct team {
    struct strategy_setup setup;
    const struct strategy *strategy;
    void *state;
    struct task_counts tasks;
    int chunk;
    bool observed;
    struct trace *trace;
    int64_t open_ns; /* how long the strategy took to open, without pinning the caller */
    struct arena arena;
};

/* Returns how many workers share the work. `threads` is as in struct team_options. */
int team_size(enum strategy_cut cut, unsigned flags, int threads, struct task_counts tasks);

/* The team must not move until it is closed, and only one may be open at a time. */
int team_open(struct team *team, const struct team_options *options, struct task_counts tasks);
void team_close(struct team *team);

/* Returns how many tasks to cut `items` items into. A strategy that has a worker for each task gets
 * its usual number of tasks. Any other gets at most `per_worker` for each worker. */
int team_ranges(const struct team *team, int items, int per_worker);

/* Does the same for items that all cost alike. Under a static schedule each worker gets one task,
 * since more would only add overhead. Otherwise there are enough for the workers to even out. */
int team_even_ranges(const struct team *team, int items);

/* Returns an empty arena whose memory the team's workers can write. */
struct arena team_arena(const struct team *team);

/* Returns the words for an errno value that a team or its work gave. */
const char *team_error_text(int error);

#endif
