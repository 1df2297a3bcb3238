/* A program that knows only the installed libsudoku. It solves the puzzle on standard input. */
#include <libsudoku/read.h>
#include <libsudoku/solve.h>
#include <libsudoku/write.h>

int main(void)
{
    struct sudoku_reader *reader = sudoku_reader_open(0, &(struct sudoku_read_options){0});
    struct sudoku_grid puzzle = {0}, solution = {0};
    struct sudoku_outcome outcome;
    bool solved = reader && sudoku_read(reader, &puzzle) == SUDOKU_OK &&
                  sudoku_grid_blank(&solution, puzzle.shape) == SUDOKU_OK &&
                  sudoku_solve(puzzle.shape, puzzle.cells, &(struct sudoku_search){.limit = 1},
                               solution.cells, &outcome) == SUDOKU_OK &&
                  outcome.solutions == 1;
    if (solved)
        sudoku_write_rows(stdout, &solution);

    sudoku_grid_free(&solution);
    sudoku_grid_free(&puzzle);
    sudoku_reader_close(reader);
    return !solved;
}
