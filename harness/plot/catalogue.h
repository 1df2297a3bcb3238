/* The newest measurement of each case in a folder, from one build on one machine. */
#ifndef HARNESS_CATALOGUE_H
#define HARNESS_CATALOGUE_H

#include "harness/results/results.h"

/* Takes the results of the build in `context`, or of the newest file's if that is NULL. A file that
 * cannot be read is named and passed over. The cases come sorted, with speed-ups against seq, and
 * the context holds the warnings of every file that was used. */
void catalogue_load(struct results *catalogue, const char *folder, json_t *context);

/* Adds the results of a new measurement of the same build. */
void catalogue_add(struct results *catalogue, const char *runs_path);

bool catalogue_has(const struct results *catalogue, const struct bench_case *asked);

#endif
