#include "harness/results/shares.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* About what tracing adds to a task, and the most of a run that this may come to. */
static const double TRACING_NS = 60, MOST_TRACING_SHARE = 0.1;

/* The jobs first, and then the tasks by CPU; each by time. */
static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind == SPAN_RUN ? -1 : b->kind == SPAN_RUN ? 1 : (int)a->kind - (int)b->kind;
    if (a->kind != SPAN_RUN && a->cpu != b->cpu)
        return a->cpu - b->cpu;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void add_job(struct task_time *time, const struct span *job, const struct span *spans,
                    size_t count)
{
    double most = 0, on_cpu = 0;
    int64_t covered_ns = job->start_ns;
    int cpu = -1;
    for (const struct span *span = spans; span < spans + count; span++) {
        if (span->kind != SPAN_WORK || span->start_ns < job->start_ns ||
            span->start_ns >= job->end_ns)
            continue;
        if (span->cpu != cpu) {
            cpu = span->cpu;
            on_cpu = 0;
            covered_ns = job->start_ns;
        }
        int64_t from_ns = span->start_ns > covered_ns ? span->start_ns : covered_ns;
        if (span->end_ns > from_ns) {
            on_cpu += (double)(span->end_ns - from_ns);
            time->sum += (double)(span->end_ns - from_ns);
            covered_ns = span->end_ns;
        }
        most = fmax(most, on_cpu);
        time->tasks++;
    }
    time->most += most;
}

struct task_time task_time_of(struct span *spans, size_t count, double wall_ns)
{
    qsort(spans, count, sizeof *spans, compare_spans);
    struct task_time time = {0};
    double serial_ns = wall_ns;
    for (const struct span *job = spans; job < spans + count && job->kind == SPAN_RUN; job++) {
        add_job(&time, job, spans, count);
        serial_ns -= (double)(job->end_ns - job->start_ns);
    }
    time.sum += fmax(serial_ns, 0);
    time.most += fmax(serial_ns, 0);
    return time;
}

/* The traced runs are not the timed ones, so they may seem to hold more than fits; and tasks can be
 * quicker together than alone, by luck or by more cache. Neither may make a share negative. */
void shares_of(struct task_time traced, double run_ns, double baseline_ns, int cpus,
               double shares[SHARE_COUNT])
{
    double fit = fmin(run_ns / traced.most, 1), most = fit * traced.most;
    double sum = fmin(fit * traced.sum, cpus * most), work = fmin(baseline_ns, sum);
    bool long_enough = TRACING_NS * (traced.tasks / cpus + 2) <= MOST_TRACING_SHARE * run_ns;
    double all = long_enough && isfinite(run_ns + baseline_ns + traced.sum) ? cpus * run_ns : NAN;
    shares[SHARE_WORK] = work / all;
    shares[SHARE_CONTENTION] = (sum - work) / all;
    shares[SHARE_IMBALANCE] = (cpus * most - sum) / all;
    shares[SHARE_DISPATCH] = cpus * fmax(run_ns - most, 0) / all;
}
