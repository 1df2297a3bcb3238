/* Runs the rounds of deduction that board.h describes, for all boxes and digits at once. The only
 * branches in a round are those that leave the loop.
 *
 * The loops over places are unrolled so that the board stays in registers. Whatever concerns one
 * box is then plain logic between registers, and only the triads cross lanes. */
#include "board.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <stdbool.h>

#define AVX2 __attribute__((target("avx2"), always_inline)) static inline

/* A vector with a 16-bit word for each box. A comparison gives all ones in the lanes where it
 * holds. */
typedef uint16_t boxes __attribute__((vector_size(32), may_alias));

/* The triads of a box that lie in its three rows, or in its three columns. */
struct triads {
    boxes first, second, third;
};

AVX2 bool in_any_box(boxes x)
{
    const long long band = 0xffffffffffff;
    return !_mm256_testz_si256((__m256i)x, _mm256_setr_epi64x(band, band, band, 0));
}

enum within { BAND, STACK };

/* Gives each box the word of the next box in its band or stack, wrapping round at the end. */
AVX2 boxes next_box(boxes x, enum within within)
{
    __m128i order = _mm_setr_epi8(2, 3, 4, 5, 0, 1, 6, 7, 10, 11, 12, 13, 8, 9, 14, 15);
    if (within == STACK)
        return (boxes)_mm256_permute4x64_epi64((__m256i)x, _MM_SHUFFLE(3, 0, 2, 1));
    return (boxes)_mm256_shuffle_epi8((__m256i)x, _mm256_broadcastsi128_si256(order));
}

AVX2 boxes previous_box(boxes x, enum within within)
{
    __m128i order = _mm_setr_epi8(4, 5, 0, 1, 2, 3, 6, 7, 12, 13, 8, 9, 10, 11, 14, 15);
    if (within == STACK)
        return (boxes)_mm256_permute4x64_epi64((__m256i)x, _MM_SHUFFLE(3, 1, 0, 2));
    return (boxes)_mm256_shuffle_epi8((__m256i)x, _mm256_broadcastsi128_si256(order));
}

AVX2 boxes lane_min(boxes a, boxes b)
{
    return (boxes)_mm256_min_epu16((__m256i)a, (__m256i)b);
}

AVX2 struct triads row_triads(const boxes *x)
{
    return (struct triads){x[0] | x[1] | x[2], x[3] | x[4] | x[5], x[6] | x[7] | x[8]};
}

AVX2 struct triads column_triads(const boxes *x)
{
    return (struct triads){x[0] | x[3] | x[6], x[1] | x[4] | x[7], x[2] | x[5] | x[8]};
}

AVX2 boxes in_two_or_more(struct triads t)
{
    return (t.first & t.second) | (t.third & (t.first | t.second));
}

/* Returns, for each box, the digits that the other two boxes of its band or stack can both place,
 * one of them in line `a` and the other in line `b`. */
AVX2 boxes placed_by_others(boxes a, boxes b, enum within within)
{
    return (next_box(a, within) & previous_box(b, within)) |
           (next_box(b, within) & previous_box(a, within));
}

/* Does step 2 or 3 of a round, and returns the candidates that are left in each triad. */
AVX2 struct triads lock_candidates(boxes *x, enum within within)
{
    struct triads t = within == BAND ? row_triads(x) : column_triads(x);
    boxes kept[3] = {t.first & placed_by_others(t.second, t.third, within),
                     t.second & placed_by_others(t.first, t.third, within),
                     t.third & placed_by_others(t.first, t.second, within)};
#pragma GCC unroll 9
    for (int place = 0; place < NINE_PLACES; place++)
        x[place] &= kept[within == BAND ? place / 3 : place % 3];
    return (struct triads){kept[0], kept[1], kept[2]};
}

/* Removes `digits` from the cells that have some other candidate. vpsignw selects in one operation:
 * it gives `digits` where its second operand is positive, and 0 where that is 0. */
AVX2 void remove_digits(boxes *x, boxes digits)
{
#pragma GCC unroll 9
    for (int place = 0; place < NINE_PLACES; place++)
        x[place] &= ~(boxes)_mm256_sign_epi16((__m256i)digits, (__m256i)(x[place] & ~digits));
}

/* Returns all ones for a cell with at most one candidate. It tests for "less than 1", because Clang
 * would turn a comparison with 0 into a population count, which AVX2 lacks. */
AVX2 boxes is_single(boxes cell)
{
    return (boxes)_mm256_cmpgt_epi16(_mm256_set1_epi16(1), (__m256i)(cell & (cell - 1)));
}

AVX2 boxes single_digits(const boxes *x)
{
    boxes digits = {0};
#pragma GCC unroll 9
    for (int place = 0; place < NINE_PLACES; place++)
        digits |= x[place] & is_single(x[place]);
    return digits;
}

AVX2 boxes has_empty_cell(const boxes *x)
{
    boxes smallest = x[0];
#pragma GCC unroll 8
    for (int place = 1; place < NINE_PLACES; place++)
        smallest = lane_min(smallest, x[place]);
    return (boxes)(smallest == 0);
}

/* Runs rounds until one finds no new single. Returns false if the board has no solution. */
AVX2 bool run_rounds(boxes *x)
{
    boxes singles = single_digits(x), known;
    do {
        known = singles;
        remove_digits(x, known);
        lock_candidates(x, BAND);
        struct triads columns = lock_candidates(x, STACK);

        /* Find the digits that have several places in their box. Two such places differ in row or
         * in column. */
        boxes spread = in_two_or_more(row_triads(x)) | in_two_or_more(columns);
        boxes faults = has_empty_cell(x) | (known & spread);
        remove_digits(x, spread);

        /* The board has no solution if a digit is now neither spread nor single. Such a digit has
         * no place, or shares its only place with another such digit. */
        singles = single_digits(x);
        if (in_any_box(faults | ((spread | singles) ^ NINE_ALL_DIGITS)))
            return false;
    } while (in_any_box(singles ^ known));
    return true;
}

/* Returns each cell's number of candidates, less one. Once the lowest set bit is cleared, bit 0 is
 * always clear, so two table lookups of four bits each count the rest. */
AVX2 boxes spare_candidates(boxes cell)
{
    __m128i bit_counts = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    __m256i table = _mm256_broadcastsi128_si256(bit_counts);
    boxes rest = cell & (cell - 1);
    return (boxes)_mm256_shuffle_epi8(table, (__m256i)(rest >> 1 & 15)) +
           (boxes)_mm256_shuffle_epi8(table, (__m256i)(rest >> 5));
}

/* Returns the cell to guess at, or NINE_SOLVED. Each cell gets the key below, and the least key
 * wins. A cell with a single candidate gets a key of all ones.
 *
 *      bit   15 ... 13        12 ... 8       7 ... 4   3 ... 0
 *          candidates - 2   single peers      place     lane
 *
 * It must not be inlined: it would then share values with the last round, and every round would
 * spill them from registers. */
__attribute__((target("avx2"), noinline)) static int best_cell(const boxes *x)
{
    boxes rows[3] = {0}, columns[3] = {0};
#pragma GCC unroll 9
    for (int place = 0; place < NINE_PLACES; place++) {
        rows[place / 3] -= is_single(x[place]);
        columns[place % 3] -= is_single(x[place]);
    }
    boxes box = rows[0] + rows[1] + rows[2];
    if (!in_any_box(box ^ NINE_PLACES))
        return NINE_SOLVED;

    boxes lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, best = ~(boxes){0};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        rows[i] = (box + next_box(rows[i], BAND) + previous_box(rows[i], BAND)) << 8;
        columns[i] = (next_box(columns[i], STACK) + previous_box(columns[i], STACK)) << 8;
    }
#pragma GCC unroll 9
    for (int place = 0; place < NINE_PLACES; place++) {
        boxes key = ((spare_candidates(x[place]) - 1) << 13) + rows[place / 3] + columns[place % 3];
        best = lane_min(best, (key + (uint16_t)(place * NINE_LANES)) | is_single(x[place]));
    }
    __m256i keys = (__m256i)(best | lanes);
    __m128i half = _mm_min_epu16(_mm256_castsi256_si128(keys), _mm256_extracti128_si256(keys, 1));
    return _mm_cvtsi128_si32(_mm_minpos_epu16(half)) & 0xff;
}

__attribute__((target("avx2"))) int sudoku_nine_propagate_avx2(const struct nine_board *from,
                                                               struct nine_board *to)
{
    boxes x[NINE_PLACES];
#pragma GCC unroll 9
    for (int place = 0; place < NINE_PLACES; place++)
        x[place] = *(const boxes *)from->cells[place];
    if (!run_rounds(x))
        return NINE_UNSOLVABLE;
#pragma GCC unroll 9
    for (int place = 0; place < NINE_PLACES; place++)
        *(boxes *)to->cells[place] = x[place];
    return best_cell((const boxes *)to->cells);
}
#endif
