#include "libsudoku/solve/formula.h"

#include <stdlib.h>
#include <string.h>

#include "libsudoku/random.h"

enum { MAX_CROSSINGS = SUDOKU_MAX_SEARCH_SIZE / 2, STEPS_PER_CANDIDATE = 50 };

struct builder {
    struct sudoku_formula *formula;
    const struct sudoku_board *board;
    /* The variable of each unsolved cell's lowest candidate. */
    int first_variable[SUDOKU_MAX_SEARCH_SIZE][SUDOKU_MAX_SEARCH_SIZE];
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
    for (struct sudoku_candidate at = {0}; at.row < n; at.row++) {
        for (at.column = 0; at.column < n; at.column++) {
            uint64_t digits = sudoku_board_digits(builder->board, at.row, at.column);
            if (!sudoku_several_bits(digits))
                continue;
            builder->first_variable[at.row][at.column] = formula->candidate_count;
            struct group cell;
            for (cell.size = 0; digits; digits &= digits - 1) {
                at.digit = (uint8_t)__builtin_ctzll(digits);
                gather(&cell, sudoku_literal(formula->candidate_count));
                formula->candidates[formula->candidate_count++] = at;
            }
            add_group(formula, &cell);
        }
    }
    formula->variable_count = formula->candidate_count;
}

static int candidate_literal(const struct builder *builder, struct sudoku_candidate candidate)
{
    uint64_t lower = sudoku_board_digits(builder->board, candidate.row, candidate.column) &
                     (sudoku_bit(candidate.digit) - 1);
    return sudoku_literal(builder->first_variable[candidate.row][candidate.column] +
                          __builtin_popcountll(lower));
}

/* Adds the group of one crossing, and returns a literal which says that the line's constraint is
 * met within it. Returns SUDOKU_NONE if that is impossible, or certain. A crossing with one
 * candidate needs no group, and uses that candidate's literal. */
static int add_crossing(struct builder *builder, struct sudoku_constraint constraint,
                        uint64_t crossing)
{
    uint64_t all = sudoku_board_ways(builder->board, constraint), inside = all & crossing;
    if (!inside || !sudoku_several_bits(all))
        return SUDOKU_NONE;
    struct group group;
    group.size = 0;
    for (uint64_t rest = inside; rest; rest &= rest - 1)
        gather(&group, candidate_literal(builder, sudoku_board_candidate(builder->board, constraint,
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

/* Adds the groups of one digit in one band or stack. That has `lines` lines, starting with the line
 * of `constraint`, and as many boxes. */
static void add_lines(struct builder *builder, struct sudoku_constraint constraint, int lines)
{
    int length = builder->board->shape.size / lines;
    struct group boxes[MAX_CROSSINGS], line;
    for (int box = 0; box < lines; box++)
        boxes[box].size = 0;
    for (int i = 0; i < lines; i++, constraint.unit++) {
        line.size = 0;
        for (int box = 0; box < lines; box++) {
            int literal =
                add_crossing(builder, constraint, sudoku_low_bits(length) << box * length);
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
    /* Bound the length of the formula. A candidate is one literal in its cell's group. In each of
     * the two directions it adds at most 2.5 more: it is in a crossing's group, or is alone and so
     * in two groups, or shares with another candidate a crossing's literal that is in three. That
     * makes 6. A group has at least two literals, so the groups' sizes add at most half as much
     * again. */
    enum { NUMBERS_PER_CANDIDATE = 9 };
    size_t candidates = (size_t)(board->first_candidate_count - board->eliminated);
    *formula = (struct sudoku_formula){
        .candidates = sudoku_run_own(run, malloc(candidates * sizeof *formula->candidates)),
        .groups = sudoku_run_own(
            run, malloc(candidates * NUMBERS_PER_CANDIDATE * sizeof *formula->groups)),
    };
    if (run->out_of_memory)
        return false;

    struct builder builder = {.formula = formula, .board = board};
    struct sudoku_shape shape = board->shape;
    add_cells(&builder);
    uint64_t steps = candidates * STEPS_PER_CANDIDATE / (size_t)shape.size;
    for (uint8_t digit = 0; digit < shape.size && sudoku_run_spend(run, steps); digit++) {
        for (int row = 0; row < shape.size; row += shape.box_height)
            add_lines(&builder, (struct sudoku_constraint){SUDOKU_ROW, (uint8_t)row, digit},
                      shape.box_height);
        for (int column = 0; column < shape.size; column += shape.box_width)
            add_lines(&builder, (struct sudoku_constraint){SUDOKU_COLUMN, (uint8_t)column, digit},
                      shape.box_width);
    }
    return sudoku_run_spend(run, 0);
}

int sudoku_formula_rank(const struct sudoku_formula *formula, int variable, unsigned order)
{
    int crossings = formula->variable_count - formula->candidate_count;
    int rank = formula->variable_count - 1 - variable;
    if (order == 0)
        return rank;
    int first = rank < crossings ? 0 : crossings;
    int count = rank < crossings ? crossings : formula->candidate_count;
    int shift = sudoku_random_below(&(struct sudoku_random){order}, count);
    return first + (rank - first + shift) % count;
}
