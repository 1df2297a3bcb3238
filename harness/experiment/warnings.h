/* Finds reasons to doubt a result. Each warning is a sentence that also says what to do, and is
 * added to the JSON array `list`. The experiment's results must have their context. */
#ifndef HARNESS_WARNINGS_H
#define HARNESS_WARNINGS_H

#include "harness/experiment/experiment.h"

/* Stored warnings are plain sentences, so `compare` recognises this one by these words. */
#define TOO_FEW_TRIALS "too few trials"

/* Formats a warning as printf does, and adds it unless the list has it already. */
__attribute__((format(printf, 2, 3))) void warn_once(json_t *list, const char *format, ...);

/* These add the warnings that are known before measuring, and those known only afterwards. */
void warn_beforehand(json_t *list, const struct experiment *experiment);
void warn_afterwards(json_t *list, const struct experiment *experiment);

/* These add only the warnings about the build, and about other load on the machine. */
void warn_of_build(json_t *list, const json_t *context);
void warn_of_load(json_t *list, struct load load, const json_t *context);

#endif
