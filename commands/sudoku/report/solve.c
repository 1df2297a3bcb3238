#include "commands/sudoku/report/solve.h"

#include <inttypes.h>

#include "commands/output/frame.h"
#include "commands/output/json.h"
#include "commands/sudoku/report/check.h"
#include "commands/sudoku/report.h"
#include "harness/runtime/trace.h"
#include "libsudoku/write.h"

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

void solve_report_print(enum format format, const struct solve_report *report)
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
