#include "harness/trial/traced_runs.h"

#include <stdlib.h>
#include <string.h>

#include "harness/results/stats.h"
#include "support/program.h"

/* Returns whether the latest sample's time is in the middle third of the recent ones. */
static bool latest_is_typical(const struct trial_report *report)
{
    enum { MOST_COMPARED = 64 };
    int runs = report->trial.runs, compared = runs < MOST_COMPARED ? runs : MOST_COMPARED;
    int faster = 0;
    for (int i = runs - compared; i < runs; i++)
        faster += report->samples[i].wall_ns < report->samples[runs - 1].wall_ns;
    return abs(2 * faster - (compared - 1)) <= compared / 3;
}

void traced_runs_add(struct traced_runs *runs, struct trace *trace, struct trial_report *report)
{
    if (latest_is_typical(report)) {
        report->span_count = trace->count < MOST_KEPT_SPANS ? (int)trace->count : MOST_KEPT_SPANS;
        memcpy(report->spans, trace->spans, (size_t)report->span_count * sizeof *report->spans);
    }
    if (runs->count == 0) {
        size_t most = (size_t)report->request.runs;
        if (!(runs->in_tasks_ns = calloc(3 * most, sizeof(double))))
            out_of_memory();
        runs->most_in_tasks_ns = runs->in_tasks_ns + most;
        runs->tasks = runs->most_in_tasks_ns + most;
    }
    struct task_time time = task_time_of(trace->spans, (size_t)trace_kept(trace),
                                         report->samples[report->trial.runs - 1].wall_ns);
    runs->in_tasks_ns[runs->count] = time.sum;
    runs->most_in_tasks_ns[runs->count] = time.most;
    /* A trace that overflowed has too many tasks to split the run by. */
    runs->tasks[runs->count++] = trace->count > TRACE_CAPACITY ? INFINITY : time.tasks;
}

void traced_runs_finish(struct traced_runs *runs, struct trial *trial)
{
    if (runs->count == 0)
        return;
    trial->metrics[METRIC_IN_TASKS] = stats_plain_median(runs->in_tasks_ns, runs->count);
    trial->metrics[METRIC_MOST_IN_TASKS] = stats_plain_median(runs->most_in_tasks_ns, runs->count);
    trial->metrics[METRIC_TASKS] = stats_plain_median(runs->tasks, runs->count);
    free(runs->in_tasks_ns);
}
