/* Picks a kernel for the shape and the processor, and holds the plain twin of the vector kernels.
 * The twin makes one pass over a grid, with a mask of the digits seen in each unit. */
#include "libsudoku/verdict.h"

#include <string.h>

#include "kernels.h"

enum { MAX_WORDS = (SUDOKU_MAX_SIZE + 63) / 64 };

/* Checks one grid, with `words` 64-bit words for each mask. Inlining makes that a constant, so
 * grids up to size 64 pay for only one word. */
__attribute__((always_inline)) static inline bool is_valid(struct sudoku_shape shape,
                                                           const uint8_t *cells, unsigned words)
{
    uint64_t columns[SUDOKU_MAX_SIZE * MAX_WORDS], boxes[SUDOKU_MAX_SIZE / 2 * MAX_WORDS];
    unsigned size = (unsigned)shape.size, stacks = (unsigned)shape.box_height;

    memset(columns, 0, sizeof *columns * size * words);
    for (int band = 0; band < shape.box_width; band++) {
        memset(boxes, 0, sizeof *boxes * stacks * words);
        for (int line = 0; line < shape.box_height; line++) {
            uint64_t row[MAX_WORDS] = {0}, *column = columns, *box = boxes;
            for (unsigned stack = 0; stack < stacks; stack++, box += words) {
                for (int i = 0; i < shape.box_width; i++, column += words) {
                    unsigned digit = *cells++ - 1U, word = digit / 64 % words;
                    uint64_t bit = UINT64_C(1) << digit % 64;
                    if (digit >= size || (row[word] | column[word] | box[word]) & bit)
                        return false;
                    row[word] |= bit;
                    column[word] |= bit;
                    box[word] |= bit;
                }
            }
        }
    }
    return true;
}

static bool verdict_scalar(struct sudoku_shape shape, const uint8_t *cells)
{
    return shape.size <= 64 ? is_valid(shape, cells, 1) : is_valid(shape, cells, MAX_WORDS);
}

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
    bool (*verdict)(struct sudoku_shape, const uint8_t *) = verdict_scalar;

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
