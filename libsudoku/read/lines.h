/* Stage 1: bytes become lines, whatever their encoding and their ends. */
#ifndef SUDOKU_READ_LINES_H
#define SUDOKU_READ_LINES_H

#include <iconv.h>

#include "libsudoku/read/row.h"

/* This many zero bytes follow the buffer's text, so that the text can be read in vectors. */
enum { LINES_SLACK = 16 };

/* Start from {.fd = fd}, and end with sudoku_lines_free. */
struct lines {
    int fd;
    long number; /* of the last line taken */
    char *buffer;
    size_t capacity;
    size_t start, end;       /* the text not yet taken */
    size_t filled;           /* from `end` to here lie bytes that are still to be decoded */
    bool begun;              /* the first two bytes have been seen */
    iconv_t decoder;         /* NULL unless they showed UTF-16 */
    bool after_cr;           /* the last line ended in CR, so an LF that comes next belongs to it */
    enum sudoku_status stop; /* why no more bytes will come, or SUDOKU_OK */
    int read_errno;
    bool (*before_wait)(void *context); /* see sudoku_reader_on_wait */
    void *context;

    /* While `copying` is set, each line that is taken is added to `copy` with an LF. It is cleared
     * if they grow too long. */
    bool copying;
    char *copy;
    size_t copied;
};

/* Takes the next line as a string without its end, valid until the next call on `lines`. Unicode's
 * spaces, dashes, dots, quotes and frames are folded to ASCII, and colour codes removed. */
enum sudoku_status sudoku_lines_next(struct lines *lines, char **text,
                                     struct sudoku_read_error *error);

/* Reads until the buffer holds the end of a line, if it can, and gives that line's length. A
 * failure is left for sudoku_lines_next to report. */
size_t sudoku_lines_buffer(struct lines *lines);

void sudoku_lines_free(struct lines *lines);

#endif
