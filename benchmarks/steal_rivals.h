// The pools that steal_shapes.cpp compares.
//
// A rival from outside the project needs one source file, with a function that starts it and a line
// that adds it to the list:
//
//     static const bool added = add_pool({"mine", role::outside_rival, start_mine});
//
// Then `make steal-shapes RIVAL_SOURCES=mine.cpp RIVAL_FLAGS='-I/opt/mine -lmine'` builds it in.
#ifndef BENCHMARKS_STEAL_RIVALS_H
#define BENCHMARKS_STEAL_RIVALS_H

#include <cstddef>
#include <functional>
#include <vector>

using range_function = void (*)(void *context, size_t first, size_t end, int worker);

// Passes each item to `run` once, and returns when all are done. `worker` is less than the number
// of workers, and differs between calls that run at once. `run` may start a loop of its own.
using parallel_for = std::function<void(size_t items, range_function run, void *context)>;

// The summary compares libsteal with the best `rival`, and then with the best of both kinds.
enum class role { libsteal, sequential, rival, outside_rival };

struct pool {
    const char *name;
    enum role role;
    // Starts the pool, in a process that ends without stopping it. A rival is always asked for one
    // worker for each CPU, which is the default of OpenMP and oneTBB.
    parallel_for (*start)(int workers);
    // A shared library to load first, if any. The pool is left out where that is not installed.
    const char *preload = nullptr;
};

// libsteal gets the option of this name if the environment has this variable.
constexpr const char *STARTS_NO_PROGRAMS = "STEAL_SHAPES_STARTS_NO_PROGRAMS";

// Returns libsteal, then sequential code, and then the rivals.
const std::vector<pool> &all_pools();

// Adds a rival, and returns true so that the call can initialise a static variable.
bool add_pool(const pool &rival);

#endif
