/* Ranks the strategies by their break-even points, and says in plain sentences what each kind costs
 * and which to use. */
#ifndef HARNESS_CONCLUSIONS_H
#define HARNESS_CONCLUSIONS_H

#include "harness/analyse/breakeven.h"

/* Each advice_on function returns a sentence or two, which the caller frees. Unless it says
 * otherwise, it returns NULL if too little was measured. */

/* Says what it costs to make new threads for a run. */
char *advice_on_new_threads(const struct finding *findings);

/* Says what a run on a pool costs, with and without an idle gap before it. */
char *advice_on_pools(const struct finding *findings);

/* Which two strategies a sentence names, out of all that were measured. */
enum naming {
    NAME_FAMILIAR, /* the one that is advised, and one that makes new threads */
    NAME_EXTREMES, /* the first and the last to pay */
};

/* Says from how much work threads pay, for the group of findings that begins with `first`. Returns
 * NULL if no group begins there, or if its findings do not give a size. */
char *advice_on_size(const struct finding *findings, const struct finding *first,
                     enum naming naming);

/* Says what to use, or else why that cannot be said. It never returns NULL. */
char *advice_on_choice(const struct finding *findings, int cpus);

/* Prints an HTML table of the work in a run from which each strategy pays, for each piece of work
 * that answers the question and was measured with several strategies. */
void findings_print_work(FILE *out, const struct finding *findings, enum question question);

#endif
