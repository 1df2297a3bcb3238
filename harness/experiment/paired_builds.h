/* An old build and this one, measured in the same rounds. */
#ifndef HARNESS_PAIRED_BUILDS_H
#define HARNESS_PAIRED_BUILDS_H

#include "harness/experiment/other_build.h"

enum { OLD, NEW };

struct paired_builds {
    struct other_build builds[2];
    int runs;   /* for each case, in the first DEFAULT_TRIALS rounds or in all of `rounds` */
    int rounds; /* 0 to go on until each case is clear, which the run sets if it cannot do that */
    double
        budget; /* then, the seconds that a case may take; 0 for no limit, and NAN for the usual */
    /* Whether a case needs no more rounds. `cases` is the number that both builds have. */
    bool (*is_clear)(const void *context, const struct record *old, const struct record *new,
                     int cases);
    const void *context;
    uint64_t seed;
    struct results results[2]; /* start with their schema */
};

/* If the old build can serve, the two trials of a case take turns. If not, each round is a whole
 * invocation of each build, and gives one sample. Returns an exit status. */
int paired_builds_run(struct paired_builds *pair);

#endif
