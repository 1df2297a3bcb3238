// Times libsteal beside other pools on six shapes of work, with no harness and no pinning. Its one
// optional argument names a shape.
//
// The pools take turns, in several rounds. Each turn is a new process, so that no pool spins during
// another's turn, and a lucky placement of threads lasts for only one round. A ratio is taken
// within each round, and the tables give the median and the range over the rounds.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "benchmarks/steal_rivals.h"
#include "support/clock.h"

namespace
{

constexpr int ROUNDS = 7;
constexpr int64_t MS = 1000000;

// What the items of one run do. Those from `heavy_first` up to `heavy_end` each take `steps` steps
// of arithmetic, and the others take none.
struct work {
    size_t heavy_first, heavy_end;
    int64_t steps;
    uint32_t *output;
};

// Each step waits for the one before. A count of steps, unlike a time, stands still while its
// thread is off the CPU.
void compute(int64_t steps)
{
    for (uint64_t value = 1; steps > 0; steps--) {
        value = value * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

void compute_items(void *context, size_t first, size_t end, int /* worker */)
{
    const work &job = *static_cast<const work *>(context);
    for (size_t item = first; item < end; item++) {
        __asm__ volatile("");
        if (item >= job.heavy_first && item < job.heavy_end)
            compute(job.steps);
    }
}

void hash_items(void *context, size_t first, size_t end, int /* worker */)
{
    uint32_t *output = static_cast<const work *>(context)->output;
    for (size_t item = first; item < end; item++) {
        uint64_t value = item;
        for (int i = 0; i < 4; i++)
            value = (value ^ value >> 29) * 6364136223846793005U;
        output[item] = static_cast<uint32_t>(value >> 32);
    }
}

struct shape {
    const char *name, *description;
    double target; // The most that libsteal should take, of the reference's time.
    size_t items;
    size_t heavy_items = 0; // So many neighbours, at a random place, each take `heavy_ns`.
    int64_t heavy_ns = 0;
    range_function run = compute_items;
    int runs_per_sample = 1; // Runs that are too short for the clock are timed together.
    useconds_t gap_us = 0;   // The idle time before each run.
    bool alternates = false; // Whether an untimed run with no heavy item precedes each timed one.
    // Beside a busy process, the rare stalls are what matters. So a turn is longer, and yields the
    // mean of its samples instead of their median.
    bool beside_busy_process = false;
};

std::vector<shape> all_shapes()
{
    shape hot = {"hot", "27 trivial items, hot", 0.7, 27};
    hot.runs_per_sample = 100;
    shape idle = {"idle", "4 trivial items after 1 ms idle", 0.5, 4};
    idle.gap_us = 1000;
    shape cluster = {"cluster", "1,000 items, with 90 of 10 µs together at any place", 1.1, 1000};
    cluster.heavy_items = 90;
    cluster.heavy_ns = 10000;
    shape turns = {"turns", "6 items of 250 µs after 1 ms idle, in turn with empty runs", 1.1, 6};
    turns.heavy_items = 6;
    turns.heavy_ns = 250000;
    turns.gap_us = 1000;
    turns.alternates = true;
    shape tiny = {"tiny", "4 million items of a few nanoseconds", 1.05, 4000000};
    tiny.run = hash_items;
    shape busy = {"busy", "27 items of 10 µs beside a busy process, sustained", 1.1, 27};
    busy.heavy_items = 27;
    busy.heavy_ns = 10000;
    busy.beside_busy_process = true;
    return {hot, idle, cluster, turns, tiny, busy};
}

struct machine {
    int cpus;
    double steps_per_ns;
};

machine measure_machine()
{
    constexpr int64_t STEPS = 1000000;
    int64_t fastest_ns = INT64_MAX;
    for (int i = 0; i < 50; i++) {
        int64_t start = now_ns();
        compute(STEPS);
        fastest_ns = std::min(fastest_ns, now_ns() - start);
    }
    cpu_set_t cpus;
    return {sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1,
            static_cast<double>(STEPS) / static_cast<double>(fastest_ns)};
}

[[noreturn]] void fail(const char *subject, const char *problem)
{
    fprintf(stderr, "steal_shapes: %s %s\n", subject, problem);
    _exit(1);
}

double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

// Returns whether the pool passes on as many items as it should, and ranges that fit together.
bool covers_items(const parallel_for &pool, size_t items)
{
    std::atomic<size_t> squares{0};
    pool(
        items,
        [](void *sum, size_t first, size_t end, int) {
            *static_cast<std::atomic<size_t> *>(sum) += end * end - first * first;
        },
        &squares);
    return squares == items * items;
}

// Runs the shape for about `duration_ns`, and at least once. Returns each sample's time for a run.
std::vector<double> take_samples(const parallel_for &pool, const shape &shape, work job,
                                 int64_t duration_ns, unsigned seed)
{
    std::minstd_rand random(seed);
    std::vector<double> samples;
    for (int64_t end = now_ns() + duration_ns; samples.empty() || now_ns() < end;) {
        if (shape.alternates) {
            usleep(shape.gap_us);
            job.heavy_end = 0;
            pool(shape.items, shape.run, &job);
        }
        if (shape.gap_us)
            usleep(shape.gap_us);
        job.heavy_first = random() % (shape.items - shape.heavy_items + 1);
        job.heavy_end = job.heavy_first + shape.heavy_items;
        int64_t start = now_ns();
        for (int i = 0; i < shape.runs_per_sample; i++)
            pool(shape.items, shape.run, &job);
        samples.push_back(static_cast<double>(now_ns() - start) / shape.runs_per_sample);
    }
    return samples;
}

struct turn {
    double run_ns;
    double busy_cpus; // CPU time over wall time, which shows a pool that spins through the gaps.
};

// Warms a new pool up and times it. In one round, every pool meets the heavy items at the same
// places.
turn time_pool(const rival &rival, const shape &shape, const machine &machine, unsigned round)
{
    std::vector<uint32_t> output(shape.items);
    work job = {0, 0, std::llround(static_cast<double>(shape.heavy_ns) * machine.steps_per_ns),
                output.data()};
    parallel_for pool = rival.start(machine.cpus);
    take_samples(pool, shape, job, 20 * MS, ROUNDS + 1);

    int64_t start = now_ns(), cpu_start = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    std::vector<double> samples =
        take_samples(pool, shape, job, shape.beside_busy_process ? 150 * MS : 45 * MS, round + 1);
    double cpu_ns = static_cast<double>(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);
    double busy_cpus = cpu_ns / static_cast<double>(now_ns() - start);
    if (!covers_items(pool, shape.items))
        fail(rival.name, "lost or repeated some items");
    double mean =
        std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
    return {shape.beside_busy_process ? mean : median(samples), busy_cpus};
}

// Forks a child that cannot outlive this process.
pid_t fork_child()
{
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        fail("a process", "could not be started");
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(1);
    return child;
}

turn take_turn(const rival &rival, const shape &shape, const machine &machine, unsigned round)
{
    int ends[2];
    if (pipe(ends) != 0)
        fail("a pipe", "could not be made");
    turn result;
    pid_t child = fork_child();
    if (child == 0) {
        result = time_pool(rival, shape, machine, round);
        _exit(write(ends[1], &result, sizeof result) != sizeof result);
    }
    close(ends[1]);
    if (read(ends[0], &result, sizeof result) != sizeof result)
        fail(rival.name, "gave no result");
    close(ends[0]);
    waitpid(child, nullptr, 0);
    return result;
}

// One pool's results on one shape, with a value for each round.
struct series {
    const rival *pool;
    std::vector<double> run_ns, busy_cpus;
    std::vector<double> ratios; // libsteal's time over this pool's.
};

std::vector<series> measure(const std::vector<rival> &rivals, const shape &shape,
                            const machine &machine)
{
    pid_t busy = shape.beside_busy_process ? fork_child() : -1;
    if (busy == 0)
        for (;;)
            compute(INT64_MAX);
    std::vector<series> all(rivals.size());
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < rivals.size(); i++) {
            size_t next = (i + round) % rivals.size(); // Each round starts with another pool.
            turn result = take_turn(rivals[next], shape, machine, round);
            all[next].pool = &rivals[next];
            all[next].run_ns.push_back(result.run_ns);
            all[next].busy_cpus.push_back(result.busy_cpus);
        }
        for (series &each : all)
            each.ratios.push_back(all[0].run_ns[round] / each.run_ns[round]);
    }
    if (busy > 0) {
        kill(busy, SIGKILL);
        waitpid(busy, nullptr, 0);
    }
    return all;
}

void print_ratio(const series &series)
{
    auto [least, most] = std::minmax_element(series.ratios.begin(), series.ratios.end());
    printf("%5.2f (%.2f to %.2f)", median(series.ratios), *least, *most);
}

void print_shape(const shape &shape, const std::vector<series> &all)
{
    printf("%s: %s\n  pool                 µs a run  CPUs busy  libsteal's time over it\n",
           shape.name, shape.description);
    for (const series &each : all) {
        printf("  %-18s %10.2f %10.2f  ", each.pool->name, median(each.run_ns) / 1000,
               median(each.busy_cpus));
        print_ratio(each);
        puts("");
    }
    puts("");
    fflush(stdout);
}

// Returns the reference against which libsteal does worst.
series best_reference(const std::vector<series> &all)
{
    auto rank = [](const series &each) {
        return each.pool->is_reference ? median(each.ratios) : 0;
    };
    return *std::max_element(all.begin(), all.end(),
                             [&](const series &a, const series &b) { return rank(a) < rank(b); });
}

} // namespace

int main(int argc, char **argv)
{
    std::vector<shape> shapes;
    for (const shape &shape : all_shapes())
        if (argc == 1 || (argc == 2 && strcmp(argv[1], shape.name) == 0))
            shapes.push_back(shape);
    if (shapes.empty()) {
        fputs("Usage: steal_shapes [SHAPE], where SHAPE is one of these:\n", stderr);
        for (const shape &shape : all_shapes())
            fprintf(stderr, "  %-8s %s\n", shape.name, shape.description);
        return 2;
    }

    const std::vector<rival> rivals = all_rivals();
    const machine machine = measure_machine();
    printf("Each pool has %d workers. Figures are medians of %d rounds, with their range.\n\n",
           machine.cpus, ROUNDS);
    std::vector<series> best;
    for (const shape &shape : shapes) {
        std::vector<series> all = measure(rivals, shape, machine);
        print_shape(shape, all);
        best.push_back(best_reference(all));
    }
    puts("shape    oneTBB's best  target         libsteal's time over it");
    for (size_t i = 0; i < shapes.size(); i++) {
        printf("%-8s %-14s %6.2f %-7s ", shapes[i].name, best[i].pool->name, shapes[i].target,
               median(best[i].ratios) <= shapes[i].target ? "met" : "missed");
        print_ratio(best[i]);
        puts("");
    }
}
