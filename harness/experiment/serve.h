/* `bench serve` lets another build of the benchmark run this build's trials a turn at a time, so
 * that `compare --against` can alternate between the two. Every later release keeps this protocol.
 *
 * The server takes the options of a benchmark. It is started in a process group of its own, with a
 * struct mailbox on SERVE_FD. It writes its cases, with no runs, as the three result files of
 * --out, and pauses as child_pause does. Each time that it is resumed, it carries out the command
 * in the mailbox, writes its reply there, and pauses again. */
#ifndef HARNESS_SERVE_H
#define HARNESS_SERVE_H

#include "harness/experiment/experiment.h"

enum { SERVE_FD = 3, MOST_RUNS_A_TURN = 1024 };

enum serve_command {
    SERVE_START, /* start a trial of a case, and let it warm up */
    SERVE_TURN,  /* give that trial its next turn */
    SERVE_END,   /* exit */
};

struct mailbox {
    struct child_link link;

    /* The client writes these. */
    int32_t command;
    int32_t index, round; /* for a start: the case's row in the summary, and the round, from 0 */
    int32_t turns;        /* how many the trial gets; a start's reply has how many it wants */
    double steps_per_ns;  /* for a start, so that both builds add the same grain */

    /* The server writes these. */
    int32_t status; /* the case's enum case_status so far */
    int32_t paused; /* 0 once the trial has ended */
    int32_t runs;   /* in the last turn; their times follow, with INFINITY for a time-out */
    double wall_ns[MOST_RUNS_A_TURN];
    char reason[160];
};

/* Serves an experiment whose cases are prepared and saved. Returns an exit status. */
int serve(struct experiment *experiment, struct mailbox *mailbox);

#endif
