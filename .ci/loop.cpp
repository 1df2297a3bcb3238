// A loop in C++.
#include <algorithm>
#include <vector>

#include "loop.h"

using Counts = std::vector<int>;

const bench_loop sudoku_bench_loop = {
    BENCH_LOOP_VERSION,
    "cplusplus",
    nullptr,
    0,
    0,
    nullptr,
    [](const bench_loop_setup *setup, void **state) {
        *state = new Counts(setup->items);
        return 0;
    },
    [](void *state) {
        Counts &counts = *static_cast<Counts *>(state);
        std::fill(counts.begin(), counts.end(), 0);
    },
    [](void *state, size_t first, size_t end, int) {
        for (size_t item = first; item < end; item++)
            (*static_cast<Counts *>(state))[item]++;
    },
    [](void *state) -> const char * {
        const Counts &counts = *static_cast<Counts *>(state);
        bool once = std::all_of(counts.begin(), counts.end(), [](int count) { return count == 1; });
        return once ? nullptr : "an item did not run once";
    },
    [](void *state) { delete static_cast<Counts *>(state); },
};
