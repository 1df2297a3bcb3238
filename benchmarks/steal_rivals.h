// The pools that steal_shapes.cpp compares.
#ifndef BENCHMARKS_STEAL_RIVALS_H
#define BENCHMARKS_STEAL_RIVALS_H

#include <cstddef>
#include <functional>
#include <vector>

using range_function = void (*)(void *context, size_t first, size_t end, int worker);
// Passes each item to `run` once, with the pool's default chunks.
using parallel_for = std::function<void(size_t items, range_function run, void *context)>;

struct rival {
    const char *name;
    bool is_reference; // The target is a ratio to the best of these.
    // Starts a pool of this many workers, in a process that ends without stopping it.
    parallel_for (*start)(int threads);
};

// Returns libsteal, and then its rivals.
std::vector<rival> all_rivals();

#endif
