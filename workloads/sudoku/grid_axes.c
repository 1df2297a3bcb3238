#include "workloads/sudoku/grid_axes.h"

#include "generator/puzzle.h"
#include "workloads/sudoku/check.h"

static struct phrase word_size(int size)
{
    return phrase("%dx%d", size, size);
}

const struct axis size_axis = {
    .option = "size",
    .column = "size",
    .value = "N",
    .help = "of the grids (default 9)",
    .least = SUDOKU_MIN_SIZE,
    .most = SUDOKU_MAX_SIZE,
    .label = "grid size N (cells a side)",
    .fallback = 9,
    .always_in_title = true,
    .word = word_size,
};

static struct phrase word_invalid(int count)
{
    return count ? phrase("%d invalid", count) : phrase("valid");
}

const struct axis invalid_axis = {
    .option = "invalid",
    .column = "invalid",
    .value = "K",
    .help = "invalid entries in each grid (default 3)",
    .most = SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE,
    .label = "invalid entries (cells)",
    .fallback = 3,
    .always_in_title = true,
    .word = word_invalid,
};

const struct axis cancel_axis = {
    .option = "cancel",
    .column = "cancel",
    .help = "whom a worker may cancel (default boxes)",
    .choices = cancel_policy_names,
    .fallback = CANCEL_BOXES,
    .always_in_title = true,
};

const struct axis difficulty_axis = {
    .option = "difficulty",
    .column = "difficulty",
    .help = "of the puzzles (default medium)",
    .choices = difficulty_names,
    .fallback = DIFFICULTY_MEDIUM,
    .always_in_title = true,
};

const struct axis batch_axis = {
    .option = "batch",
    .column = "batch",
    .value = "GRIDS",
    .help = "whole grids that one run checks or solves (default 1)",
    .least = 1,
    .most = 100000000,
    .label = "batch (grids a run)",
    .fallback = 1,
};
