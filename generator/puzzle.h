/* Makes puzzles that have exactly one solution. */
#ifndef GENERATOR_PUZZLE_H
#define GENERATOR_PUZZLE_H

#include "libsudoku/grid.h"
#include "libsudoku/random.h"

enum difficulty { DIFFICULTY_EASY, DIFFICULTY_MEDIUM, DIFFICULTY_HARD };

/* The levels' names, ended by NULL. */
extern const char *const difficulty_names[];

/* Writes a puzzle of that level and its one solution. The same random state gives the same puzzle
 * on every machine and in every build. Returns SUDOKU_UNSUPPORTED for a size above
 * SUDOKU_MAX_SEARCH_SIZE. */
enum sudoku_status generate_puzzle(struct sudoku_shape shape, enum difficulty level,
                                   struct sudoku_random *random, uint8_t *puzzle,
                                   uint8_t *solution);

#endif
