/* Answers the report's questions, in sentences that are drawn from the measured cases. */
#ifndef HARNESS_ANSWERS_H
#define HARNESS_ANSWERS_H

#include "harness/analyse/breakeven.h"

/* Returns the answer to one question: a sentence or two for each of its sweeps that has data,
 * except those that are ROLE_FOLDED. The text may be empty. The caller frees it. */
char *answer_question(const struct results *catalogue, const struct findings *findings,
                      enum question question);

/* Returns the `source` of the file that has the most cases of the sweep. The newest wins a tie. */
int fullest_source(const struct results *catalogue, const struct sweep *sweep);

#endif
