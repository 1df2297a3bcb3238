/* This libFuzzer target checks that, whatever the bytes, the reader gives sound grids and then
 * stops with a reason, and that its fast path changes nothing. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libsudoku/random.h"
#include "libsudoku/read.h"

enum { PLAIN_SIZE = 9, BATCH = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts if the condition is false. Unlike assert, it also works under NDEBUG. */
static void require(bool condition)
{
    if (!condition)
        abort();
}

static int file_of(const uint8_t *data, size_t size)
{
    int fd = memfd_create("fuzz", 0);
    require(fd >= 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
    return fd;
}

static void require_same(const struct sudoku_grid *a, const struct sudoku_grid *b)
{
    struct sudoku_shape shape;
    require(sudoku_shape_for_box(a->shape.box_height, a->shape.box_width, &shape));
    require(shape.size == a->shape.size && sudoku_shape_equal(shape, b->shape));
    for (int cell = 0; cell < sudoku_cell_count(shape); cell++) {
        require(a->cells[cell] <= shape.size || a->cells[cell] == SUDOKU_OUT_OF_RANGE);
        require(sudoku_grid_get(a, cell) == sudoku_grid_get(b, cell));
    }
}

/* Takes a few grids from `fast` with sudoku_read_plain or sudoku_read_alike, and checks that
 * `slow` gives the same ones. */
static size_t compare_batch(struct sudoku_reader *slow, struct sudoku_reader *fast, bool plain,
                            struct sudoku_grid *expected)
{
    int size = plain ? PLAIN_SIZE : expected->shape.size;
    size_t count = (size_t)size * (size_t)size;
    uint8_t *cells =
        malloc(BATCH * count + !count); /* There is no room to spare, so that an overrun shows. */
    require(cells);
    size_t taken = (plain ? sudoku_read_plain : sudoku_read_alike)(fast, cells, BATCH);
    for (size_t i = 0; i < taken; i++) {
        require(sudoku_read(slow, expected) == SUDOKU_OK && expected->shape.size == size);
        require(!memcmp(expected->cells, cells + i * count, count));
    }
    free(cells);
    return taken;
}

static void compare_readers(struct sudoku_reader *slow, struct sudoku_reader *fast)
{
    struct sudoku_grid expected = {0}, found = {0};
    enum sudoku_status status = SUDOKU_OK;
    for (int turn = 0; status == SUDOKU_OK; turn++) {
        if (turn % 3 < 2 && compare_batch(slow, fast, turn % 3 == 0, &expected))
            continue;
        status = sudoku_read(slow, &expected);
        require(sudoku_read(fast, &found) == status);
        if (status == SUDOKU_OK) {
            require_same(&expected, &found);
            require(sudoku_reader_line(slow) == sudoku_reader_line(fast));
        }
    }
    require(sudoku_read(slow, &expected) == status);
    if (status != SUDOKU_END) {
        const struct sudoku_read_error *a = sudoku_reader_error(slow);
        const struct sudoku_read_error *b = sudoku_reader_error(fast);
        require(status == SUDOKU_BAD_INPUT && a->message[0]);
        require(a->line == b->line && !strcmp(a->message, b->message));
    }
    sudoku_grid_free(&expected);
    sudoku_grid_free(&found);
}

/* Picks the options by the length of the input, so that any grid file can be a seed as it
 * stands. */
static struct sudoku_read_options options_for(size_t size)
{
    size_t pick = size % 16;
    return (struct sudoku_read_options){
        .size = pick == 0 ? 4 : 0,
        .box_height = pick == 1 ? 3 : 0,
        .box_width = pick == 1 ? 2 : 0,
        .symbols = pick == 2 ? "wxyz" : NULL,
        .blank = (const char *[16]){[3] = " ", "-", "0"}[pick],
        .column = (const char *[16]){[6] = "2", "puzzle"}[pick],
        .minus_one_is_blank = pick == 8,
    };
}

static void compare_paths(const uint8_t *data, size_t size, struct sudoku_read_options options)
{
    int slow_fd = file_of(data, size), fast_fd = file_of(data, size);
    /* An unusual blank turns the fast path off, and no cell can equal this one. */
    struct sudoku_read_options no_fast_path = options;
    no_fast_path.blank = options.blank ? options.blank : "9\001";
    struct sudoku_reader *slow = sudoku_reader_open(slow_fd, &no_fast_path);
    struct sudoku_reader *fast = sudoku_reader_open(fast_fd, &options);
    require(slow && fast);
    compare_readers(slow, fast);
    sudoku_reader_close(slow);
    sudoku_reader_close(fast);
    close(slow_fd);
    close(fast_fd);
}

/* Reads the text three times over, the last time with some digits and dots changed. The fuzzer
 * would seldom write two grids alike by chance, and the fast path needs them. */
static void compare_repeated(const uint8_t *data, size_t size, struct sudoku_read_options options)
{
    struct sudoku_random random = {size};
    uint8_t *text = malloc(3 * size + 1);
    require(text);
    for (size_t i = 0; i < size; i++) {
        text[i] = text[size + i] = data[i];
        random.state = random.state * 31 + data[i];
    }
    int rarity = 1 << sudoku_random_below(&random, 6),
        choices = 1 + sudoku_random_below(&random, 11);
    for (size_t i = 0; i < size; i++) {
        bool changes = data[i] >= '.' && data[i] <= '9' && !sudoku_random_below(&random, rarity);
        text[2 * size + i] =
            changes ? (uint8_t) "01.23456789"[sudoku_random_below(&random, choices)] : data[i];
    }
    compare_paths(text, 3 * size, options);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compare_paths(data, size, options_for(size));
    compare_repeated(data, size, options_for(size));
    return 0;
}
