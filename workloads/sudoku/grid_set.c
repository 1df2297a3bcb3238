#include "workloads/sudoku/grid_set.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "generator/fill.h"
#include "generator/puzzle.h"
#include "harness/base/program.h"

/* How much to generate: 1,024 grids or 128 puzzles at 9x9, and fewer as they get larger and dearer.
 */
enum { GRID_CELLS = 1024 * 81, FEWEST_GRIDS = 8, PUZZLE_EFFORT = 128 * 9 * 81, FEWEST_PUZZLES = 2 };

void inputs_append(struct inputs *inputs, const struct sudoku_grid *grid)
{
    size_t cells = (size_t)sudoku_cell_count(inputs->shape), start = inputs->count * cells;
    inputs->cells = must_grow(inputs->cells, inputs->count, cells);
    memcpy(inputs->cells + start, grid->cells, cells);
    inputs->count++;
    for (size_t cell = 0; cell < cells; cell++) {
        if (grid->cells[cell] != SUDOKU_OUT_OF_RANGE)
            continue;
        inputs->outliers =
            must_grow(inputs->outliers, inputs->outlier_count, sizeof(struct outlier));
        inputs->outliers[inputs->outlier_count++] =
            (struct outlier){start + cell, grid->typed[cell]};
    }
}

void inputs_free(struct inputs *inputs)
{
    free(inputs->cells);
    free(inputs->outliers);
}

static int how_many(const struct bench_case *asked, int64_t cells, int runs)
{
    if (asked->axis[AXIS_WORKLOAD] != WORKLOAD_SOLVE)
        return GRID_CELLS / cells > FEWEST_GRIDS ? (int)(GRID_CELLS / cells) : FEWEST_GRIDS;
    int64_t most = PUZZLE_EFFORT / cells / asked->axis[AXIS_SIZE],
            used = (int64_t)runs * asked->axis[AXIS_BATCH];
    most = most > FEWEST_PUZZLES ? most : FEWEST_PUZZLES;
    return (int)(used < most ? used : most);
}

void inputs_generate(struct inputs *inputs, const struct bench_case *asked,
                     const struct error_kinds *kinds, uint64_t seed, int runs)
{
    struct sudoku_shape shape = inputs->shape;
    size_t cells = (size_t)sudoku_cell_count(shape);
    struct sudoku_random random = {seed};
    struct sudoku_grid grid = {0};
    struct injected_error *errors = must_alloc(cells, sizeof *errors);
    uint8_t *solution = must_alloc(cells, 1);
    enum sudoku_status status = sudoku_grid_blank(&grid, shape);
    for (int left = how_many(asked, (int64_t)cells, runs); left > 0 && !status; left--) {
        if (asked->axis[AXIS_WORKLOAD] == WORKLOAD_SOLVE) {
            status = generate_puzzle(shape, (enum difficulty)asked->axis[AXIS_DIFFICULTY], &random,
                                     grid.cells, solution);
        } else {
            generate_grid(shape, &random, grid.cells);
            status = inject_errors(&grid, asked->axis[AXIS_INVALID], kinds, &random, errors);
        }
        if (!status)
            inputs_append(inputs, &grid);
    }
    if (status)
        out_of_memory();
    sudoku_grid_free(&grid);
    free(errors);
    free(solution);
}

static int compare_places(const void *place, const void *outlier)
{
    size_t a = *(const size_t *)place, b = ((const struct outlier *)outlier)->place;
    return (a > b) - (a < b);
}

void inputs_get(const struct inputs *inputs, size_t index, struct sudoku_grid *grid)
{
    size_t cells = (size_t)sudoku_cell_count(inputs->shape), start = index % inputs->count * cells;
    memcpy(grid->cells, inputs->cells + start, cells);
    for (size_t cell = 0; cell < cells && inputs->outlier_count; cell++) {
        if (grid->cells[cell] != SUDOKU_OUT_OF_RANGE)
            continue;
        const struct outlier *outlier =
            bsearch(&(size_t){start + cell}, inputs->outliers, inputs->outlier_count,
                    sizeof *outlier, compare_places);
        grid->typed[cell] = outlier->value;
    }
}

int memory_file(size_t size)
{
    int low = memfd_create("sudoku-bench", MFD_CLOEXEC);
    if (low < 0)
        return -1;
    int fd =
        ftruncate(low, (off_t)size) == 0 ? fcntl(low, F_DUPFD_CLOEXEC, TRIAL_INPUTS_FD + 1) : -1;
    close(low);
    return fd;
}

/* The file holds the outliers, and then the cells. */
static size_t outlier_bytes(const struct inputs *inputs)
{
    return inputs->outlier_count * sizeof(struct outlier);
}

static size_t file_bytes(const struct inputs *inputs)
{
    return outlier_bytes(inputs) + inputs->count * (size_t)sudoku_cell_count(inputs->shape);
}

int inputs_share(const struct inputs *inputs)
{
    size_t head = outlier_bytes(inputs), size = file_bytes(inputs);
    int fd = memory_file(size);
    if (fd < 0)
        return -1;
    char *file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (file == MAP_FAILED) {
        close(fd);
        return -1;
    }
    if (head)
        memcpy(file, inputs->outliers, head);
    memcpy(file + head, inputs->cells, size - head);
    munmap(file, size);
    return fd;
}

bool inputs_map(struct inputs *inputs, int fd)
{
    void *file = mmap(NULL, file_bytes(inputs), PROT_READ, MAP_SHARED, fd, 0);
    inputs->outliers = file;
    inputs->cells = (uint8_t *)file + outlier_bytes(inputs);
    return file != MAP_FAILED;
}
