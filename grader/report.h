/* Prints the report on one graded program. */
#ifndef GRADER_REPORT_H
#define GRADER_REPORT_H

#include <stdio.h>

#include "grader/grading.h"

enum report_format {
    REPORT_TEXT,
    REPORT_LINE,
    REPORT_JSON,
    REPORT_GRADESCOPE,
    REPORT_CSV,
    REPORT_ROW, /* the cells under TABLE_HEADERS and then a note, with tabs between them */
};

#define CSV_HEADER "submission,passed,points,out_of,failed,threads,note,marked"
#define TABLE_HEADERS "submission", "result", ">points", ">threads", "failed"

/* The names that --format takes, ended by NULL. */
extern const char *const report_names[];

void report_print(FILE *out, enum report_format format, const struct grading *grading);

#endif
