/* The trial's own side: open the strategy and the workload, measure, and close them. */
#include "harness/trial/trial.h"

#include <errno.h>
#include <sys/prctl.h>

#include "harness/base/program.h"
#include "harness/runtime/guard.h"
#include "harness/trial/busy.h"
#include "harness/trial/cpu_time.h"
#include "harness/trial/facts.h"
#include "harness/trial/sampling.h"
#include "strategies/registry.h"

static int open_team(struct runner *runner, const struct strategy *strategy)
{
    const struct trial_request *request = runner->request;
    const struct bench_case *asked = &request->asked;
    const struct needs needs = asked->workload->needs(asked);
    int schedule =
        case_has(asked, &schedule_axis) ? case_get(asked, &schedule_axis) : SCHEDULE_STATIC;
    const struct team_options options = {
        .strategy = strategy,
        .threads = case_get(asked, &threads_axis),
        .pin = (enum pin_policy)case_get(asked, &pin_axis),
        .placement = request->placement,
        .schedule = (enum strategy_schedule)schedule,
        .wait = (enum strategy_wait)case_get(asked, &wait_axis),
        .stack_size = needs.stack_size,
        .trace = request->traced ? trace_new() : NULL,
    };
    if ((request->traced && !options.trace) || (request->input_fd && !runner->setup.input))
        return ENOMEM;
    return guarded_team_open(&runner->team, &options, needs.tasks);
}

static void measure(struct runner *runner)
{
    struct trial_report *report = runner->report;
    struct team *team = &runner->team;
    report->finished = runner_open(runner, 1) && take_all_samples(runner);
    report->trial.metrics[METRIC_SETUP] = (double)team->open_ns;
    report->trial.metrics[METRIC_MEMORY] = peak_rss_kb();
    report->workers = team_ranges(team, team->tasks.most, 1);
    if (report->finished && runner->request->inspects)
        facts_gather(&report->facts, team, &runner->request->asked);
    runner_close(runner);
}

static void carry_out(struct trial_report *report, const struct trial_request *request)
{
    const struct bench_case *asked = &request->asked;
    struct runner runner = {
        .report = report,
        .request = request,
        .workload = asked->workload,
        .setup = {.asked = asked,
                  .team = &runner.team,
                  .input = request->input_fd ? memory_file_map(TRIAL_INPUT_FD, false) : NULL,
                  .seed = request->seed,
                  .steps_per_ns = request->steps_per_ns},
    };
    struct busy busy = {0};
    struct strategy strategy;
    int error = busy_start(&busy, case_get(asked, &busy_axis));
    if (!error && strategy_load(&strategy, asked->strategy, report->fault, sizeof report->fault) &&
        !(error = open_team(&runner, &strategy))) {
        measure(&runner);
        team_close(&runner.team);
    }
    if (error)
        runner_give_up(&runner, error);
    busy_end(&busy);
}

int trial_main(const struct schema *schema)
{
    struct trial_report *report = memory_file_map(TRIAL_REPORT_FD, true);
    if (!report)
        return fail(EXIT_USAGE, "`trial` is only for the benchmark itself to run");
    prctl(PR_SET_NAME, program_invocation_short_name); /* or ps would call it "exe" */
    struct trial_request request = report->request;
    request.asked.workload = schema->workloads[request.workload];
    report->placement.cpus = report->cpus;
    request.placement = &report->placement;
    report->trial = trial_new(0, 1);
    carry_out(report, &request);
    return EXIT_GOOD;
}
