/* A request holds the options of a benchmark, and expands them into cases. Functions that return
 * int give an exit status. */
#ifndef HARNESS_REQUEST_H
#define HARNESS_REQUEST_H

#include "harness/experiment/experiment.h"
#include "harness/experiment/strategy_list.h"
#include "harness/workload.h"

enum { MOST_OPTION_SETS = 4 };

enum { DEFAULT_TIMEOUT_SECONDS = 10 };

struct request {
    const struct schema *schema;
    const char *strategies, *workloads; /* comma lists */
    struct effort effort;
    bool runs_given, timeout_given, budget_given;
    bool of_a_sweep, explained; /* copied to the struct plan of each case */
    bool quiet;                 /* do not say which options or settings are ignored */
    bool adds_baseline;         /* measure seq too, whether or not it is named */
    bool short_help;            /* see request_shorten_help */
    const char *help_workloads; /* the workloads whose options the short help lists, or NULL */
    /* By ID, the values for each axis. A list is empty if its option was not given, and UNSET in it
     * stands for the default. */
    struct int_list lists[MOST_AXES];
    const struct axis *axes[MOST_AXES]; /* every axis of the schema, ended by NULL */
    GHashTable *told; /* the notes that have been printed, which copies of the request share */
    int set_count;
    struct option_set {
        const struct workload_options *kind;
        void *values;
    } sets[MOST_OPTION_SETS];
};

/* Returns the request of a benchmark that has no options. */
struct request request_new(const struct schema *schema);
void request_free(struct request *request);

/* These add options to a command line, whose values then go into the request. A benchmark takes the
 * common options and all the others. A command that takes only some adds single axes and sets. */
void request_add_common_options(struct request *request, struct command_line *line);
void request_add_other_options(struct request *request, struct command_line *line);
void request_add_axis_option(struct request *request, struct command_line *line,
                             const struct axis *axis);
void request_add_workload_options(struct request *request, struct command_line *line,
                                  const struct workload_options *kind);

/* Makes --help list only the most used options and, unless `workloads` is NULL, all that apply to
 * the workloads in that comma list. Call this before adding the options. */
int request_shorten_help(struct request *request, const char *workloads);

/* These return the values that the request holds for an axis, and for a set of options. */
struct int_list *request_list(struct request *request, const struct axis *axis);
void *request_options(const struct request *request, const struct workload_options *kind);

/* Adds a case for each combination of a workload, a strategy and the axes that they use, unless an
 * earlier request has added that case. */
int request_add_cases(struct request *request, struct experiment *experiment);

#endif
