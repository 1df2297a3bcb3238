/* Runs a validator on every case. */
#ifndef GRADER_GRADING_H
#define GRADER_GRADING_H

#include "commands/output/format.h"
#include "grader/cases.h"
#include "grader/probe.h"

enum { ANY_THREADS = -1, MOST_HANGS = 3 };

struct grade_request {
    char **command; /* as the user typed it, ended by NULL */
    const char *extra_file;
    enum format layout;
    struct answer_rules rules;
    int expected_threads; /* or ANY_THREADS */
    double timeout;
    uint64_t seed;
};

struct grading {
    const struct grade_request *request;
    struct case_list list; /* the cases that ran */
    int hangs;             /* runs that had to be stopped; grading ends at MOST_HANGS */
    struct thread_use threads;
    double median_ns; /* of the undelayed runs that ended by themselves; NAN if none did */
};

/* Returns in a new process, as supervisor_start does. Call grading_free even after a failure. */
int grading_run(struct grading *grading, const struct grade_request *request);
void grading_free(struct grading *grading);

#endif
