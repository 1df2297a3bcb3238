#ifndef HARNESS_GUARD_H
#define HARNESS_GUARD_H

#include "harness/runtime/team.h"

/* team_open, for a command. An OpenMP runtime that gets no more threads does not return: libgomp
 * exits with 1, which means a wrong answer here, and LLVM's aborts. This makes either a message and
 * EXIT_UNFINISHED. */
int guarded_team_open(struct team *team, const struct team_options *options,
                      struct task_counts tasks);

#endif
