/* The options that give a grid's shape, and the errors to put in it. */
#ifndef HARNESS_SHAPE_H
#define HARNESS_SHAPE_H

#include "generator/inject.h"

/* From --size (0 if not given) and --box (may be NULL). With neither, the shape is 9x9. */
int shape_from_options(int size, const char *box, struct sudoku_shape *shape);

/* Refuses a shape that is too large to search; `what` names the search. */
int shape_require_searchable(struct sudoku_shape shape, const char *what);

struct int_list;

/* From --errors, which may be empty; and checks that `count` errors of those kinds fit. */
int errors_from_options(const struct int_list *list, struct sudoku_shape shape, int count,
                        struct error_kinds *kinds);

#endif
