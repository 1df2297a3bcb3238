/* ./sudoku check --format=line prints one word for each grid. It needs no report, so it can check
 * many grids at a time. */
#ifndef COMMANDS_SUDOKU_CHECK_LINES_H
#define COMMANDS_SUDOKU_CHECK_LINES_H

#include "commands/sudoku/session.h"
#include "workloads/sudoku/check.h"

/* Prints "valid" or "invalid" for every grid of the session's input. Returns the exit status. */
int check_lines(struct session *session, const struct check_options *options);

#endif
