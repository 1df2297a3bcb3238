// The shapes of work that steal_shapes.cpp times. Each is a small program that is run step by step.
// No program knows which pool it runs on, so all the pools call the same machine code.
#ifndef BENCHMARKS_STEAL_PROGRAMS_H
#define BENCHMARKS_STEAL_PROGRAMS_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "benchmarks/steal_rivals.h"

// What a program runs with. It outlives the program.
struct environment {
    double scale;           // The factor on the work of a step. Pauses do not change with it.
    double spins_per_ns;    // The speed of `spin` on this machine.
    int workers;            // The size of the pool.
    parallel_for loop = {}; // This is set after the program is made, and before its first step.
    int64_t untimed_ns = 0; // A step adds the time of its pauses and its serial code to this.
};

struct program {
    virtual ~program() = default;
    virtual void step() = 0;
    // Returns a sum of all the results. Apart from rounding, it does not depend on the pool.
    virtual double answer() const = 0;
};

// A shape's kind says how it is timed, and in which figures of the summary it counts.
enum class kind {
    ordinary,
    long_serial,  // Its loops are 0.5 ms or more apart, and a rival gains by spinning in between.
    first_call,   // Only one step is timed, together with the start of the pool.
    extreme,      // It is no ordinary program, but a case that a pool can get badly wrong.
    many_workers, // It measures the caller's CPU time, and has no rivals.
};

struct shape {
    const char *name, *description;
    std::function<std::unique_ptr<program>(environment &)> make;
    enum kind kind = kind::ordinary;
    int workers = 0; // With 0, there is a worker for each CPU.
    bool beside_busy_process = false;
};

// The name of the first call that the summary quotes.
constexpr const char *QUOTED_FIRST_CALL = "first-medium";

std::vector<shape> ordinary_shapes();  // These are in steal_programs.cpp.
std::vector<shape> synthetic_shapes(); // These are in steal_synthetic.cpp.

// Does `count` steps of arithmetic on `value`, each of which waits for the one before. A count,
// unlike a time, stands still while its thread is off the CPU.
inline uint64_t spin(uint64_t value, int64_t count)
{
    for (; count > 0; count--) {
        value = value * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(value));
    }
    return value;
}

// Runs `body(first, end, worker)` on the items. Each type of body gets a function of its own, as
// each loop of a C program would.
template <typename Body> void parallel(const environment &env, size_t items, Body body)
{
    auto run = [](void *context, size_t first, size_t end, int worker) {
        (*static_cast<Body *>(context))(first, end, worker);
    };
    env.loop(items, run, &body);
}

// Scales a size, where the work grows as that size to the power of `exponent`.
inline size_t scaled(const environment &env, int size, double exponent = 1)
{
    return static_cast<size_t>(std::max(1L, std::lround(size * std::pow(env.scale, 1 / exponent))));
}

// One worker's part of a sum, on cache lines of its own.
struct alignas(128) slot {
    double sum = 0;
};

// Returns a function that makes a Program from an environment and these arguments.
template <typename Program, typename... Arguments> auto maker(Arguments... arguments)
{
    return [=](environment &env) -> std::unique_ptr<program> {
        return std::make_unique<Program>(env, arguments...);
    };
}

#endif
