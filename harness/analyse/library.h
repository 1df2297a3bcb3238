/* The code that `bench advise` gives to paste. It calls the loop's own `run` and `finish`, on
 * `state` and `items`, and numbers the workers from 0 to below the case's number of threads. */
#ifndef HARNESS_LIBRARY_H
#define HARNESS_LIBRARY_H

#include "harness/results/results.h"

struct advice_code {
    char *lines;       /* NULL if a program could not do the same through a library */
    const char *needs; /* the header and the flag that those lines need */
};

/* Returns code that threads a loop as the case did. The caller frees `lines`. */
struct advice_code advice_code(const struct record *record, bool has_finish);

#endif
