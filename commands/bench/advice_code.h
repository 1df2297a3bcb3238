/* The code that `bench advise` gives to paste. It calls the loop's own `run` and `finish`, on
 * `state` and `items`, and numbers the workers from 0 to below the case's number of threads. */
#ifndef COMMANDS_BENCH_ADVICE_CODE_H
#define COMMANDS_BENCH_ADVICE_CODE_H

#include "harness/results/results.h"

/* Returns lines of code that thread a loop as the case did, or NULL if a program could not do
 * the same through a library. The caller frees the text. */
char *advice_code(const struct record *record, bool has_finish);

/* Returns the header and the flag that this code needs. */
const char *advice_code_needs(const struct record *record);

#endif
