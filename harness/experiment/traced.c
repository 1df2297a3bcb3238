#include "harness/experiment/traced.h"

#include "harness/base/program.h"
#include "harness/experiment/suite.h"

enum { TRACED_RUNS = 41 };

int trace_strategy(const struct schema *schema, const struct sweep *sweep, const char *strategy,
                   struct live_trial *trial)
{
    struct experiment experiment = {.trials = 1, .seed = 1, .results.schema = schema};
    struct request request = request_new(schema);
    request.workloads = sweep->workload->name;
    request.strategies = strategy;
    sweep_set_lists(sweep, SUITE_QUICK, &request);
    request.effort.runs = TRACED_RUNS;
    int status = request_add_cases(&request, &experiment);
    if (!status && !(status = experiment_prepare(&experiment))) {
        struct trial_request traced = experiment_trial_request(&experiment, 0, 0);
        traced.traced = true;
        traced.inspects = false;
        trial_start(trial, &traced, NULL, NULL);
        if (trial->interrupted)
            status = fail(EXIT_UNFINISHED, "interrupted");
    }
    request_free(&request);
    experiment_free(&experiment);
    return status;
}
