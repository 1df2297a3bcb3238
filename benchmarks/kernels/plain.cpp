// Times a kernel as its author would, with no harness and no pinning. check.sh builds it with
// KERNEL set to the kernel's file, and ADVICE to a file that holds the code that `bench advise`
// gave.
//
//     plain CONDITION ITEMS WORKERS
//
// With the condition `hot` or `idle`, it prints the nanoseconds of a sequential run and then those
// of an advised one. With `sequential` or `advised`, it runs that code once, and prints its time.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <omp.h>
#include <unistd.h>
#if __has_include(<tbb/tbb.h>)
#include <tbb/tbb.h>
#endif

#include "libsteal/steal.h"

#ifndef KERNEL
#define KERNEL "scale.c"
#endif
#include KERNEL // NOLINT(bugprone-suspicious-include)
#ifndef PLAIN_INPUTS
#define PLAIN_INPUTS 1
#endif

namespace
{

using steady = std::chrono::steady_clock;

void sequential(void *state, size_t items)
{
    run(state, 0, items, 0);
    finish(state);
}

void advised(void *state, size_t items)
{
#ifdef ADVICE
#include ADVICE
#else
    sequential(state, items);
#endif
}

double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

// No memory is freed, as the process is about to end.
void *allocate(const bench_loop_setup *, size_t bytes)
{
    const uintptr_t line = 128;
    char *memory = static_cast<char *>(calloc(bytes + line, 1));
    return memory ? memory + (line - reinterpret_cast<uintptr_t>(memory) % line) : nullptr;
}

// One way to run the kernel, with its inputs.
class side
{
  public:
    side(void (*code)(void *, size_t), size_t items, int workers, size_t inputs)
        : code(code), items(items), states(inputs)
    {
        for (size_t i = 0; i < inputs; i++) {
            const bench_loop_setup setup = {items, workers, i, nullptr, allocate, allocate};
            if (open_kernel(&setup, &states[i]) != 0)
                abort();
        }
    }

    double time_a_run(int gap_ms)
    {
        void *state = states[runs++ % states.size()];
        void (*const between_runs)(void *) = BETWEEN_RUNS;
        if (between_runs)
            between_runs(state);
        if (gap_ms)
            std::this_thread::sleep_for(std::chrono::milliseconds(gap_ms));
        auto start = steady::now();
        code(state, items);
        return std::chrono::duration<double, std::nano>(steady::now() - start).count();
    }

    double time_runs_for(int ms, int gap_ms)
    {
        std::vector<double> times;
        time_a_run(gap_ms); // This run still shows the other side's caches and pauses.
        for (auto until = steady::now() + std::chrono::milliseconds(ms);
             times.size() < 3 || steady::now() < until;)
            times.push_back(time_a_run(gap_ms));
        return median(times);
    }

  private:
    void (*code)(void *, size_t);
    size_t items, runs = 0;
    std::vector<void *> states;
};

} // namespace

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    const std::string condition = argv[1];
    const size_t items = strtoul(argv[2], nullptr, 10);
    const int workers = static_cast<int>(strtol(argv[3], nullptr, 10));
    if (condition == "sequential" || condition == "advised") {
        bool is_advised = condition == "advised";
        printf("%.0f\n", side(is_advised ? advised : sequential, items, is_advised ? workers : 1, 1)
                             .time_a_run(0));
        return EXIT_SUCCESS;
    }
    // The two sides alternate every few runs, since a machine's speed can change within a second.
    const size_t inputs = std::min<size_t>(PLAIN_INPUTS, 1 + 250000 / items);
    const int gap_ms = condition == "idle" ? 10 : 0;
    side before(sequential, items, 1, inputs), after(advised, items, workers, inputs);
    after.time_runs_for(40, 0); // The kernel can take this long to move a thread to an idle CPU.
    std::vector<double> before_ns, after_ns;
    for (int round = 0; round < (gap_ms ? 1 : 7); round++) {
        before_ns.push_back(before.time_runs_for(2, gap_ms));
        after_ns.push_back(after.time_runs_for(3, gap_ms));
    }
    printf("%.0f %.0f\n", median(before_ns), median(after_ns));
}
