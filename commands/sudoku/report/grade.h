/* The reports of ./sudoku grade. */
#ifndef COMMANDS_SUDOKU_REPORT_GRADE_H
#define COMMANDS_SUDOKU_REPORT_GRADE_H

#include "grader/assess.h"

void grade_report_text(FILE *out, const struct grading *grading, const struct assessment *result);
void grade_report_line(FILE *out, const struct grading *grading, const struct assessment *result);
void grade_report_json(FILE *out, const struct grading *grading, const struct assessment *result);

/* Gradescope's results.json, with one point for each criterion. */
void grade_report_gradescope(FILE *out, const struct grading *grading,
                             const struct assessment *result);

#endif
