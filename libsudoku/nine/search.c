/* Depth-first search over the boards of board.h.
 *
 * A guess splits a board in two: a cell takes its lowest candidate, or loses it. Each solution lies
 * in exactly one half, so counts are exact. The first half is propagated into the next level of the
 * stack and the second in place, so no board is ever copied; and as each level fixes one more cell,
 * the stack is at most 81 deep.
 *
 * A contradiction that the rounds miss is met again under every unrelated guess, which in a sparse
 * puzzle can mean millions of times. So when the search has gone a long time without a solution, it
 * uses a stronger solver, the fallback, to find the first board on its stack that has none, and
 * backtracks to there. */
#include <string.h>

#include "board.h"
#include "nine.h"

enum {
    CELLS = 81,
    /* The guesses between two checks for a stop request. They take under 100 microseconds with
     * AVX2. */
    POLL_GUESSES = 256,
};

struct level {
    struct nine_board board;
    /* The cell of `board` whose lowest candidate the deeper levels are trying. */
    uint16_t *guessed;
    uint16_t others; /* That cell's other candidates. */
};

typedef int kernel_function(const struct nine_board *from, struct nine_board *to);

/* The first cell of each box in a grid, and the offset of each place from there. */
static const uint8_t box_starts[NINE_BOXES] = {0, 3, 6, 27, 30, 33, 54, 57, 60};
static const uint8_t place_offsets[NINE_PLACES] = {0, 1, 2, 9, 10, 11, 18, 19, 20};

/* Makes a board from a puzzle's cells. A clue that is out of range gets no candidate. The first
 * round detects that, and also clues that clash. */
static void read_clues(const uint8_t *cells, struct nine_board *board)
{
    static const uint16_t candidates[256] = {NINE_ALL_DIGITS, 1, 2, 4, 8, 16, 32, 64, 128, 256};

    *board = (struct nine_board){0};
    for (int box = 0; box < NINE_BOXES; box++) {
        const uint8_t *clues = cells + box_starts[box];
#pragma GCC unroll 9
        for (int place = 0; place < NINE_PLACES; place++)
            board->cells[place][nine_lane(box)] = candidates[clues[place_offsets[place]]];
    }
}

static void write_solution(const struct nine_board *board, uint8_t *solution)
{
    for (int box = 0; box < NINE_BOXES; box++) {
        uint8_t *digits = solution + box_starts[box];
#pragma GCC unroll 9
        for (int place = 0; place < NINE_PLACES; place++)
            digits[place_offsets[place]] =
                (uint8_t)(__builtin_ctz(board->cells[place][nine_lane(box)]) + 1);
    }
}

static unsigned without_lowest(unsigned digits)
{
    return digits & (digits - 1);
}

/* Writes the cells that have one candidate, and blanks for the rest. Returns how many candidates
 * the board has beyond one for each cell. */
static int write_singles(const struct nine_board *board, uint8_t *cells)
{
    int surplus = 0;
    write_solution(board, cells);
    for (int box = 0; box < NINE_BOXES; box++) {
        for (int place = 0; place < NINE_PLACES; place++) {
            unsigned others = without_lowest(board->cells[place][nine_lane(box)]);
            if (others)
                cells[box_starts[box] + place_offsets[place]] = SUDOKU_BLANK;
            surplus += __builtin_popcount(others);
        }
    }
    return surplus;
}

/* Applies one more rule: if three digits have all their places in a box within one triad, they fill
 * it, so its other candidates go. If four do, the triad is emptied, since they cannot fit. Returns
 * whether any candidate was removed. */
static bool fill_triads(struct nine_board *board, struct nine_lines lines)
{
    bool changed = false;
    for (int box = 0; box < NINE_BOXES; box++) {
        int lane = nine_lane(box);
        unsigned triads[3] = {nine_triad(board, lane, lines, 0), nine_triad(board, lane, lines, 1),
                              nine_triad(board, lane, lines, 2)};
        unsigned spread = (triads[0] & triads[1]) | (triads[2] & (triads[0] | triads[1]));
        for (int line = 0; line < 3; line++) {
            unsigned confined = triads[line] & ~spread;
            unsigned beyond_two = without_lowest(without_lowest(confined));
            unsigned fitting = without_lowest(beyond_two) ? 0 : confined;
            if (beyond_two && fitting != triads[line]) {
                nine_keep_in_triad(board, lane, lines, line, (int)fitting);
                changed = true;
            }
        }
    }
    return changed;
}

static uint16_t *candidates_at(struct nine_board *board, int cell)
{
    return &board->cells[cell / NINE_LANES][cell % NINE_LANES];
}

/* Makes all the deductions that come before a guess. `from`, `to` and the result are as for
 * sudoku_nine_propagate_scalar. Triads are filled only where no cell is down to two candidates,
 * since elsewhere that costs more than it saves. */
static inline int deduce(kernel_function *propagate, const struct nine_board *from,
                         struct nine_board *to)
{
    for (;; from = to) {
        int cell = propagate(from, to);
        if (cell < 0 || !without_lowest(without_lowest(*candidates_at(to, cell))) ||
            !(fill_triads(to, nine_rows) || fill_triads(to, nine_columns)))
            return cell;
    }
}

static kernel_function *choose_kernel(enum sudoku_kernel kernel)
{
    if (kernel == SUDOKU_KERNEL_VECTOR && sudoku_vector_available()) {
#ifdef __x86_64__
        return sudoku_nine_propagate_avx2;
#endif
    }
    return sudoku_nine_propagate_scalar;
}

/* The state of a search, apart from its stack of boards. */
struct run {
    struct sudoku_nine_solver solver;
    const struct sudoku_search *search;
    const uint8_t *cells;
    uint8_t *solution;
    struct sudoku_outcome outcome;
    enum sudoku_status status;
    uint64_t solutions_at_poll;
    /* The guesses since the last solution or use of the fallback. It is updated at each poll. */
    int guesses_without_solution;
};

enum { RUN_ENDS = -1 }; /* Returned in place of a level when the whole search is over. */

/* Asks the fallback for one solution of a puzzle. The outcome is unfinished if the fallback was
 * stopped or failed. */
static struct sudoku_outcome ask_fallback(struct run *run, const uint8_t *cells, uint8_t *solution)
{
    struct sudoku_search search = *run->search;
    struct sudoku_outcome outcome = {0};
    search.limit = 1;
    search.brief = false;
    run->status =
        run->solver.fallback((struct sudoku_shape){.size = 9, .box_height = 3, .box_width = 3},
                             cells, &search, solution, &outcome);
    run->outcome.guesses += outcome.guesses;
    outcome.finished &= run->status == SUDOKU_OK;
    return outcome;
}

/* Uses the fallback to find the first of `depth` levels whose guess leaves no solution. Returns
 * that level, or `depth` if there is none. Returns RUN_ENDS if the fallback did not finish, or
 * settled the whole search. Counting is left to the main search, which is far quicker at it. */
static int find_unsolvable_level(struct run *run, const struct level *stack, int depth)
{
    uint8_t cells[CELLS], solution[CELLS];
    if (run->outcome.solutions == 0) {
        struct sudoku_outcome whole = ask_fallback(run, run->cells, solution);
        if (!whole.finished)
            return RUN_ENDS;
        if (whole.solutions == 0 || run->search->limit == 1) {
            if (whole.solutions > 0)
                memcpy(run->solution, solution, CELLS);
            run->outcome.solutions = whole.solutions;
            run->outcome.finished = true;
            return RUN_ENDS;
        }
    }
    for (int level = 0; level < depth; level++) {
        write_singles(&stack[level].board, cells);
        struct sudoku_outcome part = ask_fallback(run, cells, solution);
        if (!part.finished)
            return RUN_ENDS;
        if (part.solutions == 0)
            return level;
    }
    return depth;
}

static int poll_interval(const struct run *run)
{
    return run->solver.stall_guesses < POLL_GUESSES ? run->solver.stall_guesses : POLL_GUESSES;
}

/* Checks for a stop request, and turns to the fallback if the search has stalled. The result is as
 * for find_unsolvable_level. A brief search goes on until it has found a solution or shown that
 * there is none, so that a search which one thread would pass to the fallback is never shared out
 * among workers. */
__attribute__((noinline)) static int poll_run(struct run *run, const struct level *stack, int depth)
{
    uint64_t solutions = run->outcome.solutions;
    if ((run->search->brief && solutions > 0) || sudoku_stop_requested(run->search->stop))
        return RUN_ENDS;
    run->guesses_without_solution =
        solutions > run->solutions_at_poll ? 0 : run->guesses_without_solution + poll_interval(run);
    run->solutions_at_poll = solutions;
    if (run->guesses_without_solution < run->solver.stall_guesses)
        return depth;
    run->guesses_without_solution = 0;
    return find_unsolvable_level(run, stack, depth);
}

/* Gives the guessed cell of a level its other candidates, in place of the one that was tried. */
static const struct nine_board *take_other_branch(struct level *level)
{
    *level->guessed = level->others;
    return &level->board;
}

static void explore(struct run *run)
{
    kernel_function *propagate = choose_kernel(run->solver.kernel);
    struct level stack[CELLS + 1], *top = stack;
    const struct nine_board *next = &top->board;
    int until_poll = poll_interval(run);

    read_clues(run->cells, &top->board);
    while (run->outcome.solutions < run->search->limit) {
        int cell = deduce(propagate, next, &top->board);
        if (cell < 0) {
            if (cell == NINE_SOLVED && run->outcome.solutions++ == 0)
                write_solution(&top->board, run->solution);
            if (top == stack)
                break;
            next = take_other_branch(--top);
            continue;
        }

        top->guessed = candidates_at(&top->board, cell);
        top->others = (uint16_t)without_lowest(*top->guessed);
        *top->guessed ^= top->others;
        next = &top++->board;
        run->outcome.guesses++;
        if (--until_poll == 0) {
            until_poll = poll_interval(run);
            int depth = (int)(top - stack), refuted = poll_run(run, stack, depth);
            if (refuted == RUN_ENDS)
                return;
            if (refuted < depth) {
                top = stack + refuted;
                next = take_other_branch(top);
            }
        }
    }
    run->outcome.finished = true;
}

enum sudoku_status sudoku_nine_solve(struct sudoku_nine_solver solver, const uint8_t *cells,
                                     const struct sudoku_search *search, uint8_t *solution,
                                     struct sudoku_outcome *outcome)
{
    struct run run = {.solver = solver, .search = search, .cells = cells, .solution = solution};
    explore(&run);
    *outcome = run.outcome;
    return run.status;
}

bool sudoku_nine_deduce(uint8_t *cells, struct sudoku_nine_branch *branch)
{
    struct nine_board board;
    read_clues(cells, &board);
    int cell = deduce(choose_kernel(SUDOKU_KERNEL_VECTOR), &board, &board);
    if (cell == NINE_UNSOLVABLE)
        return false;
    *branch = (struct sudoku_nine_branch){.surplus = write_singles(&board, cells)};
    if (cell != NINE_SOLVED) {
        branch->cell = box_starts[nine_box(cell % NINE_LANES)] + place_offsets[cell / NINE_LANES];
        branch->digits = *candidates_at(&board, cell);
    }
    return true;
}
