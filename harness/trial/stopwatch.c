#include "harness/trial/stopwatch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/base/clock.h"

int64_t runner_clock_ns(const struct runner *runner)
{
    return now_ns() - runner->report->link.suspended_ns;
}

bool runner_give_up(struct runner *runner, int error)
{
    snprintf(runner->report->fault, sizeof runner->report->fault, "%s",
             *runner->setup.why ? runner->setup.why : team_error_text(error));
    return false;
}

bool runner_open(struct runner *runner, int count)
{
    int64_t start = now_ns();
    for (; runner->inner < count; runner->inner++) {
        int error = runner->workload->open(&runner->setup, &runner->instances[runner->inner]);
        if (error)
            return runner_give_up(runner, error);
        runner->report->progress++;
    }
    runner->opening_ns += now_ns() - start;
    return true;
}

void runner_close(struct runner *runner)
{
    for (int i = 0; i < runner->inner; i++)
        runner->workload->close(runner->instances[i]);
    free(runner->setup.shared);
}

int runner_run(struct runner *runner)
{
    int (*run)(void *) = runner->workload->run;
    int error = 0;
    for (int i = 0; i < runner->inner && !error; i++)
        error = run(runner->instances[i]);
    return error;
}

static void note_wrong_answer(struct runner *runner, struct sample *sample, const char *fault)
{
    sample->outcome = OUTCOME_WRONG;
    if (!*runner->report->fault)
        snprintf(runner->report->fault, sizeof runner->report->fault, "%s",
                 *fault ? fault : "the workload did not say what was wrong");
}

bool runner_verify(struct runner *runner, int error, struct sample *sample)
{
    /* A strategy that broke its contract has given a wrong answer, and left none to look at. */
    if (error == EPROTO)
        note_wrong_answer(runner, sample, team_error_text(error));
    if (error)
        return error == EPROTO || runner_give_up(runner, error);
    double totals[MOST_RUN_METRICS] = {0};
    for (int i = 0; i < runner->inner; i++) {
        struct sample one = sample_new(NAN);
        const char *fault = runner->workload->verify(runner->instances[i], &one);
        if (fault)
            note_wrong_answer(runner, &one, fault);
        sample->outcome = one.outcome > sample->outcome ? one.outcome : sample->outcome;
        for (int m = 0; m < MOST_RUN_METRICS; m++)
            totals[m] += one.metrics[m];
    }
    for (int m = 0; m < MOST_RUN_METRICS; m++)
        sample->metrics[m] = totals[m] / runner->inner;
    return true;
}

/* Workers may have gone to sleep during the last verification. But waking one that has lost its CPU
 * would take the stall out of the timed run, so a crowded trial does it only after a long while. */
static bool needs_waking(const struct runner *runner)
{
    enum { LONG_WHILE_NS = 50000 };
    return runner->waker &&
           (!runner->request->crowded || now_ns() - runner->ended_ns > LONG_WHILE_NS);
}

bool runner_sample(struct runner *runner, size_t run, int gap_us, struct sample *sample)
{
    for (;;) {
        int64_t suspended_ns = runner->report->link.suspended_ns, began = now_ns();
        for (int i = 0; i < runner->inner && runner->workload->load; i++)
            runner->workload->load(runner->instances[i], run * (size_t)runner->inner + (size_t)i);
        int error = needs_waking(runner) ? work_run(runner->waker) : 0;
        if (runner->team.trace)
            runner->team.trace->count = 0;
        int64_t loaded = now_ns();
        struct timespec gap = {gap_us / 1000000, gap_us % 1000000 * 1000L};
        while (gap_us && nanosleep(&gap, &gap) != 0 && errno == EINTR)
            continue;

        int64_t start = now_ns();
        error = error ? error : runner_run(runner);
        int64_t end = runner->ended_ns = now_ns();

        *sample = sample_new((double)(end - start) / runner->inner);
        if (!runner_verify(runner, error, sample))
            return false;
        runner->report->progress++;
        int64_t verified = now_ns();
        if (runner->report->link.suspended_ns != suspended_ns)
            continue; /* Ctrl-Z fell in this sample, so its time means nothing */
        runner->wall_ns += end - start;
        runner->aside_ns += loaded - began + verified - end;
        return true;
    }
}
