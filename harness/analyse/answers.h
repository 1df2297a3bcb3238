/* Answers the report's questions, in sentences that are drawn from the measured cases. A sentence
 * carries at most three measured numbers; wording.h says how they are rounded. */
#ifndef HARNESS_ANSWERS_H
#define HARNESS_ANSWERS_H

#include "harness/analyse/breakeven.h"

/* Prints the few conclusions that a report opens with, as an HTML list: what threads cost, from how
 * much work they pay, what sharing costs, and what to use. */
void opening_print(FILE *out, const struct results *catalogue, const struct findings *findings);

/* Returns the answer to one question, in a sentence or two. With `details`, it returns the further
 * answers that are folded away instead. The text may be empty. The caller frees it. */
char *answer_question(const struct results *catalogue, const struct findings *findings,
                      enum question question, bool details);

/* Returns the `source` of the file that has the most cases of the sweep. The newest wins a tie. */
int fullest_source(const struct results *catalogue, const struct sweep *sweep);

#endif
