/* Runs somebody else's validator on every test case, and collects its answers and its use of
 * threads. assess.h then decides what it passed. */
#ifndef GRADER_GRADING_H
#define GRADER_GRADING_H

#include "grader/runner.h"

/* Once a program has had to be stopped this often, each kind of case ends when it is stopped again.
 * If those were its first cases, the grading ends. */
enum { MAX_HANGS = 3 };

/* What a sanitizer found. Both are NULL if it found nothing. */
struct sanitizer_result {
    char *fault;
    char *unjudged; /* why it could not rule a fault out */
};

/* All that was found out about one program. Its texts are escaped, and NULL if they do not apply.
 */
struct grading {
    const struct grade_request *request;
    char *name; /* the command or the submission, as it was typed */
    struct convention convention;
    struct case_list list; /* the cases that ran */
    int hangs;             /* how often the program had to be stopped */
    const char *limit;     /* a limit of the sandbox that it went past, if any */
    struct thread_use threads;
    char *missing_file; /* a file that it tried to read, and that was not there */
    /* The median time of a few more runs, in which its threads were left alone. It is NAN if it
     * exited in none of them. */
    double median_ns;

    /* These are only for a submission. */
    char *build_error; /* why there is no build that can be marked */
    char *build_note;  /* which of several programs this is, and which files were left out */
    char *source_note; /* what became of a grid in its source */
    struct sanitizer_result races, memory;
    bool was_retried; /* whether an answer that counts came from AddressSanitizer's build */
};

/* Runs the cases on a command, which ends with NULL, and fills in `grading`. Call grading_free even
 * after a failure. */
int grade_program(struct grader *grader, char *const *command, struct grading *grading);

/* Does the same for a C or C++ file, or a folder or an archive of them, and also looks for races
 * and memory faults. It is no failure if the submission does not compile. If it holds several
 * programs, rank_program decides which one counts. */
int grade_submission(struct grader *grader, const char *path, struct grading *grading);

/* These two are for grade_build.c. The first returns a grading in which nothing has run yet. The
 * second runs every case on a program whose convention is the grading's, and has been looked for.
 */
struct grading grading_new(const struct grade_request *request);
int grading_run(struct grading *grading, struct program *program);

void grading_free(struct grading *grading);

#endif
