/* Picks the kernel for a shape and a processor. */
#include "kernels.h"
#include "libsudoku/verdict.h"

bool sudoku_vector_available(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
#else
    return false;
#endif
}

void sudoku_verdicts(struct sudoku_shape shape, const uint8_t *cells, size_t count,
                     enum sudoku_kernel kernel, uint8_t *valid)
{
    bool (*verdict)(struct sudoku_shape, const uint8_t *) = sudoku_verdict_scalar;

    if (kernel == SUDOKU_KERNEL_VECTOR && sudoku_vector_available()) {
#ifdef __x86_64__
        if (shape.size == 9) {
            sudoku_verdicts_nine_avx2(cells, count, valid);
            return;
        }
        if (shape.size >= SUDOKU_WIDE_MIN_SIZE)
            verdict = sudoku_verdict_wide_avx2;
#endif
    }
    for (size_t i = 0; i < count; i++)
        valid[i] = verdict(shape, cells + i * (size_t)sudoku_cell_count(shape));
}
