#include "harness/experiment/request.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"

enum { DEFAULT_RUNS = 1000, MOST_RUNS = 100000000 };

struct int_list *request_list(struct request *request, const struct axis *axis)
{
    for (int i = 0; i < request->axis_count; i++)
        if (request->axes[i].axis == axis)
            return &request->axes[i].list;
    assert(request->axis_count < MOST_AXES);
    request->axes[request->axis_count].axis = axis;
    return &request->axes[request->axis_count++].list;
}

void *request_options(const struct request *request, const struct workload_options *kind)
{
    for (int i = 0; i < request->set_count; i++)
        if (request->sets[i].kind == kind)
            return request->sets[i].values;
    return NULL;
}

bool request_names(const struct request *request, const struct workload *workload)
{
    bool named = false;
    char *names = must_format("%s", request->workloads);
    for (char *rest = names; rest;)
        named |= workload_has_name(workload, strsep(&rest, ","));
    free(names);
    return named;
}

struct request request_new(const struct schema *schema)
{
    struct request request = {.schema = schema,
                              .strategies = "all",
                              .workloads = schema->workloads[0]->name,
                              .effort = {.runs = DEFAULT_RUNS}};
    for (const struct workload *const *each = schema->workloads; *each; each++) {
        for (const struct axis *const *axis = (*each)->axes; *axis; axis++)
            request_list(&request, *axis);
        const struct workload_options *kind = (*each)->options;
        if (kind && !request_options(&request, kind)) {
            assert(request.set_count < MOST_OPTION_SETS);
            request.sets[request.set_count++] =
                (struct option_set){kind, must_alloc(1, kind->size)};
        }
    }
    for (const struct axis *const *axis = common_axes; *axis; axis++)
        request_list(&request, *axis);
    return request;
}

void request_free(struct request *request)
{
    for (struct option_set *set = request->sets; set < request->sets + request->set_count; set++) {
        if (set->kind->free)
            set->kind->free(set->values);
        free(set->values);
    }
}

void request_add_common_options(struct request *request, struct command_line *line)
{
    const struct option table[] = {
        {"strategy", "LIST", "names or groups from `list`, or paths of plug-ins (default all)",
         .text = &request->strategies},
        {"workload", "LIST", "names from `list` (default: the first), or paths of your own loops",
         .text = &request->workloads},
        {"n", "RUNS", "timed runs of each case (default 1000)", .integer = &request->effort.runs,
         .least = 1, .most = MOST_RUNS, .given = &request->runs_given},
        {0},
    };
    options_add(line, table);
}

void request_add_axis_option(struct request *request, struct command_line *line,
                             const struct axis *axis)
{
    const struct option table[] = {
        {axis->option, axis->value, axis->help, .list = request_list(request, axis),
         .least = axis->least, .most = axis->most, .choices = axis->choices},
        {0},
    };
    options_add(line, table);
}

void request_add_workload_options(struct request *request, struct command_line *line,
                                  const struct workload_options *kind)
{
    kind->declare(request_options(request, kind), line);
}

void request_add_other_options(struct request *request, struct command_line *line)
{
    options_add_heading(line, "Axes (each takes a comma list; every combination is a case):");
    for (int i = 0; i < request->axis_count; i++)
        request_add_axis_option(request, line, request->axes[i].axis);
    options_add_heading(line, "Inputs:");
    for (int i = 0; i < request->set_count; i++)
        request_add_workload_options(request, line, request->sets[i].kind);
    struct effort *effort = &request->effort;
    const struct option limits[] = {
        {.help = "Limits:"},
        {"timeout", "SECONDS", "for one run (default 10, 60 for each search; 0 for none)",
         .real = &effort->timeout, .most = MAX_SECONDS, .given = &request->timeout_given},
        {"budget", "SECONDS", "end a case early, and mark it (default 60; none with --n)",
         .real = &effort->budget, .most = MAX_SECONDS, .given = &request->budget_given},
        {"slice", "SECONDS", "time each trial for this long, with --n runs at most",
         .real = &effort->slice, .most = MAX_SECONDS},
        {0},
    };
    options_add(line, limits);
}
