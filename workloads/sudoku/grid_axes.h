/* This header has moved. */
#include "workloads/sudoku/grid_cases.h"
