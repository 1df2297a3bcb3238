/* The axes that several workloads on grids share. */
#ifndef WORKLOADS_SUDOKU_GRID_AXES_H
#define WORKLOADS_SUDOKU_GRID_AXES_H

#include "harness/results/axis.h"

extern const struct axis size_axis, invalid_axis, cancel_axis, difficulty_axis, batch_axis;

#endif
