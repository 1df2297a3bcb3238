#include "harness/results/columns.h"

#include <string.h>

#include "harness/workload.h"

int summary_figures(struct summary *summary, const struct workload *workload,
                    struct summary_figure figures[MOST_SUMMARY_FIGURES])
{
    const struct summary_figure fixed[] = {
        {"runs", &summary->runs},
        {"trials", &summary->trials},
        {"median_ns", &summary->median.value},
        {"ci_low_ns", &summary->median.low},
        {"ci_high_ns", &summary->median.high},
        {"mean_ns", &summary->mean.value},
        {"min_ns", &summary->min_ns},
        {"p95_ns", &summary->p95_ns},
        {"p99_ns", &summary->p99_ns},
        {"max_ns", &summary->max_ns},
        {"speedup", &summary->speedup.value},
        {"speedup_low", &summary->speedup.low},
        {"speedup_high", &summary->speedup.high},
        {"timeouts", &summary->timeouts},
        {"inner", &summary->inner},
        {"baseline", &summary->baseline},
        {"sustained", &summary->sustained.value},
        {"sustained_low", &summary->sustained.low},
        {"sustained_high", &summary->sustained.high},
        {"mean_low_ns", &summary->mean.low},
        {"mean_high_ns", &summary->mean.high},
        {"repaid_runs", &summary->repaid_runs},
    };
    enum { FIXED = sizeof fixed / sizeof *fixed };
    _Static_assert(FIXED + TRIAL_METRIC_COUNT + MOST_RUN_METRICS <= MOST_SUMMARY_FIGURES,
                   "raise MOST_SUMMARY_FIGURES");
    memcpy(figures, fixed, sizeof fixed);
    int count = FIXED;
    for (int m = 0; m < TRIAL_METRIC_COUNT; m++)
        if (trial_metrics[m].in_summary)
            figures[count++] =
                (struct summary_figure){trial_metrics[m].column, &summary->of_trials[m]};
    for (int m = 0; m < MOST_RUN_METRICS; m++)
        if (workload->metrics[m] && workload->metrics[m]->in_summary)
            figures[count++] =
                (struct summary_figure){workload->metrics[m]->column, &summary->of_runs[m]};
    return count;
}
