/* The board makes two kinds of deduction, the cheaper one first.
 *
 * Singles. A constraint with one way left must be met that way, so the rivals of that candidate are
 * eliminated. For a cell this is what players call a naked single, and for a unit a hidden single.
 *
 * Locked candidates. Where a line crosses a box, suppose that one of the two has no place for some
 * digit outside the crossing. Then the digit lies in the crossing, so the other cannot hold it
 * elsewhere.
 *
 *      +-------+-------+-------+
 *      | 5 5 . | x x x | x x x |    The first box has its places for 5 in the top row alone,
 *      | . . . |       |       |    so 5 is eliminated from the rest of that row.
 *      | . . . |       |       |
 *      +-------+-------+-------+
 *
 * Both only ever eliminate candidates, and an elimination that is possible stays possible, so the
 * result does not depend on the order in which they are made. */
#include "libsudoku/solve/board.h"

#include <stdlib.h>

/* Returns the constraint of that kind that a candidate meets, and sets `way` to the candidate's bit
 * among that constraint's ways. */
static inline struct sudoku_constraint constraint_of(const struct sudoku_board *board,
                                                     struct sudoku_candidate candidate, int kind,
                                                     int *way)
{
    struct sudoku_division band = board->by_height[candidate.row];
    struct sudoku_division stack = board->by_width[candidate.column];
    switch (kind) {
    case SUDOKU_ROW:
        *way = candidate.column;
        return (struct sudoku_constraint){SUDOKU_ROW, candidate.row, candidate.digit};
    case SUDOKU_COLUMN:
        *way = candidate.row;
        return (struct sudoku_constraint){SUDOKU_COLUMN, candidate.column, candidate.digit};
    case SUDOKU_BOX:
        *way = band.remainder * board->shape.box_width + stack.remainder;
        return (struct sudoku_constraint){
            SUDOKU_BOX, (uint8_t)(candidate.row - band.remainder + stack.quotient),
            candidate.digit};
    default:
        *way = candidate.digit;
        return (struct sudoku_constraint){SUDOKU_CELL, candidate.row, candidate.column};
    }
}

struct sudoku_candidate sudoku_board_candidate(const struct sudoku_board *board,
                                               struct sudoku_constraint constraint, int way)
{
    switch (constraint.kind) {
    case SUDOKU_ROW:
        return (struct sudoku_candidate){constraint.unit, (uint8_t)way, constraint.item};
    case SUDOKU_COLUMN:
        return (struct sudoku_candidate){(uint8_t)way, constraint.unit, constraint.item};
    case SUDOKU_BOX: {
        /* A band has as many boxes as a box has rows. */
        int stack = board->by_height[constraint.unit].remainder;
        struct sudoku_division place = board->by_width[way];
        return (struct sudoku_candidate){
            (uint8_t)(constraint.unit - stack + place.quotient),
            (uint8_t)(stack * board->shape.box_width + place.remainder), constraint.item};
    }
    default:
        return (struct sudoku_candidate){constraint.unit, constraint.item, (uint8_t)way};
    }
}

static inline void add_candidate(struct sudoku_board *board, struct sudoku_candidate candidate)
{
#pragma GCC unroll 4
    for (int kind = 0, way; kind < SUDOKU_CONSTRAINT_KINDS; kind++) {
        struct sudoku_constraint constraint = constraint_of(board, candidate, kind, &way);
        board->ways[constraint.unit][kind][constraint.item] |= sudoku_bit(way);
    }
}

/* Takes note that a constraint has only these ways left. That is a contradiction, or a single to
 * place, or a reason to look for locked candidates. */
static inline void note_ways(struct sudoku_board *board, struct sudoku_constraint constraint,
                             uint64_t ways)
{
    if (!ways) {
        board->contradiction = true;
    } else if (!sudoku_several_bits(ways)) {
        board->singles[board->single_count++] = constraint;
    } else if (constraint.kind != SUDOKU_CELL) {
        board->unchecked[constraint.kind][constraint.unit] |= sudoku_bit(constraint.item);
        board->unchecked_units[constraint.kind] |= sudoku_bit(constraint.unit);
    }
}

void sudoku_board_eliminate(struct sudoku_board *board, struct sudoku_candidate candidate)
{
    if (!(sudoku_board_digits(board, candidate.row, candidate.column) &
          sudoku_bit(candidate.digit)))
        return;
    board->trail[board->eliminated++] = candidate;
#pragma GCC unroll 4
    for (int kind = 0, way; kind < SUDOKU_CONSTRAINT_KINDS; kind++) {
        struct sudoku_constraint constraint = constraint_of(board, candidate, kind, &way);
        note_ways(board, constraint,
                  board->ways[constraint.unit][kind][constraint.item] &= ~sudoku_bit(way));
    }
}

static inline void keep_only(struct sudoku_board *board, struct sudoku_constraint constraint,
                             uint64_t kept)
{
    for (uint64_t rest = sudoku_board_ways(board, constraint) & ~kept; rest; rest &= rest - 1)
        sudoku_board_eliminate(board,
                               sudoku_board_candidate(board, constraint, __builtin_ctzll(rest)));
}

void sudoku_board_place(struct sudoku_board *board, struct sudoku_candidate candidate)
{
#pragma GCC unroll 4
    for (int kind = 0, way; kind < SUDOKU_CONSTRAINT_KINDS; kind++) {
        struct sudoku_constraint constraint = constraint_of(board, candidate, kind, &way);
        keep_only(board, constraint, sudoku_bit(way));
    }
}

/* Returns the places that a unit of kind `kind` shares with the unit of kind `across` that passes
 * through its place `way`. */
static inline uint64_t crossing(const struct sudoku_board *board, int kind, int across, int way)
{
    if (kind == SUDOKU_ROW || across == SUDOKU_ROW)
        return sudoku_low_bits(board->shape.box_width) << (way - board->by_width[way].remainder);
    if (kind == SUDOKU_COLUMN)
        return sudoku_low_bits(board->shape.box_height) << (way - board->by_height[way].remainder);
    return board->first_column_of_box << board->by_width[way].remainder;
}

/* If all the ways of a constraint lie in one crossing with a unit of kind `across`, eliminates the
 * digit from the rest of that other unit. */
static inline __attribute__((always_inline)) void
lock_candidates(struct sudoku_board *board, struct sudoku_constraint constraint, int across)
{
    uint64_t ways = sudoku_board_ways(board, constraint);
    int way = __builtin_ctzll(ways);
    if (ways & ~crossing(board, constraint.kind, across, way))
        return;
    struct sudoku_constraint other =
        constraint_of(board, sudoku_board_candidate(board, constraint, way), across, &way);
    keep_only(board, other, crossing(board, across, constraint.kind, way));
}

/* Takes a unit of that kind off the list of unchecked ones, and returns its unchecked digits. */
static inline uint64_t take_unchecked(struct sudoku_board *board, int kind, uint8_t *unit)
{
    *unit = (uint8_t)__builtin_ctzll(board->unchecked_units[kind]);
    uint64_t digits = board->unchecked[kind][*unit];
    board->unchecked[kind][*unit] = 0;
    board->unchecked_units[kind] &= ~sudoku_bit(*unit);
    return digits;
}

/* Looks for locked candidates in one unchecked unit of that kind, or returns false if there is no
 * such unit. It is inlined so that the kinds become constants. */
static inline __attribute__((always_inline)) bool
lock_candidates_in_a_unit(struct sudoku_board *board, uint8_t kind)
{
    if (!board->unchecked_units[kind])
        return false;
    struct sudoku_constraint constraint = {.kind = kind};
    for (uint64_t digits = take_unchecked(board, kind, &constraint.unit); digits;
         digits &= digits - 1) {
        constraint.item = (uint8_t)__builtin_ctzll(digits);
        if (!sudoku_several_bits(sudoku_board_ways(board, constraint)))
            continue;
        /* Each call eliminates only outside this unit, so the constraint keeps its ways. */
        if (kind == SUDOKU_BOX) {
            lock_candidates(board, constraint, SUDOKU_ROW);
            lock_candidates(board, constraint, SUDOKU_COLUMN);
        } else {
            lock_candidates(board, constraint, SUDOKU_BOX);
        }
    }
    return true;
}

bool sudoku_board_deduce(struct sudoku_board *board)
{
    while (!board->contradiction && sudoku_board_surplus(board) > 0) {
        if (board->single_count > 0) {
            struct sudoku_constraint constraint = board->singles[--board->single_count];
            int way = __builtin_ctzll(sudoku_board_ways(board, constraint));
            sudoku_board_place(board, sudoku_board_candidate(board, constraint, way));
        } else if (board->deduction != SUDOKU_LOCKED_CANDIDATES ||
                   !(lock_candidates_in_a_unit(board, SUDOKU_ROW) ||
                     lock_candidates_in_a_unit(board, SUDOKU_COLUMN) ||
                     lock_candidates_in_a_unit(board, SUDOKU_BOX))) {
            break;
        }
    }
    return !board->contradiction;
}

void sudoku_board_undo(struct sudoku_board *board, int mark)
{
    for (int i = mark; i < board->eliminated; i++)
        add_candidate(board, board->trail[i]);
    board->eliminated = mark;
    board->single_count = 0;
    board->contradiction = false;
    uint8_t unit;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++)
        while (board->unchecked_units[kind])
            take_unchecked(board, kind, &unit);
}

struct sudoku_constraint sudoku_board_most_constrained(const struct sudoku_board *board,
                                                       const uint8_t *kind_order)
{
    struct sudoku_constraint best = {0};
    int n = board->shape.size, fewest = n + 1;
    for (int rank = 0; rank < SUDOKU_CONSTRAINT_KINDS; rank++) {
        int kind = kind_order[rank];
        for (int unit = 0; unit < n; unit++) {
            for (int item = 0; item < n; item++) {
                uint64_t ways = board->ways[unit][kind][item];
                if (!sudoku_several_bits(ways) || __builtin_popcountll(ways) >= fewest)
                    continue;
                best = (struct sudoku_constraint){(uint8_t)kind, (uint8_t)unit, (uint8_t)item};
                fewest = __builtin_popcountll(ways);
                if (fewest == 2)
                    return best;
            }
        }
    }
    return best;
}

void sudoku_board_write(const struct sudoku_board *board, uint8_t *cells)
{
    for (int row = 0; row < board->shape.size; row++) {
        for (int column = 0; column < board->shape.size; column++) {
            uint64_t digits = sudoku_board_digits(board, row, column);
            *cells++ = (uint8_t)(sudoku_several_bits(digits) ? 0 : 1 + __builtin_ctzll(digits));
        }
    }
}

/* Adds the clues to an empty board, and every candidate that is not a rival of a clue. That is far
 * less work than adding all candidates and then placing the clues one by one. */
static void add_first_candidates(struct sudoku_board *board, const uint8_t *cells)
{
    int n = board->shape.size, way;
    uint64_t rows[SUDOKU_MAX_SEARCH_SIZE] = {0}, columns[SUDOKU_MAX_SEARCH_SIZE] = {0};
    uint64_t boxes[SUDOKU_MAX_SEARCH_SIZE] = {0};
    for (struct sudoku_candidate at = {0}; at.row < n; at.row++) {
        for (at.column = 0; at.column < n; at.column++) {
            int clue = cells[at.row * n + at.column];
            uint64_t digit = clue ? sudoku_bit(clue - 1) : 0;
            rows[at.row] |= digit;
            columns[at.column] |= digit;
            boxes[constraint_of(board, at, SUDOKU_BOX, &way).unit] |= digit;
        }
    }
    for (struct sudoku_candidate at = {0}; at.row < n; at.row++) {
        for (at.column = 0; at.column < n; at.column++) {
            int clue = cells[at.row * n + at.column];
            uint64_t taken = rows[at.row] | columns[at.column] |
                             boxes[constraint_of(board, at, SUDOKU_BOX, &way).unit];
            uint64_t digits = clue ? sudoku_bit(clue - 1) : sudoku_low_bits(n) & ~taken;
            for (; digits; digits &= digits - 1, board->first_candidate_count++) {
                at.digit = (uint8_t)__builtin_ctzll(digits);
                add_candidate(board, at);
            }
        }
    }
}

/* Makes the board's first deductions. These must look at every constraint, whereas later ones start
 * from the candidates that were eliminated. */
static void deduce_from_clues(struct sudoku_board *board, const uint8_t *cells)
{
    int n = board->shape.size;
    for (struct sudoku_constraint constraint = {0}; constraint.kind < SUDOKU_CONSTRAINT_KINDS;
         constraint.kind++)
        for (constraint.unit = 0; constraint.unit < n; constraint.unit++)
            for (constraint.item = 0; constraint.item < n; constraint.item++)
                note_ways(board, constraint, sudoku_board_ways(board, constraint));

    /* Drop the singles that are clues, since they have no rivals left to eliminate. */
    int kept = 0;
    for (int i = 0; i < board->single_count; i++) {
        struct sudoku_constraint constraint = board->singles[i];
        struct sudoku_candidate candidate = sudoku_board_candidate(
            board, constraint, __builtin_ctzll(sudoku_board_ways(board, constraint)));
        if (!cells[candidate.row * n + candidate.column])
            board->singles[kept++] = constraint;
    }
    board->single_count = kept;
    sudoku_board_deduce(board);
}

struct sudoku_board *sudoku_board_open(struct sudoku_shape shape, const uint8_t *cells,
                                       enum sudoku_deduction deduction)
{
    struct sudoku_board *board = malloc(sizeof *board);
    if (!board)
        return NULL;
    size_t n = (size_t)shape.size;
    *board = (struct sudoku_board){
        .shape = shape,
        .deduction = deduction,
        .ways = calloc(n, sizeof *board->ways),
        .trail = malloc(n * n * n * sizeof *board->trail),
        .singles = malloc(SUDOKU_CONSTRAINT_KINDS * n * n * sizeof *board->singles),
        .guesses = malloc(n * n * sizeof *board->guesses),
    };
    if (!board->ways || !board->trail || !board->singles || !board->guesses) {
        sudoku_board_close(board);
        return NULL;
    }
    int height = shape.box_height, width = shape.box_width;
    for (int i = 0; i < shape.size; i++) {
        board->by_height[i] =
            (struct sudoku_division){(uint8_t)(i / height), (uint8_t)(i % height)};
        board->by_width[i] = (struct sudoku_division){(uint8_t)(i / width), (uint8_t)(i % width)};
    }
    for (int row = 0; row < height; row++)
        board->first_column_of_box |= sudoku_bit(row * width);
    add_first_candidates(board, cells);
    deduce_from_clues(board, cells);
    return board;
}

void sudoku_board_close(struct sudoku_board *board)
{
    if (!board)
        return;
    free(board->ways);
    free(board->trail);
    free(board->singles);
    free(board->guesses);
    free(board);
}
