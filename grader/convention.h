/* Finds out how a program takes its grid and gives its answer. It tries a short table of ways on a
 * few trial grids, which do not count towards a mark, and keeps the first way in which the program
 * tells the valid ones from the invalid ones. */
#ifndef GRADER_CONVENTION_H
#define GRADER_CONVENTION_H

#include "grader/runner.h"

/* Fills in the program's convention, of which only `in_source` may be set so far. If no way works,
 * it is the usual one, and is not `found`. The program's submission may have a sample file. */
int convention_find(struct program *program);

void convention_free(struct convention *convention);

#endif
