/* The executable of a trial, which ./bench carries inside itself; see harness/trial/trial.h. */
#include "harness/trial/trial.h"
#include "workloads/runners.h"

int main(void)
{
    static const struct runner *const runners[] = {
        [RUNNER_CHECK] = &check_runner,   [RUNNER_BATCH] = &batch_runner,
        [RUNNER_REPAIR] = &repair_runner, [RUNNER_SOLVE] = &solve_runner,
        [RUNNER_EMPTY] = &empty_runner,   [RUNNER_TALLY] = &tally_runner,
        [RUNNER_LOOP] = &loop_runner};
    return trial_main(runners);
}
