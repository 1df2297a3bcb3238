/* Runs somebody else's validator on one grid, and finds out what it answered.
 *
 * In all the headers of grader/, a function that returns an int returns 0, or else says what went
 * wrong with `fail` and returns that exit status. Only an interruption gets no message here. */
#ifndef GRADER_RUNNER_H
#define GRADER_RUNNER_H

#include "grader/build.h"
#include "grader/cases.h"
#include "grader/thread_tracker.h"

/* The ways in which a grid can be written for the program. */
enum grid_layout { LAYOUT_GRID, LAYOUT_LINE, LAYOUT_CSV, LAYOUT_TSV };

struct grade_request {
    bool build;             /* whether the programs are submissions, which must be compiled first */
    const char *extra_file; /* a second name under which to write each grid, or NULL */
    enum grid_layout layout;
    bool layout_given; /* If it is not, the layout that suits each program is looked for. */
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
    char *temporary;          /* the absolute path under which each case and build gets a folder */
    bool has_fixed_addresses; /* whether the programs that it starts have */
    struct sandbox sandbox;
    struct thread_tracker tracker;
    int open_events; /* an inotify descriptor, which reports that a grid's file was opened or read
                      */
};

/* How a program takes its grid and gives its answer. convention.h finds and frees it. */
struct convention {
    bool found;        /* whether the program has told the trial grids apart in this way */
    bool reads_grid;   /* whether it has read a whole trial grid, in this way or in another */
    char *layout;      /* see layout.h */
    const char *typed; /* what comes before the grid on standard input */
    bool no_argument;  /* whether a submission is run without the name of the grid's file */
    bool in_source;    /* whether the grid in a submission's source is replaced */
    char supplied[MISSING_FILE_BYTES]; /* see struct thread_counters */
    bool reads_files; /* whether the files that it writes count as part of its output */
    struct answer_rules rules;
    char *note; /* sentences on what of this is unusual, or NULL */
};

/* A validator that is ready to run. */
struct program {
    struct grader *grader;
    char *const *argv;                   /* the command, written so that it works from any folder */
    const GPtrArray *readable;           /* the user's files that it may read, or NULL */
    const struct submission *submission; /* what it was built from, or NULL */
    enum build_variant variant;
    bool ignores_faults; /* whether its sanitizer is to go on quietly after a fault */
    struct convention *convention;

    uint64_t runs;                    /* how often it has run, which varies its delays */
    char written_files[QUOTED_BYTES]; /* the names of the files that it wrote in its last run */
};

/* Prepares this process for grading, for as long as it lasts. The process must be a child that has
 * `has_children` set, so that it can remove its folders when the user interrupts or kills it. */
int grader_open(struct grader *grader, const struct grade_request *request);

/* Makes a temporary folder, and sets `folder` to its path. Pass that to grader_remove_folder, even
 * after a failure. That removes all that is in it, and frees the path. */
int grader_make_folder(const struct grader *grader, char **folder);
void grader_remove_folder(char *folder);

/* Runs the program on a case, in a new folder, and fills in the rest of the case. The tracker's
 * counters and the sandbox's output then describe that run. */
int run_case(struct program *program, struct grade_case *test);

#endif
