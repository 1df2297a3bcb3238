/* The strategies that --strategy names. No plug-in's code ever runs in the process that asks. */
#ifndef HARNESS_STRATEGY_LIST_H
#define HARNESS_STRATEGY_LIST_H

#include "harness/base/options.h"
#include "harness/results/case.h"
#include "strategies/strategy.h"

struct listed_strategy {
    char name[MAX_NAME];
    enum strategy_cut cut;
    unsigned flags;
    bool named;    /* by itself, and not through a group */
    bool left_out; /* a workload sets this for one that cannot run it */
};

/* Start from {0}. */
struct strategy_list {
    bool only_names; /* nothing is to be run, so a strategy need not be built, nor a plug-in be
                        there */
    int count;
    struct listed_strategy of[MAX_LIST];
};

bool strategy_list_has(const struct strategy_list *strategies, const char *name);

/* From a comma list of names, paths and groups, of which `all` is one. Returns an exit status. */
int strategy_list_parse(struct strategy_list *strategies, const char *list);

/* Makes seq the first, and names it nowhere else. */
int strategy_list_put_baseline_first(struct strategy_list *strategies);

#endif
