/* The parent's side of a trial. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/program.h"
#include "harness/measure/trial.h"
#include "strategies/registry.h"

struct launch {
    const struct trial_request *request;
    int report_fd;
};

static size_t report_size(const struct trial_request *request)
{
    return sizeof(struct trial_report) + (size_t)request->runs * sizeof(struct sample);
}

/* A library may read its environment only as it loads, which is one reason for the exec. Others are
 * a fresh heap and address layout, and no threads left over from another strategy. */
static int exec_trial(void *argument)
{
    const struct launch *launch = argument;
    const struct bench_case *asked = &launch->request->asked;
    const struct strategy_entry *entry = strategy_find(asked->strategy);
    /* A plug-in may use the library of any built-in strategy. */
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        if ((*each)->set_environment && (!entry || entry == *each))
            (*each)->set_environment((enum strategy_wait)case_get(asked, &wait_axis),
                                     asked->workload->needs(asked).ends_early);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a plug-in's prints stay out of the results */
    if (dup2(launch->report_fd, TRIAL_REPORT_FD) >= 0 &&
        (!launch->request->input_fd || dup2(launch->request->input_fd, TRIAL_INPUT_FD) >= 0))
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
           (4 * needs.added_ns + 40.0 * needs.tasks.most) / 1e9;
}

struct trial_report *trial_launch(const struct trial_request *request, void (*tick)(void *),
                                  void *context)
{
    struct launch launch = {request, memory_file(report_size(request))};
    struct trial_report *report = launch.report_fd < 0
                                      ? MAP_FAILED
                                      : mmap(NULL, report_size(request), PROT_READ | PROT_WRITE,
                                             MAP_SHARED, launch.report_fd, 0);
    if (report == MAP_FAILED) {
        const char *why = strerror(errno);
        report = shared_alloc(sizeof *report);
        snprintf(report->fault, sizeof report->fault, "no room for a trial's samples: %s", why);
    } else {
        report->request = *request;
        struct child_result result = child_run(&(struct child){
            exec_trial, &launch, &report->progress, patience(request), tick, context});
        report->request.runs = request->runs; /* a plug-in may have written anywhere */
        report->fault[sizeof report->fault - 1] = '\0';
        if (result.end != CHILD_EXITED || result.status || (!report->finished && !*report->fault)) {
            report->finished = false;
            snprintf(report->fault, sizeof report->fault, "the trial %.100s", result.what.text);
        }
        if (result.end == CHILD_INTERRUPTED) {
            trial_report_free(report);
            report = NULL;
        }
    }
    if (launch.report_fd >= 0)
        close(launch.report_fd);
    return report;
}

void trial_report_free(struct trial_report *report)
{
    munmap(report, report_size(&report->request));
}
