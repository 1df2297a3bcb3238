/* Words the mistake that a graded validator has most likely made. */
#ifndef GRADER_MISTAKES_H
#define GRADER_MISTAKES_H

#include "grader/assess.h"

/* Returns a few sentences on why the program failed a criterion, or NULL if its reason is
 * FAILURE_NONE. The caller frees them. */
char *explain_mistake(const struct grading *grading, const struct criterion *criterion);

/* Returns the names of a set of units, such as "rows 4 and 5, box 6". The caller frees the text. */
char *name_units(uint32_t units);

#endif
