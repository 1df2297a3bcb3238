/* Runs another build of the benchmark, or this one. It uses only the command line, the result files
 * and `serve`, which every release keeps. Functions that return int give an exit status. */
#ifndef HARNESS_OTHER_BUILD_H
#define HARNESS_OTHER_BUILD_H

#include "harness/experiment/serve.h"

/* Start from {.program, .name, .options, .option_count}. The struct must not move. */
struct other_build {
    const char *program;
    const char *name; /* what messages call the build */
    char **options;
    int option_count;
    struct mailbox *mailbox; /* NULL unless the build is serving */
    struct child child;
};

/* Returns whether the build has `serve`. Release 1 does not. */
bool other_build_serves(struct other_build *build);

/* Runs a benchmark of one trial with the build's options, and loads the summary that it writes. */
int other_build_measure(struct other_build *build, int runs, uint64_t seed,
                        struct results *results);

/* Starts `serve` with the build's options, and loads the list of its cases. The build goes on
 * serving until other_build_end. */
int other_build_serve(struct other_build *build, int runs, int trials, uint64_t seed,
                      struct results *results);

/* Sends the command that is in the mailbox, and waits for the reply. */
int other_build_send(struct other_build *build);

/* Ends the serving. It does nothing to a build that is not serving. */
void other_build_end(struct other_build *build);

#endif
