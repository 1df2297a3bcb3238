/* Two deductions are made, the cheaper one first.
 *
 * Singles. A need with one way left must be met that way, so the rivals of that choice are struck
 * out. For a cell this is what players call a naked single, and for a unit a hidden single.
 *
 * Cross-checks. Where a line crosses a box, suppose that one of the two has no place for some digit
 * outside the crossing. Then the digit lies in the crossing, so the other cannot hold it elsewhere.
 *
 *      +-------+-------+-------+
 *      | 5 5 . | x x x | x x x |    The first box has its places for 5 in the top row alone,
 *      | . . . |       |       |    so 5 is struck out of the rest of that row.
 *      | . . . |       |       |
 *      +-------+-------+-------+
 *
 * Both only ever strike choices out, and what they can strike stays strikable, so the result does
 * not depend on the order in which they are made. */
#include "libsudoku/solve/board.h"

#include <stdlib.h>

/* The need of that kind that a choice meets, and which of its ways the choice is. */
static inline struct sudoku_need need_of(const struct sudoku_board *board,
                                         struct sudoku_choice choice, int kind, int *way)
{
    struct sudoku_division band = board->by_height[choice.row];
    struct sudoku_division stack = board->by_width[choice.column];
    switch (kind) {
    case SUDOKU_ROW:
        *way = choice.column;
        return (struct sudoku_need){SUDOKU_ROW, choice.row, choice.digit};
    case SUDOKU_COLUMN:
        *way = choice.row;
        return (struct sudoku_need){SUDOKU_COLUMN, choice.column, choice.digit};
    case SUDOKU_BOX:
        *way = band.remainder * board->shape.box_width + stack.remainder;
        return (struct sudoku_need){
            SUDOKU_BOX, (uint8_t)(choice.row - band.remainder + stack.quotient), choice.digit};
    default:
        *way = choice.digit;
        return (struct sudoku_need){SUDOKU_CELL, choice.row, choice.column};
    }
}

struct sudoku_choice sudoku_board_choice(const struct sudoku_board *board, struct sudoku_need need,
                                         int way)
{
    switch (need.kind) {
    case SUDOKU_ROW:
        return (struct sudoku_choice){need.unit, (uint8_t)way, need.item};
    case SUDOKU_COLUMN:
        return (struct sudoku_choice){(uint8_t)way, need.unit, need.item};
    case SUDOKU_BOX: {
        /* A band has as many boxes as a box has rows. */
        int stack = board->by_height[need.unit].remainder;
        struct sudoku_division place = board->by_width[way];
        return (struct sudoku_choice){(uint8_t)(need.unit - stack + place.quotient),
                                      (uint8_t)(stack * board->shape.box_width + place.remainder),
                                      need.item};
    }
    default:
        return (struct sudoku_choice){need.unit, need.item, (uint8_t)way};
    }
}

static inline void open_choice(struct sudoku_board *board, struct sudoku_choice choice)
{
#pragma GCC unroll 4
    for (int kind = 0, way; kind < SUDOKU_NEED_KINDS; kind++) {
        struct sudoku_need need = need_of(board, choice, kind, &way);
        board->ways[need.unit][kind][need.item] |= sudoku_bit(way);
    }
}

static inline void note_ways(struct sudoku_board *board, struct sudoku_need need, uint64_t ways)
{
    if (!ways) {
        board->contradiction = true;
    } else if (!sudoku_several_bits(ways)) {
        board->singles[board->single_count++] = need;
    } else if (need.kind != SUDOKU_CELL) {
        board->unchecked[need.kind][need.unit] |= sudoku_bit(need.item);
        board->unchecked_units[need.kind] |= sudoku_bit(need.unit);
    }
}

void sudoku_board_strike(struct sudoku_board *board, struct sudoku_choice choice)
{
    if (!(sudoku_board_digits(board, choice.row, choice.column) & sudoku_bit(choice.digit)))
        return;
    board->trail[board->struck++] = choice;
#pragma GCC unroll 4
    for (int kind = 0, way; kind < SUDOKU_NEED_KINDS; kind++) {
        struct sudoku_need need = need_of(board, choice, kind, &way);
        note_ways(board, need, board->ways[need.unit][kind][need.item] &= ~sudoku_bit(way));
    }
}

static inline void keep_only(struct sudoku_board *board, struct sudoku_need need, uint64_t kept)
{
    for (uint64_t rest = sudoku_board_ways(board, need) & ~kept; rest; rest &= rest - 1)
        sudoku_board_strike(board, sudoku_board_choice(board, need, __builtin_ctzll(rest)));
}

void sudoku_board_place(struct sudoku_board *board, struct sudoku_choice choice)
{
#pragma GCC unroll 4
    for (int kind = 0, way; kind < SUDOKU_NEED_KINDS; kind++) {
        struct sudoku_need need = need_of(board, choice, kind, &way);
        keep_only(board, need, sudoku_bit(way));
    }
}

/* The places of a unit that it shares with the unit of kind `across` through its place `way`. */
static inline uint64_t crossing(const struct sudoku_board *board, int kind, int across, int way)
{
    if (kind == SUDOKU_ROW || across == SUDOKU_ROW)
        return sudoku_low_bits(board->shape.box_width) << (way - board->by_width[way].remainder);
    if (kind == SUDOKU_COLUMN)
        return sudoku_low_bits(board->shape.box_height) << (way - board->by_height[way].remainder);
    return board->first_of_rows << board->by_width[way].remainder;
}

static inline __attribute__((always_inline)) void cross_check(struct sudoku_board *board,
                                                              struct sudoku_need need, int across)
{
    uint64_t ways = sudoku_board_ways(board, need);
    int way = __builtin_ctzll(ways);
    if (ways & ~crossing(board, need.kind, across, way))
        return;
    struct sudoku_need other = need_of(board, sudoku_board_choice(board, need, way), across, &way);
    keep_only(board, other, crossing(board, across, need.kind, way));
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

/* False if no unit of that kind is unchecked. Inlined, so that the kinds are constants. */
static inline __attribute__((always_inline)) bool cross_check_a_unit(struct sudoku_board *board,
                                                                     uint8_t kind)
{
    if (!board->unchecked_units[kind])
        return false;
    struct sudoku_need need = {.kind = kind};
    for (uint64_t digits = take_unchecked(board, kind, &need.unit); digits; digits &= digits - 1) {
        need.item = (uint8_t)__builtin_ctzll(digits);
        if (!sudoku_several_bits(sudoku_board_ways(board, need)))
            continue;
        /* Each strikes only outside this unit, so the need keeps its ways. */
        if (kind == SUDOKU_BOX) {
            cross_check(board, need, SUDOKU_ROW);
            cross_check(board, need, SUDOKU_COLUMN);
        } else {
            cross_check(board, need, SUDOKU_BOX);
        }
    }
    return true;
}

bool sudoku_board_deduce(struct sudoku_board *board)
{
    while (!board->contradiction && sudoku_board_surplus(board) > 0) {
        if (board->single_count > 0) {
            struct sudoku_need need = board->singles[--board->single_count];
            int way = __builtin_ctzll(sudoku_board_ways(board, need));
            sudoku_board_place(board, sudoku_board_choice(board, need, way));
        } else if (board->deduction != SUDOKU_CROSS_CHECKS ||
                   !(cross_check_a_unit(board, SUDOKU_ROW) ||
                     cross_check_a_unit(board, SUDOKU_COLUMN) ||
                     cross_check_a_unit(board, SUDOKU_BOX))) {
            break;
        }
    }
    return !board->contradiction;
}

void sudoku_board_undo(struct sudoku_board *board, int mark)
{
    for (int i = mark; i < board->struck; i++)
        open_choice(board, board->trail[i]);
    board->struck = mark;
    board->single_count = 0;
    board->contradiction = false;
    uint8_t unit;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++)
        while (board->unchecked_units[kind])
            take_unchecked(board, kind, &unit);
}

struct sudoku_need sudoku_board_tightest(const struct sudoku_board *board,
                                         const uint8_t *kind_order)
{
    struct sudoku_need best = {0};
    int n = board->shape.size, fewest = n + 1;
    for (int rank = 0; rank < SUDOKU_NEED_KINDS; rank++) {
        int kind = kind_order[rank];
        for (int unit = 0; unit < n; unit++) {
            for (int item = 0; item < n; item++) {
                uint64_t ways = board->ways[unit][kind][item];
                if (!sudoku_several_bits(ways) || __builtin_popcountll(ways) >= fewest)
                    continue;
                best = (struct sudoku_need){(uint8_t)kind, (uint8_t)unit, (uint8_t)item};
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

/* Opens the clues, and the choices that are no rivals of theirs. That is far less work than to
 * open all choices and place the clues one by one. */
static void open_choices(struct sudoku_board *board, const uint8_t *cells)
{
    int n = board->shape.size, way;
    uint64_t rows[SUDOKU_MAX_SEARCH_SIZE] = {0}, columns[SUDOKU_MAX_SEARCH_SIZE] = {0};
    uint64_t boxes[SUDOKU_MAX_SEARCH_SIZE] = {0};
    for (struct sudoku_choice at = {0}; at.row < n; at.row++) {
        for (at.column = 0; at.column < n; at.column++) {
            int clue = cells[at.row * n + at.column];
            uint64_t digit = clue ? sudoku_bit(clue - 1) : 0;
            rows[at.row] |= digit;
            columns[at.column] |= digit;
            boxes[need_of(board, at, SUDOKU_BOX, &way).unit] |= digit;
        }
    }
    for (struct sudoku_choice at = {0}; at.row < n; at.row++) {
        for (at.column = 0; at.column < n; at.column++) {
            int clue = cells[at.row * n + at.column];
            uint64_t taken = rows[at.row] | columns[at.column] |
                             boxes[need_of(board, at, SUDOKU_BOX, &way).unit];
            uint64_t digits = clue ? sudoku_bit(clue - 1) : sudoku_low_bits(n) & ~taken;
            for (; digits; digits &= digits - 1, board->choices++) {
                at.digit = (uint8_t)__builtin_ctzll(digits);
                open_choice(board, at);
            }
        }
    }
}

/* Later deductions start from what was struck out; the first must look at every need. */
static void deduce_from_clues(struct sudoku_board *board, const uint8_t *cells)
{
    int n = board->shape.size;
    for (struct sudoku_need need = {0}; need.kind < SUDOKU_NEED_KINDS; need.kind++)
        for (need.unit = 0; need.unit < n; need.unit++)
            for (need.item = 0; need.item < n; need.item++)
                note_ways(board, need, sudoku_board_ways(board, need));

    /* A clue has no rivals left to strike. */
    int kept = 0;
    for (int i = 0; i < board->single_count; i++) {
        struct sudoku_need need = board->singles[i];
        struct sudoku_choice choice =
            sudoku_board_choice(board, need, __builtin_ctzll(sudoku_board_ways(board, need)));
        if (!cells[choice.row * n + choice.column])
            board->singles[kept++] = need;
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
        .singles = malloc(SUDOKU_NEED_KINDS * n * n * sizeof *board->singles),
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
        board->first_of_rows |= sudoku_bit(row * width);
    open_choices(board, cells);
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
