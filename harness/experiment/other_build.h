/* Another build of the benchmark, or this one, run by its command line and read from its result
 * files, which every release keeps to. Functions that return int give an exit status. */
#ifndef HARNESS_OTHER_BUILD_H
#define HARNESS_OTHER_BUILD_H

#include "harness/experiment/serve.h"

/* Start from {.program, .name, .options, .option_count}. It must not move. */
struct other_build {
    const char *program, *name; /* the second is for messages */
    char **options;
    int option_count;
    struct mailbox *mailbox; /* while it serves */
    struct child child;
};

/* Whether it has `serve`, as release 1 does not. */
bool other_build_serves(struct other_build *build);

/* Both add these to the options, and load the summary that the build writes into `results`. The
 * first measures. The second leaves the build serving, until other_build_end. */
int other_build_measure(struct other_build *build, int runs, uint64_t seed,
                        struct results *results);
int other_build_serve(struct other_build *build, int runs, int trials, uint64_t seed,
                      struct results *results);

/* Has it obey its mailbox. */
int other_build_obey(struct other_build *build);

/* Harmless for one that does not serve. */
void other_build_end(struct other_build *build);

#endif
