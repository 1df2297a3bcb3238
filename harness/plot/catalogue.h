/* All the measurements in a folder that come from one build on one machine. */
#ifndef HARNESS_CATALOGUE_H
#define HARNESS_CATALOGUE_H

#include "harness/results/results.h"

/* Takes the results of the build in `context`, or of the newest file's if that is NULL. `catalogue`
 * must have only its schema. A file that cannot be read is named and passed over.
 *
 * The records come sorted by case, and then newest first; each has its file in `source`. Left out
 * are those of another build of a plug-in, and those that a newer failure of the case casts doubt
 * on. The context holds the warnings of every file that was used. */
void catalogue_load(struct results *catalogue, const char *folder, json_t *context);

/* The newest record of each case. They are only borrowed, so free just `records`. */
struct results catalogue_newest(const struct results *catalogue);

bool catalogue_has(const struct results *catalogue, const struct bench_case *asked);

#endif
