/* Reads the grids of a list of files, one after another. A function here that returns an int prints
 * any error, and returns an exit status. */
#ifndef WORKLOADS_SUDOKU_INPUT_H
#define WORKLOADS_SUDOKU_INPUT_H

#include "libsudoku/read.h"
#include "support/options.h"

/* Start with every field zero. The options and the caller set the fields up to `context`, and the
 * rest is the state of the reading. */
struct input {
    struct sudoku_read_options options;
    const char *box;
    const char *const *paths; /* "-" is standard input */
    int path_count, opened;
    /* This optional hook is called before each wait for more input. If it returns false, the input
     * ends there. */
    bool (*before_wait)(void *context);
    void *context;

    const char *name; /* the name of the file that is being read, for messages */
    int fd;
    struct sudoku_reader *reader;
    int open_error;
    bool abandoned; /* whether `before_wait` ended the input */
    enum sudoku_status status;
};

/* Adds --box, --symbols, --blank and --column. */
void input_add_options(struct input *input, struct command_line *line);

/* Call this once the options are parsed. If `count` is 0, standard input is read. `paths` must last
 * as long as `input`. */
int input_start(struct input *input, const char *const *paths, int count);

/* input_next reads the next grid, and returns false at the end of the input or at an error. It does
 * not print the error, so the caller can first finish the grids that came before it. input_end then
 * prints the error, and closes the file. */
bool input_next(struct input *input, struct sudoku_grid *grid);
int input_end(struct input *input);

#endif
