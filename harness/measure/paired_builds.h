/* Two builds measured in paired rounds. Each is run by its command line and read from its CSV,
 * which every release keeps to. */
#ifndef HARNESS_PAIRED_BUILDS_H
#define HARNESS_PAIRED_BUILDS_H

#include <stdint.h>

#include "harness/results/results.h"

struct paired_builds {
    const char *programs[2];
    char **options; /* for both */
    int option_count;
    int runs, rounds;
    uint64_t seed;
    struct results results[2]; /* a trial of one sample, its median, for each round */
};

int paired_builds_run(struct paired_builds *builds);

#endif
