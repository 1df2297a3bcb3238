/* What one run of a validator amounts to. */
#ifndef GRADER_ANSWER_H
#define GRADER_ANSWER_H

#include <regex.h>
#include <stdbool.h>

#include "grader/supervisor.h"

enum outcome {
    OUTCOME_VALID,
    OUTCOME_INVALID,
    OUTCOME_UNCLEAR,
    OUTCOME_CRASH,
    OUTCOME_TIMEOUT,
};

/* The outcomes' names in reports. */
extern const char *const outcome_names[];

/* How a verdict is told. With neither pattern nor `by_status`, it is read by read_verdict. */
struct answer_rules {
    const regex_t *says_valid, *says_invalid;
    bool by_status;
};

enum { QUOTED_LINES = 3, QUOTED_BYTES = 200 };

struct program_answer {
    enum outcome outcome;
    enum run_end end;
    int code; /* as in struct run */
    /* The line that gave the verdict or named the crash, or else the last lines. They are escaped.
     */
    char lines[QUOTED_LINES][QUOTED_BYTES];
    int line_count;
};

struct program_answer answer_of_run(const struct answer_rules *rules, const struct run *run);

#endif
