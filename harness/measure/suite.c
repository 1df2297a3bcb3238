#include "harness/measure/suite.h"

#include <string.h>

#include "harness/measure/request.h"
#include "libsudoku/solve.h"
#include "strategies/affinity.h"

const char *const suite_names[] = {"quick", "full", NULL};

/* One sweep: what both suites share, and then each one's own values. */
static const struct entry {
    const char *options, *values[2];
    enum { PLAIN, BY_THREADS, BY_SOLVER } by;
} entries[] = {
    {"--workload=check,empty", {"--size 9", "--size 9"}},
    {"--workload=check", {"--size 4,25,64", "--size 4,16,25,36,64,100,225"}},
    {"--workload=check", {"--pin=compact,none", "--pin=compact,none"}},
    {"--grain 20000", {"--cancel=none,boxes,all", "--cancel=none,boxes,all"}},
    {"--workload=repair", {"--invalid 1,3,20", "--invalid 1,3,5,10,20,30"}},
    {"--invalid 0 --cancel=none",
     {"--grain 0,16,256,4096,65536", "--grain 0,4,16,64,256,1024,4096,16384,65536,262144"}},
    {"--invalid 0 --cancel=none --gap 10000 --slice 0.01", {"--n 12", "--n 100 --slice 0.05"}},
    {"--invalid 0",
     {"--batch 16,256,4096,65536", "--batch 4,16,64,256,1024,4096,16384,65536,262144,1048576"}},
    {"--invalid 0", {"--batch 65536", "--batch 65536"}, BY_THREADS},
    /* These two share a case, so they take the same --n, and with it the same puzzles. */
    {"--workload=solve --solver=brute --difficulty=hard", {"--n 12", "--n 80"}, BY_THREADS},
    {"--workload=solve --strategy=seq --difficulty=easy,medium,hard",
     {"--size 9,16 --timeout 0.02 --n 12", "--size 9,16,25 --timeout 0.2 --n 80"},
     BY_SOLVER},
    {"--workload=solve --solver=propagate --difficulty=hard --batch 128",
     {"--n 12", "--n 200"},
     BY_THREADS},
};

int suite_trials(enum suite suite)
{
    return suite == SUITE_QUICK ? FEWEST_TRIALS : DEFAULT_TRIALS;
}

struct phrase thread_ladder(void)
{
    int cpus = affinity_count(affinity_allowed());
    struct phrase ladder = phrase("1");
    for (int threads = 2; threads / 2 < cpus && threads <= 2048; threads *= 2)
        ladder = phrase("%s,%d", ladder.text, threads < cpus ? threads : cpus);
    return ladder;
}

int suite_add(struct experiment *experiment, enum suite suite)
{
    /* A trial ends by the clock, so that slow and fast cases cost alike. Puzzles differ too much
     * for that: every solver must get the same ones. */
    static const char *const slices[] = {"--n 1200 --slice 0.004", "--n 2000 --slice 0.012"};
    int status = 0;
    for (size_t i = 0; i < sizeof entries / sizeof *entries && !status; i++) {
        const struct entry *entry = &entries[i];
        struct phrase more = phrase("--budget 0");
        if (entry->by == BY_THREADS)
            more = phrase("--threads %s", thread_ladder().text);
        if (entry->by == BY_SOLVER)
            more = phrase("--solver=auto,brute,dlx,propagate%s",
                          sudoku_solver_available(SUDOKU_SOLVER_SAT) ? ",sat" : "");
        status = request_add_line(experiment, "all", "%s %s %s %s",
                                  strstr(entry->options, "=solve") ? "--slice 0" : slices[suite],
                                  entry->options, entry->values[suite], more.text);
    }
    return status;
}
