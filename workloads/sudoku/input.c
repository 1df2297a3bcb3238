#include "workloads/sudoku/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/program.h"
#include "workloads/sudoku/shape.h"

void input_add_options(struct input *input, struct command_line *line)
{
    struct sudoku_read_options *options = &input->options;
    const struct option table[] = {
        {"box", "HxW", "the shape of the boxes, if not the squarest", .text = &input->box},
        {"symbols", "STRING", "the file's symbols for 1 to N, in order", .text = &options->symbols},
        {"blank", "TOKEN", "one more mark for a blank, such as -1; `candidates` for pencil marks",
         .text = &options->blank},
        {"column", "NAME|NUMBER", "the field of a CSV row that holds the grid",
         .text = &options->column},
        {0},
    };
    options_add(line, table);
}

int input_start(struct input *input, const char *const *paths, int count)
{
    static const char *const standard_input[] = {"-"};
    input->paths = count ? paths : standard_input;
    input->path_count = count ? count : 1;
    struct sudoku_shape shape;
    if (shape_from_options(input->options.size, input->box, &shape) != 0)
        return EXIT_USAGE;
    if (input->box) {
        input->options.box_height = shape.box_height;
        input->options.box_width = shape.box_width;
    }
    return 0;
}

static void close_file(struct input *input)
{
    if (!input->reader)
        return;
    sudoku_reader_close(input->reader);
    input->reader = NULL;
    if (strcmp(input->paths[input->opened - 1], "-") != 0)
        close(input->fd);
}

static bool may_wait(void *context)
{
    struct input *input = context;
    input->abandoned = input->before_wait && !input->before_wait(input->context);
    return !input->abandoned;
}

static bool open_next_file(struct input *input)
{
    close_file(input);
    if (input->opened == input->path_count)
        return false;
    const char *path = input->paths[input->opened++];
    bool standard = strcmp(path, "-") == 0;
    input->name = standard ? "standard input" : path;
    struct stat file;
    /* Opening a named pipe blocks until it has a writer, so that counts as a wait for input. */
    if (!standard && stat(path, &file) == 0 && S_ISFIFO(file.st_mode) && !may_wait(input))
        return false;
    input->fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (input->fd < 0) {
        input->open_error = errno;
        return false;
    }
    if (standard && isatty(STDIN_FILENO))
        tell("reading grids from the terminal; end with Ctrl-D");
    input->reader = sudoku_reader_open(input->fd, &input->options);
    if (!input->reader)
        out_of_memory();
    sudoku_reader_on_wait(input->reader, may_wait, input);
    return true;
}

bool input_next(struct input *input, struct sudoku_grid *grid)
{
    while (!input->open_error && !input->abandoned && (input->reader || open_next_file(input))) {
        input->status = sudoku_read(input->reader, grid);
        if (input->status != SUDOKU_END)
            return input->status == SUDOKU_OK;
        close_file(input);
    }
    return false;
}

int input_end(struct input *input)
{
    int status = 0;
    if (input->open_error) {
        status = fail(EXIT_USAGE, "%s: %s", input->name, strerror(input->open_error));
    } else if (input->status == SUDOKU_NO_MEMORY) {
        status = fail(EXIT_UNFINISHED, "%s: out of memory", input->name);
    } else if (input->status != SUDOKU_OK && input->status != SUDOKU_END && !input->abandoned) {
        const struct sudoku_read_error *error = sudoku_reader_error(input->reader);
        status = error->line
                     ? fail(EXIT_USAGE, "%s:%ld: %s", input->name, error->line, error->message)
                     : fail(EXIT_USAGE, "%s: %s", input->name, error->message);
    }
    close_file(input);
    return status;
}
