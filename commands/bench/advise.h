/* The wording of the answer of `bench advise`. */
#ifndef COMMANDS_BENCH_ADVISE_H
#define COMMANDS_BENCH_ADVISE_H

#include "harness/analyse/advise.h"
#include "harness/analyse/causes.h"
#include "workloads/loop_source.h"

struct loop_answer {
    struct advice advice;
    struct diagnosis diagnosis;
    struct race_check races;
    char *code; /* NULL if there is none to paste */
};

/* These print an answer whose kind is not ADVICE_NONE. A race is of the kind ADVICE_WRONG. */
void loop_answer_print(FILE *out, const struct loop_answer *answer);
void loop_answer_print_json(FILE *out, const struct loop_answer *answer);

#endif
