#include "harness/results/shares.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* Tracing adds about 60 ns to each task. A run is split only if that is at most a tenth of its
 * time. */
static const double TRACING_NS = 60, MOST_TRACING_SHARE = 0.1;

/* Sorts the jobs first, by their start. The other spans follow by kind, then by CPU, and then by
 * start. */
static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind == SPAN_RUN ? -1 : b->kind == SPAN_RUN ? 1 : (int)a->kind - (int)b->kind;
    if (a->kind != SPAN_RUN && a->cpu != b->cpu)
        return a->cpu - b->cpu;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Adds the tasks that started during `job`. Where tasks overlap on one CPU, the time counts
 * once. */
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

/* Two things could make a share negative, so both are capped. A traced run may be longer than the
 * timed runs, and its times are then scaled down to fit. And tasks can be quicker together than
 * alone, by luck or because they have more cache, so the work is at most the time in tasks. */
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
