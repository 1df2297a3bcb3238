/* Reasons to doubt a result, each with what to do about it. They are added to an array of
 * sentences, for an experiment that has its context. */
#ifndef HARNESS_WARNINGS_H
#define HARNESS_WARNINGS_H

#include "harness/experiment/experiment.h"

/* Stored warnings are plain sentences, so this one is known by its words. */
#define TOO_FEW_TRIALS "too few trials"

/* Takes the reference, and adds the sentence unless the list has it. */
void warn_once(json_t *list, json_t *warning);

void warn_beforehand(json_t *list, const struct experiment *experiment);
void warn_afterwards(json_t *list, const struct experiment *experiment);

/* Parts of those two. */
void warn_of_build(json_t *list, const json_t *context);
void warn_of_load(json_t *list, struct load load, const json_t *context);

#endif
