// A strategy in C++. It also shows that the contract has the layout there that it has in C.
#include <thread>

#include "strategy.h"

static_assert(sizeof(*job{}.states) == 1 && sizeof(*job{}.ended) == 1);

static int run_on_a_thread(void *, job *work)
{
    std::thread([work] {
        for (int task = 0; task < work->tasks && !(work->ended && work->ended->load()); task++)
            work->run(work, task, 0);
    }).join();
    return 0;
}

const strategy sudoku_bench_strategy = {
    STRATEGY_VERSION, "cplusplus", nullptr,         nullptr, CUT_SHARED,
    STRATEGY_SERIAL,  nullptr,     run_on_a_thread, nullptr, nullptr,
};
