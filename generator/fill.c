/* A grid starts as a regular pattern and is stirred by cycle swaps. Relabelling or reordering lines
 * would leave the pattern's structure as it is; a cycle swap changes it, and unlike a search it
 * takes a known time at any size. The result is varied, but not uniform over all grids. */
#include "generator/fill.h"

enum { SWAPS_PER_LINE = 8 };

/* Takes two lines through the same boxes, and exchanges their cells at one place. That repeats a
 * digit in the first line, so the exchange goes on at the digit's old place, until the cycle
 * closes. Each exchange stays inside one box and one crossing line, so all units stay valid. */
static void swap_cycle(uint8_t *first, uint8_t *second, int step, int size, int place)
{
    uint8_t place_of[SUDOKU_MAX_SIZE + 1];
    for (int i = 0; i < size; i++)
        place_of[first[i * step]] = (uint8_t)i;
    int start = place;
    do {
        uint8_t arriving = second[place * step];
        second[place * step] = first[place * step];
        first[place * step] = arriving;
        place = place_of[arriving];
    } while (place != start);
}

/* Lines lie `apart` cells from each other, in groups that share their boxes. */
static void swap_random_cycle(uint8_t *cells, int size, int group, int apart, int step,
                              struct sudoku_random *random)
{
    int line = sudoku_random_below(random, size);
    int other = line - line % group + (line + 1 + sudoku_random_below(random, group - 1)) % group;
    swap_cycle(cells + line * apart, cells + other * apart, step, size,
               sudoku_random_below(random, size));
}

void generate_grid(struct sudoku_shape shape, struct sudoku_random *random, uint8_t *cells)
{
    int n = shape.size, height = shape.box_height, width = shape.box_width;
    int label[SUDOKU_MAX_SIZE];
    sudoku_random_order(random, label, n);
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++)
            cells[row * n + column] =
                (uint8_t)(1 + label[(row % height * width + row / height + column) % n]);

    /* An odd or even number of swaps, so that no class of grids is out of reach by parity. */
    for (int swaps = SWAPS_PER_LINE * n + sudoku_random_below(random, 2); swaps > 0; swaps--) {
        swap_random_cycle(cells, n, height, n, 1, random);
        swap_random_cycle(cells, n, width, 1, n, random);
    }
}
