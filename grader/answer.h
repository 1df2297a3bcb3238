/* Works out what a validator answered, from its output and from the way in which it ended.
 * docs/grading.md gives the rules. */
#ifndef GRADER_ANSWER_H
#define GRADER_ANSWER_H

#include <regex.h>
#include <stdbool.h>

#include "grader/race_report.h"
#include "grader/supervisor.h"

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

/* The user's rules for finding the verdict. If none is set, read_verdict finds it. */
struct answer_rules {
    const regex_t *says_valid, *says_invalid; /* either may be NULL */
    bool by_status;                           /* exit status 0 means valid, and any other invalid */
};

/* A pattern is not tried on a longer line, and the answer is then unclear. */
enum { MAX_MATCHED_LINE_BYTES = 1 << 16 };

/* Compiles a POSIX extended regular expression for use in the rules. Returns as regcomp does. */
int compile_verdict_pattern(regex_t *compiled, const char *pattern);

enum { QUOTED_LINES = 3, QUOTED_BYTES = 200 };

struct program_answer {
    enum validator_result result;
    enum process_end end;
    int code;         /* the exit status, or the signal that ended the program */
    enum limit limit; /* the limit that it went past, if any */
    /* The output that a report quotes, already escaped. It is the line that gave the verdict or
     * named the crash or, if there is no such line, the last few lines. */
    char lines[QUOTED_LINES][QUOTED_BYTES];
    int line_count;
    bool too_long;         /* it is unclear because the user's patterns could not be tried */
    char race[RACE_BYTES]; /* the race that ThreadSanitizer reported, or "" */
};

/* Returns the answer of a program that has ended. The answer keeps no pointer into `process`. */
struct program_answer answer_of_program(const struct answer_rules *rules,
                                        const struct process_result *process);

struct verdict_line {
    enum validator_result result; /* valid, invalid or unclear */
    const char *line;             /* the start of the line that gave the verdict, or NULL */
    bool too_long;                /* whether that line is too long for the user's patterns */
};

/* Finds the verdict in English text, such as "The grid is not valid". */
struct verdict_line read_verdict(const char *output);

#endif
