/* Checks a 9x9 grid in about 40 vector operations, with no branch.
 *
 * Nine digits are coded in a byte: 1 to 8 get a bit each, and 9 gets none. Once all cells are known
 * to be in range, a unit is valid exactly if the XOR of its codes is 0xff. That XOR means that each
 * of the digits 1 to 8 occurs an odd number of times. Three copies of one digit would take ten
 * cells, so each occurs once, and the cell that is left holds a 9.
 *
 * A triad is the three cells that a row shares with a box. The XORs of all 27 fit in one vector,
 * the triad of band b, row r and stack s in byte 9r + 3s + b:
 *
 *      byte    0 1 2   3 4 5   6 7 8 | 9 ... 17 | 18 ... 26
 *      band    0 1 2   0 1 2   0 1 2 |          |
 *      stack     0       1       2   |          |
 *      row               0           |     1    |     2
 *
 * So a row is the XOR of bytes 3 apart, and a box that of bytes 9 apart. The middle row of a band
 * straddles the halves of the vector and needs no test: it is the XOR of the band's three boxes and
 * its two other rows, and the XOR of five times 0xff is 0xff. */
#include "kernels.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#define AVX2 __attribute__((target("avx2"), always_inline)) static inline

/* The cells of a grid, the cells of a band, and the bytes that checking one grid loads. */
enum { CELLS = 81, BAND = 27, BYTES_LOADED = 2 * BAND + 32 };

AVX2 __m256i load(const uint8_t *bytes)
{
    return _mm256_loadu_si256((const __m256i *)bytes);
}

AVX2 __m256i codes(const uint8_t *cells)
{
    __m128i table = _mm_setr_epi8(0, 1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0);
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(table), load(cells));
}

/* Returns a vector whose byte i is the XOR of the codes of cells i, i + 1 and i + 2. */
AVX2 __m256i xor_of_triples(const uint8_t *cells)
{
    return codes(cells) ^ codes(cells + 1) ^ codes(cells + 2);
}

AVX2 __m256i all_triads(const uint8_t *cells)
{
    __m256i band = _mm256_setr_epi8(0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, /* low half */
                                    1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1);
    /* Loading band b from b cells early moves its triads up by b bytes. */
    __m256i two = _mm256_blendv_epi8(xor_of_triples(cells), xor_of_triples(cells + BAND - 1),
                                     _mm256_cmpeq_epi8(band, _mm256_set1_epi8(1)));
    return _mm256_blendv_epi8(two, xor_of_triples(cells + (2 * BAND - 2)),
                              _mm256_cmpeq_epi8(band, _mm256_set1_epi8(2)));
}

/* Folds each vector into one half of the result, `a` into the low half and `b` into the high. Byte
 * i of a half is the XOR of bytes i, i + 9 and i + 18 of its vector. */
AVX2 __m256i fold_nines(__m256i a, __m256i b)
{
    __m256i low = _mm256_permute2x128_si256(a, b, 0x20);
    __m256i high = _mm256_permute2x128_si256(a, b, 0x31);
    return low ^ _mm256_alignr_epi8(high, low, 9) ^ _mm256_bsrli_epi128(high, 2);
}

/* Returns zero exactly if all cells are from 1 to 9. Subtracting 1 makes a blank wrap round to
 * 255. */
AVX2 __m256i out_of_range(const uint8_t *cells)
{
    __m256i one = _mm256_set1_epi8(1);
    __m256i most = _mm256_max_epu8(_mm256_sub_epi8(load(cells), one),
                                   _mm256_sub_epi8(load(cells + BAND), one));
    most = _mm256_max_epu8(most, _mm256_sub_epi8(load(cells + CELLS - 32), one));
    return _mm256_subs_epu8(most, _mm256_set1_epi8(8));
}

AVX2 bool is_valid(const uint8_t *cells)
{
    __m256i unit_bytes = _mm256_setr_epi64x(-1, 0xff, -1, 0xff);
    __m256i row_bytes = _mm256_setr_epi64x(0xffffff, 0, 0xffffff0000, 0);

    __m256i triads = all_triads(cells);
    __m256i rows = triads ^ _mm256_bsrli_epi128(triads, 3) ^ _mm256_bsrli_epi128(triads, 6);
    __m256i bands = codes(cells) ^ codes(cells + BAND) ^ codes(cells + 2 * BAND);
    __m256i boxes_and_columns = fold_nines(triads, bands);

    __m256i faults = (row_bytes & ~rows) | (unit_bytes & ~boxes_and_columns) | out_of_range(cells);
    return _mm256_testz_si256(faults, faults);
}

__attribute__((target("avx2"))) void sudoku_verdicts_nine_avx2(const uint8_t *cells, size_t count,
                                                               uint8_t *valid)
{
    if (count == 0)
        return;

    /* The loads run a few bytes into the next grid, so the last one is judged from a copy. */
    uint8_t last[BYTES_LOADED] = {0};
    memcpy(last, cells + (count - 1) * CELLS, CELLS);
    for (size_t i = 0; i < count - 1; i++)
        valid[i] = is_valid(cells + i * CELLS);
    valid[count - 1] = is_valid(last);
}
#endif
