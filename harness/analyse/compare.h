/* The table of verdicts on two builds. */
#ifndef HARNESS_COMPARE_H
#define HARNESS_COMPARE_H

#include "harness/analyse/verdict.h"
#include "harness/base/table.h"

/* Prints each case's ratio and verdict; it counts `how.cases` itself. Returns EXIT_BAD_ANSWER if
 * any is slower or wrong, EXIT_USAGE if the sides share no case, and EXIT_UNFINISHED if one no
 * longer has a time, or is new and failed. */
int comparison_print(const struct results *olds, const struct results *news, struct judging how,
                     enum table_style style);

/* For paired_builds, with a struct judging as the context. */
bool comparison_is_clear(const void *context, const struct record *old, const struct record *new,
                         int cases);

#endif
