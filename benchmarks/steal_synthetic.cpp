// Loops whose items take a given time. Each shape sets a pool one particular problem.
#include "benchmarks/steal_programs.h"

#include <random>

#include <unistd.h>

#include "support/clock.h"

namespace
{

// A loop whose items do nothing, apart from a row of heavy ones that each take a given time.
struct synthetic_plan {
    int items;
    int heavy_items = 0, heavy_ns = 0;
    bool heavy_at_end = false;    // Otherwise, they are at a random place in each step.
    bool after_cheap_run = false; // Whether each step begins with a run that has no heavy item.
    useconds_t idle_us = 0;       // The pause before each run.
    int runs = 1;                 // Runs that are too short for the clock are timed together.
};

struct synthetic : program {
    environment &env;
    synthetic_plan plan;
    size_t items = scaled(env, plan.items);
    size_t heavy_items = plan.heavy_items ? scaled(env, plan.heavy_items) : 0;
    int64_t heavy_spins = std::llround(plan.heavy_ns * env.spins_per_ns);
    std::vector<slot> slots = std::vector<slot>(static_cast<size_t>(env.workers));
    std::minstd_rand random{1};

    synthetic(environment &env, const synthetic_plan &plan) : env(env), plan(plan)
    {
    }

    void run(size_t heavy_first, size_t heavy_end)
    {
        if (plan.idle_us) {
            int64_t start = now_ns();
            usleep(plan.idle_us);
            env.untimed_ns += now_ns() - start;
        }
        parallel(env, items,
                 [heavy_first, heavy_end, spins = heavy_spins,
                  parts = slots.data()](size_t first, size_t end, int worker) {
                     uint64_t value = 1;
                     for (size_t item = first; item < end; item++) {
                         __asm__ volatile("");
                         if (item >= heavy_first && item < heavy_end)
                             value = spin(value, spins);
                     }
                     // Over ranges that fit together, these add up to the square of the length.
                     parts[worker].sum += static_cast<double>(end * end - first * first);
                 });
    }

    void step() override
    {
        if (plan.after_cheap_run)
            run(0, 0);
        size_t last_place = items - heavy_items;
        size_t place = plan.heavy_at_end ? last_place : random() % (last_place + 1);
        for (int i = 0; i < plan.runs; i++)
            run(place, place + heavy_items);
    }

    double answer() const override
    {
        double total = 0;
        for (const slot &each : slots)
            total += each.sum;
        return total;
    }
};

} // namespace

std::vector<shape> synthetic_shapes()
{
    synthetic_plan late_heavy = {1000, 500, 1000};
    late_heavy.heavy_at_end = true;
    late_heavy.after_cheap_run = true;
    synthetic_plan hot = {27};
    hot.runs = 100;
    synthetic_plan idle = {4};
    idle.idle_us = 1000;
    synthetic_plan cluster = {1000, 90, 10000};
    synthetic_plan turns = {6, 6, 250000};
    turns.after_cheap_run = true;
    turns.idle_us = 1000;
    shape busy = {"busy", "27 items of 10 µs beside a busy process",
                  maker<synthetic>(synthetic_plan{27, 27, 10000}), kind::extreme};
    busy.beside_busy_process = true;
    auto short_loop = maker<synthetic>(synthetic_plan{1000, 1000, 47});
    return {
        {"late-heavy", "cheap runs, in turn with runs whose last 500 items take 1 µs each",
         maker<synthetic>(late_heavy)},
        {"hot", "100 runs of 27 trivial items", maker<synthetic>(hot), kind::extreme},
        {"idle", "4 trivial items after 1 ms idle", maker<synthetic>(idle), kind::extreme},
        {"cluster", "1,000 items, with 90 of 10 µs together at any place",
         maker<synthetic>(cluster), kind::extreme},
        {"turns", "6 items of 250 µs after 1 ms idle, in turn with cheap runs",
         maker<synthetic>(turns), kind::extreme},
        busy,
        {"workers-4", "a loop of 47 µs with 4 workers", short_loop, kind::many_workers, 4},
        {"workers-16", "a loop of 47 µs with 16 workers", short_loop, kind::many_workers, 16},
        {"workers-64", "a loop of 47 µs with 64 workers", short_loop, kind::many_workers, 64},
        {"workers-256", "a loop of 47 µs with 256 workers", short_loop, kind::many_workers, 256},
    };
}
