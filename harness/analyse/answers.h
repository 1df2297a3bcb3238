/* Answers the report's questions, in sentences that are drawn from the measured cases. A sentence
 * carries at most three measured numbers; wording.h says how they are rounded. */
#ifndef HARNESS_ANSWERS_H
#define HARNESS_ANSWERS_H

#include "harness/analyse/breakeven.h"

/* Prints the advice, as a list of a few sentences: what threads cost, from how much work they pay,
 * what sharing costs, and what to use. `breakeven` ends with it, and a report opens with it. In
 * HTML, the caller writes the <ul> around it. */
void advice_print(FILE *out, const struct results *results, const struct finding *findings,
                  enum table_style style);

/* Returns the answer to one question, in a sentence or two. With `details`, it returns the further
 * answers that are folded away instead. The caller frees the text, which is NULL if there is no
 * answer. */
char *answer_question(const struct results *catalogue, const struct finding *findings,
                      enum question question, bool details);

/* Returns the cases of the file `source` that belong to `sweep`, or all its cases if `sweep` is
 * NULL. They share their samples with the catalogue, so the caller frees them with g_free alone. */
struct results *cases_of_source(const struct results *catalogue, int source,
                                const struct sweep *sweep);

/* Does the same for the file that has the most cases of the sweep. The newest wins a tie. */
struct results *cases_of_sweep(const struct results *catalogue, const struct sweep *sweep);

/* Returns whether a case has several workers, and a speed-up against seq. */
bool record_is_rival(const struct record *record);

/* Returns the number of files that a catalogue was made from. */
int source_count(const struct results *catalogue);

/* Returns the line that describes one of those files. */
const char *source_name(const struct results *catalogue, int source);

#endif
