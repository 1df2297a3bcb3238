/* The report of phase 1. */
#ifndef COMMANDS_SUDOKU_REPORT_CHECK_H
#define COMMANDS_SUDOKU_REPORT_CHECK_H

#include <stdio.h>

#include "workloads/sudoku/check.h"

struct check_report {
    long number;
    const char *strategy;
    const struct check *check; /* observed */
    int conflicting_cells;
    int invalid_entries; /* -1 where it is not proven */
    uint8_t *marks;      /* an enum mark for each cell */
};

/* Fills in the last three fields, with a small fixed effort from the repair planner. */
void check_report_prepare(struct check_report *report);
void check_report_free(struct check_report *report);

void check_report_text(FILE *out, const struct check_report *report);
void check_report_json(FILE *out, const struct check_report *report);

/* A sentence for one finding, such as "Row 1 repeats 6, in columns 1 and 2". */
void finding_print(FILE *out, struct sudoku_shape shape, int unit,
                   const struct sudoku_finding *finding, const uint16_t *cells);

#endif
