/* How every stage of the reader reports what stopped it. */
#ifndef SUDOKU_READ_ERROR_H
#define SUDOKU_READ_ERROR_H

#include "libsudoku/read.h"

/* Words `error`, and returns SUDOKU_BAD_INPUT. */
__attribute__((format(printf, 3, 4))) enum sudoku_status
sudoku_fault(struct sudoku_read_error *error, long line, const char *format, ...);

/* The same for a call that failed with errno `number`. */
enum sudoku_status sudoku_system_fault(struct sudoku_read_error *error, int number);

#endif
