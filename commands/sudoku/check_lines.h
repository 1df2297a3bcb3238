/* ./sudoku check --format=line: one word for each grid, checked a chunk at a time. */
#ifndef COMMANDS_SUDOKU_CHECK_LINES_H
#define COMMANDS_SUDOKU_CHECK_LINES_H

#include "commands/sudoku/session.h"
#include "workloads/sudoku/check.h"

/* Answers all of the session's input, and returns the exit status. */
int verdicts_stream(struct session *session, const struct check_options *options);

#endif
