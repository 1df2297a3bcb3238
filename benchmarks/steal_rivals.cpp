// Calls libsteal, OpenMP with each schedule, and oneTBB with each partitioner, as a program would.
#include "benchmarks/steal_rivals.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <system_error>

#include <omp.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "libsteal/steal.h"

namespace
{

// A rival that needs a size of block gets 16 blocks for each worker, as a careful user might
// choose.
size_t block_size(size_t items, int workers)
{
    return std::max<size_t>(1, items / (16 * static_cast<size_t>(workers)));
}

parallel_for start_steal(int workers)
{
    steal_options options = {workers};
    options.starts_no_programs = getenv(STARTS_NO_PROGRAMS) != nullptr;
    steal_pool *pool = steal_create_with(&options);
    if (!pool)
        throw std::system_error(errno, std::generic_category(), "steal_create");
    return [pool](size_t items, range_function run, void *context) {
        steal_for(pool, items, 0, run, context);
    };
}

parallel_for start_sequential(int /* workers */)
{
    return [](size_t items, range_function run, void *context) { run(context, 0, items, 0); };
}

// This divides the items as schedule(static) does, but passes each share in one call.
parallel_for start_omp_static(int /* workers */)
{
    return [](size_t items, range_function run, void *context) {
#pragma omp parallel if (items > 1)
        {
            int worker = omp_get_thread_num();
            auto share = static_cast<size_t>(worker);
            auto shares = static_cast<size_t>(omp_get_num_threads());
            run(context, items * share / shares, items * (share + 1) / shares, worker);
        }
    };
}

parallel_for start_omp_dynamic(int workers)
{
    return [workers](size_t items, range_function run, void *context) {
        size_t block = block_size(items, workers);
#pragma omp parallel for schedule(dynamic) if (items > 1)
        for (size_t first = 0; first < items; first += block)
            run(context, first, std::min(first + block, items), omp_get_thread_num());
    };
}

parallel_for start_omp_guided(int workers)
{
    return [workers](size_t items, range_function run, void *context) {
        size_t block = block_size(items, workers);
#pragma omp parallel for schedule(guided) if (items > 1)
        for (size_t first = 0; first < items; first += block)
            run(context, first, std::min(first + block, items), omp_get_thread_num());
    };
}

template <typename Partitioner>
void tbb_for(size_t items, size_t grain, range_function run, void *context,
             Partitioner &&partitioner)
{
    using range = tbb::blocked_range<size_t>;
    auto run_part = [=](const range &part) {
        run(context, part.begin(), part.end(), tbb::this_task_arena::current_thread_index());
    };
    tbb::parallel_for(range(0, items, grain), run_part, partitioner);
}

template <typename Partitioner> parallel_for start_tbb(int /* workers */)
{
    return [](size_t items, range_function run, void *context) {
        tbb_for(items, 1, run, context, Partitioner());
    };
}

// This partitioner splits all the way down to the grain, so it needs one.
parallel_for start_tbb_simple(int workers)
{
    return [workers](size_t items, range_function run, void *context) {
        tbb_for(items, block_size(items, workers), run, context, tbb::simple_partitioner());
    };
}

// This partitioner learns from a loop's earlier runs, so each loop keeps its own.
parallel_for start_tbb_affinity(int /* workers */)
{
    return [](size_t items, range_function run, void *context) {
        thread_local std::map<range_function, tbb::affinity_partitioner> partitioners;
        tbb_for(items, 1, run, context, partitioners[run]);
    };
}

std::vector<pool> &pool_list()
{
    // LLVM's runtime also answers the calls that GCC generates, but the reverse is not so.
    const char *llvm = "libomp.so.5";
    static std::vector<pool> pools = {
        {"libsteal", role::libsteal, start_steal},
        {"seq", role::sequential, start_sequential},
#ifndef __clang__
        {"gomp-static", role::rival, start_omp_static},
        {"gomp-dynamic", role::rival, start_omp_dynamic},
        {"gomp-guided", role::rival, start_omp_guided},
#endif
        {"llvm-static", role::rival, start_omp_static, llvm},
        {"llvm-dynamic", role::rival, start_omp_dynamic, llvm},
        {"llvm-guided", role::rival, start_omp_guided, llvm},
        {"tbb-auto", role::rival, start_tbb<tbb::auto_partitioner>},
        {"tbb-static", role::rival, start_tbb<tbb::static_partitioner>},
        {"tbb-simple", role::rival, start_tbb_simple},
        {"tbb-affinity", role::rival, start_tbb_affinity},
    };
    return pools;
}

} // namespace

const std::vector<pool> &all_pools()
{
    return pool_list();
}

bool add_pool(const pool &rival)
{
    pool_list().push_back(rival);
    return true;
}
