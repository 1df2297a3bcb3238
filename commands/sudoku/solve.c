#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands/output/format.h"
#include "commands/output/json.h"
#include "commands/sudoku/records.h"
#include "commands/sudoku/report.h"
#include "commands/sudoku/session.h"
#include "harness/base/clock.h"
#include "harness/base/program.h"
#include "harness/runtime/trace.h"
#include "libsudoku/write.h"
#include "workloads/sudoku/cadical_guard.h"
#include "workloads/sudoku/shape.h"
#include "workloads/sudoku/solve.h"

/* The report of a solved puzzle, in each format, on standard output. */

struct solve_report {
    long number;
    const char *strategy;
    const struct solve_options *options;
    bool counts;                      /* --count was given */
    const struct sudoku_grid *puzzle; /* as it was typed */
    struct sudoku_grid solution;      /* borrows its cells */
    const struct answer *answer;
    const struct solve *solve; /* observed; NULL if the calling thread needed no help */
};

static const char *status_word(enum solve_status status)
{
    return status == SOLVE_SOLVED ? "solved" : status == SOLVE_TIMEOUT ? "timeout" : "unsolvable";
}

static struct phrase count_phrase(const struct solve_report *report)
{
    uint64_t count = report->answer->solutions;
    bool exact = report->answer->status != SOLVE_TIMEOUT && count < report->options->limit;
    return phrase("%s%" PRIu64, exact ? "" : "at least ", count);
}

static bool has_guesses(const struct solve_report *report)
{
    return report->options->solver != SUDOKU_SOLVER_SAT;
}

/* Marks the clues that clash or are out of range, and names them if `out` is not NULL. */
static int find_bad_clues(const struct sudoku_grid *puzzle, uint8_t *marks, FILE *out)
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
            if (out) {
                fputs("  ", out);
                finding_print(out, puzzle->shape, unit, &findings[f], cells + findings[f].first);
                putc('\n', out);
            }
        }
        total += found;
    }
    return total;
}

static void print_grids(const struct solve_report *report)
{
    uint8_t marks[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE] = {0};
    const struct sudoku_grid *puzzle = report->puzzle;
    if (report->answer->status == SOLVE_SOLVED) {
        for (int cell = 0; cell < sudoku_cell_count(puzzle->shape); cell++)
            marks[cell] = puzzle->cells[cell] ? MARK_NONE : MARK_FILLED;
        const struct frame frames[] = {{"Puzzle", puzzle, NULL},
                                       {"Solution", &report->solution, marks}};
        frames_print(stdout, frames, 2);
        return;
    }
    int bad = find_bad_clues(puzzle, marks, NULL);
    frames_print(stdout, &(struct frame){"Puzzle", puzzle, marks}, 1);
    if (bad) {
        puts("\nThese clues break the rules:");
        find_bad_clues(puzzle, marks, stdout);
    }
}

static void print_workers(const struct solve_report *report)
{
    const struct answer *answer = report->answer;
    fputs("Workers:   ", stdout);
    if (answer->method == METHOD_CALLER) {
        printf("1, the calling thread (%d); the puzzle was too quick for more\n", thread_id());
        return;
    }
    const struct work *work = &report->solve->work;
    if (answer->method == METHOD_WHOLE) {
        printf("1 of %s, %s, took the whole puzzle\n", report->strategy,
               worker_phrase(work, answer->worker).text);
        return;
    }
    int pieces = report->solve->pieces, cancelled = work_count_cancellations(work);
    printf("%d of %s, on %d %s%s; %d task%s cancelled", work->worker_count, report->strategy,
           pieces, answer->method == METHOD_RACE ? "racing search order" : "subtree",
           plural(pieces), cancelled, plural(cancelled));
    if (answer->worker != NOBODY)
        printf("; found by %s", worker_phrase(work, answer->worker).text);
    putchar('\n');
}

static void print_text(const struct solve_report *report)
{
    const struct answer *answer = report->answer;
    int n = report->puzzle->shape.size;
    printf("Puzzle %ld (%dx%d): %s\n\n", report->number, n, n, status_word(answer->status));
    print_grids(report);
    printf("\nSolver:    %s\n", solver_names[report->options->solver]);
    print_workers(report);
    if (report->counts)
        printf("Solutions: %s\n", count_phrase(report).text);
    printf("Guesses:   %s\n",
           has_guesses(report) ? phrase("%" PRIu64, answer->guesses).text : "not counted by sat");
    printf("Time:      %s\n", duration_phrase((double)answer->time_ns).text);
}

static void print_json(const struct solve_report *report)
{
    static const char *const methods[] = {"caller", "whole", "subtrees", "race"};
    const struct answer *answer = report->answer;
    json_t *more = json_pack(
        "{ss ss ss so so sI ss}", "strategy", report->strategy, "solver",
        solver_names[report->options->solver], "status", status_word(answer->status), "result",
        answer->status == SOLVE_SOLVED ? json_of_grid(&report->solution) : json_null(), "guesses",
        json_of_index(has_guesses(report) ? (int64_t)answer->guesses : -1), "time_ns",
        (json_int_t)answer->time_ns, "method", methods[answer->method]);
    if (report->counts)
        json_object_set_new(more, "solutions", json_integer((json_int_t)answer->solutions));
    if (answer->method == METHOD_SUBTREES || answer->method == METHOD_RACE)
        json_object_set_new(more, "workers",
                            json_of_workers((struct crew_view){&report->solve->work, NULL}));
    json_print_line(stdout, json_of_record(report->number, report->puzzle), more);
}

static void solve_report_print(enum format format, const struct solve_report *report)
{
    bool solved = report->answer->status == SOLVE_SOLVED;
    if (format == FORMAT_JSON) {
        print_json(report);
    } else if (format != FORMAT_TEXT && solved) {
        format_print_grid(format, report->number, &report->solution);
    } else {
        format_begin_record(format, report->number);
        if (format == FORMAT_TEXT)
            print_text(report);
        else
            puts(status_word(report->answer->status));
    }
}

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
