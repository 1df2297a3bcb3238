/* Each file in tests/forms is saved as a user would save it, and must give the grids or the
 * refusal in the file beside it. */
#include <fcntl.h>
#include <glob.h>

#include "tests/library/test_read.h"

/* Checks that `fd` holds the grids that `path` lists as lines of numbers. */
static void check_form(const char *path, int fd)
{
    FILE *file = fopen(path, "r");
    struct sudoku_reader *reader = sudoku_reader_open(fd, &(struct sudoku_read_options){0});
    assert_true(file && reader);
    struct sudoku_grid grid = {0};
    char line[2048];
    while (fgets(line, sizeof line, file)) {
        assert_int_equal(sudoku_read(reader, &grid), SUDOKU_OK);
        char *at = line;
        for (int cell = 0; cell < sudoku_cell_count(grid.shape); cell++)
            assert_int_equal(sudoku_grid_get(&grid, cell), strtol(at, &at, 10));
        assert_string_equal(at, "\n");
    }
    assert_int_equal(sudoku_read(reader, &grid), SUDOKU_END);
    sudoku_grid_free(&grid);
    sudoku_reader_close(reader);
    fclose(file);
    close(fd);
}

/* Checks that `fd` is refused with the text in `path`. */
static void check_refusal(const char *path, int fd)
{
    FILE *file = fopen(path, "r");
    char text[64];
    assert_true(file && fscanf(file, "%63[^\n]", text) == 1);
    char *found = transcribe(fd, (struct sudoku_read_options){0});
    const char *message = strstr(found, "line ");
    assert_true(message && strstr(message, text));
    free(found);
    fclose(file);
}

TEST(saved_files_give_what_stands_beside_them)
{
    glob_t answers;
    assert_int_equal(glob("tests/forms/*.{expect,refuse}", GLOB_BRACE, NULL, &answers), 0);
    for (size_t i = 0; i < answers.gl_pathc; i++) {
        char *path = answers.gl_pathv[i], *suffix = strrchr(path, '.');
        *suffix = '\0';
        int fd = open(path, O_RDONLY);
        *suffix = '.';
        (suffix[1] == 'e' ? check_form : check_refusal)(path, fd);
    }
    globfree(&answers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_files_give_what_stands_beside_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
