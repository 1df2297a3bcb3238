/* Runs somebody else's validator on one grid, and finds out what it answered.
 *
 * In all the headers of grader/, a function that returns an int returns 0, or else says what went
 * wrong with `fail` and returns that exit status. Only an interruption gets no message here. */
#ifndef GRADER_RUNNER_H
#define GRADER_RUNNER_H

#include <stdio.h>

#include "grader/cases.h"
#include "grader/thread_tracker.h"

/* The ways in which a grid can be written for the program. */
enum grid_layout { LAYOUT_GRID, LAYOUT_LINE, LAYOUT_CSV, LAYOUT_TSV };

struct grade_request {
    bool build;             /* whether the programs are submissions, which must be compiled first */
    const char *extra_file; /* a second name under which to write each grid, or NULL */
    enum grid_layout layout;
    struct answer_rules rules;
    struct int_list expected_threads; /* the numbers that pass; if it is empty, any does */
    double timeout;                   /* the seconds allowed for each grid, or 0 for no limit */
    uint64_t seed;
    bool no_sandbox;
    struct text_list allowed; /* more paths that the sandbox lets a program read */
};

/* What one process needs to grade any number of programs, one after another. */
struct grader {
    const struct grade_request *request;
    char *temporary; /* the absolute path under which each case and build gets a folder */
    struct sandbox sandbox;
    struct thread_tracker tracker;
    int open_events; /* an inotify descriptor, which reports that a grid's file was opened */
};

/* A validator that is ready to run. */
struct program {
    struct grader *grader;
    char *const *argv;                  /* the command, written so that it works from any folder */
    const GPtrArray *readable;          /* the user's files that it may read, or NULL */
    const struct submission *sanitized; /* its sources, if it was built with ThreadSanitizer */
    uint64_t runs;                      /* how often it has run, which varies its delays */
};

/* Prepares this process for grading, for as long as it lasts. The process must be a child that has
 * `has_children` set, so that it can remove its folders when the user interrupts or kills it. */
int grader_open(struct grader *grader, const struct grade_request *request);

/* Makes a temporary folder, and sets `folder` to its path. Pass that to grader_remove_folder, even
 * after a failure. That removes all that is in it, and frees the path. */
int grader_make_folder(const struct grader *grader, char **folder);
void grader_remove_folder(char *folder);

/* Runs the program on a case, in a new folder, and fills in the rest of the case. The tracker's
 * counters then describe that run. */
int run_case(struct program *program, struct grade_case *test);

/* Writes a grid exactly as the program is given it. */
void write_in_layout(FILE *out, enum grid_layout layout, const struct sudoku_grid *grid);

#endif
