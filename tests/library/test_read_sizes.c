/* These tests check that tables which only have as many cells as a grid are refused, and that
 * real grids of those sizes are read. */
#include "generator/fill.h"
#include "tests/library/test_read.h"

enum { WIDEST = 40 };

struct table {
    int height, width;
    int cell[WIDEST][WIDEST];
};

/* Puts a random grid at (top, left), with about `blanks` cells in four left blank. */
static void place_grid(struct table *table, int size, int top, int left, int blanks,
                       struct sudoku_random *random)
{
    struct sudoku_shape shape;
    uint8_t cells[WIDEST * WIDEST];
    assert_true(sudoku_shape_for_size(size, &shape));
    generate_grid(shape, random, cells);
    for (int i = 0; i < size * size; i++)
        table->cell[top + i / size][left + i % size] =
            sudoku_random_below(random, 4) < blanks ? 0 : cells[i];
    table->height = top + size > table->height ? top + size : table->height;
    table->width = left + size > table->width ? left + size : table->width;
}

/* Writes the table as CSV, with `blank` for each 0 and `row_end` between its rows. */
static int file_of_table(const struct table *table, const char *blank, char row_end)
{
    int fd = file_of("", 0);
    FILE *out = fdopen(dup(fd), "w");
    assert_non_null(out);
    for (int row = 0; row < table->height; row++) {
        for (int i = 0; i < table->width; i++) {
            if (table->cell[row][i])
                fprintf(out, "%d", table->cell[row][i]);
            else
                fputs(blank, out);
            putc(i + 1 < table->width ? ',' : row + 1 < table->height ? row_end : '\n', out);
        }
    }
    fclose(out);
    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    return fd;
}

/* Checks that the file holds just the grid of `size` at (top, left) in the table, and closes it. */
static void assert_reads(int fd, struct sudoku_read_options options, const struct table *table,
                         int size, int top, int left)
{
    struct sudoku_reader *reader = sudoku_reader_open(fd, &options);
    struct sudoku_grid grid = {0};
    if (sudoku_read(reader, &grid) != SUDOKU_OK)
        fail_msg("size %d at %d, %d: %s", size, top, left, sudoku_reader_error(reader)->message);
    assert_int_equal(grid.shape.size, size);
    for (int i = 0; i < size * size; i++)
        assert_int_equal(sudoku_grid_get(&grid, i), table->cell[top + i / size][left + i % size]);
    assert_int_equal(sudoku_read(reader, &grid), SUDOKU_END);
    sudoku_grid_free(&grid);
    sudoku_reader_close(reader);
    close(fd);
}

/* Checks that the table is refused at once for `cause`. If the message advises --size, that
 * option must read the table whole. */
static void assert_refused(const struct table *table, char row_end, const char *cause)
{
    char *found = transcribe(file_of_table(table, "0", row_end), (struct sudoku_read_options){0});
    if (strncmp(found, "line 1: ", 8) != 0 || !strstr(found, cause))
        fail_msg("%d rows of %d gave: %.200s", table->height, table->width, found);
    if (table->height == table->width) {
        const char *advice = strstr(found, "--size ");
        assert_non_null(advice);
        struct sudoku_read_options options = {.size = (int)strtol(advice + 7, NULL, 10)};
        assert_reads(file_of_table(table, "0", row_end), options, table, table->width, 0, 0);
    }
    free(found);
}

TEST(a_grid_reads_at_any_place_in_a_sheet)
{
    struct sudoku_random random = {1};
    for (int size = 9; size <= 16; size += 7) {
        for (int top = 0; top < 6; top++) {
            for (int left = 1; left < 6; left++) {
                struct table table = {0};
                place_grid(&table, size, top, left, 1, &random);
                assert_reads(file_of_table(&table, "", '\n'), (struct sudoku_read_options){0},
                             &table, size, top, left);
            }
        }
    }
}

TEST(a_margin_of_zeros_is_refused)
{
    struct sudoku_random random = {2};
    for (int turn = 0; turn < 8; turn++) {
        struct table table = {.height = 10, .width = 10};
        place_grid(&table, 9, turn % 2, turn % 2, turn / 4, &random);
        assert_refused(&table, turn & 2 ? ',' : '\n', "margin");
    }
}

TEST(numbered_rows_are_never_one_size_larger)
{
    struct sudoku_random random = {6};
    for (int side = 0; side < 2; side++) {
        struct table table = {.width = 10};
        for (int row = 0; row < 18; row++) {
            if (row % 9 == 0)
                place_grid(&table, 9, row, !side, 2, &random);
            table.cell[row][side * 9] = row + 1;
        }
        table.height = 9;
        if (side)
            assert_refused(&table, '\n', "numbers these rows");
        else
            assert_reads(file_of_table(&table, "0", '\n'), (struct sudoku_read_options){0}, &table,
                         9, 0, 1);
        table.height = 10;
        assert_refused(&table, ',', "numbers these rows");
    }
}

TEST(quoted_labels_are_never_cells)
{
    static const int sizes[] = {4, 8, 9, 10, 15, 16};
    struct sudoku_random random = {7};
    for (size_t turn = 0; turn < COUNT(sizes); turn++) {
        struct table table = {0};
        int size = sizes[turn], fd = file_of("", 0);
        place_grid(&table, size, 0, 0, 2, &random);
        for (int row = 0; row < size; row++) {
            dprintf(fd, "\"%d\",", row + 1);
            for (int i = 0; i + 1 < size; i++)
                dprintf(fd, "%d,", table.cell[row][i]);
            dprintf(fd, "\n");
            table.cell[row][size - 1] = 0;
        }
        assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
        assert_reads(fd, (struct sudoku_read_options){0}, &table, size, 0, 0);
    }
}

TEST(sums_are_refused)
{
    struct sudoku_random random = {3};
    for (int turn = 0; turn < 12; turn++) {
        struct table table = {0};
        place_grid(&table, 9, 0, 0, turn % 3, &random);
        for (int i = 0; i < 81; i++) {
            table.cell[i / 9][9] += table.cell[i / 9][i % 9];
            table.cell[9][i % 9] += table.cell[i / 9][i % 9];
        }
        table.width = 10;
        assert_refused(&table, '\n', "sums");
        table.height = 10;
        assert_refused(&table, turn % 2 ? ',' : '\n', "sums");
        table.width = 9;
        char *found = transcribe(file_of_table(&table, "0", '\n'), (struct sudoku_read_options){0});
        assert_non_null(strstr(found, "\nline 10: these 9 cells are no grid"));
        free(found);
    }
}

TEST(grids_side_by_side_are_refused)
{
    static const struct {
        int size, across, down, gap;
    } sheets[] = {{4, 2, 2, 0}, {6, 2, 2, 0}, {9, 2, 1, 0}, {9, 2, 2, 0},
                  {9, 2, 1, 1}, {9, 3, 3, 0}, {9, 4, 1, 0}, {16, 2, 2, 0}};
    struct sudoku_random random = {4};
    for (size_t turn = 0; turn < 2 * COUNT(sheets); turn++) {
        struct table table = {0};
        int size = sheets[turn / 2].size, across = sheets[turn / 2].across;
        for (int i = 0; i < across * sheets[turn / 2].down; i++)
            place_grid(&table, size, i / across * size, i % across * (size + sheets[turn / 2].gap),
                       (int)(turn % 2) * 2, &random);
        assert_refused(&table, '\n', "side by side");
    }
}

TEST(grids_of_those_sizes_still_read)
{
    static const int sizes[] = {8, 10, 12, 18, 27};
    struct sudoku_random random = {5};
    for (int turn = 0; turn < 200; turn++) {
        struct table table = {0};
        int size = sizes[turn % 5];
        place_grid(&table, size, 0, 0, turn % 4, &random);
        for (int errors = turn / 8; errors > 0; errors--)
            table.cell[sudoku_random_below(&random, size)][sudoku_random_below(&random, size)] =
                sudoku_random_below(&random, size + 12) - 3;
        assert_reads(file_of_table(&table, "0", turn % 3 ? '\n' : ','),
                     (struct sudoku_read_options){0}, &table, size, 0, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_reads_at_any_place_in_a_sheet),
        cmocka_unit_test(a_margin_of_zeros_is_refused),
        cmocka_unit_test(numbered_rows_are_never_one_size_larger),
        cmocka_unit_test(quoted_labels_are_never_cells),
        cmocka_unit_test(sums_are_refused),
        cmocka_unit_test(grids_side_by_side_are_refused),
        cmocka_unit_test(grids_of_those_sizes_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
