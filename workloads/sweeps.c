/* The sweeps of every workload: the families of cases that the suites and `breakeven` measure, with
 * the titles and captions of their figures. harness/sweep.h explains the fields. */
#include "generator/puzzle.h"
#include "workloads/axes.h"
#include "workloads/empty.h"
#include "workloads/registry.h"
#include "workloads/sudoku/check.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/solve.h"
#include "workloads/tally.h"

static const char GRAIN_TITLE[] =
    "Grain: the work that each row, column and box needs for threads to beat seq";
static const char GRAIN_CAPTION[] =
    "Artificial work is added to each row, column and box of a valid grid. Above the dashed line "
    "a strategy beats sequential code, and a ring marks where it starts to.";

const struct sweep bench_sweeps[] = {
    {
        .name = "checking one 9x9 grid with 3 invalid entries",
        .workload = &check_workload,
        .subset = SUBSET_ALL,
        .question = QUESTION_COST,
        .role = ROLE_LEADS,
        .has_table = true,
        .figures =
            {{
                 .name = "time",
                 .title = "Time to check one 9x9 grid with 3 invalid entries",
                 .caption = "Each dot is a median, and its bar the 95% interval. The scale is "
                            "logarithmic, so equal distances mean equal ratios.",
                 .form = FORM_ROWS,
             },
             {
                 .name = "first-run",
                 .title = "The first run in a new process, with the strategy's start-up",
                 .caption =
                     "This is all that counts for a program that does one small job and exits.",
                 .form = FORM_ROWS,
                 .measure = MEASURE_FIRST,
             },
             {
                 .name = "distribution",
                 .title = "Distribution of runs: one 9x9 grid with 3 invalid entries",
                 .caption =
                     "Each line shows what share of runs took at most a given time. A steep line "
                     "is a steady strategy; a long top is a tail of slow runs.",
                 .form = FORM_SPREAD,
             }},
    },
    {
        .name = "one valid grid",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}},
        .along = {&gap_axis, {VALUES(0, 10000)}},
        .for_breakeven = true,
        .question = QUESTION_CONDITIONS,
        .role = ROLE_LEADS,
        .contrasts = {{.from = 0, .to = 10000, .change = "An idle pause of 10 ms"}},
        .figures = {{
            .name = "cold",
            .title = "Time to check one valid grid, back to back or after an idle pause",
            .caption = "After a pause, caches must be refilled and sleeping workers woken. Most "
                       "pools spin for a while before they sleep, which keeps their CPUs busy.",
            .form = FORM_ROWS,
        }},
    },
    {
        .name = "a grid with artificial work added",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}},
        .along = {&grain_axis,
                  {VALUES(32, 512, 4096, 131072),
                   VALUES(4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144)}},
        .for_breakeven = true,
        .ladder_from = 4,
        .ladder_to = 1 << 20,
        .crossings = {{
                          .name = "grain_ns",
                          .title = GRAIN_TITLE,
                          .measure = MEASURE_SPEEDUP,
                      },
                      {
                          .name = "metg_ns",
                          .title = "Minimum effective task granularity (METG): the shortest task "
                                   "that keeps the CPUs 50% efficient",
                          .measure = MEASURE_EFFICIENCY,
                      }},
        .subset = SUBSET_ALL,
        .question = QUESTION_SIZE,
        .role = ROLE_LEADS,
        .figures =
            {{
                 .name = "grain-speedup",
                 .title = "Speed-up against the work in a run",
                 .caption = GRAIN_CAPTION,
                 .x_is_work = true,
                 .measure = MEASURE_SPEEDUP,
             },
             {
                 .name = "efficiency",
                 .title = "Parallel efficiency against grain, on one valid 9x9 grid",
                 .caption =
                     "The grain is the work added to each row, column and box. Efficiency is the "
                     "speed-up for each CPU used, and a ring marks the smallest grain that keeps "
                     "half.",
                 .measure = MEASURE_EFFICIENCY,
             }},
    },
    {
        .name = "a grid with artificial work added",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}, {&gap_axis, 10000}},
        .along = {&grain_axis,
                  {VALUES(128, 4096, 262144), VALUES(64, 256, 1024, 4096, 16384, 65536, 262144)}},
        .crossings = {{
            .name = "grain_ns",
            .title = GRAIN_TITLE,
            .measure = MEASURE_SPEEDUP,
        }},
        .question = QUESTION_CONDITIONS,
        .role = ROLE_DETAIL,
        .figures = {{
            .name = "grain-speedup-idle",
            .title = "Speed-up against the work in a run that comes after 10 ms idle",
            .caption = GRAIN_CAPTION,
            .x_is_work = true,
            .measure = MEASURE_SPEEDUP,
        }},
    },
    {
        .name = "one grid of each size",
        .workload = &check_workload,
        .along = {&size_axis, {VALUES(4, 9, 64), VALUES(4, 9, 16, 25, 36, 64, 100, 225)}},
        .question = QUESTION_SIZE,
        .figures = {{
            .name = "size",
            .title = "Time to check one grid, against its size",
            .caption = "The work grows with the square of the size, and the number of regions "
                       "only in step with it. Where a line falls below that of seq, threads pay.",
        }},
    },
    {
        .name = "one grid under each way of pinning",
        .workload = &check_workload,
        .along = {&pin_axis},
        .question = QUESTION_COST,
        .figures = {{
            .name = "pinning",
            .title = "The effect of pinning: one 9x9 grid with 3 invalid entries",
            .caption = "Compare the rows of one colour. Spread and compact differ only where CPUs "
                       "share cores or caches unevenly; with none, the scheduler decides.",
            .form = FORM_ROWS,
        }},
    },
    {
        .name = "one invalid grid under each way of cancelling",
        .workload = &check_workload,
        .fixed = {{&grain_axis, 20000}},
        .along = {&cancel_axis},
        .question = QUESTION_WHERE,
        .figures = {{
            .name = "cancellation",
            .title = "What cancellation saves: 3 invalid entries, 20 us of work a region",
            .caption =
                "With all, the first finding ends the run, and the rest of the work is saved. "
                "With boxes, every region is still checked, so it saves nothing.",
            .form = FORM_ROWS,
        }},
    },
    {
        .name = "one valid grid with 4 us of work in each region",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}, {&grain_axis, 4096}},
        .explained = true,
        .question = QUESTION_WHERE,
        .role = ROLE_LEADS,
        .timelines = true,
        .figures = {{
            .name = "shares",
            .title = "Where the CPUs' time goes: one valid grid with 4 us of work in each region",
            .form = FORM_SHARES,
        }},
    },
    {
        .name = "one valid grid with 4 us of work in each region",
        .workload = &check_workload,
        .fixed = {{&invalid_axis, 0}, {&cancel_axis, CANCEL_NONE}, {&grain_axis, 4096}},
        .along = {&busy_axis, {VALUES(0, 1)}},
        .question = QUESTION_CONDITIONS,
        .role = ROLE_ANSWERS,
        .contrasts = {{.from = 0, .to = 1, .change = "One busy process"}},
        .figures = {{
            .name = "busy",
            .title = "Beside a busy process: one valid grid with 4 us of work in each region",
            .caption = "These are means, since a median hides the runs that wait for a worker "
                       "which has lost its CPU.",
            .form = FORM_ROWS,
            .measure = MEASURE_MEAN,
        }},
    },
    {
        .name = "a batch of valid grids",
        .workload = &batch_workload,
        .fixed = {{&invalid_axis, 0}},
        .along = {&batch_axis,
                  {VALUES(16, 256, 4096, 65536),
                   VALUES(4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576)}},
        .for_breakeven = true,
        .ladder_from = 4,
        .ladder_to = 1 << 20,
        .crossings = {{
            .name = "batch",
            .title = "Batch: the number of grids that a run needs for threads to beat seq",
            .measure = MEASURE_SPEEDUP,
            .unit = "grid",
        }},
        .question = QUESTION_SIZE,
        .role = ROLE_DETAIL,
        .remark = "A batch is checked with vector instructions, so each of its grids takes far "
                  "less time than a single grid does.",
        .figures =
            {{
                 .name = "batch-speedup",
                 .title = "Speed-up against batch size: valid 9x9 grids, by the vector kernel",
                 .caption =
                     "Above the dashed line a strategy beats seq. A ring marks the batch from "
                     "which it does.",
                 .measure = MEASURE_SPEEDUP,
             },
             {
                 .name = "throughput",
                 .title = "Throughput against batch size: valid 9x9 grids, by the vector kernel",
                 .caption =
                     "A line climbs while the fixed cost of a run is shared among more grids, and "
                     "levels off where checking or memory is the limit.",
                 .measure = MEASURE_THROUGHPUT,
             }},
    },
    {
        .name = "a batch of 65,536 grids",
        .workload = &batch_workload,
        .fixed = {{&invalid_axis, 0}, {&batch_axis, 65536}},
        .along = {&threads_axis},
        .for_breakeven = true,
        .question = QUESTION_SIZE,
        .figures = {{
            .name = "threads",
            .title = "Speed-up against threads: a batch of 65,536 grids",
            .caption =
                "A strategy that scaled perfectly would be T times faster on T threads, up "
                "to the number of CPUs. One whose number of threads is fixed is a single point.",
            .measure = MEASURE_SPEEDUP,
        }},
    },
    {
        .name = "repairing a 9x9 grid",
        .workload = &repair_workload,
        .along = {&invalid_axis, {VALUES(3, 20), VALUES(1, 3, 5, 10, 20, 30)}},
        .question = QUESTION_SCALING,
        .role = ROLE_DETAIL,
        .contrasts = {{.from = 3, .to = 20, .change = "Repairing 20 invalid entries instead of 3"}},
        .figures = {{
            .name = "repair",
            .title = "Time to repair a 9x9 grid, against its invalid entries",
            .caption = "The plan is the same for all and made on one thread, so the gaps between "
                       "lines are the cost of threading two checks and the moves.",
        }},
    },
    {
        .name = "one brute-force search",
        .workload = &solve_workload,
        .fixed = {{&solver_axis, SUDOKU_SOLVER_BRUTE}, {&difficulty_axis, DIFFICULTY_HARD}},
        .along = {&threads_axis},
        .runs = {18, 80},
        .subset = SUBSET_ONE_POOL,
        .question = QUESTION_SCALING,
        .figures = {{
            .name = "search-threads",
            .title = "Speed-up against threads: one brute-force search of a hard 9x9 puzzle",
            .caption = "The first solution ends a search, so a speed-up here is partly luck in who "
                       "gets which subtree. The guesses in the table tell luck from parallelism.",
            .measure = MEASURE_SPEEDUP,
        }},
    },
    {
        .name = "solving 128 hard puzzles",
        .workload = &solve_workload,
        .fixed = {{&solver_axis, SUDOKU_SOLVER_PROPAGATE},
                  {&difficulty_axis, DIFFICULTY_HARD},
                  {&batch_axis, 128}},
        .along = {&threads_axis},
        .runs = {9, 200},
        .question = QUESTION_SCALING,
        .role = ROLE_LEADS,
        .figures = {{
            .name = "puzzles-threads",
            .title = "Speed-up against threads: 128 hard 9x9 puzzles, by propagation",
            .caption = "Whole puzzles are shared out, so the total work is the same on any number "
                       "of threads.",
            .measure = MEASURE_SPEEDUP,
        }},
    },
    /* This sweep must come last. Otherwise a case that it shares with the sweeps above would get
     * its short time limit. */
    {
        .name = "one puzzle on one thread",
        .workload = &solve_workload,
        .along = {&solver_axis},
        .across = {{&size_axis, {VALUES(9, 16), VALUES(9, 16, 25)}},
                   {&difficulty_axis,
                    {VALUES(DIFFICULTY_HARD),
                     VALUES(DIFFICULTY_EASY, DIFFICULTY_MEDIUM, DIFFICULTY_HARD)}}},
        .subset = SUBSET_BASELINE,
        .runs = {18, 80},
        .timeout = {0.02, 0.2},
        .question = QUESTION_SCALING,
        .figures = {{
            .name = "solvers",
            .title = "Time to solve a puzzle on one thread, by size and level",
            .caption = "Compare the rows of one group. Guesses show whether a solver is quick by "
                       "searching less, or by cheaper steps.",
            .form = FORM_ROWS,
            .notes = true,
        }},
    },
    {
        .name = "27 empty tasks",
        .workload = &empty_workload,
        .figures = {{
            .name = "empty",
            .title = "Time to run 27 tasks that do nothing",
            .caption = "With no work to do, what is left is the price of the strategy itself.",
            .form = FORM_ROWS,
        }},
    },
    {
        .name = "27 tasks with 10 us of work on average",
        .workload = &empty_workload,
        .fixed = {{&grain_axis, 10000}},
        .along = {&skew_axis, {VALUES(SKEW_EVEN, SKEW_RAMP, SKEW_TAIL)}},
        .across = {{&schedule_axis, {VALUES(SCHEDULE_STATIC, SCHEDULE_DYNAMIC)}}},
        .subset = SUBSET_ONE_POOL,
        .explained = true,
        .question = QUESTION_CONDITIONS,
        .role = ROLE_DETAIL,
        .contrasts = {{.from = SKEW_EVEN,
                       .to = SKEW_TAIL,
                       .change = "Moving most of the work into a few tasks"}},
        .figures = {{
                        .name = "skew",
                        .title = "Uneven work: 27 tasks, with the same total spread in three ways",
                        .caption =
                            "A static schedule gives each worker an equal number of the tasks, "
                            "whatever they cost. A dynamic one evens out all but the longest task.",
                        .form = FORM_ROWS,
                    },
                    {
                        .name = "skew-shares",
                        .title = "Where the CPUs' time goes with uneven work",
                        .form = FORM_SHARES,
                    }},
    },
    {
        .name = "10,000 updates of one shared tally",
        .workload = &tally_workload,
        .fixed = {{&items_axis, DEFAULT_TALLY_ITEMS}},
        .along = {&sync_axis,
                  {VALUES(SYNC_LOCAL, SYNC_PADDED, SYNC_PACKED, SYNC_ATOMIC, SYNC_SPIN, SYNC_MUTEX,
                          SYNC_SEM)}},
        .subset = SUBSET_ONE_POOL,
        .explained = true,
        .question = QUESTION_SHARING,
        .role = ROLE_LEADS,
        .contrasts =
            {{.from = SYNC_LOCAL,
              .to = SYNC_MUTEX,
              .change =
                  "Sharing one counter under a mutex, instead of giving each thread its own,"},
             {.from = SYNC_PADDED,
              .to = SYNC_PACKED,
              .change = "False sharing, in which the threads' own counters are packed into one "
                        "cache line,"}},
        .figures = {{
                        .name = "sharing",
                        .title =
                            "What sharing costs: 10,000 small items, each counted in one tally",
                        .caption =
                            "With local and padded, each thread has its own counter. Packed puts "
                            "those counters in one cache line, and the rest share one counter. A "
                            "dot to the right of seq's first dot is slower than having no threads.",
                        .form = FORM_ROWS,
                    },
                    {
                        .name = "sharing-shares",
                        .title = "Where the CPUs' time goes with a shared tally",
                        .form = FORM_SHARES,
                    }},
    },
    {
        .name = "a tally",
        .workload = &tally_workload,
        .fixed = {{&items_axis, DEFAULT_TALLY_ITEMS}},
        .along = {&grain_axis},
        .across = {{&sync_axis}},
        .subset = SUBSET_NO_SUITE,
        .question = QUESTION_SHARING,
        .role = ROLE_DETAIL,
        .for_breakeven = true,
        .ladder_from = 1,
        .ladder_to = 1 << 14,
        .crossings = {{
            .name = "grain_ns",
            .title = "The work that threads need between a tally's updates to beat seq",
            .measure = MEASURE_SPEEDUP,
            .unit = "between updates",
        }},
    },
    {
        .name = "your loop",
        .workload = &loop_workload,
        .along = {&items_axis},
        .across = {{&pin_axis}}, /* A loop that has threads of its own is not pinned. */
        .subset = SUBSET_NO_SUITE,
        .question = QUESTION_SIZE,
        .role = ROLE_ANSWERS,
        .for_breakeven = true,
        .ladder_from = 2,
        .ladder_to = 1 << 27,
        .crossings = {{
            .name = "items",
            .title = "The number of items that a run needs for threads to beat seq",
            .measure = MEASURE_SPEEDUP,
            .unit = "item",
        }},
    },
    {0},
};
