// Prints what steal_shapes.cpp has measured.
#ifndef BENCHMARKS_STEAL_REPORT_H
#define BENCHMARKS_STEAL_REPORT_H

#include <vector>

#include "benchmarks/steal_programs.h"

// What one process measured. The times are means over its steps.
struct sample {
    double step_ns, caller_cpu_ns;
    double busy_cpus; // CPU time over wall time, which shows a pool that spins through the pauses.
    // The round trip between two CPUs just before and after the process, or NAN if it is unknown.
    double trip_before_ns, trip_after_ns;
};

// One pool's samples on one shape, with one for each round.
struct series {
    const struct pool *pool;
    std::vector<sample> samples = {};
};

struct result {
    const struct shape *shape;
    std::vector<series> pools; // libsteal is first, and sequential code second.
};

// Prints a line for each shape, and then the summary. `each_pool` adds a line for each pool.
void print_report(const std::vector<result> &results, bool each_pool);

// There must be at least one value.
double median(std::vector<double> values);

#endif
