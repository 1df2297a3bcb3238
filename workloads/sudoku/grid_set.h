/* The grids that a case runs on, and how they are laid out as its input. */
#ifndef WORKLOADS_SUDOKU_GRID_SET_H
#define WORKLOADS_SUDOKU_GRID_SET_H

#include <stdio.h>

#include "generator/inject.h"
#include "generator/puzzle.h"

/* A value that a cell's byte cannot hold. */
struct outlier {
    size_t place; /* among all the cells */
    int64_t value;
};

/* Start from {.shape}. */
struct grid_set {
    struct sudoku_shape shape;
    size_t count, outlier_count;
    uint8_t *cells;           /* the grids, back to back */
    struct outlier *outliers; /* in order of place */
};

void grid_set_append(struct grid_set *set, const struct sudoku_grid *grid);
void grid_set_free(struct grid_set *set);

/* Copies a grid into one of the same shape. The index wraps round. */
void grid_set_get(const struct grid_set *set, size_t index, struct sudoku_grid *grid);

/* The view points into the bytes that grid_set_write wrote, and is not to be freed. */
void grid_set_write(FILE *out, const struct grid_set *set);
struct grid_set grid_set_view(const void *bytes);

/* What to generate: puzzles of a difficulty, or grids with errors. */
struct grid_plan {
    struct sudoku_shape shape;
    int count;
    bool puzzles;
    enum difficulty difficulty;
    int invalid;
    struct error_kinds kinds;
};

/* Generates the grids of a struct grid_plan, and writes them as a set. */
void grid_set_generate(FILE *out, const void *argument, uint64_t seed);

#endif
