/* The answers to the report's questions, in sentences that are drawn from the data. */
#ifndef HARNESS_ANSWERS_H
#define HARNESS_ANSWERS_H

#include "harness/analyse/breakeven.h"

/* A sentence or two for each of the question's sweeps that is to answer it and has data; else "".
 * The caller frees it. */
char *answer_question(const struct results *catalogue, const struct findings *findings,
                      enum question question);

/* The invocation that has the most cases of a sweep, or the newest such. */
int fullest_source(const struct results *catalogue, const struct sweep *sweep);

#endif
