// Times libsteal beside sequential code and other pools on many shapes of work, with no harness, no
// pinning, and each pool's default settings. `steal_shapes --help` lists the options.
//
// Each sample is a new process, so that no pool spins during another's turn, and a lucky placement
// of threads lasts for only one sample. A round takes one sample of every pool on a shape, in
// shuffled order. Every shape has its first round before any has its second, so that each meets the
// machine in several states.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <thread>

#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <pthread.h>
#include <regex.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "benchmarks/steal_report.h"
#include "support/clock.h"

namespace
{

constexpr const char *HELP = R"(Usage: steal_shapes [OPTION]...
Times libsteal beside sequential code and its rivals. By default, that takes about two minutes.

  --shapes REGEX   Time only the shapes whose names match this extended regular expression.
  --rivals REGEX   Time only the rivals whose names match. With 'none', no rival runs.
  --rounds N       Number of samples of each pool on each shape (default 5).
  --span MS        Time that a sample lasts, after half as long to warm up (default 20).
                   With 0, a sample is one step.
  --scale FACTOR   Multiply the work of every shape by this, from 0.1 to 10 (default 1).
  --no-programs    Give libsteal the option starts_no_programs.
  --each-pool      Print the figures of every pool, and not only those of the best.
  --list           List the shapes and the pools.
)";

struct settings {
    const char *shapes = "^", *rivals = "^";
    int rounds = 5;
    double span_ms = 20, scale = 1;
    bool each_pool = false, list = false;
    double spins_per_ns = 0; // This is measured once, so that every sample has the same work.
};

std::vector<shape> all_shapes()
{
    std::vector<shape> shapes = ordinary_shapes();
    for (const shape &shape : synthetic_shapes())
        shapes.push_back(shape);
    return shapes;
}

std::vector<size_t> allowed_cpus()
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) != 0)
        err(1, "cannot tell which CPUs may be used");
    std::vector<size_t> cpus;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &set))
            cpus.push_back(cpu);
    return cpus;
}

// ---- The process of one sample ----

// The pool's first step is checked, and so is one after the timed ones, because a pool may run a
// loop differently once it knows it. Each starts from fresh data, where a lost item shows.
struct checked_sample {
    sample times;
    double first_answer, last_answer;
};

// Starts a process that keeps a CPU busy, and that cannot outlive this one.
pid_t start_busy_process()
{
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        err(1, "cannot start a busy process");
    if (child > 0)
        return child;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
        spin(1, INT64_MAX);
    _exit(1);
}

// Calls `step` for about `span_ns`, and at least once.
template <typename Step> sample time_steps(environment &env, double span_ns, Step step)
{
    env.untimed_ns = 0;
    int64_t cpu_start = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t caller_start = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t start = now_ns();
    double steps = 0, wall_ns;
    do {
        step();
        steps++;
        wall_ns = static_cast<double>(now_ns() - start);
    } while (wall_ns < span_ns);
    auto caller_ns = static_cast<double>(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - caller_start);
    auto cpu_ns = static_cast<double>(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);
    return {(wall_ns - static_cast<double>(env.untimed_ns)) / steps, caller_ns / steps,
            cpu_ns / wall_ns, NAN, NAN};
}

checked_sample take_sample(const shape &shape, const pool &pool, const settings &settings)
{
    // Beside a busy process, the rare stalls are what matters, so a sample is longer.
    const double span_ns = settings.span_ms * 1e6 * (shape.beside_busy_process ? 6 : 1);
    const unsigned hang_timeout_s = 60;
    alarm(hang_timeout_s + static_cast<unsigned>(2 * span_ns / 1e9));
    pid_t busy = shape.beside_busy_process ? start_busy_process() : 0;

    int workers = shape.workers ? shape.workers : static_cast<int>(allowed_cpus().size());
    environment env = {settings.scale, settings.spins_per_ns, workers};
    std::unique_ptr<program> program = shape.make(env);
    checked_sample result;
    result.times = time_steps(env, 0, [&] {
        // By default, libsteal counts the CPUs itself, and that is part of its first call.
        env.loop = pool.start(pool.role == role::libsteal ? shape.workers : workers);
        program->step();
    });
    result.first_answer = program->answer();
    if (shape.kind != kind::first_call) {
        time_steps(env, span_ns / 2, [&] { program->step(); });
        result.times = time_steps(env, span_ns, [&] { program->step(); });
    }
    if (busy) {
        kill(busy, SIGKILL);
        waitpid(busy, nullptr, 0);
    }
    program = shape.make(env);
    program->step();
    result.last_answer = program->answer();
    return result;
}

// Takes the sample that the arguments of `run_sample` describe, and writes it to standard output.
[[noreturn]] void serve_sample(char **arguments)
{
    settings settings;
    const shape shape = all_shapes().at(strtoul(arguments[0], nullptr, 10));
    const pool &pool = all_pools().at(strtoul(arguments[1], nullptr, 10));
    settings.span_ms = strtod(arguments[2], nullptr);
    settings.scale = strtod(arguments[3], nullptr);
    settings.spins_per_ns = strtod(arguments[4], nullptr);
    if (pool.preload && !dlopen(pool.preload, RTLD_LAZY | RTLD_NOLOAD))
        errx(1, "%s was not loaded", pool.preload);
    checked_sample result = take_sample(shape, pool, settings);
    // The pool is still running, so the process ends without its destructors.
    _exit(write(STDOUT_FILENO, &result, sizeof result) != sizeof result);
}

// ---- The machine ----

double measure_spins_per_ns()
{
    constexpr int64_t SPINS = 1000000;
    int64_t fastest_ns = INT64_MAX;
    for (int i = 0; i < 50; i++) {
        int64_t start = now_ns();
        spin(1, SPINS);
        fastest_ns = std::min(fastest_ns, now_ns() - start);
    }
    return static_cast<double>(SPINS) / static_cast<double>(fastest_ns);
}

// Returns the time that a cache line takes from the first CPU to the second and back, in the median
// of a few batches. Returns NAN if there is only one CPU, or if a thread was kept off its CPU.
double measure_round_trip_ns()
{
    constexpr int BATCHES = 9, TRIPS = 32;
    const std::vector<size_t> cpus = allowed_cpus();
    if (cpus.size() < 2)
        return NAN;
    // The two sides write the numbers in turn. Nothing else is handed over, so the order is
    // relaxed.
    struct alignas(128) {
        std::atomic<int> number{0};
    } line;
    const int64_t deadline = now_ns() + 10000000;
    std::vector<double> times[2];
    pthread_barrier_t moved;
    pthread_barrier_init(&moved, nullptr, 2);
    auto play = [&](int side) {
        cpu_set_t set;
        CPU_ZERO(&set);
        CPU_SET(cpus[static_cast<size_t>(side)], &set);
        bool is_pinned = sched_setaffinity(0, sizeof set, &set) == 0;
        // Neither side spins until both have moved, or one could be stuck behind the other.
        pthread_barrier_wait(&moved);
        if (!is_pinned)
            return;
        for (int batch = 0, awaited = side; batch < BATCHES; batch++) {
            int64_t start = now_ns();
            for (int trip = 0; trip < TRIPS; trip++, awaited += 2) {
                for (int spins = 1; line.number.load(std::memory_order_relaxed) != awaited; spins++)
                    if (spins % 4096 == 0 && now_ns() > deadline)
                        return;
                line.number.store(awaited + 1, std::memory_order_relaxed);
            }
            times[side].push_back(static_cast<double>(now_ns() - start) / TRIPS);
        }
    };
    // Both sides are new threads, since the samples would inherit this thread's pinning.
    std::thread first(play, 0), second(play, 1);
    first.join();
    second.join();
    pthread_barrier_destroy(&moved);
    return times[0].size() == BATCHES ? median(times[0]) : NAN;
}

// Keeps the user's settings of OpenMP from the samples.
void clear_openmp_variables()
{
    std::vector<std::string> names;
    for (char **entry = environ; *entry; entry++)
        for (const char *prefix : {"OMP_", "GOMP_", "KMP_"})
            if (strncmp(*entry, prefix, strlen(prefix)) == 0)
                names.emplace_back(*entry, strcspn(*entry, "="));
    for (const std::string &name : names)
        unsetenv(name.c_str());
}

// ---- The rounds ----

// Runs this program again to take one sample. `shape` is an element of `shapes`.
checked_sample run_sample(const std::vector<shape> &shapes, const shape &shape, const pool &pool,
                          const settings &settings)
{
    char command[1024];
    snprintf(command, sizeof command,
             "LD_PRELOAD=\"$LD_PRELOAD %s\" exec /proc/%d/exe --sample %td %td %a %a %a",
             pool.preload ? pool.preload : "", getpid(), &shape - shapes.data(),
             &pool - all_pools().data(), settings.span_ms, settings.scale, settings.spins_per_ns);
    FILE *child = popen(command, "r");
    if (!child)
        err(1, "cannot start a process");
    checked_sample result;
    bool complete = fread(&result, sizeof result, 1, child) == 1;
    if (pclose(child) != 0 || !complete)
        errx(1, "%s crashed or hung on %s", pool.name, shape.name);
    return result;
}

// Adds a sample to each series of the result, and checks their answers.
void run_round(const std::vector<shape> &shapes, result &result, const settings &settings)
{
    std::vector<size_t> order(result.pools.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::random_device());
    std::vector<checked_sample> samples(order.size());
    // The round trip is measured around every sample, so that all the pools start alike.
    double trip_ns = measure_round_trip_ns();
    for (size_t i : order) {
        samples[i] = run_sample(shapes, *result.shape, *result.pools[i].pool, settings);
        samples[i].times.trip_before_ns = trip_ns;
        samples[i].times.trip_after_ns = trip_ns = measure_round_trip_ns();
        result.pools[i].samples.push_back(samples[i].times);
    }
    // A sum that is shared among workers is rounded differently.
    const double expected = samples[1].first_answer, tolerance = 1e-10 * std::fabs(expected);
    for (size_t i = 0; i < samples.size(); i++)
        for (double answer : {samples[i].first_answer, samples[i].last_answer})
            if (!(std::fabs(answer - expected) <= tolerance))
                errx(1, "%s gave %.17g on %s, where sequential code gave %.17g",
                     result.pools[i].pool->name, answer, result.shape->name, expected);
}

// ---- The command line ----

double read_number(const char *option, const char *text, double least, double most)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        errx(2, "%s needs a number from %g to %g", option, least, most);
    return value;
}

settings read_settings(int argc, char **argv)
{
    const option options[] = {
        {"shapes", required_argument, nullptr, 's'}, {"rivals", required_argument, nullptr, 'r'},
        {"rounds", required_argument, nullptr, 'n'}, {"span", required_argument, nullptr, 't'},
        {"scale", required_argument, nullptr, 'x'},  {"no-programs", no_argument, nullptr, 'p'},
        {"each-pool", no_argument, nullptr, 'e'},    {"list", no_argument, nullptr, 'l'},
        {"help", no_argument, nullptr, 'h'},         {}};
    settings settings;
    for (int letter; (letter = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        switch (letter) {
        case 's':
            settings.shapes = optarg;
            break;
        case 'r':
            settings.rivals = optarg;
            break;
        case 'n':
            settings.rounds = static_cast<int>(read_number("--rounds", optarg, 1, 10000));
            break;
        case 't':
            settings.span_ms = read_number("--span", optarg, 0, 10000);
            break;
        case 'x':
            settings.scale = read_number("--scale", optarg, 0.1, 10);
            break;
        case 'p':
            setenv(STARTS_NO_PROGRAMS, "1", 1);
            break;
        case 'e':
            settings.each_pool = true;
            break;
        case 'l':
            settings.list = true;
            break;
        case 'h':
            fputs(HELP, stdout);
            exit(0);
        default:
            errx(2, "--help lists the options");
        }
    }
    if (optind < argc)
        errx(2, "every argument must be an option; --help lists them");
    return settings;
}

bool matches(const char *option, const char *pattern, const char *name)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        errx(2, "%s needs a valid regular expression", option);
    bool found = regexec(&regex, name, 0, nullptr, 0) == 0;
    regfree(&regex);
    return found;
}

// Returns an empty series for libsteal, for sequential code, and for each rival that is to run.
std::vector<series> choose_pools(const settings &settings)
{
    std::vector<series> chosen;
    for (const pool &pool : all_pools()) {
        bool is_rival = pool.role == role::rival || pool.role == role::outside_rival;
        if (is_rival && !matches("--rivals", settings.rivals, pool.name))
            continue;
        if (pool.preload && !dlopen(pool.preload, RTLD_LAZY))
            warnx("%s is left out, because %s is not installed", pool.name, pool.preload);
        else
            chosen.push_back({&pool});
    }
    if (chosen.size() == 2 && strcmp(settings.rivals, "none") != 0)
        errx(2, "no rival matches --rivals; --list names them");
    return chosen;
}

std::vector<result> choose_shapes(const std::vector<shape> &shapes, const settings &settings)
{
    const std::vector<series> pools = choose_pools(settings);
    const std::vector<series> without_rivals = {pools[0], pools[1]};
    std::vector<result> chosen;
    for (const shape &shape : shapes)
        if (matches("--shapes", settings.shapes, shape.name))
            chosen.push_back({&shape, shape.kind == kind::many_workers ? without_rivals : pools});
    if (chosen.empty())
        errx(2, "no shape matches --shapes; --list names them");
    return chosen;
}

void print_list(const std::vector<shape> &shapes)
{
    puts("Shapes:");
    for (const shape &shape : shapes)
        printf("  %-19s %s%s\n", shape.name, shape.description,
               shape.kind == kind::extreme ? " (extreme)" : "");
    puts("Pools:");
    for (const pool &pool : all_pools())
        printf("  %s\n", pool.name);
}

} // namespace

int main(int argc, char **argv)
{
    if (argc == 7 && strcmp(argv[1], "--sample") == 0)
        serve_sample(argv + 2);
    settings settings = read_settings(argc, argv);
    const std::vector<shape> shapes = all_shapes();
    if (settings.list) {
        print_list(shapes);
        return 0;
    }
    std::vector<result> results = choose_shapes(shapes, settings);
    clear_openmp_variables();
    settings.spins_per_ns = measure_spins_per_ns();
    for (int round = 1; round <= settings.rounds; round++) {
        fprintf(stderr, "Round %d of %d\n", round, settings.rounds);
        for (result &result : results)
            run_round(shapes, result, settings);
    }
    printf("CPUs: %zu. Rounds: %d. Span: %g ms. Scale: %g.\n", allowed_cpus().size(),
           settings.rounds, settings.span_ms, settings.scale);
    print_report(results, settings.each_pool);
}
