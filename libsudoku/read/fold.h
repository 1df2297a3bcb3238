/* Typography reduced to ASCII, so that the later stages know one space, one dash and one bar. */
#ifndef SUDOKU_READ_FOLD_H
#define SUDOKU_READ_FOLD_H

#include <stdbool.h>

/* The ASCII character that does the job of this code point in a grid. Where there is none, a byte
 * that is no cell and no separator. */
char sudoku_fold(unsigned code);

/* Folds a line of UTF-8 or Latin-1 in place, and removes terminal colour codes. Characters with no
 * ASCII twin are kept. False if the line holds control codes that text does not. */
bool sudoku_fold_line(char *line);

#endif
