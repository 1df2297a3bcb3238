/* The options that give a grid's shape, the errors to put in it, and how it is searched. */
#ifndef WORKLOADS_SUDOKU_SHAPE_H
#define WORKLOADS_SUDOKU_SHAPE_H

#include "generator/inject.h"
#include "libsudoku/solve.h"

/* From --size (0 if not given) and --box (may be NULL). With neither, the shape is 9x9. */
int shape_from_options(int size, const char *box, struct sudoku_shape *shape);

/* Refuses a shape that is too large to search; `what` names the search. */
int shape_require_searchable(struct sudoku_shape shape, const char *what);

/* Refuses a solver that this build lacks. */
int solver_require_built(enum sudoku_solver solver);

struct int_list;

/* From --errors, which may be empty; and checks that `count` errors of those kinds fit. */
int errors_from_options(const struct int_list *list, struct sudoku_shape shape, int count,
                        struct error_kinds *kinds);

#endif
