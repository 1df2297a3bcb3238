/* Works out what a validator answered, from its output and from the way in which it ended.
 * docs/grading.md gives the rules. */
#ifndef GRADER_ANSWER_H
#define GRADER_ANSWER_H

#include <regex.h>
#include <stdbool.h>

#include "grader/sandbox.h"
#include "grader/submission.h"
#include "support/sanitizer_report.h"

/* The result of giving a validator one grid. Only the first two are verdicts. */
enum validator_result {
    RESULT_VALID,
    RESULT_INVALID,
    RESULT_UNCLEAR, /* no verdict was found, or the program printed too much */
    RESULT_CRASH,
    RESULT_TIMEOUT,
};

/* The name that reports give to each result. */
extern const char *const validator_result_names[];

/* The rules for finding the verdict. If none is set, read_verdict finds it. */
struct answer_rules {
    regex_t *says_valid, *says_invalid; /* either may be NULL */
    bool by_status;                     /* exit status 0 means valid, and any other invalid */
    /* The program's own fixed answers, for RESULT_VALID and RESULT_INVALID, or NULL. Each is a list
     * of lines in the form that answer_lines gives. */
    GPtrArray *fixed[2];
};

enum { QUOTED_LINES = 3, QUOTED_BYTES = 200 };

struct program_answer {
    enum validator_result result;
    enum child_end end;
    int code;          /* the exit status, or the signal that ended the program */
    const char *limit; /* the limit that it went past, or NULL */
    /* The output that a report quotes, already escaped. It is the line that gave the verdict or
     * named the crash or, if there is no such line, the last few lines. */
    char lines[QUOTED_LINES][QUOTED_BYTES];
    int line_count;
    bool too_long;           /* whether it is unclear because the user's patterns took too long */
    char fault[FAULT_BYTES]; /* the race or memory fault that a sanitizer reported, or "" */
};

static inline bool had_to_be_stopped(const struct program_answer *answer)
{
    return answer->too_long || (answer->end != CHILD_EXITED && answer->end != CHILD_CRASHED);
}

/* Returns the answer of a program that has ended. The answer keeps no pointer into `process`. */
struct program_answer answer_of_program(const struct answer_rules *rules,
                                        const struct process_result *process);

/* Returns the first and last lines of an output without what varies from grid to grid: spaces at
 * their ends, and all digits but one that is given as the value of the line, as in "Result: 1". */
GStrv answer_lines(const char *output);

struct verdict_line {
    enum validator_result result; /* valid, invalid or unclear */
    const char *line;             /* the start of the line that gave the verdict, or NULL */
};

/* Finds the verdict in English text, such as "The grid is not valid". */
struct verdict_line read_verdict(const char *output);

#endif
