/* Stage 1 turns bytes into lines, whatever their line ends. The text is UTF-8, or UTF-16 after a
 * byte-order mark. */
#ifndef SUDOKU_READ_LINES_H
#define SUDOKU_READ_LINES_H

#include <iconv.h>

#include "libsudoku/read/row.h"

/* This many zero bytes follow the buffer's text, so that the text can be read in vectors. */
enum { LINES_SLACK = 16 };

/* Start from {.fd = fd}, and end with sudoku_lines_free. */
struct lines {
    int fd;
    long number; /* This is the number of the last line taken. */
    char *buffer;
    size_t capacity;
    size_t start, end; /* The text that is not yet taken lies between these. */
    size_t filled;     /* The bytes from `end` to here are still to be decoded. */
    bool begun;        /* The first two bytes have been seen. */
    iconv_t decoder;   /* It is NULL unless those bytes showed UTF-16. */
    /* The last line ended in CR, so an LF that comes next belongs to it. */
    bool after_cr;
    enum sudoku_status stop; /* This says why no more bytes will come, or is SUDOKU_OK. */
    int read_errno;
    bool (*before_wait)(void *context); /* See sudoku_reader_on_wait. */
    void *context;

    /* While `copying` is set, each line that is taken is added to `copy` with an LF, so that the
     * fast path can learn from it. The flag is cleared if the copy grows too long. */
    bool copying;
    char *copy;
    size_t copied;
};

/* Takes the next line, as a string without its line end that is valid until the next call on
 * `lines`. Unicode's spaces, dashes, dots, quotes and frames are folded to ASCII, and colour
 * codes are removed. */
enum sudoku_status sudoku_lines_next(struct lines *lines, char **text,
                                     struct sudoku_read_error *error);

/* Reads until the buffer holds the end of a line, if it can, and gives that line's length. A
 * failure is left for sudoku_lines_next to report. */
size_t sudoku_lines_buffer(struct lines *lines);

void sudoku_lines_free(struct lines *lines);

/* Folds a line of UTF-8 to ASCII in place, and removes terminal colour codes.
 * All other bytes are kept. It gives false if the line holds control codes
 * that no text file has. sudoku_lines_next does this to every line. */
bool sudoku_fold_line(char *line);

#endif
