#include "harness/results/metric.h"

const struct metric trial_metrics[TRIAL_METRIC_COUNT] = {
    [METRIC_CPU] = {.column = "cpu_ns", .in_summary = true},
    [METRIC_SWITCHES] = {.column = "switches", .in_summary = true},
    [METRIC_SETUP] = {.column = "setup_ns", .in_summary = true},
    [METRIC_MEMORY] = {.column = "max_rss_kb", .reduction = REDUCE_MAX, .in_summary = true},
    [METRIC_FIRST] = {.column = "first_ns", .in_summary = true},
    [METRIC_ROUND_TRIP] = {.column = "round_trip_ns", .in_summary = true},
    /* Means, so that they still add up to 1. */
    [(int)METRIC_SHARES +
        SHARE_WORK] = {.column = "work", .reduction = REDUCE_MEAN, .in_summary = true},
    [(int)METRIC_SHARES +
        SHARE_CONTENTION] = {.column = "contention", .reduction = REDUCE_MEAN, .in_summary = true},
    [(int)METRIC_SHARES +
        SHARE_IMBALANCE] = {.column = "imbalance", .reduction = REDUCE_MEAN, .in_summary = true},
    [(int)METRIC_SHARES +
        SHARE_DISPATCH] = {.column = "dispatch", .reduction = REDUCE_MEAN, .in_summary = true},
};
