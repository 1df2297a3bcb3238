/* ./sudoku solve: reads puzzles in chunks, solves them, and prints a report for each in order. */
#include <inttypes.h>
#include <unistd.h>

#include "commands/sudoku/interrupt.h"
#include "commands/sudoku/report.h"
#include "commands/sudoku/session.h"
#include "harness/runtime/trace.h"
#include "support/clock.h"
#include "support/program.h"
#include "workloads/sudoku/shape.h"

enum { FIRST_CHUNK = 64 };

/* The calling thread solves easy puzzles alone until they have taken this long in all, which is
 * about the cost of starting the workers. */
enum { ALONE_NS = 1000000 };

struct solver {
    struct solve_options options;
    bool shows_count; /* whether --count was given */
    int64_t alone_ns; /* the time that the calling thread has spent solving alone */
};

/* A puzzle of the chunk, with what its search found. */
struct outcome {
    long number;
    struct sudoku_grid puzzle, solution;
    const struct answer *answer;
};

static const char *status_word(enum solve_status status)
{
    return status == SOLVE_SOLVED ? "solved" : status == SOLVE_TIMEOUT ? "timeout" : "unsolvable";
}

/* Marks the clues that repeat or are out of range, and prints each finding if `explain` is true.
 * Returns the number of findings. */
static int find_bad_clues(const struct sudoku_grid *puzzle, uint8_t *marks, bool explain)
{
    int total = 0;
    for (int unit = 0; unit < 3 * puzzle->shape.size; unit++) {
        uint16_t members[SUDOKU_MAX_SEARCH_SIZE], cells[SUDOKU_MAX_SEARCH_SIZE];
        struct sudoku_finding findings[SUDOKU_MAX_SEARCH_SIZE];
        for (int i = 0; i < puzzle->shape.size; i++)
            members[i] = (uint16_t)sudoku_unit_cell(puzzle->shape, unit, i);
        int found = sudoku_check_unit(puzzle, members, true, findings, cells);
        for (int f = 0; f < found; f++) {
            for (int i = 0; i < findings[f].count; i++)
                marks[cells[findings[f].first + i]] = MARK_CONFLICT;
            if (explain) {
                print("  ");
                finding_print(puzzle->shape, unit, &findings[f], cells + findings[f].first);
                putchar('\n');
            }
        }
        total += found;
    }
    return total;
}

static void print_grids(const struct outcome *outcome)
{
    uint8_t marks[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    const struct sudoku_grid *puzzle = &outcome->puzzle;
    bool is_solved = outcome->answer->status == SOLVE_SOLVED;
    const uint8_t *cells = puzzle->cells;
    for (int cell = 0, count = sudoku_cell_count(puzzle->shape); cell < count; cell++)
        marks[cell] = (uint8_t)(MARK_FILLED * (is_solved & !cells[cell]));
    if (is_solved) {
        const struct frame frames[] = {
            {.title = "Puzzle", .grid = puzzle},
            {.title = "Solution", .grid = &outcome->solution, .marks = marks}};
        frames_print(frames, 2);
        return;
    }
    int bad = find_bad_clues(puzzle, marks, false);
    frames_print(&(struct frame){.title = "Puzzle", .grid = puzzle, .marks = marks}, 1);
    if (bad) {
        puts("\nThese clues break the rules:");
        find_bad_clues(puzzle, marks, true);
    }
}

static void print_workers(const struct session *session, const struct answer *answer)
{
    print("Workers:   ");
    if (answer->method == METHOD_CALLER) {
        print("1, the calling thread (%d); the puzzle was too quick for more\n", gettid());
        return;
    }
    const struct work *work = &session->solve->work;
    if (answer->method == METHOD_WHOLE) {
        print("1 of %s, %s, took the whole puzzle\n", session->label,
              worker_phrase(work, answer->worker).text);
        return;
    }
    int pieces = session->solve->pieces, cancelled = work_count_cancellations(work);
    print("%d of %s, on %d %s%s; %d task%s cancelled", work->worker_count, session->label, pieces,
          answer->method == METHOD_RACE ? "racing search order" : "subtree", plural(pieces),
          cancelled, plural(cancelled));
    if (answer->worker != NOBODY)
        print("; found by %s", worker_phrase(work, answer->worker).text);
    putchar('\n');
}

static void print_text(const struct session *session, const struct outcome *outcome)
{
    const struct solver *solver = session->context;
    const struct answer *answer = outcome->answer;
    int n = outcome->puzzle.shape.size;
    format_separate(FORMAT_TEXT, outcome->number);
    print("Puzzle %ld (%dx%d): %s\n\n", outcome->number, n, n, status_word(answer->status));
    print_grids(outcome);
    print("\nSolver:    %s\n", solver_names[solver->options.solver]);
    print_workers(session, answer);
    bool found_all = answer->status != SOLVE_TIMEOUT && answer->solutions < solver->options.limit;
    if (solver->shows_count)
        printf("Solutions: %s%" PRIu64 "\n", found_all ? "" : "at least ", answer->solutions);
    if (solver->options.solver == SUDOKU_SOLVER_SAT)
        puts("Guesses:   not counted by sat");
    else
        print("Guesses:   %" PRId64 "\n", (int64_t)answer->guesses);
    print("Time:      %s\n", duration_phrase((double)answer->time_ns).text);
}

static void print_json(const struct session *session, const struct outcome *outcome)
{
    static const char *const methods[] = {[METHOD_CALLER] = "caller",
                                          [METHOD_WHOLE] = "whole",
                                          [METHOD_SUBTREES] = "subtrees",
                                          [METHOD_RACE] = "race"};
    const struct solver *solver = session->context;
    const struct answer *answer = outcome->answer;
    int64_t guesses = solver->options.solver == SUDOKU_SOLVER_SAT ? -1 : (int64_t)answer->guesses;
    json_line_begin(outcome->number, &outcome->puzzle);
    json_line_add_text("strategy", session->label);
    print(",\"solver\":\"%s\",\"status\":\"%s\"", solver_names[solver->options.solver],
          status_word(answer->status));
    json_line_add_grid("result", answer->status == SOLVE_SOLVED ? &outcome->solution : NULL);
    print(",\"guesses\":%s,\"time_ns\":%" PRId64 ",\"method\":\"%s\"",
          json_optional_phrase(guesses).text, answer->time_ns, methods[answer->method]);
    if (solver->shows_count)
        printf(",\"solutions\":%" PRIu64, answer->solutions);
    if (answer->method == METHOD_SUBTREES || answer->method == METHOD_RACE)
        json_line_add_workers(&session->solve->work, NULL);
    print("}\n");
}

/* Prints what the format asks for of one puzzle of the chunk, and updates the exit status. */
static void print_outcome(struct session *session, int index, const struct answer *answer,
                          uint8_t *solution)
{
    const struct outcome outcome = {
        .number = session->chunk.first_number + index,
        .puzzle = chunk_grid(&session->chunk, index),
        .solution = {.shape = session->chunk.first.shape, .cells = solution},
        .answer = answer};
    output_begin();
    if (session->format == FORMAT_JSON) {
        print_json(session, &outcome);
    } else if (session->format == FORMAT_TEXT) {
        print_text(session, &outcome);
    } else if (answer->status == SOLVE_SOLVED) {
        format_print_grid(session->format, outcome.number, &outcome.solution);
    } else {
        format_separate(session->format, outcome.number);
        puts(status_word(answer->status));
    }
    if (answer->status != SOLVE_SOLVED)
        session->status = worse_status(
            session->status, answer->status == SOLVE_TIMEOUT ? EXIT_UNFINISHED : EXIT_BAD_ANSWER);
}

/* Solves and prints puzzles from the start of the chunk on the calling thread, until one is hard
 * or ALONE_NS is used up. Returns how many it did. */
static int solve_alone_while_easy(struct session *session, struct solver *solver)
{
    uint8_t solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    int done = 0;
    for (; done < session->chunk.count && solver->alone_ns < ALONE_NS; done++) {
        struct sudoku_grid puzzle = chunk_grid(&session->chunk, done);
        struct answer answer;
        int64_t start = now_ns();
        if (!solve_briefly(puzzle.shape, puzzle.cells, &solver->options, solution, &answer))
            break;
        if (session->options.trace)
            trace_add_main(session->options.trace, SPAN_WORK, done, start);
        solver->alone_ns += answer.time_ns;
        print_outcome(session, done, &answer, solution);
    }
    return done;
}

/* Has the team solve the puzzles of the chunk that follow the first `done`, and prints them. */
static int solve_with_team(struct session *session, const struct solver *solver, int done)
{
    const struct chunk *chunk = &session->chunk;
    int error = session_open_team(session, MAX_THREADS);
    if (error)
        return error;
    if (!session->solve && !(session->solve = solve_new(&session->team, session->team_shape,
                                                        chunk->capacity, &solver->options)))
        out_of_memory();
    while (done < chunk->count) {
        /* If there are fewer puzzles than workers, all the workers share one puzzle at a time. */
        const struct strategy_setup *setup = &session->team.setup;
        int left = chunk->count - done;
        int count = left < setup->workers && left < setup->cpu_count ? 1 : left;
        /* Finished reports must not wait for a long search, or be lost if it is interrupted. */
        output_flush();
        error = solve_run(session->solve, chunk_grid(chunk, done).cells, count);
        if (error)
            return error;
        for (int i = 0; i < count; i++)
            print_outcome(session, done++, &session->solve->answers[i],
                          session->solve->solutions + i * sudoku_cell_count(session->team_shape));
    }
    return 0;
}

static int solve_chunk(struct session *session)
{
    int done = solve_alone_while_easy(session, session->context);
    int error = done < session->chunk.count ? solve_with_team(session, session->context, done) : 0;
    output_flush();
    return error;
}

int solve_command(int argc, char **argv)
{
    struct solver solver = {.options = {.limit = 1, .timeout = DEFAULT_SOLVE_SECONDS}};
    struct session session = {
        .answer = solve_chunk,
        .context = &solver,
        .has_workers = true,
        .report_strategy = "pool",
        .plain_strategy = "pool",
        .search = "solve",
        .chunk_cells = SEARCH_CHUNK_CELLS,
        .chunk_limit = FIRST_CHUNK,
        .input.options.minus_one_is_blank = true,
        .options = {.schedule = SCHEDULE_DYNAMIC, .stack_size = SOLVER_STACK}};
    int choice = SUDOKU_SOLVER_AUTO;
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
        {"solver", NULL, "which solver to use (default auto: the fastest for the puzzle)",
         .integer = &choice, .choices = solver_names},
        {"count", "LIMIT", "count the solutions, up to LIMIT, in the text and json reports",
         .large = &solver.options.limit, .least = 1, .bare = "18446744073709551615",
         .given = &solver.shows_count},
        {"timeout", "SECONDS", "time limit for each puzzle (default 60; 0 for no limit)",
         .real = &solver.options.timeout, .most = MAX_SECONDS},
        {0},
    };
    int status = session_parse(&session, &line, table, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    solver.options.solver = (enum sudoku_solver)choice;
    if (solver_missing(choice))
        return fail(EXIT_USAGE, "solver %s was not built: %s", solver_names[choice],
                    solver_missing(choice));
    if (solver.options.solver == SUDOKU_SOLVER_SAT)
        guard_cadical();
    return session_run(&session);
}
