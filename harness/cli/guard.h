#ifndef HARNESS_GUARD_H
#define HARNESS_GUARD_H

#include "harness/work/team.h"

/* team_open, for a command. An OpenMP runtime that gets no more threads does not return: libgomp
 * exits with 1, which here means an invalid grid, and LLVM's aborts. Both become EXIT_UNFINISHED.
 */
int guarded_team_open(struct team *team, const struct team_options *options,
                      struct sudoku_shape shape, int tasks);

#endif
