// A C++ program that knows only the installed libsudoku. It checks the grid on standard input.
#include <libsudoku/check.h>
#include <libsudoku/read.h>

int main()
{
    const sudoku_read_options options{};
    sudoku_reader *reader = sudoku_reader_open(0, &options);
    sudoku_grid grid{};
    bool valid = reader && sudoku_read(reader, &grid) == SUDOKU_OK &&
                 sudoku_is_valid(grid.shape, grid.cells, false);
    sudoku_grid_free(&grid);
    sudoku_reader_close(reader);
    return valid ? 0 : 1;
}
