/* Parses the list of --strategy. A plug-in is inspected in a child process, so that none of its
 * code runs in the parent. */
#ifndef HARNESS_STRATEGY_LIST_H
#define HARNESS_STRATEGY_LIST_H

#include "harness/results/case.h"
#include "strategies/strategy.h"
#include "support/options.h"

struct listed_strategy {
    char name[MAX_NAME];
    enum strategy_cut cut;
    unsigned flags;
    bool divides_loops; /* it has the hook `run_loop` */
    bool named;         /* the list names it by itself, and not through a group */
};

/* Start from {0}. */
struct strategy_list {
    /* Set this if nothing is to be run. Then a strategy need not be built, nor a plug-in exist. */
    bool only_names;
    bool baseline_first; /* Set this to have seq in the first place, and in no other. */
    int count;
    struct listed_strategy of[MAX_LIST];
};

bool strategy_list_has(const struct strategy_list *strategies, const char *name);

/* Parses a comma list of names, paths and groups such as `all`. Returns an exit status. */
int strategy_list_parse(struct strategy_list *strategies, const char *list);

#endif
