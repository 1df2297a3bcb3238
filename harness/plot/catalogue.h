/* Merges the result files in a folder into catalogues, from which reports are made.
 *
 * A catalogue is a `struct results` that holds the measurements of one build on one machine. Its
 * records are sorted by case, and the records of one case are sorted newest first. Each file was
 * written by one invocation of bench, and a record's `source` is the number of that invocation,
 * with 0 for the newest. The catalogue's context has a line about each invocation in "sources", and
 * the warnings of all the files that were used in "warnings". Its "programs" are those of the
 * files, newest first, and a file's last command counts as its newest.
 *
 * What an invocation was is settled here, once: its records are marked as `chosen_by_user` and
 * `is_main` by what its file says. Where the file does not say, that is worked out from its cases.
 *
 * Some records are left out:
 * - those that were measured with an earlier build of a plug-in;
 * - those of a case whose newest measurement failed, since the older times are then in doubt;
 * - failures of a case that has since been measured again.
 *
 * A file that cannot be read is reported and skipped, so loading never fails. */
#ifndef HARNESS_CATALOGUE_H
#define HARNESS_CATALOGUE_H

#include <glib.h>

#include "harness/experiment/strategy_list.h"
#include "harness/results/results.h"

/* Says which measurements to load. */
struct catalogue_choice {
    const char *folder;
    bool every_build;
    const json_t *build; /* otherwise, the context of the one to load; NULL means the newest */
    const struct strategy_list *strategies; /* NULL means all strategies */
    bool quiet; /* If this is set, nothing is printed about failed cases or other builds. */
};

/* Returns an array of struct results, with a catalogue for each chosen build that has any case,
 * newest first. An element that is all zero follows the last. Freeing the array frees them too. */
GArray *catalogues_load(const struct schema *schema, const struct catalogue_choice *choice);

/* Marks the main case among the `count` that are kept of the file which has this context. That is
 * the one that the file names, or else the one that sums it up best. */
void mark_main_case(struct record *cases, int count, const json_t *context);

/* Compares records for qsort: by their case, and then by their source. */
int catalogue_order(const void *left, const void *right);

/* Returns whether a single invocation measured all of `cases`. Cases that the user chose, and cases
 * that were interrupted, do not count. */
bool catalogue_has_together(const struct results *catalogue, const struct results *cases);

#endif
