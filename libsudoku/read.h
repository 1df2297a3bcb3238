/* Reads grids from a stream, in any layout of docs/formats.md, in constant memory. */
#ifndef SUDOKU_READ_H
#define SUDOKU_READ_H

#include "grid.h"

SUDOKU_API_BEGIN

/* What the user has said about a file. {0} leaves everything to the reader. The strings must
 * outlive it. */
struct sudoku_read_options {
    int size;
    int box_height, box_width;
    const char *symbols; /* the symbols for 1 to N, in order */
    const char *blank;   /* one more token that marks a blank */
    const char *column;  /* the field of a record that holds the grid: a name, or a number from 1 */
    bool minus_one_is_blank;
};

struct sudoku_read_error {
    long line;         /* from 1; 0 where no line is at fault */
    char message[256]; /* one line; it may quote the file, so escape it for a terminal */
};

struct sudoku_reader;

/* Reads from `fd`, which stays the caller's to close. NULL when memory runs out. */
struct sudoku_reader *sudoku_reader_open(int fd, const struct sudoku_read_options *options);
void sudoku_reader_close(struct sudoku_reader *reader);

/* Has the reader call `before_wait` whenever it is about to wait for input, so that the caller can
 * answer the grids that it holds. That function must not use the reader. If it returns false, the
 * reader does not wait, and fails with SUDOKU_BAD_INPUT. */
void sudoku_reader_on_wait(struct sudoku_reader *reader, bool (*before_wait)(void *context),
                           void *context);

/* Reads the next grid. SUDOKU_END follows the last one. A stream that cannot be read, is damaged or
 * holds no grid gives SUDOKU_BAD_INPUT, after all the grids before the fault; so does every later
 * call. */
enum sudoku_status sudoku_read(struct sudoku_reader *reader, struct sudoku_grid *grid);

/* The fast path: takes up to `most` grids while they are written like the last one, stores their
 * cells back to back, and returns their number. They have that grid's shape, and are what
 * sudoku_read would give, less the `typed` values. It never waits for input. After fewer than
 * `most`, call sudoku_read, which handles everything else, errors and the end included. */
size_t sudoku_read_alike(struct sudoku_reader *reader, uint8_t *cells, size_t most);

/* The same for plain one-line 9x9 grids, of 81 cells each. It needs no grid before it, and waits
 * for the first line. After 0, call sudoku_read. */
size_t sudoku_read_plain(struct sudoku_reader *reader, uint8_t *cells, size_t most);

/* The line on which the last grid of sudoku_read began. */
long sudoku_reader_line(const struct sudoku_reader *reader);

/* Why the last call gave SUDOKU_BAD_INPUT. */
const struct sudoku_read_error *sudoku_reader_error(const struct sudoku_reader *reader);

SUDOKU_API_END

#endif
