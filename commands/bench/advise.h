/* The answer of `bench advise`, and its wording. */
#ifndef COMMANDS_BENCH_ADVISE_H
#define COMMANDS_BENCH_ADVISE_H

#include <stdio.h>

#include "harness/analyse/advise.h"
#include "harness/analyse/causes.h"

struct loop_answer {
    struct advice advice;
    const struct record *record, *baseline; /* the advised case, and seq on the same items */
    struct diagnosis diagnosis;
    bool has_failures; /* whether some case of the search crashed or hung */
    char *code;        /* NULL if there is none to paste */
};

/* Prints the answer in at most 12 lines. */
void loop_answer_print(FILE *out, const struct loop_answer *answer);

#endif
