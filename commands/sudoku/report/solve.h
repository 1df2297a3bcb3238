/* The report of a solved puzzle, in each format, on standard output. */
#ifndef COMMANDS_SUDOKU_REPORT_SOLVE_H
#define COMMANDS_SUDOKU_REPORT_SOLVE_H

#include "commands/output/format.h"
#include "workloads/sudoku/solve.h"

struct solve_report {
    long number;
    const char *strategy;
    const struct solve_options *options;
    bool counts;                      /* --count was given */
    const struct sudoku_grid *puzzle; /* as it was typed */
    struct sudoku_grid solution;      /* borrows its cells */
    const struct answer *answer;
    const struct solve *solve; /* observed; NULL if the calling thread needed no help */
};

void solve_report_print(enum format format, const struct solve_report *report);

#endif
