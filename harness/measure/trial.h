/* A trial: one case, measured in a fresh process. The parent and the trial are the same program,
 * and talk through one struct in shared memory. */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "harness/base/child.h"
#include "harness/runtime/trace.h"
#include "harness/workload.h"

/* The descriptors on which a trial finds that struct, and its input. */
enum { TRIAL_REPORT_FD = 3, TRIAL_INPUT_FD = 4 };

enum { MOST_KEPT_SPANS = 512 };

struct trial_request {
    struct bench_case asked; /* the trial must set its `workload` again */
    int workload;            /* from this place in the schema */
    int input_fd;            /* in the parent; 0 for none */
    uint64_t seed;
    double steps_per_ns;
    double timeout; /* seconds for a run; 0 for no limit */
    int runs;
    size_t first_run; /* how many earlier trials have had, so that inputs are used in turn */
    double seconds;   /* end early once this has passed; 0 for never */
    bool traced;      /* record each run, and keep the spans of a typical one */
};

/* The trial writes all but the request. Until it has ended, the parent reads only `progress`. */
struct trial_report {
    struct trial_request request;
    atomic_long progress; /* goes up with every run */
    bool finished, unpinned;
    int workers;
    char fault[128]; /* why it did not finish, or the first thing that was wrong */
    struct trial trial;
    int span_count;
    struct span spans[MOST_KEPT_SPANS];
    struct sample samples[];
};

/* Runs a trial, and returns its report, which the caller frees. If it did not finish, `fault` says
 * why. `tick` is as for a child. NULL if it was interrupted. */
struct trial_report *trial_launch(const struct trial_request *request, void (*tick)(void *),
                                  void *context);
void trial_report_free(struct trial_report *report);

/* The trial's own main. */
int trial_main(const struct schema *schema);

#endif
