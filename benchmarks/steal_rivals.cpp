// Calls libsteal, and oneTBB's parallel_for with each of its partitioners, as a program would.
#include "benchmarks/steal_rivals.h"

#include <cerrno>
#include <memory>
#include <system_error>

#include <oneapi/tbb/parallel_for.h>

#include "libsteal/steal.h"

namespace
{

parallel_for start_steal(int threads)
{
    steal_pool *pool = steal_create(threads);
    if (!pool)
        throw std::system_error(errno, std::generic_category(), "steal_create");
    return [pool](size_t items, range_function run, void *context) {
        steal_for(pool, items, 0, run, context);
    };
}

// oneTBB's default arena has a worker for each CPU, which is the number that is asked for. The
// partitioner lives as long as the pool, because the affinity_partitioner learns from earlier runs.
template <typename Partitioner> parallel_for start_tbb(int /* threads */)
{
    auto partitioner = std::make_shared<Partitioner>();
    return [partitioner](size_t items, range_function run, void *context) {
        using range = tbb::blocked_range<size_t>;
        tbb::parallel_for(
            range(0, items), [=](const range &part) { run(context, part.begin(), part.end(), 0); },
            *partitioner);
    };
}

} // namespace

std::vector<rival> all_rivals()
{
    return {{"libsteal", false, start_steal},
            {"tbb auto", true, start_tbb<tbb::auto_partitioner>},
            {"tbb static", true, start_tbb<tbb::static_partitioner>},
            {"tbb affinity", true, start_tbb<tbb::affinity_partitioner>},
            {"tbb simple", true, start_tbb<tbb::simple_partitioner>}};
}
