/* Loads a user's loop, and refuses one that breaks the contract. */
#ifndef WORKLOADS_LOOP_PLUGIN_H
#define WORKLOADS_LOOP_PLUGIN_H

#include <stdbool.h>

#include "workloads/loop.h"

enum { MOST_PARAMS = 8, LONGEST_PARAM_NAME = 31 };

/* Runs the plug-in's code in this process, and leaves it loaded. On failure, returns false and
 * words the reason in `why`. */
bool loop_load(struct bench_loop *loop, const char *path, char *why, size_t room);

/* What a loop declares, with no pointer into it. */
struct loop_facts {
    unsigned flags;
    int items, param_count;
    struct param_facts {
        char name[LONGEST_PARAM_NAME + 1], help[80];
        long fallback;
    } params[MOST_PARAMS];
};

/* Loads it in a child process. Returns an exit status. */
int loop_inspect(struct loop_facts *facts, const char *path);

#endif
