/* Checks a grid of any shape from size 8 up, eight cells at a time.
 *
 * A unit has N cells, so it is valid exactly if each of the N digits occurs in it; no test for
 * repeats or range is needed. Each pass over the grid deals with 32 of the digits. In a pass a cell
 * becomes a 32-bit lane with its digit's bit set, or none if the digit belongs to another pass, and
 * a unit is the OR of its lanes. A cell may enter an OR twice, so a row's last vector overlaps the
 * one before it instead of reading past the row:
 *
 *      column    0 1 2 3 4 5 6 7 8 9 10 11
 *      chunk 0   x x x x x x x x
 *      chunk 1           x x x x x x x  x */
#include "kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2"), always_inline)) static inline

enum { LANES = 8, PASS_DIGITS = 32, MAX_CHUNKS = (SUDOKU_MAX_SIZE + LANES - 1) / LANES };

/* Turns eight cells into lanes that each have their digit's bit set. A digit outside this pass sets
 * no bit, because a shift by 32 or more, or by a negative count, gives 0. */
AVX2 __m256i digit_bits(const uint8_t *cells, __m256i first_digit)
{
    __m256i digits = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)cells));
    return _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_sub_epi32(digits, first_digit));
}

AVX2 uint32_t or_of_lanes(__m256i lanes)
{
    __m128i four = _mm256_castsi256_si128(lanes) | _mm256_extracti128_si256(lanes, 1);
    uint64_t two = (uint64_t)_mm_cvtsi128_si64(four | _mm_unpackhi_epi64(four, four));
    return (uint32_t)(two | two >> 32);
}

/* Returns the digits that every box of a band holds. `strips` has the digits of each column within
 * that band. */
AVX2 uint32_t in_all_boxes(struct sudoku_shape shape, const uint32_t *strips)
{
    uint32_t everywhere = UINT32_MAX;
    for (int stack = 0; stack < shape.box_height; stack++) {
        uint32_t box = 0;
        for (int i = 0; i < shape.box_width; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): vector stores filled it */
            box |= *strips++;
        }
        everywhere &= box;
    }
    return everywhere;
}

/* Returns whether every unit holds all the digits of the pass that starts at `first`. */
AVX2 bool pass_holds(struct sudoku_shape shape, const uint8_t *cells, int first)
{
    int last = (shape.size - 1) / LANES, tail = shape.size - LANES, left = shape.size - first + 1;
    uint32_t wanted = left < PASS_DIGITS ? (1U << left) - 1 : UINT32_MAX;
    __m256i first_digit = _mm256_set1_epi32(first), zero = _mm256_setzero_si256();
    __m256i columns[MAX_CHUNKS], strips[MAX_CHUNKS];

    for (int band = 0; band < shape.box_width; band++) {
        uint32_t everywhere = wanted, by_column[SUDOKU_MAX_SIZE];
        for (int line = 0; line < shape.box_height; line++, cells += shape.size) {
            __m256i row = digit_bits(cells + tail, first_digit);
            strips[last] = row | (line ? strips[last] : zero);
            for (int chunk = 0; chunk < last; chunk++) {
                __m256i bits = digit_bits(cells + chunk * LANES, first_digit);
                strips[chunk] = bits | (line ? strips[chunk] : zero);
                row |= bits;
            }
            everywhere &= or_of_lanes(row);
        }
        for (int chunk = 0; chunk <= last; chunk++) {
            int column = chunk < last ? chunk * LANES : tail;
            _mm256_storeu_si256((__m256i *)&by_column[column], strips[chunk]);
            columns[chunk] = strips[chunk] | (band ? columns[chunk] : zero);
        }
        if ((everywhere & in_all_boxes(shape, by_column)) != wanted)
            return false;
    }
    for (int chunk = 0; chunk <= last; chunk++)
        if (!_mm256_testc_si256(columns[chunk], _mm256_set1_epi32((int)wanted)))
            return false;
    return true;
}

__attribute__((target("avx2"))) bool sudoku_verdict_wide_avx2(struct sudoku_shape shape,
                                                              const uint8_t *cells)
{
    for (int first = 1; first <= shape.size; first += PASS_DIGITS)
        if (!pass_holds(shape, cells, first))
            return false;
    return true;
}
#endif
