/* A strategy that is open, with its workers placed.
 *
 * In harness/work, a function that returns int gives 0 or an errno value, unless it says otherwise,
 * and one that returns a pointer gives NULL when memory runs out. None prints. */
#ifndef HARNESS_TEAM_H
#define HARNESS_TEAM_H

#include <stdbool.h>

#include "harness/runtime/arena.h"
#include "harness/runtime/trace.h"
#include "libsudoku/grid.h"
#include "strategies/placement.h"
#include "strategies/strategy.h"

enum { MAX_THREADS = 4096 };

struct team_options {
    const struct strategy *strategy;
    int threads; /* 0 for as many as there are CPUs */
    enum pin_policy pin;
    enum strategy_schedule schedule;
    enum strategy_wait wait;
    bool searches;       /* its tasks run solvers, and need more stack */
    bool observed;       /* record who ran what and where, for a report */
    struct trace *trace; /* may be NULL */
};

struct team {
    struct strategy_setup setup;
    const struct strategy *strategy;
    void *state;
    bool observed;
    struct trace *trace;
    int64_t open_ns; /* how long the strategy took to open */
    struct placement placement;
    struct arena arena;
};

/* How many workers a strategy has for work on `shape` that comes in at most `tasks` pieces. */
int team_size(enum strategy_cut cut, unsigned flags, int threads, struct sudoku_shape shape,
              int tasks);

/* Opens a team for such work. It must not move until it is closed. One team at a time. */
int team_open(struct team *team, const struct team_options *options, struct sudoku_shape shape,
              int tasks);
void team_close(struct team *team);

/* Into how many tasks to cut `items` whole items of work on `shape`: one for each worker if workers
 * have a task each, else at most `per_worker` for each. */
int team_ranges(const struct team *team, struct sudoku_shape shape, int items, int per_worker);

/* An empty arena whose memory the team's workers can write. */
struct arena team_arena(const struct team *team);

/* Words an error from a team or its work. */
const char *team_error_text(int error);

#endif
