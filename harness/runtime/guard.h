/* Some libraries end the process when they run short, with a status that means something else here.
 * These make that a message and EXIT_UNFINISHED. */
#ifndef HARNESS_GUARD_H
#define HARNESS_GUARD_H

#include "harness/runtime/team.h"

/* team_open, for a command. An OpenMP runtime that gets no more threads does not return: libgomp
 * exits with 1, and LLVM's aborts. */
int guarded_team_open(struct team *team, const struct team_options *options,
                      struct sudoku_shape shape, int tasks);

/* For the rest of the program. CaDiCaL aborts when memory runs out, since its C interface lets no
 * exception be caught. */
void guard_cadical(void);

#endif
