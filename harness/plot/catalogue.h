/* Merges the result files in a folder into catalogues, from which reports are made.
 *
 * A catalogue is a `struct results` that holds the measurements of one build on one machine. Its
 * records are sorted by case, and the records of one case are sorted newest first. Each file was
 * written by one invocation of bench, and a record's `source` is the number of that invocation,
 * with 0 for the newest. The catalogue's context has a line about each invocation in "sources", and
 * the warnings of all the files that were used in "warnings".
 *
 * Some records are left out:
 * - those that were measured with an earlier build of a plug-in;
 * - those of a case whose newest measurement failed, since the older times are then in doubt;
 * - failures of a case that has since been measured again.
 *
 * A file that cannot be read is reported and skipped, so loading never fails. */
#ifndef HARNESS_CATALOGUE_H
#define HARNESS_CATALOGUE_H

#include "harness/experiment/strategy_list.h"
#include "harness/results/results.h"

/* Says which measurements to load. */
struct catalogue_choice {
    const char *folder;
    const json_t *build;                    /* a context; NULL means that of the newest file */
    const struct strategy_list *strategies; /* NULL means all strategies */
    bool quiet; /* If this is set, nothing is printed about failed cases or other builds. */
};

/* Loads the catalogue of one build. On entry, `catalogue` must be empty except for its schema. The
 * caller releases it with results_free. */
void catalogue_load(struct results *catalogue, const struct catalogue_choice *choice);

/* Returns a catalogue for each build that has any case, newest first, and stores their number in
 * `*count`. It ignores `choice->build`. The caller releases each with results_free, and then frees
 * the array. */
struct results *catalogues_load(const struct schema *schema, const struct catalogue_choice *choice,
                                int *count);

/* Returns the number of invocations that a catalogue was made from. */
int catalogue_source_count(const struct results *catalogue);

/* Returns whether a single invocation measured all of `cases`. Cases that the user chose, and cases
 * that were interrupted, do not count. */
bool catalogue_has_together(const struct results *catalogue, const struct results *cases);

#endif
