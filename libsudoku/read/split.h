/* Stage 3 turns the words of a piece into a row of cells, unless they are prose. */
#ifndef SUDOKU_READ_SPLIT_H
#define SUDOKU_READ_SPLIT_H

#include "libsudoku/read/cell.h"

enum {
    SHORTEST_GRID = 14,      /* This is the length of a 4x4 grid that is two cells short. */
    FEWEST_BESIDE_WORDS = 8, /* A line with words and fewer cells than this is a title. */
    LONGEST_NUMBER = 20,     /* A 64-bit number has at most this many characters. */
};

/* Tells whether a piece only draws a line, as ---+--- does. */
bool sudoku_is_rule(struct span piece, const char *blank);

/* Gives the number of blanks that the words of a rule would be, if a dash or a pair of dashes
 * marked one. It gives INT_MAX if the rule has other strokes. */
int sudoku_rule_width(const struct splitter *s);

/* Turns the words into a new row, whose cells the caller must free. For prose, or after a failure,
 * the row has no cells. `field` is 0, or the last row's `next_field` to get a further grid from the
 * same words. */
enum sudoku_status sudoku_split_row(struct splitter *s, long line, int field);

/* Gives the number of cells that `text` would be read as, or its length if it would be refused. A
 * header, or a row that may be a rule, counts only with `any_row`. It overwrites the words. */
int sudoku_count_cells(struct splitter *s, struct span text, bool any_row);

/* Refuses a line that would be a row or a grid if its #, / or : were a blank. Such a line would
 * otherwise pass for a comment, and its grid would vanish. It overwrites the words. */
enum sudoku_status sudoku_refuse_punctuation_as_blank(struct splitter *s, const char *text,
                                                      long line);

#endif
