/* A session holds what the subcommands of ./sudoku share: their common options, the input, and the
 * team of workers. Unless it says otherwise, a function that returns an int returns 0, or else
 * prints an error and returns the exit status. */
#ifndef COMMANDS_SUDOKU_SESSION_H
#define COMMANDS_SUDOKU_SESSION_H

#include "commands/sudoku/format.h"
#include "harness/runtime/team.h"
#include "workloads/sudoku/input.h"

/* Initialise a session with {0}, or with the subcommand's own defaults. */
struct session {
    struct input input;
    int format, pin; /* an enum format and an enum pin_policy, which the parser sets as ints */
    const char *strategy, *trace_path; /* as the user gave them, or NULL */
    char label[256];                   /* the strategy's name in reports */
    struct strategy chosen;
    struct team_options options;
    struct team team;
    struct sudoku_shape shape; /* the shape of grid for which the team was opened */
    struct sudoku_grid grid;   /* the grid that was read last */
    long number;               /* that grid's number, counted from 1 */

    /* A subcommand that gathers grids into chunks sets this. It is called before any wait for
     * input, and must answer the grids gathered so far. It returns false after a failure. */
    bool (*answer_pending)(void *context);
    void *context;
};

/* Adds the common options to `line`, and parses the command line. The options that choose a
 * strategy and its threads are added only if `has_workers` is true. Returns what options_parse
 * does. */
int session_parse(struct session *session, struct command_line *line, bool has_workers, int argc,
                  char **argv);

/* Loads the strategy that the user named. The default is `for_reports` for the formats that show
 * threads, text and JSON, and `otherwise` for the rest. Also prepares for --trace. */
int session_load_strategy(struct session *session, const char *for_reports, const char *otherwise);

/* Reads the next grid, and flushes the output if it has to wait for one. Returns false at the end
 * of the input, at an error in it, and once the output or `answer_pending` has failed. */
bool session_next(struct session *session);

/* Fails if the grid that was read last is too large to search. `what` names the subcommand in the
 * message. */
int session_require_searchable(const struct session *session, const char *what);

/* Returns whether a team is open for grids of this shape. */
bool session_has_team_for(const struct session *session, struct sudoku_shape shape);

/* Closes any open team, and opens one for at most `tasks` tasks on grids of `shape`. The caller
 * must first free all work that belongs to the old team. */
int session_open_team(struct session *session, struct sudoku_shape shape, int tasks);

/* Prints the message for an errno value that the team returned, and returns EXIT_UNFINISHED. */
int session_fail(const struct session *session, int error);

/* Ends the session: reports any error in the input, writes the trace, and frees everything. Returns
 * `status`, or a worse one if either of those failed. */
int session_end(struct session *session, int status);

/* Each of these runs one subcommand, and returns its exit status. */
int check_command(int argc, char **argv);
int repair_command(int argc, char **argv);
int solve_command(int argc, char **argv);
int convert_command(int argc, char **argv);
int grade_command(int argc, char **argv);

#endif
