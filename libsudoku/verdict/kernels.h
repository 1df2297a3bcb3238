/* The vector kernels behind sudoku_verdicts. They exist only on x86-64, and may be called only if
 * sudoku_vector_available returns true. */
#ifndef SUDOKU_VERDICT_KERNELS_H
#define SUDOKU_VERDICT_KERNELS_H

#include "libsudoku/grid.h"

enum { SUDOKU_WIDE_MIN_SIZE = 8 }; /* A row must fill a vector of 32-bit lanes. */

bool sudoku_verdict_wide_avx2(struct sudoku_shape shape, const uint8_t *cells);
void sudoku_verdicts_nine_avx2(const uint8_t *cells, size_t count, uint8_t *valid);

#endif
