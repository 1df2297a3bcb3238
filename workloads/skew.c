#include "workloads/skew.h"

#include <math.h>

#include "libsudoku/random.h"

enum { TASKS_PER_HEAVY = 9, MOST_HEAVY = 8 };
static const double HEAVY_SHARE = 0.8;

const struct axis skew_axis = {
    .option = "skew",
    .column = "skew",
    .help = "how the empty workload's --grain is spread over its tasks (default even)",
    .choices =
        (const char *const[]){
            [SKEW_EVEN] = "even", [SKEW_RAMP] = "ramp", [SKEW_TAIL] = "tail", NULL},
    .fallback = SKEW_EVEN,
    .after_release_1 = true,
};

void skew_spread(enum skew skew, int64_t mean, uint64_t seed, int tasks, int64_t *steps)
{
    int heavy = (int)fmax(fmin((double)tasks / (double)TASKS_PER_HEAVY, MOST_HEAVY), 1);
    struct sudoku_random random = {seed};
    int64_t total = mean * tasks, given = 0;
    double share = 0; /* of the total, so far; rounding it keeps errors from adding up */
    for (int task = 0, heavy_left = heavy; task < tasks; task++) {
        if (skew == SKEW_EVEN || tasks == 1) {
            share += 1.0 / tasks;
        } else if (skew == SKEW_RAMP) {
            share += 2.0 * task / tasks / (tasks - 1);
        } else {
            bool is_heavy = sudoku_random_below(&random, tasks - task) < heavy_left;
            heavy_left -= is_heavy;
            share += is_heavy ? HEAVY_SHARE / heavy : (1 - HEAVY_SHARE) / (tasks - heavy);
        }
        steps[task] = (task + 1 < tasks ? llround(share * (double)total) : total) - given;
        given += steps[task];
    }
}
