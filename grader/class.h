/* Grades one program or a whole class, in several processes, and prints the reports in order. */
#ifndef GRADER_CLASS_H
#define GRADER_CLASS_H

#include "grader/report.h"

struct class_request {
    struct grade_request grading;
    char **operands; /* the command, or under --build the submissions; NULL follows the last */
    enum report_format format;
    const char *reports_folder; /* where to write each submission's full report, or NULL */
    int processes;              /* how many submissions may be graded at once */
};

/* Returns the exit status of ./sudoku grade. After an interruption or a failure, it still prints
 * the reports that were finished. */
int grade_class(const struct class_request *request);

#endif
