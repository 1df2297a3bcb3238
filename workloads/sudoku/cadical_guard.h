/* This header has moved. */
#include "workloads/sudoku/solve.h"
