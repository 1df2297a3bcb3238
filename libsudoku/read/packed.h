/* Packed text, in which each character is a cell: 53..7....  or  53.|.7.|... */
#ifndef SUDOKU_READ_PACKED_H
#define SUDOKU_READ_PACKED_H

#include "libsudoku/read/splitter.h"

/* What the characters of some words would be as packed cells. */
struct census {
    int total, characters; /* in bytes, and in characters of UTF-8 */
    int digits, marks;
    int letters, strays; /* within and beyond the alphabet */
    int largest_digit;
    bool one_filler; /* all that is not a digit is the same character */
};

struct census sudoku_take_census(const struct splitter *s, const struct span *word, int count);

/* Mostly, and not wholly, so that a typing error is reported and does not turn a row into prose. */
bool sudoku_mostly_cells(struct census census);

/* Whether all the words together are one packed row or grid. */
bool sudoku_is_packed(const struct splitter *s);

#endif
