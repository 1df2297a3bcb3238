/* Runs somebody else's validator on every test case, and collects its answers and its use of
 * threads. assess.h then decides what it passed.
 *
 * In all the headers of grader/, a function that returns an int returns 0, or else says what went
 * wrong with `fail` and returns that exit status. */
#ifndef GRADER_GRADING_H
#define GRADER_GRADING_H

#include <stdio.h>

#include "grader/cases.h"
#include "grader/thread_tracker.h"
#include "support/options.h"

/* Once a program has had to be stopped this often, each kind of case ends when it is stopped again.
 * If those were its first cases, the grading ends. */
enum { MAX_HANGS = 3 };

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

/* All that was found out about one program. Its texts are escaped, and NULL if they do not apply.
 */
struct grading {
    const struct grade_request *request;
    char *name;            /* the command or the submission, as it was typed */
    struct case_list list; /* the cases that ran */
    int hangs;             /* how often the program had to be stopped */
    enum limit limit;      /* a limit of the sandbox that it went past, if any */
    struct thread_use threads;
    char *missing_file; /* a file that it tried to read, and that was not there */
    /* The median time of a few more runs, in which its threads were left alone. It is NAN if it
     * exited in none of them. */
    double median_ns;

    /* These are only for a submission. */
    char *build_error;    /* why there is no build that can be marked */
    char *build_note;     /* which of several programs this is, and which files were left out */
    char *race;           /* the race that ThreadSanitizer found */
    char *races_unjudged; /* why ThreadSanitizer could not rule one out */
};

/* What is needed to grade any number of programs, one after another. */
struct grader {
    const struct grade_request *request;
    char *home;      /* the folder in which the user typed the command */
    char *temporary; /* the absolute path under which each case and build gets a folder */
    struct supervisor supervisor;
    struct sandbox sandbox;
    struct thread_tracker tracker;
    int open_events; /* an inotify descriptor, which reports that a grid's file was opened */
};

/* Forks, and returns only in the child, as supervisor_start explains. Call grader_close only after
 * a success. */
int grader_open(struct grader *grader, const struct grade_request *request);
void grader_close(struct grader *grader);

/* Runs the cases on a command, which ends with NULL, and fills in `grading`. Call grading_free even
 * after a failure. */
int grade_program(struct grader *grader, char *const *command, struct grading *grading);

/* Does the same for a C or C++ file, or a folder of them, and also looks for races. It is no
 * failure if the submission does not compile. If it holds several programs, rank_program
 * decides which one counts. */
int grade_submission(struct grader *grader, const char *path, struct grading *grading);

void grading_free(struct grading *grading);

/* Writes a grid exactly as the program is given it. */
void write_in_layout(FILE *out, enum grid_layout layout, const struct sudoku_grid *grid);

#endif
