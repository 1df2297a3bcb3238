/* Builds a user's loop from its source: as a shared object to be measured, and as a program that
 * ThreadSanitizer watches. In both, `cflags` is the value of --cflags, or NULL. */
#ifndef WORKLOADS_LOOP_SOURCE_H
#define WORKLOADS_LOOP_SOURCE_H

#include "harness/results/case.h"
#include "support/sanitizer_report.h"

/* Returns whether the path ends as that of a C or C++ source does. */
bool loop_is_source(const char *path);

/* Builds the loop if it is a source that has not been built yet. Returns an exit status. */
int loop_source_build(const char *path, const char *cflags);

/* Returns the path from which any child process can load the loop. That is `path` itself, unless it
 * is a source that has been built. */
const char *loop_object_path(const char *path);

struct race_check {
    enum { RACES_UNCHECKED, RACES_NONE, RACES_FOUND } result;
    /* For RACES_FOUND, sentences that name the variable and both lines. For RACES_UNCHECKED, a
     * clause that says why. */
    char text[FAULT_BYTES];
    int all_items; /* the size at which the loop was opened */
};

/* Opens the case's loop with `items`, and runs as many of them as the case has under
 * ThreadSanitizer. `timeout` is the seconds that a run without it may take, or 0 for no limit. */
struct race_check loop_source_check_races(const struct bench_case *asked, int items,
                                          const char *cflags, double timeout);

#endif
