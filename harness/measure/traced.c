#include "harness/measure/traced.h"

#include "harness/base/program.h"
#include "harness/measure/suite.h"

enum { TRACED_RUNS = 41 };

int trace_strategy(const struct schema *schema, const struct sweep *sweep, const char *strategy,
                   struct trial_report **report)
{
    struct experiment experiment = {.seed = 1, .results.schema = schema};
    struct request request = request_new(schema);
    request.workloads = sweep->workload->name;
    request.strategies = strategy;
    sweep_set_lists(sweep, SUITE_QUICK, &request);
    struct trial_request trial;
    *report = NULL;
    int status = request_add_cases(&request, &experiment);
    if (!status && !(status = experiment_trial_request(&experiment, 0, &trial))) {
        trial.runs = TRACED_RUNS;
        trial.traced = true;
        if (!(*report = trial_launch(&trial, NULL, NULL)))
            status = fail(EXIT_UNFINISHED, "interrupted");
    }
    request_free(&request);
    experiment_free(&experiment);
    return status;
}
