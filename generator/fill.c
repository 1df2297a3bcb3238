/* Makes a random valid grid by starting from a regular pattern and applying many random cycle swaps
 * (see swap_cycle). Relabelling digits or reordering lines would keep the pattern's structure, but
 * a cycle swap changes it. Unlike a search, this takes a known time at any size. The results are
 * varied, but not uniformly distributed over all grids. */
#include "generator/fill.h"

enum { SWAPS_PER_LINE = 8 };

/* The steps are inlined so that, for the usual shape, the compiler sees constants. It then needs no
 * division, and no loop over a line. */
#define INLINED __attribute__((always_inline)) static inline

/* Exchanges a cycle of cells between two lines that run through the same boxes, starting at
 * `place`. The first exchange repeats a digit in the first line, so the next is made at that
 * digit's old place, and so on until the cycle closes. Each exchange stays inside one box and one
 * crossing line, so all units stay valid. */
INLINED void swap_cycle(uint8_t *first, uint8_t *second, int cell_stride, int size, int place)
{
    uint16_t offset_of[SUDOKU_MAX_SIZE + 1];
#pragma GCC unroll 9
    for (int i = 0; i < size; i++)
        offset_of[first[i * cell_stride]] = (uint16_t)(i * cell_stride);
    size_t start = (size_t)place * (size_t)cell_stride, at = start;
    do {
        uint8_t arriving = second[at];
        second[at] = first[at];
        first[at] = arriving;
        at = offset_of[arriving];
    } while (at != start);
}

/* Swaps a random cycle between two rows of a band, or two columns of a stack, which has `group`
 * lines. Neighbouring lines start `line_stride` cells apart, and the cells of a line lie
 * `cell_stride` apart. */
INLINED void swap_random_cycle(uint8_t *cells, int size, int group, int line_stride,
                               int cell_stride, struct sudoku_random *random)
{
    int line = sudoku_random_below(random, size);
    int other = line - line % group + (line + 1 + sudoku_random_below(random, group - 1)) % group;
    swap_cycle(cells + line * line_stride, cells + other * line_stride, cell_stride, size,
               sudoku_random_below(random, size));
}

INLINED void fill(int height, int width, struct sudoku_random *restrict random, uint8_t *cells)
{
    int n = height * width;
    int label[SUDOKU_MAX_SIZE];
    sudoku_random_order(random, label, n);
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++)
            cells[row * n + column] =
                (uint8_t)(1 + label[(row % height * width + row / height + column) % n]);

    /* The number of swaps is odd or even at random, so that parity puts no class of grids out of
     * reach. */
    for (int swaps = SWAPS_PER_LINE * n + sudoku_random_below(random, 2); swaps > 0; swaps--) {
        swap_random_cycle(cells, n, height, n, 1, random);
        swap_random_cycle(cells, n, width, 1, n, random);
    }
}

void generate_grid(struct sudoku_shape shape, struct sudoku_random *random, uint8_t *cells)
{
    if (shape.size == 9)
        fill(3, 3, random, cells);
    else
        fill(shape.box_height, shape.box_width, random, cells);
}
