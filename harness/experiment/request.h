/* The options of a benchmark, and the cases that they stand for. Functions that return int give an
 * exit status. */
#ifndef HARNESS_REQUEST_H
#define HARNESS_REQUEST_H

#include "harness/experiment/experiment.h"
#include "harness/experiment/strategy_list.h"
#include "harness/workload.h"

enum { MOST_AXES = 32, MOST_OPTION_SETS = 4 };

struct request {
    const struct schema *schema;
    const char *strategies, *workloads; /* comma lists */
    struct effort effort;
    bool runs_given, timeout_given, budget_given;
    bool of_a_sweep, explained; /* as in a plan */
    bool adds_baseline;         /* measure seq too, whether or not it is named */
    int axis_count, set_count;
    struct axis_values {
        const struct axis *axis;
        struct int_list list; /* empty if the option was not given; UNSET stands for the default */
    } axes[MOST_AXES];        /* every axis of the schema */
    struct option_set {
        const struct workload_options *kind;
        void *values;
    } sets[MOST_OPTION_SETS];
};

/* What a benchmark with no options asks for. */
struct request request_new(const struct schema *schema);
void request_free(struct request *request);

/* These declare options: the few common ones, all the others, or for a command that takes only
 * some, one axis or one set. */
void request_add_common_options(struct request *request, struct command_line *line);
void request_add_other_options(struct request *request, struct command_line *line);
void request_add_axis_option(struct request *request, struct command_line *line,
                             const struct axis *axis);
void request_add_workload_options(struct request *request, struct command_line *line,
                                  const struct workload_options *kind);

struct int_list *request_list(struct request *request, const struct axis *axis);
void *request_options(const struct request *request, const struct workload_options *kind);

/* Whether --workload names this one. */
bool request_names(const struct request *request, const struct workload *workload);

/* Adds a case for each combination of a workload, a strategy and the axes that they heed, unless an
 * earlier request has added that case. */
int request_add_cases(struct request *request, struct experiment *experiment);

/* What a workload's add_cases is given. */
struct expansion {
    struct request *request;
    struct experiment *experiment;
    struct strategy_list strategies;
    int first_record;
};

/* Adds `draft` under each strategy, with its default on each axis that is UNSET. `input` may be
 * NULL. */
int expansion_add(struct expansion *expansion, const struct bench_case *draft,
                  struct input_file *input);

/* The same under seq alone, whether or not that is named. Add it before those that it is for. */
int expansion_add_baseline(struct expansion *expansion, const struct bench_case *draft,
                           struct input_file *input);

#endif
