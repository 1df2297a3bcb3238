/* Checks the options that give a grid's shape, the errors to put in it, and its solver. Each
 * function that returns int gives 0, or prints what is wrong and returns EXIT_USAGE. */
#ifndef WORKLOADS_SUDOKU_SHAPE_H
#define WORKLOADS_SUDOKU_SHAPE_H

#include "generator/inject.h"
#include "libsudoku/solve.h"

/* Sets `shape` from --size, which is 0 if it was not given, and from --box, which is NULL if it was
 * not given. With neither, the shape is 9x9. */
int shape_from_options(int size, const char *box, struct sudoku_shape *shape);

/* Refuses a shape that is too large to search. `what` names the search in the message. */
int shape_require_searchable(struct sudoku_shape shape, const char *what);

/* Returns why this build lacks an enum sudoku_solver, or NULL if it has it. */
const char *solver_missing(int solver);

struct int_list;

/* Sets `kinds` from the list of --errors, or to the default kinds if the list is empty. Refuses
 * them if `count` such errors cannot be put into a grid of this shape. */
int errors_from_options(const struct int_list *list, struct sudoku_shape shape, int count,
                        struct error_kinds *kinds);

#endif
