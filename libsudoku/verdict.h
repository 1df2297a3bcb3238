/* Whether whole grids are valid, many at a time and with no word on why not. */
#ifndef SUDOKU_VERDICT_H
#define SUDOKU_VERDICT_H

#include "grid.h"

SUDOKU_API_BEGIN

enum sudoku_kernel { SUDOKU_KERNEL_VECTOR, SUDOKU_KERNEL_SCALAR };

/* Whether this processor runs the library's vector code, which needs x86-64 with AVX2. */
bool sudoku_vector_available(void);

/* Sets valid[i] to 1 if grid i is complete and valid, else to 0. The `count` grids lie back to back
 * and may hold any bytes; nothing outside them is read. The kernels give the same verdicts. The
 * scalar one stands in where vector code is not available, and below size 8. */
void sudoku_verdicts(struct sudoku_shape shape, const uint8_t *cells, size_t count,
                     enum sudoku_kernel kernel, uint8_t *valid);

SUDOKU_API_END

#endif
