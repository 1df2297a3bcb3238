// A ratio is libsteal's time over another pool's in the same round, and the report gives the median
// of those ratios over the rounds.
#include "benchmarks/steal_report.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <utility>

namespace
{

// On a virtual machine, the round trip between two CPUs can flip between two states, such as 100
// and 480 ns. Whether a short loop gains from threads flips with it. This divides the states.
constexpr double SLOW_TRIP_NS = 250;

enum class trip { any, fast, slow };

// A sample during which the round trip changed, or was not measured, is neither fast nor slow.
bool is_in_state(const sample &sample, trip state)
{
    if (state == trip::fast)
        return sample.trip_before_ns < SLOW_TRIP_NS && sample.trip_after_ns < SLOW_TRIP_NS;
    if (state == trip::slow)
        return sample.trip_before_ns >= SLOW_TRIP_NS && sample.trip_after_ns >= SLOW_TRIP_NS;
    return true;
}

double median_of(const series &series, double sample::*field)
{
    std::vector<double> values;
    for (const sample &sample : series.samples)
        values.push_back(sample.*field);
    return median(values);
}

double step_us(const series &series)
{
    return median_of(series, &sample::step_ns) / 1000;
}

// Returns the ratio to `other` in each round in which libsteal ran in that state.
std::vector<double> ratios(const result &result, const series &other, trip state = trip::any)
{
    std::vector<double> values;
    for (size_t round = 0; round < other.samples.size(); round++) {
        const sample &own = result.pools[0].samples[round];
        if (is_in_state(own, state))
            values.push_back(own.step_ns / other.samples[round].step_ns);
    }
    return values;
}

// Returns the rival with the least median time, or null if there is none.
const series *best_rival(const result &result, bool with_outside_rivals)
{
    const series *best = nullptr;
    for (const series &each : result.pools) {
        bool counts = each.pool->role == role::rival ||
                      (each.pool->role == role::outside_rival && with_outside_rivals);
        if (counts && (!best || step_us(each) < step_us(*best)))
            best = &each;
    }
    return best;
}

void print_ratio_with_range(const std::vector<double> &values)
{
    auto [least, most] = std::minmax_element(values.begin(), values.end());
    printf(" %6.2f (%5.2f to %5.2f)", median(values), *least, *most);
}

void print_round_trip(const result &result)
{
    double least = NAN, most = NAN;
    for (const sample &sample : result.pools[0].samples) {
        for (double trip_ns : {sample.trip_before_ns, sample.trip_after_ns}) {
            least = std::fmin(least, trip_ns);
            most = std::fmax(most, trip_ns);
        }
    }
    if (std::isnan(least))
        printf(" %12s", "unknown");
    else
        printf(" %4.0f to %4.0f", least, most);
}

void print_shape(const result &result)
{
    const series &sequential = result.pools[1];
    printf("%-18s %9.2f %9.2f %6.2f", result.shape->name, step_us(sequential),
           step_us(result.pools[0]), median(ratios(result, sequential)));
    for (trip state : {trip::fast, trip::slow}) {
        std::vector<double> values = ratios(result, sequential, state);
        if (values.empty())
            printf(" %11s", "-");
        else
            printf(" %6.2f (%2zu)", median(values), values.size());
    }
    print_round_trip(result);
    if (const series *best = best_rival(result, true)) {
        printf("  %-14s", best->pool->name);
        print_ratio_with_range(ratios(result, *best));
    }
    puts("");
}

void print_pools(const result &result)
{
    for (const series &each : result.pools) {
        printf("  %-16s %9.2f µs, %5.2f CPUs busy, ratio", each.pool->name, step_us(each),
               median_of(each, &sample::busy_cpus));
        print_ratio_with_range(ratios(result, each));
        puts("");
    }
}

void print_caller_time(const result &result)
{
    printf("%-18s the caller's CPU time is %.1f µs a loop, and %.1f µs in sequential code\n",
           result.shape->name, median_of(result.pools[0], &sample::caller_cpu_ns) / 1000,
           median_of(result.pools[1], &sample::caller_cpu_ns) / 1000);
}

// Gathers one ratio from each of several shapes.
struct figure {
    int shapes = 0;
    double sum_of_logs = 0, worst = 0;
    const char *worst_shape = "";

    void add(const result &result, const series *other, trip state = trip::any)
    {
        std::vector<double> values = other ? ratios(result, *other, state) : std::vector<double>();
        if (values.empty())
            return;
        double ratio = median(values);
        shapes++;
        sum_of_logs += std::log(ratio);
        if (ratio > worst) {
            worst = ratio;
            worst_shape = result.shape->name;
        }
    }

    void print(const char *title) const
    {
        if (shapes == 0)
            printf("%-42s %6d\n", title, shapes);
        else
            printf("%-42s %6d %15.2f %6.2f  %s\n", title, shapes, std::exp(sum_of_logs / shapes),
                   worst, worst_shape);
    }
};

void print_summary(const std::vector<result> &results)
{
    figure sequential, fast, slow, rivals, all_rivals, extreme;
    bool has_outside_rivals = false;
    for (const result &each : results) {
        const kind kind = each.shape->kind;
        if (kind == kind::ordinary || kind == kind::long_serial) {
            sequential.add(each, &each.pools[1]);
            fast.add(each, &each.pools[1], trip::fast);
            slow.add(each, &each.pools[1], trip::slow);
        }
        if (kind == kind::ordinary || kind == kind::first_call) {
            rivals.add(each, best_rival(each, false));
            all_rivals.add(each, best_rival(each, true));
        }
        if (kind == kind::extreme)
            extreme.add(each, best_rival(each, false));
        for (const series &series : each.pools)
            has_outside_rivals |= series.pool->role == role::outside_rival;
    }
    puts(
        "\nThe ratios to sequential code leave out the first calls. Those to the rivals leave out\n"
        "the shapes with 0.5 ms or more of serial code, through which a rival spins. The extreme\n"
        "shapes, which --list marks, count only in their own line.\n");
    printf("%-42s %6s %15s %6s\n", "libsteal's time over", "shapes", "geometric mean", "worst");
    sequential.print("sequential code");
    fast.print("  while the round trip is fast");
    slow.print("  while the round trip is slow");
    rivals.print("the best of OpenMP and oneTBB");
    extreme.print("  on the extreme shapes");
    if (has_outside_rivals)
        all_rivals.print("the best of all the rivals");
    for (const result &each : results)
        if (strcmp(each.shape->name, QUOTED_FIRST_CALL) == 0)
            printf(
                "\nThe first call, with %.2f ms of work, takes %.2f of sequential code's time.\n",
                step_us(each.pools[1]) / 1000, median(ratios(each, each.pools[1])));
}

} // namespace

double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

void print_report(const std::vector<result> &results, bool each_pool)
{
    printf(
        "Times are µs a step, and ratios are libsteal's time over another's. Both are medians\n"
        "over the rounds. The ratio to seq is also given for the rounds in which the round trip\n"
        "between two CPUs was fast (under %.0f ns) or slow, with the number of those rounds.\n\n",
        SLOW_TRIP_NS);
    printf("%-18s %9s %9s %6s %11s %11s %12s  %-14s %6s (range)\n", "shape", "seq", "libsteal",
           "/ seq", "fast trip", "slow trip", "trip, ns", "best rival", "/ best");
    for (const result &each : results) {
        print_shape(each);
        if (each_pool)
            print_pools(each);
    }
    const char *gap = "\n";
    for (const result &each : results) {
        if (each.shape->kind == kind::many_workers) {
            fputs(std::exchange(gap, ""), stdout);
            print_caller_time(each);
        }
    }
    print_summary(results);
}
