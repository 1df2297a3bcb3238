/* What the subcommands of ./sudoku share: their common options, the input, and the team. */
#ifndef COMMANDS_SUDOKU_SESSION_H
#define COMMANDS_SUDOKU_SESSION_H

#include "commands/output/format.h"
#include "harness/runtime/team.h"
#include "workloads/sudoku/input.h"

/* Start from {0}, with any defaults. */
struct session {
    struct input input;
    int format, pin;
    const char *strategy, *trace_path;
    char label[256]; /* the strategy, as reports name it */
    struct strategy chosen;
    struct team_options options;
    struct team team;
    struct sudoku_shape shape; /* for which the team is open */
    struct sudoku_grid grid;   /* the last one read */
    long number;               /* of that grid, from 1 */

    /* Optional, for a subcommand that gathers grids: answers those that it holds, before any wait
     * for input. False after a failure. */
    bool (*answer_held)(void *context);
    void *context;
};

/* Adds the common options to `line`, those for running too if `runs`, and parses it. Returns as
 * options_parse does. */
int session_parse(struct session *session, struct command_line *line, bool runs, int argc,
                  char **argv);

/* Loads the strategy that the user named, or else `for_reports` where the output shows threads, and
 * `otherwise` where it does not. */
int session_choose(struct session *session, const char *for_reports, const char *otherwise);

/* Reads the next grid, and flushes the output before it waits for one. False at the end, at a
 * fault, and once the output or `answer_held` has failed. */
bool session_next(struct session *session);

/* Refuses the last grid if it is too large for `what`. */
int session_require_searchable(const struct session *session, const char *what);

bool session_has_team_for(const struct session *session, struct sudoku_shape shape);

/* Closes any team, and opens one for work on `shape`. Free all work of the old team first. */
int session_open_team(struct session *session, struct sudoku_shape shape, int tasks);

/* Words an error of the team's. */
int session_fail(const struct session *session, int error);

/* Tells of any fault in the input, writes the trace, and returns the exit status. */
int session_end(struct session *session, int status);

/* The subcommands. Each returns the exit status. */
int check_command(int argc, char **argv);
int repair_command(int argc, char **argv);
int solve_command(int argc, char **argv);
int convert_command(int argc, char **argv);
int grade_command(int argc, char **argv);

#endif
