#include "harness/runtime/grain.h"

#include "support/clock.h"

enum { STEPS_PER_POLL = 1024, CALIBRATION_STEPS = 100000, CALIBRATION_ROUNDS = 50 };

bool grain_burn(int64_t steps, const atomic_bool *ended)
{
    uint64_t state = 1;
    for (; steps > 0; steps -= STEPS_PER_POLL) {
        /* A relaxed load is enough, because the flag hands over no data. */
        if (ended && atomic_load_explicit(ended, memory_order_relaxed))
            return false;
        for (int64_t left = steps < STEPS_PER_POLL ? steps : STEPS_PER_POLL; left > 0; left--) {
            state = state * 6364136223846793005U + 1;
            /* This keeps the compiler from removing or combining the steps. */
            __asm__ volatile("" : "+r"(state));
        }
    }
    return true;
}

double grain_calibrate(void)
{
    int64_t best = INT64_MAX; /* The fastest round is the one that was disturbed least. */
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
        int64_t start = now_ns();
        grain_burn(CALIBRATION_STEPS, NULL);
        int64_t took = now_ns() - start;
        best = took > 0 && took < best ? took : best;
    }
    return (double)CALIBRATION_STEPS / (double)best;
}
