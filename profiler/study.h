/* A study measures whole programs: it times each command on each number of threads, checks what
 * they print, and then watches them to find where their time goes. Functions that return int give
 * an exit status. */
#ifndef PROFILER_STUDY_H
#define PROFILER_STUDY_H

#include "harness/experiment/experiment.h"
#include "profiler/losses.h"
#include "profiler/output.h"

/* A command on one number of threads. */
struct studied_case {
    struct study *study;
    char **argv;
    struct measured_case measured;
    struct outputs outputs;
    int failing_status; /* an exit status other than 0 that one of its runs had, or 0 */
    char *errors;       /* the end of the error output of a run that failed, or had that status */
};

struct studied_command {
    const char *text;
    struct studied_case *cases; /* one for each of the study's numbers of threads */

    /* study_judge sets the rest. */
    struct output_check output;
    const struct studied_case *differing; /* the case whose output or status differs, or NULL */
    bool has_losses; /* whether the times allow a judgement, so that the next two fields are set */
    struct scaling scaling;
    struct losses losses;
    const char *why_unwatched; /* NULL if it was watched */
    GArray *timeline;          /* of struct span, from a watched run on the most threads; or NULL */
};

/* The caller sets the first group of fields, and leaves the rest zero. */
struct study {
    struct experiment *experiment;
    struct int_list threads; /* empty for 1, 2, 4 and so on up to all CPUs */
    const char *input;       /* the file for standard input, or NULL */
    GRegex *ignore;          /* may be NULL */
    double timeout;          /* for one run, in seconds; 0 for none */
    double budget; /* for the timed runs, in seconds; 0 for none, and NAN for the default */

    int count;
    struct studied_command *commands; /* the first one's first case is the baseline */
};

/* Adds the commands' cases to the experiment, in the order of the commands and then of the threads.
 * The study must not move afterwards. */
int study_add_commands(struct study *study, char **commands, int count);

/* Once the experiment has run: checks the outputs, watches the commands, and finds their losses. */
int study_judge(struct study *study);

const struct record *study_record(const struct study *study, int command, int threads_index);
void study_free(struct study *study);

#endif
