/* The reader's tests share these helpers, which turn a text into a transcript of what was read. */
#ifndef TESTS_LIBRARY_TEST_READ_H
#define TESTS_LIBRARY_TEST_READ_H

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libsudoku/read.h"
#include "libsudoku/write.h"
#include "tests/unit.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define LINE9 "0" LINE9_TAIL
#define LINE9_TAIL                                                                                 \
    "06105003031007006027800009050006901470300050009002407080600090703050000005070010"

static inline int file_of(const char *text, size_t length)
{
    int fd = memfd_create("grids", 0);
    assert_int_equal(pwrite(fd, text, length, 0), length);
    return fd;
}

/* Writes a grid as a line, after "HxW " if its boxes are not the usual ones. */
static inline void transcribe_grid(FILE *out, const struct sudoku_grid *grid)
{
    struct sudoku_shape usual;
    assert_true(sudoku_shape_for_size(grid->shape.size, &usual));
    if (!sudoku_shape_equal(usual, grid->shape))
        fprintf(out, "%dx%d ", grid->shape.box_height, grid->shape.box_width);
    sudoku_write_line(out, grid);
}

/* Reads and closes `fd`. It gives all its grids, and then "line N: message" if it is refused.
 * The caller frees the result. It is not inlined, because GCC 12 would then take the buffer of
 * open_memstream for a dangling pointer. */
__attribute__((noinline)) static char *transcribe(int fd, struct sudoku_read_options options)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    struct sudoku_reader *reader = sudoku_reader_open(fd, &options);
    assert_true(out && reader);
    struct sudoku_grid grid = {0};
    enum sudoku_status status;
    while ((status = sudoku_read(reader, &grid)) == SUDOKU_OK)
        transcribe_grid(out, &grid);
    assert_int_equal(sudoku_read(reader, &grid), status);
    if (status != SUDOKU_END) {
        assert_int_equal(status, SUDOKU_BAD_INPUT);
        const struct sudoku_read_error *error = sudoku_reader_error(reader);
        fprintf(out, "line %ld: %s", error->line, error->message);
    }
    sudoku_grid_free(&grid);
    sudoku_reader_close(reader);
    close(fd);
    fclose(out);
    return text;
}

/* Tells whether `fd` gives the `expected` transcript, which may break off within a message. */
static inline bool reads_as(int fd, struct sudoku_read_options options, const char *expected)
{
    char *found = transcribe(fd, options);
    size_t length = strlen(expected);
    bool same = !strncmp(found, expected, length + (expected[length - 1] == '\n'));
    if (!same)
        print_error("expected: %.300s\n   found: %.300s\n", expected, found);
    free(found);
    return same;
}

#endif
