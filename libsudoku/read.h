/* The reader takes grids from a stream, in any layout of docs/formats.md. Its memory does not
 * grow with the stream, except that it holds the cells of one JSON object or XML element at
 * once. */
#ifndef SUDOKU_READ_H
#define SUDOKU_READ_H

#include "grid.h"

SUDOKU_API_BEGIN

/* These options are what the user has said about a file. {0} leaves everything to the reader.
 * The strings must outlive the reader. */
struct sudoku_read_options {
    int size;
    int box_height, box_width;
    const char *symbols; /* These are the symbols for 1 to N, in order. */
    /* This is one more token that marks a blank, or "candidates" for pencil marks such as 169. */
    const char *blank;
    /* This names the field or key that holds the grid, or numbers it from 1. */
    const char *column;
    bool minus_one_is_blank;
};

struct sudoku_read_error {
    long line;         /* It counts from 1, and is 0 if no line is at fault. */
    char message[256]; /* It is one line. It may quote the file, so escape it for a terminal. */
};

struct sudoku_reader;

/* Opens a reader on `fd`, which the caller must still close. It gives NULL if memory runs out. */
struct sudoku_reader *sudoku_reader_open(int fd, const struct sudoku_read_options *options);
void sudoku_reader_close(struct sudoku_reader *reader);

/* Makes the reader call `before_wait` whenever it is about to wait for input, so that the caller
 * can answer the grids that it holds. That function must not use the reader. If it returns
 * false, the reader does not wait, and fails with SUDOKU_BAD_INPUT. */
void sudoku_reader_on_wait(struct sudoku_reader *reader, bool (*before_wait)(void *context),
                           void *context);

/* Reads the next grid. SUDOKU_END follows the last one. A stream that cannot be read, is damaged or
 * holds no grid gives SUDOKU_BAD_INPUT, after all the grids before the fault; so does every later
 * call. */
enum sudoku_status sudoku_read(struct sudoku_reader *reader, struct sudoku_grid *grid);

/* This is the fast path. It takes up to `most` grids while they are written like the last one,
 * stores their cells back to back, and returns their number. They have that grid's shape, and
 * are what sudoku_read would give, but without the `typed` values. It never waits for input. If
 * it returns fewer than `most`, call sudoku_read, which handles everything else, including
 * errors and the end. */
size_t sudoku_read_alike(struct sudoku_reader *reader, uint8_t *cells, size_t most);

/* Works as sudoku_read_alike does, for 9x9 grids that are each a line of 81 digits and dots. It
 * needs no grid before it, and waits for the first line. If it returns 0, call sudoku_read. */
size_t sudoku_read_plain(struct sudoku_reader *reader, uint8_t *cells, size_t most);

/* Gives the line on which the last grid of sudoku_read began. */
long sudoku_reader_line(const struct sudoku_reader *reader);

/* Gives the reason why the last call gave SUDOKU_BAD_INPUT. */
const struct sudoku_read_error *sudoku_reader_error(const struct sudoku_reader *reader);

SUDOKU_API_END

#endif
