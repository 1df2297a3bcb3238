/* Rearranges a puzzle in the ways that keep its number of solutions. */
#ifndef TESTS_LIBRARY_DISGUISE_H
#define TESTS_LIBRARY_DISGUISE_H

#include "libsudoku/grid.h"
#include "libsudoku/random.h"

/* Fills `lines` with a random order of the rows or columns. Each band or stack, which has `group`
 * lines, stays together. */
static inline void shuffle_lines(struct sudoku_random *random, int size, int group, int *lines)
{
    int groups[SUDOKU_MAX_SEARCH_SIZE] = {0};
    sudoku_random_order(random, groups, size / group);
    for (int i = 0; i < size / group; i++, lines += group) {
        sudoku_random_order(random, lines, group);
        for (int line = 0; line < group; line++)
            lines[line] += group * groups[i];
    }
}

/* Writes the puzzle relabelled, permuted and, if its boxes are square, perhaps transposed. */
static inline void disguise(struct sudoku_random *random, struct sudoku_shape shape,
                            const uint8_t *puzzle, uint8_t *disguised)
{
    enum { MAX_SIZE = SUDOKU_MAX_SEARCH_SIZE };
    int n = shape.size, digits[MAX_SIZE] = {0}, rows[MAX_SIZE] = {0}, columns[MAX_SIZE] = {0};
    bool transposed = shape.box_height == shape.box_width && sudoku_random_below(random, 2);
    sudoku_random_order(random, digits, n);
    shuffle_lines(random, n, shape.box_height, rows);
    shuffle_lines(random, n, shape.box_width, columns);
    for (int cell = 0; cell < n * n; cell++) {
        int row = rows[cell / n], column = columns[cell % n];
        int clue = puzzle[transposed ? n * column + row : n * row + column];
        disguised[cell] = clue == SUDOKU_BLANK ? SUDOKU_BLANK : (uint8_t)(digits[clue - 1] + 1);
    }
}

#endif
