/* The strategy `tbb` runs jobs with oneTBB's parallel_for. Its hooks are in modules/tbb.cpp. */
#include "strategies/registry.h"

const struct strategy_entry tbb_entry = {
    .strategy.name = "tbb",
    .strategy.summary = "oneTBB's parallel_for, on --threads workers that are made once",
    .strategy.flags = STRATEGY_SCHEDULES,
#ifdef HAVE_TBB
    .module = "tbb.so",
#endif
    .groups = GROUP_POOLS,
    .colour = 0x999933,
    .key = "oneTBB",
    .library = "libtbb.",
    .package = "libtbb-dev",
};
