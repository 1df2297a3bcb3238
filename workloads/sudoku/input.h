/* The grids of a list of files, one after another. */
#ifndef WORKLOADS_SUDOKU_INPUT_H
#define WORKLOADS_SUDOKU_INPUT_H

#include "harness/base/options.h"
#include "libsudoku/read.h"

/* Start from {0}. */
struct input {
    struct sudoku_read_options options;
    const char *box;
    const char *const *paths; /* "-" is standard input */
    int path_count, opened;
    /* Optional: called before any wait for input. If it returns false, the input ends there. */
    bool (*before_wait)(void *context);
    void *context;

    const char *name; /* of the file that is being read */
    int fd;
    struct sudoku_reader *reader;
    int open_error;
    bool abandoned; /* by `before_wait` */
    enum sudoku_status status;
};

/* Adds --box, --symbols, --blank and --column. */
void input_add_options(struct input *input, struct command_line *line);

/* After the options are parsed. No paths means standard input. */
int input_start(struct input *input, const char *const *paths, int count);

/* False at the end, or at a fault. The fault is told by input_end, so that a caller can first
 * finish the grids that came before it. */
bool input_next(struct input *input, struct sudoku_grid *grid);
int input_end(struct input *input);

/* sudoku_read_alike, for the file that is open. */
size_t input_next_alike(struct input *input, uint8_t *cells, size_t most);

/* Whether `path` names one of the input files. */
bool input_includes(const struct input *input, const char *path);

#endif
