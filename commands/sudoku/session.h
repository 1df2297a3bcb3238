/* A session is one run of ./sudoku check, repair, solve or convert. It has their common options,
 * their team of workers, and their one loop over the input.
 *
 * The loop gathers consecutive grids of one shape into a chunk. It has the subcommand answer the
 * chunk when that is full, when the shape changes, and before any wait for input. So a file is
 * answered in large chunks, and a grid that comes through a pipe is answered at once. */
#ifndef COMMANDS_SUDOKU_SESSION_H
#define COMMANDS_SUDOKU_SESSION_H

#include "commands/sudoku/format.h"
#include "workloads/sudoku/batch.h"
#include "workloads/sudoku/input.h"
#include "workloads/sudoku/repair.h"
#include "workloads/sudoku/solve.h"

/* A chunk of grids to be searched starts at the session's `chunk_limit`, and doubles as long as it
 * takes less than QUICK_CHUNK_NS. Large chunks mean that workers seldom wait for a chunk's last
 * grid, and the limit means that results still come steadily. */
enum { SEARCH_CHUNK_CELLS = 1 << 19, QUICK_CHUNK_NS = 250000000 };

/* Consecutive grids of one shape, which lie back to back in memory. */
struct chunk {
    struct sudoku_grid first;
    long first_number; /* the grids of the input are numbered from 1 */
    int count, capacity;
};

/* Returns grid `index` of the chunk, whose memory still belongs to the chunk. */
static inline struct sudoku_grid chunk_grid(const struct chunk *chunk, int index)
{
    int at = index * sudoku_cell_count(chunk->first.shape);
    return (struct sudoku_grid){.shape = chunk->first.shape,
                                .cells = chunk->first.cells + at,
                                .typed = chunk->first.typed + at};
}

struct session {
    /* The subcommand sets this first group of fields. `answer` prints the output for each grid of
     * the chunk, and returns 0 or an errno value, which ends the session. */
    int (*answer)(struct session *session);
    void *context; /* the subcommand's own options and state */
    bool has_workers;
    /* The default strategy for the reports, which are text and JSON, and for the other formats. */
    const char *report_strategy, *plain_strategy;
    const char *search; /* if set, grids too large to search are refused, in the name of this */
    int chunk_cells;    /* the most cells in a chunk; 0 to answer each grid by itself */
    int chunk_limit;    /* if not 0, the most grids in a chunk; `answer` may change it */
    bool verdicts_only; /* lets the reader take its fast path, which drops the `typed` values */

    /* The options set these, over any defaults of the subcommand. */
    struct input input;
    struct team_options options;
    int format, pin; /* an enum format and an enum pin_policy, which the parser sets as ints */
    const char *strategy, *trace_path; /* as the user gave them, or NULL */

    char label[256]; /* the strategy's name in reports */
    struct strategy chosen;
    struct chunk chunk;
    int status;  /* the exit status so far, which `answer` makes worse for a bad grid */
    bool failed; /* whether an error has ended the work */

    struct team team;
    struct sudoku_shape team_shape; /* the shape of grid for which the team was opened */
    /* `answer` makes the work that it needs, and the session frees it on closing the team. */
    struct check *check;
    struct batch *batch;
    struct repair *repair;
    struct solve *solve;
};

/* Adds the subcommand's `own` options and the common ones to `line`, and parses the command line.
 * Returns what options_parse does. */
int session_parse(struct session *session, struct command_line *line, const struct option *own,
                  int argc, char **argv);

/* Answers every grid of the input, prints any error, writes the trace, and frees everything.
 * Returns the exit status. */
int session_run(struct session *session);

/* Opens a team for at most `tasks` tasks on grids of the chunk's shape, unless one is open for that
 * shape already. Returns 0 or an errno value. */
int session_open_team(struct session *session, int tasks);

/* Each of these runs one subcommand, and returns its exit status. */
int check_command(int argc, char **argv);
int repair_command(int argc, char **argv);
int solve_command(int argc, char **argv);
int convert_command(int argc, char **argv);
int grade_command(int argc, char **argv);

#endif
