/* Typography reduced to ASCII, so that the later stages know one space, one dash and one bar. */
#ifndef SUDOKU_READ_FOLD_H
#define SUDOKU_READ_FOLD_H

#include <stdbool.h>

enum { NO_TWIN = 0x7f }; /* stands for a character that is no cell and no separator */

/* Folds a line of UTF-8 or Latin-1 in place, and removes terminal colour codes. Characters with no
 * ASCII twin are kept. False if the line holds control codes that text does not. */
bool sudoku_fold_line(char *line);

#endif
