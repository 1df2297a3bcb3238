/* Opens a team without letting a threading library end the program in its own way. */
#ifndef HARNESS_GUARD_H
#define HARNESS_GUARD_H

#include "harness/runtime/team.h"

/* Does what team_open does, and is meant for commands. When an OpenMP runtime cannot create a
 * thread, it does not return: libgomp exits with status 1, which here would mean a wrong answer,
 * and LLVM's runtime aborts. In either case, this function prints a message and exits with
 * EXIT_UNFINISHED instead. Only the main thread may call it. */
int guarded_team_open(struct team *team, const struct team_options *options,
                      struct task_counts tasks);

#endif
