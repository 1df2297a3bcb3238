/* A catalogue is all the measurements in a folder that come from one build on one machine.
 *
 * Its records are sorted by case, and then newest first. Each has its invocation in `source`, an
 * index into the context's "sources", which describes them. Left out are the records of another
 * build of a plug-in, and those that a newer failure of the case casts doubt on. The context also
 * holds the warnings of every file that was used. A file that cannot be read is named and passed
 * over. */
#ifndef HARNESS_CATALOGUE_H
#define HARNESS_CATALOGUE_H

#include "harness/experiment/strategy_list.h"
#include "harness/results/results.h"

struct catalogue_choice {
    const char *folder;
    const json_t *build;                    /* a context; NULL for the newest file's */
    const struct strategy_list *strategies; /* NULL for all */
    bool quiet;                             /* say nothing of what is left out */
};

/* `catalogue` must have only its schema. */
void catalogue_load(struct results *catalogue, const struct catalogue_choice *choice);

/* One for each build that has any case, newest first. The caller frees them, and the array. */
struct results *catalogues_load(const struct schema *schema, const struct catalogue_choice *choice,
                                int *count);

/* Whether one invocation measured all of these cases. */
bool catalogue_has_together(const struct results *catalogue, const struct results *cases);

#endif
