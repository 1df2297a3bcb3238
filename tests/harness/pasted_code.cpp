// A user's program, into which test_advise.c pastes each form of the code that `bench advise`
// gives. It aborts if a form breaks the contract of loop.h, or limits the rest of the program.
#undef NDEBUG
#include <cassert>
#include <cstdlib>
#include <vector>

#include <omp.h>
#include <unistd.h>
#ifdef HAVE_TBB
#include <tbb/tbb.h>
#endif

#include "libsteal/steal.h"

struct loop {
    int workers;
    std::vector<int> counts; // how often each item has run
    bool is_finished, must_be_sequential;
};

// Each range sleeps, so that every thread which could take one has the time to.
void run(void *state, size_t first, size_t end, int worker)
{
    loop &self = *static_cast<loop *>(state);
    assert(first < end && worker >= 0 && worker < self.workers);
    // The code was made for a break-even size of 3, below which it must not share the items.
    if (self.counts.size() < 3 || self.must_be_sequential)
        assert(first == 0 && end == self.counts.size());
    usleep(200);
    for (size_t item = first; item < end; item++)
        self.counts.at(item)++;
}

void finish(void *state)
{
    loop &self = *static_cast<loop *>(state);
    assert(self.counts == std::vector<int>(self.counts.size(), 1));
    self.is_finished = true;
}

void check_form(int workers, bool follows_cpus, void (*form)(void *state, size_t items))
{
    auto run_at_each_size = [&] {
        for (size_t items : {0, 1, 2, 3, 200}) {
            loop state = {workers, std::vector<int>(items), false,
                          follows_cpus && omp_get_num_procs() == 1};
            form(&state, items);
            assert(state.is_finished);
        }
    };
#ifdef HAVE_TBB
    // A large arena stands for a machine that has more CPUs than the one that was measured.
    const auto parallelism = tbb::global_control::max_allowed_parallelism;
    const int many = tbb::info::default_concurrency() + 8;
    static tbb::global_control program_limit(parallelism, many);
    tbb::task_arena(many).execute(run_at_each_size);
    // Only a form that has more workers than there are CPUs may set a limit.
    size_t limit = tbb::global_control::active_value(parallelism);
    assert(limit == static_cast<size_t>(many) ||
           (workers > tbb::info::default_concurrency() && limit == static_cast<size_t>(workers)));
#else
    run_at_each_size();
#endif
}

int main()
{
#if __has_include("forms.inc")
#include "forms.inc"
#endif
}
