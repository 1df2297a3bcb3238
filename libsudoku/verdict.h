/* Checks many whole grids at a time. It says only whether each is valid; check.h says what is
 * wrong. */
#ifndef SUDOKU_VERDICT_H
#define SUDOKU_VERDICT_H

#include "grid.h"

SUDOKU_API_BEGIN

enum sudoku_kernel { SUDOKU_KERNEL_VECTOR, SUDOKU_KERNEL_SCALAR };

/* Returns whether this processor can run the library's vector code, which needs x86-64 with
 * AVX2. */
bool sudoku_vector_available(void);

/* Sets valid[i] to 1 if grid i is complete and valid, else to 0. The `count` grids lie back to back
 * and may hold any bytes; nothing outside them is read. The kernels give the same verdicts. The
 * scalar one is used in any case where vector code is not available, and below size 8. */
void sudoku_verdicts(struct sudoku_shape shape, const uint8_t *cells, size_t count,
                     enum sudoku_kernel kernel, uint8_t *valid);

SUDOKU_API_END

#endif
