/* A dense matrix times a vector, as a program that does this once and exits would have it: a run
 * takes about as long as starting a team of threads can. */
#include "kernel.h"

enum { ITEMS = 1000, COLUMNS = 1000 };

struct product {
    double *matrix, *x, *y;
};

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    struct product *product = ALLOC(struct product, 1);
    if (!(*state = product) || !(product->matrix = ALLOC(double, setup->items *COLUMNS)) ||
        !(product->x = ALLOC(double, COLUMNS)) || !(product->y = OUTPUT(double, setup->items)))
        return ENOMEM;
    for (size_t i = 0; i < setup->items * COLUMNS; i++)
        product->matrix[i] = (double)((setup->seed + i) % 17);
    for (int column = 0; column < COLUMNS; column++)
        product->x[column] = column % 5;
    return 0;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    const struct product *product = (const struct product *)state;
    (void)worker;
    for (size_t row = first; row < end; row++) {
        double sum = 0;
        for (size_t column = 0; column < COLUMNS; column++)
            sum += product->matrix[row * COLUMNS + column] * product->x[column];
        product->y[row] = sum;
    }
}

static void finish(void *state)
{
    (void)state;
}

DEFINE_LOOP
