/* Measures an old build of the benchmark and this one in the same rounds, for `compare --against`.
 */
#ifndef HARNESS_PAIRED_BUILDS_H
#define HARNESS_PAIRED_BUILDS_H

#include "harness/experiment/other_build.h"

enum { OLD, NEW };

struct paired_builds {
    struct other_build builds[2];
    int runs; /* of each case, in all of `rounds`, or else in the first DEFAULT_TRIALS rounds */
    /* If this is 0, each case goes on until its verdict is clear or its budget ends. That needs
     * turns, so paired_builds_run sets a number if the old build cannot take them. */
    int rounds;
    double budget; /* seconds for each case; 0 for no limit, and NAN for the default */
    /* Returns whether a case needs no more rounds. `cases` is the number that both builds have. */
    bool (*is_clear)(const void *context, const struct record *old, const struct record *new,
                     int cases);
    const void *context;
    uint64_t seed;
    bool same_workload;        /* the builds run two versions of one loop, whose paths may differ */
    struct results results[2]; /* the caller sets their schema, and frees them */
};

/* If the old build has `serve`, the two trials of a case take turns. If not, a round is one whole
 * invocation of each build, and gives each case one sample. Returns an exit status. */
int paired_builds_run(struct paired_builds *pair);

#endif
