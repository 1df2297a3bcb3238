/* The parent's side of a trial. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/program.h"
#include "harness/trial/trial.h"
#include "strategies/registry.h"

static const double FEWEST_TURNS = 10;
static const double LONG_TURN_NS = 10000000; /* more turns are added, so that none is much longer */
static const double SHORT_TURN_NS = 1000000; /* of a trial that ends by the clock */
static const double CROWDED_TURN_NS = 50000000;

static size_t report_size(const struct trial_request *request)
{
    return sizeof(struct trial_report) + (size_t)request->runs * sizeof(struct sample);
}

/* A library may read its environment only as it loads, which is one reason for the exec. Others are
 * a fresh heap and address layout, and no threads left over from another strategy. */
static int exec_trial(void *argument)
{
    const struct live_trial *trial = argument;
    const struct bench_case *asked = &trial->request.asked;
    const struct strategy_entry *entry = strategy_find(asked->strategy);
    /* A plug-in may use the library of any built-in strategy. */
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        if ((*each)->set_environment && (!entry || entry == *each))
            (*each)->set_environment((enum strategy_wait)case_get(asked, &wait_axis),
                                     asked->workload->needs(asked).ends_early);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a plug-in's prints stay out of the results */
    if (dup2(trial->report_fd, TRIAL_REPORT_FD) >= 0 &&
        (!trial->request.input_fd || dup2(trial->request.input_fd, TRIAL_INPUT_FD) >= 0))
        execl("/proc/self/exe", program_invocation_name, "trial", (char *)NULL);
    return fail(EXIT_UNFINISHED, "cannot start a trial: %s", strerror(errno));
}

/* How long one run may take before its trial has hung. */
static double patience(const struct trial_request *request)
{
    if (request->timeout == 0)
        return 0;
    const struct bench_case *asked = &request->asked;
    struct needs needs = asked->workload->needs(asked);
    double seconds = needs.time_limits ? 2 * request->timeout * needs.time_limits + 5
                                       : fmax(request->timeout, 1);
    return seconds + case_get(asked, &gap_axis) / 1e6 +
           (4 * needs.added_ns + 40.0 * needs.tasks.most) * (1 + case_get(asked, &busy_axis)) / 1e9;
}

static void take_result(struct live_trial *trial, struct child_result result)
{
    struct trial_report *report = trial->report;
    trial->paused = result.end == CHILD_PAUSED;
    trial->interrupted = result.end == CHILD_INTERRUPTED;
    report->fault[sizeof report->fault - 1] = '\0'; /* a plug-in may have written anywhere */
    if (!trial->paused &&
        (result.end != CHILD_EXITED || result.status || (!report->finished && !*report->fault))) {
        report->finished = false;
        snprintf(report->fault, sizeof report->fault, "the trial %.100s", result.what.text);
    }
}

void trial_start(struct live_trial *trial, const struct trial_request *request,
                 void (*tick)(void *), void *context)
{
    *trial =
        (struct live_trial){.request = *request, .report_fd = memory_file(report_size(request))};
    struct trial_report *report = trial->report =
        trial->report_fd < 0 ? NULL : memory_file_map(trial->report_fd, true);
    if (report) {
        report->request = *request;
        report->turns = 1;
        report->placement = *request->placement;
        for (int i = 0; i < request->placement->cpu_count && i < MAX_CPUS; i++)
            report->cpus[i] = request->placement->cpus[i];
        trial->child = (struct child){.main = exec_trial,
                                      .argument = trial,
                                      .progress = &report->progress,
                                      .patience = patience(request),
                                      .tick = tick,
                                      .context = context,
                                      .link = &report->link};
        take_result(trial, child_run(&trial->child));
    } else {
        const char *why = strerror(errno);
        trial->request.runs = 0;
        trial->report = shared_alloc(report_size(&trial->request));
        snprintf(trial->report->fault, sizeof trial->report->fault,
                 "no room for a trial's samples: %s", why);
    }
    if (trial->report_fd >= 0)
        close(trial->report_fd);
}

void trial_take_turn(struct live_trial *trial, int turns)
{
    trial->report->turns = turns;
    take_result(trial, child_resume(&trial->child));
}

int trial_turns(const struct live_trial *trial)
{
    const struct trial_request *request = &trial->request;
    double limit_ns = request->seconds > 0 ? request->seconds * 1e9 : INFINITY;
    double all_ns = fmin(trial->report->sample_ns * request->runs, limit_ns);
    double turns = request->crowded
                       ? all_ns / CROWDED_TURN_NS
                       : fmin(fmax(FEWEST_TURNS, all_ns / LONG_TURN_NS), limit_ns / SHORT_TURN_NS);
    /* With a gap, the run that warms a trial again costs as much as one that is timed. */
    double most = case_get(&request->asked, &gap_axis)
                      ? all_ns / trial->report->sample_ns / FEWEST_TURNS
                      : request->runs;
    return (int)fmax(fmin(turns, most), 1);
}

void trial_free(struct live_trial *trial)
{
    child_kill(&trial->child);
    if (trial->report)
        munmap(trial->report, report_size(&trial->request));
    trial->report = NULL;
    trial->paused = false;
}
