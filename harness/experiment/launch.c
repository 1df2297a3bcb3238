#include "harness/experiment/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/experiment/headroom.h"
#include "harness/experiment/other_build.h"
#include "strategies/module.h"
#include "strategies/registry.h"
#include "support/clock.h"
#include "support/program.h"

static size_t report_size(const struct trial_request *request)
{
    return sizeof(struct trial_report) + (size_t)request->runs * sizeof(struct sample);
}

EMBED_FILE(trial_program, "sudoku-bench-trial");

/* Lets the descriptor stay open across an exec, and returns whether that worked. 0 means none. */
static bool pass_on(int fd)
{
    return fd == 0 || fcntl(fd, F_SETFD, 0) == 0;
}

/* Runs in the new process, and executes the trial's program, which ps then shows as `bench trial`.
 * A threading library may read its environment only as it loads, which is one reason for the exec.
 * The others are a fresh heap, a fresh address layout, and none of the parent's libraries. */
static int exec_trial(void *argument)
{
    const struct live_trial *trial = argument;
    const struct trial_request *request = &trial->report->request;
    const struct strategy_entry *entry = strategy_find(request->asked.strategy);
    const struct placement *placement = request->placement;
    /* A plug-in has no entry, and may use the library of any built-in strategy. */
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        if ((*each)->set_environment && (!entry || entry == *each))
            (*each)->set_environment((enum strategy_wait)request->asked.values[AXIS_WAIT],
                                     request->asked.needs.ends_early,
                                     entry && placement && placement->real ? placement : NULL);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* What a plug-in prints stays out of the results. */
    /* The program's descriptor stays open too, since an emulator opens the path after the exec. */
    if (dup2(trial->report_fd, TRIAL_REPORT_FD) >= 0 && pass_on(request->input_fd) &&
        pass_on(request->module_fd) && pass_on(trial_program.fd))
        execl(phrase("/proc/self/fd/%d", trial_program.fd).text, program_invocation_name, "trial",
              (char *)NULL);
    snprintf(trial->report->fault, sizeof trial->report->fault,
             "cannot execute a trial from memory: %s", strerror(errno));
    return EXIT_GOOD;
}

/* Returns how long one run may take before its trial is taken to have hung, or 0 for no limit. A
 * search stops by itself at --timeout, so it gets longer. The gap, and a generous allowance for the
 * work that the options ask for, come on top. */
static double hang_timeout_s(const struct trial_request *request)
{
    if (request->timeout == 0)
        return 0;
    const int *values = request->asked.values;
    const struct needs needs = request->asked.needs;
    double seconds = needs.time_limits ? 2 * request->timeout * needs.time_limits + 5
                                       : fmax(request->timeout, 1);
    double work_ns = 4 * needs.added_ns + 40.0 * needs.tasks.most;
    return seconds + values[AXIS_GAP] / 1e6 + work_ns * (1 + values[AXIS_BUSY]) / 1e9;
}

static void take_result(struct live_trial *trial, struct child_result result)
{
    struct trial_report *report = trial->report;
    trial->state = result.end == CHILD_PAUSED        ? TRIAL_PAUSED
                   : result.end == CHILD_INTERRUPTED ? TRIAL_INTERRUPTED
                                                     : TRIAL_ENDED;
    report->fault[sizeof report->fault - 1] = '\0'; /* A plug-in may have written anywhere. */
    bool ended_by_itself =
        result.end == CHILD_EXITED && result.status == 0 && (report->finished || *report->fault);
    if (trial->state != TRIAL_PAUSED && !ended_by_itself) {
        report->finished = false;
        snprintf(report->fault, sizeof report->fault, "the trial %.100s", result.description.text);
    }
}

/* Maps the trial's report, and returns true. If there is no room for it, the trial gets a report
 * without samples that says so. */
static bool open_report(struct live_trial *trial)
{
    trial->report_fd = memory_file(report_size(&trial->request));
    if (trial->report_fd >= 0 && (trial->report = memory_file_map(trial->report_fd, true)))
        return true;
    const char *why = strerror(errno);
    trial->request.runs = 0;
    trial->report = shared_alloc(report_size(&trial->request));
    snprintf(trial->report->fault, sizeof trial->report->fault, "no room for a trial's samples: %s",
             why);
    return false;
}

/* Returns the seconds on a clock that stands still while Ctrl-Z holds the trial. */
static double trial_clock(const struct live_trial *trial)
{
    const struct other_build *build = trial->served.build;
    const struct child_link *link = build ? &build->mailbox->link : &trial->report->link;
    return (double)(now_ns() - link->suspended_ns) / 1e9;
}

static void start_process(struct live_trial *trial)
{
    const struct trial_request *request = &trial->request;
    struct trial_report *report = trial->report;
    report->request = *request;
    report->request.module_fd = module_file(request->asked.strategy);
    if (report->request.module_fd < 0 || embedded_file_open(&trial_program) < 0) {
        snprintf(report->fault, sizeof report->fault, "cannot copy a trial's program to memory: %s",
                 strerror(errno));
        return;
    }
    if (request->placement)
        report->placement = *request->placement;
    trial->child = (struct child){.main = exec_trial,
                                  .argument = trial,
                                  .progress = &report->progress,
                                  .hang_timeout_s = hang_timeout_s(request),
                                  .tick = trial->progress ? progress_tick : NULL,
                                  .context = trial->progress,
                                  .link = &report->link};
    take_result(trial, child_run(&trial->child));
    if (trial->state != TRIAL_PAUSED)
        return;
    trial->wanted_turns = trial_wanted_turns(request, report->sample_ns);
    /* A user's loop may have threads of its own, which only a look at the process shows. */
    int threads = threads_with_extras(&request->asked, threads_of_process(trial->child.pid));
    trial->size.threads = MAX(trial->size.threads, threads);
    trial->size.memory_kb = fmax(trial->size.memory_kb, report->trial.metrics[METRIC_MEMORY]);
}

int threads_with_extras(const struct trial_case *asked, int workers)
{
    return workers + asked->values[AXIS_BUSY] + (workers > 1);
}

void trial_start(struct live_trial *trial)
{
    if (open_report(trial)) {
        double start = trial_clock(trial);
        if (trial->served.build)
            other_build_start_trial(trial);
        else if (trial->launcher.run)
            trial->launcher.run(trial, trial->launcher.context);
        else
            start_process(trial);
        trial->spent = trial_clock(trial) - start;
    }
    if (trial->report_fd >= 0)
        close(trial->report_fd);
}

void trial_take_turn(struct live_trial *trial, struct trial_turn turn)
{
    double start = trial_clock(trial);
    trial->report->turn = turn;
    if (trial->served.build)
        other_build_take_turn(trial);
    else
        take_result(trial, child_resume(&trial->child));
    trial->spent += trial_clock(trial) - start;
}

/* Short turns follow a drifting machine best, but each turn costs a warm-up. So a trial has ten
 * turns, or more if they would be long, or fewer if its time limit would make them very short. On a
 * crowded machine a turn must span several of the kernel's time slices. */
int trial_wanted_turns(const struct trial_request *request, double sample_ns)
{
    const double usual_turns = 10, long_turn_ns = 10e6, short_turn_ns = 1e6, crowded_turn_ns = 50e6;
    double limit_ns = request->seconds > 0 ? request->seconds * 1e9 : INFINITY;
    double all_ns = fmin(sample_ns * request->runs, limit_ns);
    double turns = request->crowded
                       ? all_ns / crowded_turn_ns
                       : fmin(fmax(usual_turns, all_ns / long_turn_ns), limit_ns / short_turn_ns);
    /* With a gap, a turn's warm-up costs as much as a timed run, so a turn has ten runs or more. */
    double most = request->asked.values[AXIS_GAP] ? all_ns / sample_ns / 10 : request->runs;
    return (int)fmax(fmin(turns, most), 1);
}

void trial_free(struct live_trial *trial)
{
    child_kill(&trial->child);
    if (trial->report)
        munmap(trial->report, report_size(&trial->request));
    trial->report = NULL;
    trial->state = TRIAL_ENDED;
}
