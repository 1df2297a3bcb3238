/* The report of phase 2, for an observed repair. */
#ifndef COMMANDS_SUDOKU_REPORT_REPAIR_H
#define COMMANDS_SUDOKU_REPORT_REPAIR_H

#include <stdio.h>

#include "workloads/sudoku/repair.h"

void repair_report_text(FILE *out, long number, const char *strategy, const struct repair *repair);
void repair_report_json(FILE *out, long number, const char *strategy, const struct repair *repair);

#endif
