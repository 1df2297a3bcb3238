// Times a kernel as its author would, with no harness and no pinning. check.sh builds it with
// KERNEL set to the kernel's file, and ADVICE to a file that holds the code that `bench advise`
// gave.
//
// It prints four numbers: the advised code's speed-up, the best speed-up of a search over OpenMP's
// schedules and chunks, and the items from which the advised code pays, hot and after 10 ms idle.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include <omp.h>
#include <sys/wait.h>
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

using way = std::function<void(void *state, size_t items)>;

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

way by_hand(omp_sched_t kind, int chunk)
{
    return [=](void *state, size_t items) {
        omp_set_schedule(kind, chunk);
#pragma omp parallel firstprivate(state, items)
        {
            int worker = omp_get_thread_num();
#pragma omp for schedule(runtime) nowait
            for (size_t i = 0; i < items; i++)
                run(state, i, i + 1, worker);
        }
        finish(state);
    };
}

double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

// Returns the speed-up of `code` over sequential code. The two alternate every few runs, since a
// machine's speed can change within a second. No memory is freed, as the process is about to end.
double speedup_of(const way &code, size_t items, int gap_ms)
{
    using clock = std::chrono::steady_clock;
    auto alloc = [](const bench_loop_setup *, size_t bytes) {
        return memset(aligned_alloc(128, (bytes + 127) / 128 * 128), 0, bytes);
    };
    const way ways[] = {sequential, code};
    std::vector<void *> states[2];
    for (int side = 0; side < 2; side++) {
        states[side].resize(std::min<size_t>(PLAIN_INPUTS, 1 + 250000 / items));
        for (size_t i = 0; i < states[side].size(); i++) {
            const bench_loop_setup setup = {
                items, side ? omp_get_num_procs() : 1, i, nullptr, alloc, alloc};
            if (open_kernel(&setup, &states[side][i]) != 0)
                abort();
        }
    }
    size_t runs = 0;
    auto time_for = [&](int side, int ms, int gap) {
        std::vector<double> times;
        for (auto until = clock::now() + std::chrono::milliseconds(ms);
             times.size() < 4 || clock::now() < until;) {
            if (gap)
                std::this_thread::sleep_for(std::chrono::milliseconds(gap));
            auto start = clock::now();
            ways[side](states[side][runs++ % states[side].size()], items);
            times.push_back(std::chrono::duration<double>(clock::now() - start).count());
        }
        times.erase(times.begin()); // The first run still shows the other side's caches and pauses.
        return median(times);
    };
    time_for(1, 40, 0); // The kernel can take this long to move a new thread to an idle CPU.
    std::vector<double> ratios(gap_ms ? 1 : 7);
    for (double &ratio : ratios) {
        ratio = time_for(0, 2, gap_ms);
        ratio /= time_for(1, 3, gap_ms);
    }
    return median(ratios);
}

// Does that in a process of its own, so that no other way's threads are still spinning.
double speedup_alone(const way &code, size_t items, int gap_ms)
{
    int ends[2];
    double speedup = NAN;
    if (pipe(ends) != 0)
        abort();
    if (fork() == 0) {
        speedup = speedup_of(code, items, gap_ms);
        _exit(write(ends[1], &speedup, sizeof speedup) < 0);
    }
    close(ends[1]);
    if (read(ends[0], &speedup, sizeof speedup) != sizeof speedup)
        abort();
    close(ends[0]);
    wait(nullptr);
    return speedup;
}

// Returns each way's speed-up, as a median over rounds that hold them all.
std::vector<double> speedups(const std::vector<way> &ways, size_t items, int gap_ms, int rounds)
{
    std::vector<std::vector<double>> ratios(ways.size());
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < ways.size(); i++)
            ratios[i].push_back(speedup_alone(ways[i], items, gap_ms));
    std::vector<double> medians(ways.size());
    std::transform(ratios.begin(), ratios.end(), medians.begin(), median);
    return medians;
}

// Halves the size until the advised code no longer gains 5%, and interpolates.
double break_even(int gap_ms)
{
    const double level = 1.05;
    double above = NAN;
    size_t items = ITEMS;
    while (items < 64 * ITEMS && speedups({advised}, items, gap_ms, 3)[0] < 1.2)
        items *= 4;
    for (; items >= 2; items /= 2) {
        double here = speedups({advised}, items, gap_ms, 3)[0];
        if (here < level && !std::isnan(above))
            return static_cast<double>(items) * std::pow(2, (level - here) / (above - here));
        above = here < level ? NAN : here;
    }
    return 2;
}

} // namespace

int main()
{
    std::vector<way> hand = {by_hand(omp_sched_static, 0), by_hand(omp_sched_guided, 1)};
    for (int chunk = 1; chunk < std::max<int>(ITEMS / 2, 2); chunk *= 4)
        for (omp_sched_t kind : {omp_sched_static, omp_sched_dynamic})
            hand.push_back(by_hand(kind, chunk));
    std::vector<double> rough = speedups(hand, ITEMS, 0, 1);
    const way &best =
        hand[static_cast<size_t>(std::max_element(rough.begin(), rough.end()) - rough.begin())];
    std::vector<double> fine = speedups({advised, best}, ITEMS, 0, 15);
    printf("%.2f %.2f %.0f %.0f\n", fine[0], fine[1], break_even(0), break_even(10));
}
