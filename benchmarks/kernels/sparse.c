/* A sparse matrix times a vector. The heavy rows come first, as in a matrix sorted by row length.
 */
#include "kernel.h"

enum { ITEMS = 8000, COLUMNS = 4096, HEAVY_ROW = 200, LIGHT_ROW = 4 };

struct product {
    size_t *row_starts;
    uint16_t *columns;
    float *values, *x, *y;
};

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    size_t rows = setup->items, heavy = (rows + 9) / 10;
    size_t entries = heavy * HEAVY_ROW + (rows - heavy) * LIGHT_ROW;
    struct product *product = ALLOC(struct product, 1);
    if (!(*state = product) || !(product->row_starts = ALLOC(size_t, rows + 1)) ||
        !(product->columns = ALLOC(uint16_t, entries)) ||
        !(product->values = ALLOC(float, entries)) || !(product->x = ALLOC(float, COLUMNS)) ||
        !(product->y = OUTPUT(float, rows)))
        return ENOMEM;
    for (size_t row = 0; row < rows; row++)
        product->row_starts[row + 1] =
            product->row_starts[row] + (row < heavy ? HEAVY_ROW : LIGHT_ROW);
    for (size_t i = 0; i < entries; i++) {
        product->columns[i] = (uint16_t)(scramble(setup->seed + i) % COLUMNS);
        product->values[i] = (float)(i % 7);
    }
    for (int column = 0; column < COLUMNS; column++)
        product->x[column] = (float)(column % 5);
    return 0;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    const struct product *product = (const struct product *)state;
    (void)worker;
    for (size_t row = first; row < end; row++) {
        float sum = 0;
        for (size_t i = product->row_starts[row]; i < product->row_starts[row + 1]; i++)
            sum += product->values[i] * product->x[product->columns[i]];
        product->y[row] = sum;
    }
}

static void finish(void *state)
{
    (void)state;
}

DEFINE_LOOP
