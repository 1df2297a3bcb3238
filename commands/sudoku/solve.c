#include "commands/sudoku/report/solve.h"

#include <stdlib.h>
#include <string.h>

#include "commands/sudoku/records.h"
#include "commands/sudoku/session.h"
#include "harness/base/clock.h"
#include "harness/base/program.h"
#include "workloads/sudoku/cadical_guard.h"
#include "workloads/sudoku/shape.h"

/* Puzzles are read, solved and written a chunk at a time. A chunk grows while it is quick, so that
 * workers seldom wait for the last puzzle of one, and results still come steadily. */
enum { CHUNK_CELLS = 1 << 19, FIRST_CHUNK = 64, QUICK_CHUNK_NS = 250000000 };

/* The caller solves puzzles alone until they have taken about what starting a team would. */
enum { ALONE_NS = 1000000 };

struct solving {
    struct session *session;
    struct solve_options options;
    bool counts;
    struct solve *solve;
    int64_t alone_ns;
    int wanted;  /* puzzles in the next chunk */
    int status;  /* by the answers */
    int failure; /* the exit status for what stopped the work, or 0 */

    struct sudoku_shape shape; /* this and the rest describe the chunk */
    long first_number;
    int count;
    uint8_t cells[CHUNK_CELLS];
    int64_t typed[CHUNK_CELLS]; /* touched only for values out of range */
};

static struct sudoku_grid puzzle_at(struct solving *solving, int index)
{
    size_t at = (size_t)index * (size_t)sudoku_cell_count(solving->shape);
    return (struct sudoku_grid){solving->shape, solving->cells + at, solving->typed + at};
}

/* Adds the grid that the session holds. */
static void add_puzzle(struct solving *solving)
{
    const struct session *session = solving->session;
    if (!solving->count) {
        solving->shape = session->grid.shape;
        solving->first_number = session->number;
    }
    int cells = sudoku_cell_count(solving->shape);
    struct sudoku_grid puzzle = puzzle_at(solving, solving->count++);
    memcpy(puzzle.cells, session->grid.cells, (size_t)cells);
    if (memchr(puzzle.cells, SUDOKU_OUT_OF_RANGE, (size_t)cells))
        for (int cell = 0; cell < cells; cell++)
            sudoku_grid_set(&puzzle, cell, sudoku_grid_get(&session->grid, cell));
}

static void report(struct solving *solving, int index, const struct answer *answer,
                   uint8_t *solution)
{
    struct sudoku_grid puzzle = puzzle_at(solving, index);
    const struct solve_report report = {
        .number = solving->first_number + index,
        .strategy = solving->session->label,
        .options = &solving->options,
        .counts = solving->counts,
        .puzzle = &puzzle,
        .solution = {.shape = solving->shape, .cells = solution},
        .answer = answer,
        .solve = solving->solve,
    };
    records_begin();
    solve_report_print((enum format)solving->session->format, &report);
    if (answer->status != SOLVE_SOLVED)
        solving->status = worse_status(
            solving->status, answer->status == SOLVE_TIMEOUT ? EXIT_UNFINISHED : EXIT_BAD_ANSWER);
}

/* Returns how many puzzles from the start of the chunk it settled. */
static int settle_quick_ones(struct solving *solving)
{
    uint8_t solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    struct trace *trace = solving->session->options.trace;
    int done = 0;
    for (; done < solving->count && solving->alone_ns < ALONE_NS; done++) {
        struct answer answer;
        int64_t start = now_ns();
        if (!solve_briefly(solving->shape, puzzle_at(solving, done).cells, &solving->options,
                           solution, &answer))
            break;
        if (trace)
            trace_add_main(trace, SPAN_WORK, done, start);
        solving->alone_ns += answer.time_ns;
        report(solving, done, &answer, solution);
    }
    return done;
}

static int solve_chunk(struct solving *solving)
{
    struct session *session = solving->session;
    int cells = sudoku_cell_count(solving->shape), done = settle_quick_ones(solving);
    if (done < solving->count && !session_has_team_for(session, solving->shape)) {
        solve_free(solving->solve);
        solving->solve = NULL;
        if (session_open_team(session, solving->shape, MAX_THREADS) != 0)
            return EXIT_UNFINISHED;
        solving->solve =
            solve_new(&session->team, solving->shape, CHUNK_CELLS / cells, &solving->options);
        if (!solving->solve)
            out_of_memory();
    }
    while (done < solving->count) {
        /* Puzzles that are too few to go round are each cut among all the workers. */
        const struct strategy_setup *setup = &session->team.setup;
        int left = solving->count - done;
        int count = left < setup->workers && left < setup->cpu_count ? 1 : left;
        records_flush(); /* what is solved should not wait for a long search, or be lost with it */
        int error = solve_run(solving->solve, puzzle_at(solving, done).cells, count);
        if (error)
            return session_fail(session, error);
        for (int i = 0; i < count; i++)
            report(solving, done++, &solving->solve->answers[i],
                   solving->solve->solutions + i * cells);
    }
    return 0;
}

/* Solves, reports and empties the chunk. */
static bool answer_chunk(void *context)
{
    struct solving *solving = context;
    if (solving->count) {
        int64_t start = now_ns();
        solving->failure = solve_chunk(solving);
        records_flush();
        if (now_ns() - start < QUICK_CHUNK_NS && solving->count == solving->wanted)
            solving->wanted *= 2;
        solving->count = 0;
    }
    return !solving->failure;
}

static int solve_all(struct solving *solving)
{
    struct session *session = solving->session;
    session->answer_held = answer_chunk;
    session->context = solving;
    solving->wanted = FIRST_CHUNK;
    while (!solving->failure && session_next(session)) {
        if (!sudoku_shape_equal(session->grid.shape, solving->shape) &&
            (!answer_chunk(solving) ||
             (solving->failure = session_require_searchable(session, "solve"))))
            break;
        add_puzzle(solving);
        if (solving->count == solving->wanted ||
            solving->count == CHUNK_CELLS / sudoku_cell_count(solving->shape))
            answer_chunk(solving);
    }
    answer_chunk(solving);
    solve_free(solving->solve);
    return worse_status(solving->failure, solving->status);
}

int solve_command(int argc, char **argv)
{
    struct session session = {
        .input.options.minus_one_is_blank = true,
        .options = {.schedule = SCHEDULE_DYNAMIC, .stack_size = SOLVER_STACK}};
    struct solve_options options = {.limit = 1, .timeout = DEFAULT_SOLVE_SECONDS};
    int solver = SUDOKU_SOLVER_AUTO;
    bool counts = false;
    struct command_line line = {
        .usage = "% solve [FILE...] [options]",
        .about =
            "Solves each puzzle. Many puzzles are shared among the workers whole; a single one "
            "is cut\ninto subtrees. The default strategy is pool.",
        .examples = "  % solve puzzles/25x25-hard.txt\n"
                    "  % solve puzzles/9x9-hard.txt --solver=dlx --count --threads 1\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"solver", NULL, "auto is the fastest for the puzzle (the default)", .integer = &solver,
         .choices = solver_names},
        {"count", "LIMIT", "count the solutions, for the text and json reports",
         .large = &options.limit, .least = 1, .bare = "18446744073709551615", .given = &counts},
        {"timeout", "SECONDS", "for each puzzle (default 60; 0 for none)", .real = &options.timeout,
         .most = MAX_SECONDS},
        {0},
    };
    options_add(&line, table);
    int status = session_parse(&session, &line, true, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;
    options.solver = (enum sudoku_solver)solver;
    if (solver_require_built(options.solver) != 0)
        return EXIT_USAGE;
    if (options.solver == SUDOKU_SOLVER_SAT)
        guard_cadical();
    status = session_choose(&session, "pool", "pool");
    if (status)
        return status;

    struct solving *solving = must_alloc(1, sizeof *solving);
    solving->session = &session;
    solving->options = options;
    solving->counts = counts;
    status = solve_all(solving);
    free(solving);
    return session_end(&session, status);
}
