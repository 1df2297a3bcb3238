#include "harness/trial/stopwatch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/clock.h"

static void load_inputs(struct stopwatch *watch, size_t run)
{
    watch->current += watch->inner;
    if (watch->current + watch->inner > watch->instances + watch->instance_count)
        watch->current = watch->instances;
    for (int i = 0; i < watch->inner && watch->runner->load; i++)
        watch->runner->load(watch->current[i], run * (size_t)watch->inner + (size_t)i);
}

/* Wakes a pool's workers, which may have fallen asleep while the last answer was verified. A
 * program that ran its loop constantly would find them awake.
 *
 * On a crowded machine this would also wait for a worker that has lost its CPU, and so hide a stall
 * that belongs in the timed run. There, the workers are woken only after a long pause. */
static int wake_workers(struct stopwatch *watch)
{
    enum { LONG_PAUSE_NS = 50000 };
    if (!watch->wake_job ||
        (watch->request->crowded && now_ns() - watch->last_run_ended_ns <= LONG_PAUSE_NS))
        return 0;
    return work_run(watch->wake_job);
}

static void sleep_for(int gap_us)
{
    struct timespec left = {gap_us / 1000000, gap_us % 1000000 * 1000L};
    while (gap_us && nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

int stopwatch_run_instances(struct stopwatch *watch)
{
    int (*run)(void *) = watch->runner->run;
    int error = 0;
    for (int i = 0; i < watch->inner && !error; i++)
        error = run(watch->current[i]);
    return error;
}

bool stopwatch_sample(struct stopwatch *watch, size_t run, int gap_us, struct sample *sample)
{
    for (;;) {
        int64_t suspended_ns = watch->report->link.suspended_ns, began = now_ns();
        load_inputs(watch, run);
        int error = wake_workers(watch);
        if (watch->team.trace)
            watch->team.trace->count = 0;
        int64_t loaded = now_ns();
        sleep_for(gap_us);

        /* These three lines are all that is timed. */
        int64_t start = now_ns();
        error = error ? error : stopwatch_run_instances(watch);
        int64_t end = now_ns();

        watch->last_run_ended_ns = end;
        watch->report->progress++; /* Verifying may take as long again as the run did. */
        *sample = sample_new((double)(end - start) / watch->inner);
        if (!stopwatch_verify(watch, error, sample))
            return false;
        watch->report->progress++;
        watch->timed_ns = end - start;
        watch->untimed_ns = (loaded - began) + (now_ns() - end);

        /* If Ctrl-Z fell in this sample, its time means nothing, and it is taken again. */
        if (watch->report->link.suspended_ns == suspended_ns)
            return true;
    }
}

static void mark_wrong(struct stopwatch *watch, struct sample *sample, const char *fault)
{
    sample->outcome = OUTCOME_WRONG;
    if (!*watch->report->fault)
        snprintf(watch->report->fault, sizeof watch->report->fault, "%s",
                 *fault ? fault : "the workload did not say what was wrong");
}

bool stopwatch_verify(struct stopwatch *watch, int error, struct sample *sample)
{
    /* A strategy that broke its contract left no answer to look at, which counts as a wrong one. */
    if (error == EPROTO) {
        mark_wrong(watch, sample, team_error_text(error));
        return true;
    }
    if (error)
        return stopwatch_fail(watch, error);

    /* The sample gets the worst outcome of the instances, and the mean of each metric. */
    double totals[MOST_RUN_METRICS] = {0};
    for (int i = 0; i < watch->inner; i++) {
        struct sample one = sample_new(NAN);
        const char *fault = watch->runner->verify(watch->current[i], &one);
        if (fault)
            mark_wrong(watch, &one, fault);
        if (one.outcome > sample->outcome)
            sample->outcome = one.outcome;
        for (int m = 0; m < MOST_RUN_METRICS; m++)
            totals[m] += one.metrics[m];
    }
    for (int m = 0; m < MOST_RUN_METRICS; m++)
        sample->metrics[m] = totals[m] / watch->inner;
    return true;
}

bool stopwatch_open_instances(struct stopwatch *watch, int count)
{
    int64_t start = stopwatch_now_ns(watch);
    watch->current = watch->instances;
    for (; watch->instance_count < count; watch->instance_count++) {
        watch->setup.instance = watch->instance_count;
        int error = watch->runner->open(&watch->setup, &watch->instances[watch->instance_count]);
        if (error)
            return stopwatch_fail(watch, error);
        watch->report->progress++;
    }
    watch->opening_ns += stopwatch_now_ns(watch) - start;
    return true;
}

void stopwatch_close_instances(struct stopwatch *watch)
{
    for (int i = 0; i < watch->instance_count; i++)
        watch->runner->close(watch->instances[i]);
    free(watch->setup.shared);
}

bool stopwatch_fail(struct stopwatch *watch, int error)
{
    snprintf(watch->report->fault, sizeof watch->report->fault, "%s",
             *watch->setup.why ? watch->setup.why : team_error_text(error));
    return false;
}

int64_t stopwatch_now_ns(const struct stopwatch *watch)
{
    return now_ns() - watch->report->link.suspended_ns;
}
