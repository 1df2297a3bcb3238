/* ./sudoku solve: reads puzzles in chunks, solves them, and prints a report for each in order. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/output/json.h"
#include "commands/sudoku/format.h"
#include "commands/sudoku/interrupt.h"
#include "commands/sudoku/report.h"
#include "commands/sudoku/session.h"
#include "harness/runtime/trace.h"
#include "libsudoku/write.h"
#include "support/clock.h"
#include "support/program.h"
#include "workloads/sudoku/shape.h"
#include "workloads/sudoku/solve.h"

/* What the report of one puzzle is made from. */
struct solve_report {
    long number;
    const char *strategy;
    const struct solve_options *options;
    bool shows_count;                 /* whether --count was given */
    const struct sudoku_grid *puzzle; /* the puzzle as it was read */
    struct sudoku_grid solution;      /* does not own its cells */
    const struct answer *answer;
    const struct solve *solve; /* NULL until a puzzle has needed workers */
};

static const char *status_word(enum solve_status status)
{
    return status == SOLVE_SOLVED ? "solved" : status == SOLVE_TIMEOUT ? "timeout" : "unsolvable";
}

/* Words the number of solutions, with "at least" if the search stopped before it had them all. */
static struct phrase solutions_phrase(const struct solve_report *report)
{
    uint64_t count = report->answer->solutions;
    bool exact = report->answer->status != SOLVE_TIMEOUT && count < report->options->limit;
    return phrase("%s%" PRIu64, exact ? "" : "at least ", count);
}

static bool has_guesses(const struct solve_report *report)
{
    return report->options->solver != SUDOKU_SOLVER_SAT;
}

/* Marks the clues that repeat or are out of range, and prints each finding if `out` is not NULL.
 * Returns the number of findings. */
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
        const struct frame frames[] = {
            {.title = "Puzzle", .grid = puzzle},
            {.title = "Solution", .grid = &report->solution, .marks = marks}};
        frames_print(stdout, frames, 2);
        return;
    }
    int bad = find_bad_clues(puzzle, marks, NULL);
    frames_print(stdout, &(struct frame){.title = "Puzzle", .grid = puzzle, .marks = marks}, 1);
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
        printf("1, the calling thread (%d); the puzzle was too quick for more\n", gettid());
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
    if (report->shows_count)
        printf("Solutions: %s\n", solutions_phrase(report).text);
    printf("Guesses:   %s\n",
           has_guesses(report) ? phrase("%" PRIu64, answer->guesses).text : "not counted by sat");
    printf("Time:      %s\n", duration_phrase((double)answer->time_ns).text);
}

static void print_json(const struct solve_report *report)
{
    static const char *const methods[] = {[METHOD_CALLER] = "caller",
                                          [METHOD_WHOLE] = "whole",
                                          [METHOD_SUBTREES] = "subtrees",
                                          [METHOD_RACE] = "race"};
    const struct answer *answer = report->answer;
    json_t *more = json_pack(
        "{ss ss ss so so sI ss}", "strategy", report->strategy, "solver",
        solver_names[report->options->solver], "status", status_word(answer->status), "result",
        answer->status == SOLVE_SOLVED ? json_of_grid(&report->solution) : json_null(), "guesses",
        json_of_optional(has_guesses(report) ? (int64_t)answer->guesses : -1), "time_ns",
        (json_int_t)answer->time_ns, "method", methods[answer->method]);
    if (report->shows_count)
        json_object_set_new(more, "solutions", json_integer((json_int_t)answer->solutions));
    if (answer->method == METHOD_SUBTREES || answer->method == METHOD_RACE)
        json_object_set_new(more, "workers",
                            json_of_workers((struct observed_run){.work = &report->solve->work}));
    json_print_line(stdout, json_of_record(report->number, report->puzzle), more);
}

static void print_report(enum format format, const struct solve_report *report)
{
    bool solved = report->answer->status == SOLVE_SOLVED;
    if (format == FORMAT_JSON) {
        print_json(report);
    } else if (format != FORMAT_TEXT && solved) {
        format_print_grid(format, report->number, &report->solution);
    } else {
        format_separate(format, report->number);
        if (format == FORMAT_TEXT)
            print_text(report);
        else
            puts(status_word(report->answer->status));
    }
}

/* Puzzles are read, solved and written a chunk at a time. The chunk doubles as long as it takes
 * less than QUICK_CHUNK_NS. Large chunks mean that workers seldom wait for a chunk's last puzzle,
 * and the limit means that results still come steadily. */
enum { CHUNK_CELLS = 1 << 19, FIRST_CHUNK = 64, QUICK_CHUNK_NS = 250000000 };

/* The calling thread solves easy puzzles alone until they have taken this long in all, which is
 * about the cost of starting the workers. */
enum { ALONE_NS = 1000000 };

/* The state of the command while it works through its input. */
struct puzzle_stream {
    struct session *session;
    struct solve_options options;
    bool shows_count;
    struct solve *solve;
    int64_t alone_ns; /* the time that the calling thread has spent solving alone */
    int chunk_limit;  /* the number of puzzles at which the chunk is full */
    int status;       /* the exit status that the answers so far call for */
    int failure;      /* the exit status of an error that stopped the work, or 0 */

    struct sudoku_shape shape; /* this field and those below describe the chunk */
    long first_number;
    int count;
    uint8_t cells[CHUNK_CELLS];
    int64_t typed[CHUNK_CELLS]; /* the values as typed, set only for those that are out of range */
};

static struct sudoku_grid puzzle_at(struct puzzle_stream *stream, int index)
{
    size_t at = (size_t)index * (size_t)sudoku_cell_count(stream->shape);
    return (struct sudoku_grid){
        .shape = stream->shape, .cells = stream->cells + at, .typed = stream->typed + at};
}

/* Adds the grid that was read last to the chunk. */
static void add_puzzle(struct puzzle_stream *stream)
{
    const struct session *session = stream->session;
    if (!stream->count) {
        stream->shape = session->grid.shape;
        stream->first_number = session->number;
    }
    int cells = sudoku_cell_count(stream->shape);
    struct sudoku_grid puzzle = puzzle_at(stream, stream->count++);
    memcpy(puzzle.cells, session->grid.cells, (size_t)cells);
    if (memchr(puzzle.cells, SUDOKU_OUT_OF_RANGE, (size_t)cells))
        for (int cell = 0; cell < cells; cell++)
            sudoku_grid_set(&puzzle, cell, sudoku_grid_get(&session->grid, cell));
}

/* Prints the report of one puzzle of the chunk, and updates the exit status. */
static void report_puzzle(struct puzzle_stream *stream, int index, const struct answer *answer,
                          uint8_t *solution)
{
    struct sudoku_grid puzzle = puzzle_at(stream, index);
    const struct solve_report report = {
        .number = stream->first_number + index,
        .strategy = stream->session->label,
        .options = &stream->options,
        .shows_count = stream->shows_count,
        .puzzle = &puzzle,
        .solution = {.shape = stream->shape, .cells = solution},
        .answer = answer,
        .solve = stream->solve,
    };
    output_begin();
    print_report((enum format)stream->session->format, &report);
    if (answer->status != SOLVE_SOLVED)
        stream->status = worse_status(
            stream->status, answer->status == SOLVE_TIMEOUT ? EXIT_UNFINISHED : EXIT_BAD_ANSWER);
}

/* Solves and reports puzzles from the start of the chunk on the calling thread, until one is hard
 * or ALONE_NS is used up. Returns how many it did. */
static int solve_easy_ones_alone(struct puzzle_stream *stream)
{
    uint8_t solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    struct trace *trace = stream->session->options.trace;
    int done = 0;
    for (; done < stream->count && stream->alone_ns < ALONE_NS; done++) {
        struct answer answer;
        int64_t start = now_ns();
        if (!solve_briefly(stream->shape, puzzle_at(stream, done).cells, &stream->options, solution,
                           &answer))
            break;
        if (trace)
            trace_add_main(trace, SPAN_WORK, done, start);
        stream->alone_ns += answer.time_ns;
        report_puzzle(stream, done, &answer, solution);
    }
    return done;
}

static int solve_chunk(struct puzzle_stream *stream)
{
    struct session *session = stream->session;
    int cells = sudoku_cell_count(stream->shape), done = solve_easy_ones_alone(stream);
    if (done < stream->count && !session_has_team_for(session, stream->shape)) {
        solve_free(stream->solve);
        stream->solve = NULL;
        if (session_open_team(session, stream->shape, MAX_THREADS) != 0)
            return EXIT_UNFINISHED;
        stream->solve =
            solve_new(&session->team, stream->shape, CHUNK_CELLS / cells, &stream->options);
        if (!stream->solve)
            out_of_memory();
    }
    while (done < stream->count) {
        /* If there are fewer puzzles than workers, all the workers share one puzzle at a time. */
        const struct strategy_setup *setup = &session->team.setup;
        int left = stream->count - done;
        int count = left < setup->workers && left < setup->cpu_count ? 1 : left;
        /* Finished reports must not wait for a long search, or be lost if it is interrupted. */
        output_flush();
        int error = solve_run(stream->solve, puzzle_at(stream, done).cells, count);
        if (error)
            return session_fail(session, error);
        for (int i = 0; i < count; i++)
            report_puzzle(stream, done++, &stream->solve->answers[i],
                          stream->solve->solutions + i * cells);
    }
    return 0;
}

/* Solves, reports and empties the chunk. Returns false after a failure. */
static bool answer_chunk(void *context)
{
    struct puzzle_stream *stream = context;
    if (stream->count) {
        int64_t start = now_ns();
        stream->failure = solve_chunk(stream);
        output_flush();
        if (now_ns() - start < QUICK_CHUNK_NS && stream->count == stream->chunk_limit)
            stream->chunk_limit *= 2;
        stream->count = 0;
    }
    return !stream->failure;
}

static int solve_all(struct puzzle_stream *stream)
{
    struct session *session = stream->session;
    session->answer_pending = answer_chunk;
    session->context = stream;
    stream->chunk_limit = FIRST_CHUNK;
    while (!stream->failure && session_next(session)) {
        if (!sudoku_shape_equal(session->grid.shape, stream->shape) &&
            (!answer_chunk(stream) ||
             (stream->failure = session_require_searchable(session, "solve"))))
            break;
        add_puzzle(stream);
        if (stream->count == stream->chunk_limit ||
            stream->count == CHUNK_CELLS / sudoku_cell_count(stream->shape))
            answer_chunk(stream);
    }
    answer_chunk(stream);
    solve_free(stream->solve);
    return worse_status(stream->failure, stream->status);
}

int solve_command(int argc, char **argv)
{
    struct session session = {
        .input.options.minus_one_is_blank = true,
        .options = {.schedule = SCHEDULE_DYNAMIC, .stack_size = SOLVER_STACK}};
    struct solve_options options = {.limit = 1, .timeout = DEFAULT_SOLVE_SECONDS};
    int solver = SUDOKU_SOLVER_AUTO;
    bool shows_count = false;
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
         .integer = &solver, .choices = solver_names},
        {"count", "LIMIT", "count the solutions, up to LIMIT, in the text and json reports",
         .large = &options.limit, .least = 1, .bare = "18446744073709551615",
         .given = &shows_count},
        {"timeout", "SECONDS", "time limit for each puzzle (default 60; 0 for no limit)",
         .real = &options.timeout, .most = MAX_SECONDS},
        {0},
    };
    options_add(&line, table);
    int status = session_parse(&session, &line, true, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    options.solver = (enum sudoku_solver)solver;
    if (solver_require_built(options.solver) != 0)
        return EXIT_USAGE;
    if (options.solver == SUDOKU_SOLVER_SAT)
        guard_cadical();
    status = session_load_strategy(&session, "pool", "pool");
    if (status)
        return status;

    struct puzzle_stream *stream = must_alloc(1, sizeof *stream);
    stream->session = &session;
    stream->options = options;
    stream->shows_count = shows_count;
    status = solve_all(stream);
    free(stream);
    return session_end(&session, status);
}
