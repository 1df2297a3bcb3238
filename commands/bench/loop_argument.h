/* What the commands that take a user's loop share: its name, and how long its items take. Functions
 * that return int give an exit status. */
#ifndef COMMANDS_BENCH_LOOP_ARGUMENT_H
#define COMMANDS_BENCH_LOOP_ARGUMENT_H

#include "harness/experiment/request.h"

/* Returns whether an argument names a loop: a source, or a shared object. */
bool is_loop_file(const char *path);

/* Makes the loop at `path` the request's only workload. */
int request_set_loop(struct request *request, const char *path);

/* Does what options_parse_all does, but allows one argument that names a loop. */
int options_parse_with_loop(const struct command_line *line, int argc, char **argv,
                            struct request *request);

struct item_time {
    double item_ns;   /* how long an item takes in the slowest loop, or 0 if a loop failed */
    double items;     /* the size at which that was timed */
    double own_items; /* the most that any of the loops asks for */
};

/* Times the request's loops under seq on ever more items, up to their own number, until a run takes
 * `long_enough_ns`. */
int time_an_item(struct request request, double long_enough_ns, struct item_time *time);

#endif
