/* Whether a new build is slower than an old one. */
#ifndef HARNESS_COMPARE_H
#define HARNESS_COMPARE_H

#include "harness/base/table.h"
#include "harness/results/results.h"

struct comparison {
    const struct results *old, *new;
    double threshold; /* percent */
    bool paired;      /* both sides' trials ran in the same rounds */
    double drift;     /* if not: by what percent a median may move between invocations */
};

/* Prints each case's ratio and verdict. Returns EXIT_BAD_ANSWER if any is slower or wrong,
 * EXIT_USAGE if the sides share no case, and EXIT_UNFINISHED if one no longer has a time, or is new
 * and failed. */
int comparison_print(const struct comparison *comparison, enum table_style style);

#endif
