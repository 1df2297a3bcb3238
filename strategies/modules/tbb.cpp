// The hooks of the strategy `tbb`, which runs a job with oneTBB's parallel_for. --schedule=static
// selects the static_partitioner, and --schedule=dynamic oneTBB's default, the auto_partitioner.
// --chunk is the grain size of the blocked_range.
//
// A worker's number is its slot in the arena. A thread may get another slot each time that it
// enters the arena, so it is pinned whenever it enters, unless it is already on that slot's CPU.
#include <cerrno>
#include <chrono>
#include <memory>
#include <optional>
#include <thread>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include "strategies/handover.h"
#include "strategies/strategy.h"

namespace
{

class pinner : public tbb::task_scheduler_observer
{
  public:
    pinner(const strategy_setup *setup, tbb::task_arena &arena)
        : task_scheduler_observer(arena), setup(setup)
    {
        handover_give(this);
        observe(true);
    }

    ~pinner() override
    {
        observe(false);
        handover_take(&setup);
    }

    void on_scheduler_entry(bool is_worker) override
    {
        constexpr int UNKNOWN = -2, ANYWHERE = -1;
        static thread_local int pinned_to = UNKNOWN;
        if (!is_worker)
            return;
        handover_take(this);
        int worker = tbb::this_task_arena::current_thread_index();
        int cpu = setup->cpus ? setup->cpus[worker % setup->cpu_count] : ANYWHERE;
        if (cpu != pinned_to)
            setup->pin(setup, worker);
        pinned_to = cpu;
        handover_give(&setup);
    }

  private:
    const strategy_setup *setup;
};

// This sets oneTBB up as the code that `bench advise` prints does: it always has an arena of its
// own, and it changes the limit on the whole process's threads only to raise it above the CPUs.
struct team {
    const strategy_setup *setup;
    tbb::global_control stack;
    std::optional<tbb::global_control> limit;
    tbb::task_arena arena;
    std::optional<pinner> pinning;
    char started = 0, finished = 0; // Only their addresses are used, as tokens for handover.h.

    explicit team(const strategy_setup *setup)
        : setup(setup), stack(tbb::global_control::thread_stack_size,
                              std::max<size_t>(setup->stack_size, 1 << 20)),
          arena(setup->workers)
    {
        if (setup->workers > tbb::info::default_concurrency())
            limit.emplace(tbb::global_control::max_allowed_parallelism,
                          static_cast<size_t>(setup->workers));
        pinning.emplace(setup, arena); // This starts the arena, so it comes after the limit.
    }

    template <typename Body>
    void for_each(size_t count, size_t grain, bool static_schedule, const Body &body)
    {
        const tbb::blocked_range<size_t> all(0, count, grain);
        arena.execute([&] {
            auto run_range = [&](const tbb::blocked_range<size_t> &range) {
                body(range.begin(), range.end(), tbb::this_task_arena::current_thread_index());
            };
            if (static_schedule)
                tbb::parallel_for(all, run_range, tbb::static_partitioner());
            else
                tbb::parallel_for(all, run_range, tbb::auto_partitioner());
        });
    }

    // Makes oneTBB create all its threads now, so that any failure to create one shows in `open`.
    // oneTBB creates threads only when there is work for them, so each task here waits a while for
    // the others to start.
    void start_threads()
    {
        std::atomic<int> arrived{0};
        auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
        for_each(static_cast<size_t>(setup->workers), 1, true, [&](size_t first, size_t end, int) {
            arrived += static_cast<int>(end - first);
            while (arrived < setup->workers && std::chrono::steady_clock::now() < deadline)
                std::this_thread::yield();
        });
    }
};

// Calls `action`, and turns any exception into an errno value, because the harness is written in C.
template <typename Action> int errno_of(const Action &action)
{
    try {
        action();
        return 0;
    } catch (const std::bad_alloc &) {
        return ENOMEM;
    } catch (const std::exception &) {
        return EAGAIN;
    }
}

int tbb_open(strategy_setup *setup, void **state)
{
    return errno_of([&] {
        auto made = std::make_unique<team>(setup);
        made->start_threads();
        setup->pin(setup, 0); // Pin the caller last, or oneTBB would see a machine with one CPU.
        *state = made.release();
    });
}

// Calls body(first, end, worker) for ranges of the items. An exception from a user's loop ends the
// trial with its message, as under any other strategy, and is not taken for one of oneTBB's.
template <typename Body> int run_ranges(team *self, size_t items, size_t grain, const Body &body)
{
    handover_give(&self->started);
    int error = errno_of([&] {
        self->for_each(items, grain, self->setup->schedule == SCHEDULE_STATIC,
                       [self, body](size_t first, size_t end, int worker) noexcept {
                           handover_take(&self->started);
                           // This follows the writes of the thread that had this slot before.
                           handover_take(&self->finished);
                           body(first, end, worker);
                           handover_give(&self->finished);
                       });
    });
    handover_take(&self->finished);
    return error;
}

int tbb_run(void *state, job *work)
{
    return run_ranges(static_cast<team *>(state), static_cast<size_t>(work->tasks), 1,
                      [work](size_t first, size_t end, int worker) {
                          for (size_t task = first; task < end; task++)
                              work->run(work, static_cast<int>(task), worker);
                      });
}

int tbb_run_loop(void *state, const strategy_loop *loop)
{
    return run_ranges(static_cast<team *>(state), loop->items, std::max<size_t>(loop->chunk, 1),
                      [loop](size_t first, size_t end, int worker) {
                          loop->run(loop->context, first, end, worker);
                      });
}

void tbb_close(void *state)
{
    delete static_cast<team *>(state);
}

} // namespace

const strategy sudoku_bench_strategy = {
    STRATEGY_VERSION, "tbb",   nullptr, nullptr,   CUT_SHARED,   0,
    tbb_open,         tbb_run, nullptr, tbb_close, tbb_run_loop,
};
