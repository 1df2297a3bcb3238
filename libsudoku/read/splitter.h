/* What the parts of stage 3 share: the words of one piece, and the row that they become. */
#ifndef SUDOKU_READ_SPLITTER_H
#define SUDOKU_READ_SPLITTER_H

#include "libsudoku/read/words.h"

enum {
    SHORTEST_RECORD = 14,    /* a 4x4 grid that is two cells short */
    FEWEST_BESIDE_WORDS = 8, /* with fewer cells, a line that has words is a title */
    LONGEST_NUMBER = 20,     /* characters, in 64 bits */
};

struct splitter {
    const struct span *word;
    int count;
    const char *line;
    const struct sudoku_read_options *options;
    struct row *row;
    struct sudoku_read_error *error;
};

/* A number that is too large counts, so that it is reported. */
bool sudoku_is_cell(const struct splitter *s, struct span word);

/* Gives the row its cells: one for each word, or if `packed` for each character. */
enum sudoku_status sudoku_store_cells(const struct splitter *s, const struct span *word, int count,
                                      bool packed);

#endif
