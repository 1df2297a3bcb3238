/* A trial: one case, measured in a fresh process. The parent and the trial are the same program,
 * and talk through one struct in shared memory.
 *
 * Trials that are compared take turns. Each warms up and pauses; then the parent resumes one at a
 * time, for its share of the runs, until all have had `turns` turns. */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "harness/base/child.h"
#include "harness/runtime/trace.h"
#include "harness/workload.h"
#include "strategies/affinity.h"

/* The descriptors on which a trial finds that struct, and its input. */
enum { TRIAL_REPORT_FD = 3, TRIAL_INPUT_FD = 4 };

enum { MOST_KEPT_SPANS = 1024 };

struct trial_request {
    struct bench_case asked;           /* the trial must set its `workload` again */
    int workload;                      /* from this place in the schema */
    int input_fd;                      /* in the parent; 0 for none */
    const struct placement *placement; /* likewise; a copy of it is in the report */
    uint64_t seed;
    double steps_per_ns;
    double timeout; /* seconds for a run; 0 for no limit */
    int runs;
    size_t first_run; /* how many earlier trials have had, so that inputs are used in turn */
    double seconds;   /* end early once the runs have taken this long; 0 for never */
    bool takes_turns;
    bool crowded;  /* other processes want its CPUs, so a turn must span several time slices */
    bool inspects; /* afterwards, find out where the workers ran and what they loaded */
    bool traced;   /* record each run, and keep the spans of a typical one */
};

/* What a trial that inspects finds. The texts have a line for each thing. */
struct trial_facts {
    bool unpinned;        /* pinning was asked for, and some worker was not on its CPU alone */
    char libraries[4096]; /* the paths of all that it loaded */
    char settings[512];   /* name=value, for those of the strategy's library that took effect */
};

/* While the trial runs, the parent reads only `progress`. */
struct trial_report {
    struct trial_request request; /* these four are the parent's to write */
    struct placement placement;   /* reading the machine in each trial would take milliseconds */
    int cpus[MAX_CPUS];
    int turns;
    struct child_link link;
    atomic_long progress; /* goes up with every run */
    double sample_ns;     /* after the warm-up: about what a sample takes, with all around it */
    bool finished;
    int workers;
    char fault[128]; /* why it did not finish, or the first thing that was wrong */
    struct trial_facts facts;
    struct trial trial;
    int span_count;
    struct span spans[MOST_KEPT_SPANS];
    struct sample samples[];
};

/* The parent's hold on a trial. It must not move. */
struct live_trial {
    struct trial_request request;
    struct trial_report *report; /* if it has ended unfinished, `fault` says why */
    struct child child;
    int report_fd;
    bool paused, interrupted;
};

/* Runs a trial until it first pauses, or ends. `tick` is as for a child. */
void trial_start(struct live_trial *trial, const struct trial_request *request,
                 void (*tick)(void *), void *context);

/* Gives a paused trial the next of its `turns` turns. It ends after the last. */
void trial_take_turn(struct live_trial *trial, int turns);

/* How many turns suit a trial that has warmed up. */
int trial_turns(const struct live_trial *trial);

/* Ends the trial if it is paused. Harmless for one that is {0}. */
void trial_free(struct live_trial *trial);

/* The trial's own main. */
int trial_main(const struct schema *schema);

#endif
