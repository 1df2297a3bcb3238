/* The options of a benchmark, and the cases that they stand for. */
#ifndef HARNESS_REQUEST_H
#define HARNESS_REQUEST_H

#include "harness/measure/experiment.h"
#include "workloads/sudoku/input.h"

/* Start from default_request(). */
struct request {
    const char *strategies, *input_path;
    int runs;
    bool runs_given, timeout_given, budget_given;
    double timeout, budget, slice;
    struct int_list errors, axes[AXIS_COUNT];
    struct input input;
};

struct request default_request(void);

/* The few common options, and all the others. */
void request_add_common_options(struct request *request, struct command_line *line);
void request_add_other_options(struct request *request, struct command_line *line);

/* Adds a case for each combination of a strategy with the axes that it does not ignore, unless an
 * earlier request has added that case. */
int request_add_cases(struct request *request, struct experiment *experiment);

/* The same, for options that are written as on a command line, with single spaces. */
__attribute__((format(printf, 3, 4))) int
request_add_line(struct experiment *experiment, const char *strategies, const char *format, ...);

#endif
