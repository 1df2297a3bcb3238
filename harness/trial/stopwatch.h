/* Inside a trial: the instances of its workload, and the timing of one sample. A function that
 * returns false has put the reason in the report. */
#ifndef HARNESS_RUNNER_H
#define HARNESS_RUNNER_H

#include "harness/runtime/work.h"
#include "harness/trial/trial.h"

enum { MOST_INSTANCES = 256 };

struct runner {
    struct trial_report *report;
    const struct trial_request *request;
    const struct workload *workload;
    struct team team;
    struct trial_setup setup;
    void *instances[MOST_INSTANCES];
    int inner;          /* how many of those are open; a sample runs each once */
    int64_t opening_ns; /* that they took to open */
    struct work *waker; /* an empty job for workers that live on; NULL if they are to go cold */
    int64_t ended_ns;   /* when the last run did */
    int64_t wall_ns, aside_ns; /* so far: inside timed runs, and loading or verifying */
};

bool runner_give_up(struct runner *runner, int error);

/* Opens instances until there are `count`. */
bool runner_open(struct runner *runner, int count);
void runner_close(struct runner *runner);

/* Loads the inputs of run number `run`, idles for the gap, times each instance once, and verifies.
 */
bool runner_sample(struct runner *runner, size_t run, int gap_us, struct sample *sample);

/* Runs each instance once, as it stands. Returns 0 or an errno value. */
int runner_run(struct runner *runner);

/* Judges what `error` and the instances say of the last runs, and fills in the sample but for its
 * time. A wrong answer is no reason to give up. */
bool runner_verify(struct runner *runner, int error, struct sample *sample);

/* The time, without what was spent under Ctrl-Z. */
int64_t runner_clock_ns(const struct runner *runner);

#endif
