/* Turns ThreadSanitizer's report of a data race into a sentence that a student can act on. */
#ifndef GRADER_SANITIZER_REPORT_H
#define GRADER_SANITIZER_REPORT_H

#include "grader/submission.h"

enum { RACE_BYTES = 640 };

/* Describes the first race in a program's output: the variable, and the two lines that use it. The
 * description is escaped, and is left alone if there is no race. A program can put any path in a
 * report, so lines are quoted only from the submission, which may be NULL. */
void describe_race(char description[RACE_BYTES], const char *output,
                   const struct submission *submission);

#endif
