#include "libsudoku/solve/formula.h"

#include <stdlib.h>
#include <string.h>

#include "libsudoku/random.h"

enum { MOST_CROSSINGS = SUDOKU_MAX_SEARCH_SIZE / 2, STEPS_PER_CHOICE = 50 };

struct builder {
    struct sudoku_formula *formula;
    const struct sudoku_board *board;
    int first_variable[SUDOKU_MAX_SEARCH_SIZE][SUDOKU_MAX_SEARCH_SIZE]; /* of each unsolved cell */
};

/* A group being gathered. */
struct group {
    int size, literals[SUDOKU_MAX_SEARCH_SIZE];
};

static void gather(struct group *group, int literal)
{
    if (literal != SUDOKU_NONE)
        group->literals[group->size++] = literal;
}

static void add_group(struct sudoku_formula *formula, const struct group *group)
{
    if (group->size == 0)
        return;
    formula->groups[formula->length++] = group->size;
    memcpy(formula->groups + formula->length, group->literals, (size_t)group->size * sizeof(int));
    formula->length += group->size;
}

static void add_cells(struct builder *builder)
{
    struct sudoku_formula *formula = builder->formula;
    int n = builder->board->shape.size;
    for (struct sudoku_choice at = {0}; at.row < n; at.row++) {
        for (at.column = 0; at.column < n; at.column++) {
            uint64_t digits = sudoku_board_digits(builder->board, at.row, at.column);
            if (!sudoku_several_bits(digits))
                continue;
            builder->first_variable[at.row][at.column] = formula->choice_count;
            struct group cell;
            for (cell.size = 0; digits; digits &= digits - 1) {
                at.digit = (uint8_t)__builtin_ctzll(digits);
                gather(&cell, sudoku_literal(formula->choice_count));
                formula->choices[formula->choice_count++] = at;
            }
            add_group(formula, &cell);
        }
    }
    formula->variable_count = formula->choice_count;
}

static int choice_literal(const struct builder *builder, struct sudoku_choice choice)
{
    uint64_t lower = sudoku_board_digits(builder->board, choice.row, choice.column) &
                     (sudoku_bit(choice.digit) - 1);
    return sudoku_literal(builder->first_variable[choice.row][choice.column] +
                          __builtin_popcountll(lower));
}

/* A literal which says that a line's need is met within `crossing`. There is none where that is
 * impossible, or certain; a crossing with one choice uses the literal of that choice. */
static int add_crossing(struct builder *builder, struct sudoku_need need, uint64_t crossing)
{
    uint64_t all = sudoku_board_ways(builder->board, need), inside = all & crossing;
    if (!inside || !sudoku_several_bits(all))
        return SUDOKU_NONE;
    struct group group;
    group.size = 0;
    for (uint64_t rest = inside; rest; rest &= rest - 1)
        gather(&group, choice_literal(builder, sudoku_board_choice(builder->board, need,
                                                                   __builtin_ctzll(rest))));
    if (group.size == 1)
        return group.literals[0];
    int literal = SUDOKU_NONE;
    if (inside != all) {
        literal = sudoku_literal(builder->formula->variable_count++);
        gather(&group, sudoku_negation(literal));
    }
    add_group(builder->formula, &group);
    return literal;
}

/* The groups of one digit in one band or stack: `lines` lines from `need` on, and as many boxes. */
static void add_lines(struct builder *builder, struct sudoku_need need, int lines)
{
    int length = builder->board->shape.size / lines;
    struct group boxes[MOST_CROSSINGS], line;
    for (int box = 0; box < lines; box++)
        boxes[box].size = 0;
    for (int i = 0; i < lines; i++, need.unit++) {
        line.size = 0;
        for (int box = 0; box < lines; box++) {
            int literal = add_crossing(builder, need, sudoku_low_bits(length) << box * length);
            gather(&line, literal);
            gather(&boxes[box], literal);
        }
        add_group(builder->formula, &line);
    }
    for (int box = 0; box < lines; box++)
        add_group(builder->formula, &boxes[box]);
}

bool sudoku_formula_make(struct sudoku_formula *formula, const struct sudoku_board *board,
                         struct sudoku_run *run)
{
    /* A choice is in its cell's group. In each direction, it is in a crossing's group or brings a
     * literal to two groups, or shares one that is in three: at most 2.5 literals. A group has at
     * least two literals, so the sizes add half as much again. */
    enum { NUMBERS_PER_CHOICE = 9 };
    size_t choices = (size_t)(board->choices - board->struck);
    *formula = (struct sudoku_formula){
        .choices = malloc(choices * sizeof *formula->choices),
        .groups = malloc(choices * NUMBERS_PER_CHOICE * sizeof *formula->groups),
    };
    if (!formula->choices || !formula->groups)
        return false;

    struct builder builder = {.formula = formula, .board = board};
    struct sudoku_shape shape = board->shape;
    add_cells(&builder);
    uint64_t steps = choices * STEPS_PER_CHOICE / (size_t)shape.size;
    for (uint8_t digit = 0; digit < shape.size && sudoku_run_spend(run, steps); digit++) {
        for (int row = 0; row < shape.size; row += shape.box_height)
            add_lines(&builder, (struct sudoku_need){SUDOKU_ROW, (uint8_t)row, digit},
                      shape.box_height);
        for (int column = 0; column < shape.size; column += shape.box_width)
            add_lines(&builder, (struct sudoku_need){SUDOKU_COLUMN, (uint8_t)column, digit},
                      shape.box_width);
    }
    return true;
}

void sudoku_formula_free(struct sudoku_formula *formula)
{
    free(formula->choices);
    free(formula->groups);
}

int sudoku_formula_rank(const struct sudoku_formula *formula, int variable, unsigned order)
{
    int crossings = formula->variable_count - formula->choice_count;
    int rank = formula->variable_count - 1 - variable;
    if (order == 0)
        return rank;
    int first = rank < crossings ? 0 : crossings;
    int count = rank < crossings ? crossings : formula->choice_count;
    int shift = sudoku_random_below(&(struct sudoku_random){order}, count);
    return first + (rank - first + shift) % count;
}
