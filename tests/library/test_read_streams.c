/* These tests check the reader against the writers and against its fast path, and on pipes and
 * oversized input. */
#include <fcntl.h>
#include <inttypes.h>

#include "generator/fill.h"
#include "generator/inject.h"
#include "tests/library/test_read.h"

enum layout { ROWS, ROWS_APART, ONE_LINE, CSV, LISTS, JSON, LETTERS, LAYOUTS };
enum content { VALID, FEW_ERRORS, MANY_OUT_OF_RANGE, PUZZLE, CONTENTS };
enum ending { LF, CRLF, CR, UTF16_BE, UTF16_LE, ENDINGS };

static void make_grid(struct sudoku_grid *grid, enum content content, struct sudoku_random *random)
{
    static const struct error_kinds range = {1, {ERROR_RANGE}}, blank = {1, {ERROR_BLANK}};
    const struct error_kinds *kinds[] = {&range, &default_error_kinds, &range, &blank};
    int cells = sudoku_cell_count(grid->shape);
    int counts[] = {0, 3 * sudoku_random_below(random, 3), cells / 2, cells * 2 / 3};
    struct injected_error *errors = malloc((size_t)cells * sizeof *errors);
    assert_non_null(errors);
    generate_grid(grid->shape, random, grid->cells);
    assert_int_equal(inject_errors(grid, counts[content], kinds[content], random, errors),
                     SUDOKU_OK);
    free(errors);
}

static void write_table(FILE *out, const struct sudoku_grid *grid, enum layout layout)
{
    int size = grid->shape.size;
    bool lists = layout == LISTS || layout == JSON;
    fputs(layout == JSON ? "{\"size\":1,\"grid\":[[" : lists ? "[[" : "", out);
    for (int cell = 0; cell < size * size; cell++) {
        int64_t value = sudoku_grid_get(grid, cell);
        if (layout == LETTERS)
            putc(".123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[value], out);
        else if (value || lists)
            fprintf(out, "%" PRId64, value);
        if ((cell + 1) % size)
            fputs(layout == LETTERS ? "" : ",", out);
        else if (cell + 1 < size * size)
            fputs(lists ? "],[" : "\n", out);
    }
    fputs(layout == JSON ? "]],\"result\":null}\n" : lists ? "]]\n" : "\n\n", out);
}

static int encoded_file(const char *text, enum ending ending)
{
    char *bytes;
    size_t length;
    FILE *out = open_memstream(&bytes, &length);
    fputs(ending == UTF16_LE ? "\xff\xfe" : ending == UTF16_BE ? "\xfe\xff" : "", out);
    for (; *text; text++) {
        if (*text == '\n' && ending == CRLF)
            putc('\r', out);
        if (ending == UTF16_BE)
            putc(0, out);
        putc(*text == '\n' && ending == CR ? '\r' : *text, out);
        if (ending == UTF16_LE)
            putc(0, out);
    }
    fclose(out);
    int fd = file_of(bytes, length);
    free(bytes);
    return fd;
}

static void round_trip(int size, int count, enum layout layout, enum content content,
                       struct sudoku_random *random)
{
    char *text, *expected;
    size_t text_length, expected_length;
    FILE *out = open_memstream(&text, &text_length);
    FILE *transcript = open_memstream(&expected, &expected_length);
    struct sudoku_grid grid = {0};
    assert_true(sudoku_shape_for_size(size, &grid.shape));
    assert_int_equal(sudoku_grid_blank(&grid, grid.shape), SUDOKU_OK);
    for (int i = 0; i < count; i++) {
        make_grid(&grid, content, random);
        transcribe_grid(transcript, &grid);
        if (layout == ONE_LINE)
            sudoku_write_line(out, &grid);
        else if (layout == ROWS || layout == ROWS_APART)
            sudoku_write_rows(out, &grid);
        else
            write_table(out, &grid, layout);
        fputs(layout == ROWS_APART ? "\n" : "", out);
    }
    fclose(out);
    fclose(transcript);
    int fd = encoded_file(text, (enum ending)sudoku_random_below(random, ENDINGS));
    if (!reads_as(fd, (struct sudoku_read_options){0}, expected))
        fail_msg("%d grids of size %d, layout %d, content %d", count, size, layout, content);
    sudoku_grid_free(&grid);
    free(text);
    free(expected);
}

TEST(every_layout_reads_back_at_small_and_large_sizes)
{
    static const int sizes[] = {4, 6, 8, 9, 10, 12, 15, 16, 25, 27, 35, 36, 64, 81};
    struct sudoku_random random = {1};
    for (size_t i = 0; i < COUNT(sizes); i++)
        for (enum layout layout = 0; layout < LAYOUTS; layout++)
            for (enum content content = 0; content < CONTENTS; content++)
                if (layout != LETTERS ||
                    (sizes[i] <= 35 && (content == VALID || content == PUZZLE)))
                    round_trip(sizes[i], sizes[i] < 36 ? 3 : 1, layout, content, &random);
    round_trip(SUDOKU_MAX_SIZE, 2, ROWS, FEW_ERRORS, &random);
    round_trip(SUDOKU_MAX_SIZE, 1, ONE_LINE, FEW_ERRORS, &random);
    round_trip(SUDOKU_MAX_SIZE, 1, JSON, FEW_ERRORS, &random);
}

TEST(as_many_one_line_grids_as_they_have_cells_are_not_one_large_grid)
{
    static const int sizes[] = {4, 6, 9, 10};
    struct sudoku_random random = {2};
    for (size_t i = 0; i < COUNT(sizes); i++)
        for (int extra = -1; extra <= 1; extra++)
            for (enum content content = 0; content < CONTENTS; content++)
                round_trip(sizes[i], sizes[i] * sizes[i] + extra, ONE_LINE, content, &random);
}

/* Gives a text with `unit` so many times between `head` and `tail`. The caller frees it. */
static char *repeat(const char *head, const char *unit, int times, const char *tail)
{
    char *text = malloc(strlen(head) + strlen(unit) * (size_t)times + strlen(tail) + 1);
    assert_non_null(text);
    char *end = stpcpy(text, head);
    while (times--)
        end = stpcpy(end, unit);
    stpcpy(end, tail);
    return text;
}

static void check_repeated(char *text, const char *expected)
{
    assert_true(reads_as(encoded_file(text, LF), (struct sudoku_read_options){0}, expected));
    free(text);
}

TEST(a_large_grid_with_few_symbols_stays_one_grid)
{
    char *empty = repeat("0", " 0", 255, "\n"), *fives = repeat("5", " 5", 255, "\n");
    check_repeated(repeat("", "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n", 16, ""), empty);
    check_repeated(repeat("", "5 5 5 5 5 5 5 5 5 5 5 5 5 5 5 5\n", 16, ""), fives);
    free(empty);
    free(fives);
}

TEST(limits_are_refused_but_a_long_report_is_read)
{
    check_repeated(repeat("", "1", 2 << 20, "\n"), "line 1: the line is longer than 1 MB");
    check_repeated(repeat("", "1 ", 256 * 256, "\n"),
                   "line 1: 65536 cells are above the size limit");
    check_repeated(repeat("", "3 100 200 256 ", 64, "\n"), "line 1: a row of 256 cells is above");
    check_repeated(repeat("{\"findings\":[", "{\"cells\":[[1,2],[3,4]]},", 50000,
                          "{}],\"grid\":\"" LINE9 "\"}\n"),
                   LINE9 "\n");
    assert_true(reads_as(open(".", O_RDONLY), (struct sudoku_read_options){0},
                         "line 0: cannot read: Is a directory"));
}

TEST(the_fast_path_takes_every_plain_line_and_no_other)
{
    enum { LINES = 4000, BATCH = 100 }; /* These lines fill the buffer several times. */
    char *text = repeat("", LINE9 "\n", LINES, LINE9 "1\n");
    for (char *zero = text; (zero = strstr(zero, "00"));)
        *zero = '.';
    for (enum ending ending = 0; ending < UTF16_BE; ending++) {
        int fd = encoded_file(text, ending);
        struct sudoku_reader *reader = sudoku_reader_open(fd, &(struct sudoku_read_options){0});
        uint8_t cells[BATCH][81];
        size_t total = 0, wrong = 0;
        for (size_t taken; (taken = sudoku_read_plain(reader, cells[0], BATCH)); total += taken)
            for (size_t i = 0; i < taken * 81; i++)
                wrong += cells[i / 81][i % 81] != LINE9[i % 81] - '0';
        assert_int_equal(total, LINES);
        assert_int_equal(wrong, 0);
        assert_int_equal(sudoku_read(reader, &(struct sudoku_grid){0}), SUDOKU_BAD_INPUT);
        assert_int_equal(sudoku_reader_error(reader)->line, LINES + 1);
        sudoku_reader_close(reader);
        close(fd);
    }
    free(text);
}

TEST(the_fast_path_sees_a_stray_character_in_any_place)
{
    for (int place = 0; place < 81; place++) {
        char text[] = LINE9 "\n";
        text[place] = "/:-\xb0"[place % 4];
        int fd = encoded_file(text, LF);
        struct sudoku_reader *reader = sudoku_reader_open(fd, &(struct sudoku_read_options){0});
        uint8_t cells[81];
        assert_int_equal(sudoku_read_plain(reader, cells, 1), 0);
        sudoku_reader_close(reader);
        close(fd);
    }
}

/* An unusual blank turns off the fast path, and this one marks no cell. */
TEST(short_cuts_give_what_the_stages_give)
{
    static const char *const texts[] = {
        LINE9 "\n" LINE9 "," LINE9 "\n" LINE9 "\n",
        "q,s\n" LINE9 "," LINE9 "\n" LINE9 "\n00\n" LINE9 "\n",
        "1 -1 007 4\n-0 4 1 0 \n0 0 4 999\n4 3 0 1000\n",
        "20 04\n04 10\n00 43\n43 00\n",
        /* Each of these goes on in its first grid's layout, with values that change the reading. */
        "2004\n0410\n0043\n4300\n1234\n2004\n0410\n0043\n4300\n",
        "2 0 0 4\n0 4 1 0\n0 0 4 3\n4 3 0 0\n2 13 23 4\n13 4 1 2\n1 2 4 3\n4 3 124 1\n",
        "1 2 3 4 3 4 1 2 2 1 4 3 4 3 2 1\n1 2 3 4 5 6 7 0 0 0 0 0 0 0 16 0\n",
        "1234341221434321\n1 2 3 4 3 4 1 2 2 1 4 3 4 3 2 9\n4234341221434321\n1 2 3 4 3 4 1 2 2 1 "
        "4 3 4 3 -2 1\n",
        /* This title is a heading the first time, and a line of fields under that heading the
         * second time. */
        ("2..4\n.41.\n..43\n43..\n47622871901998,solution\n2..4\n.41.\n..43\n43..\n47622871901998,"
         "solution\n2..4\n.41.\n..43\n43..\n"),
        LINE9 "," LINE9 "\n" LINE9 ",9" LINE9_TAIL "\n",
        "[\n2 0 0 4\n0 4 1 0\n0 0 4 3\n4 3 0 -\n]\n1 2 3-4 5\n",
    };
    for (size_t i = 0; i < 2 * COUNT(texts); i++) {
        const char *text = texts[i / 2];
        struct sudoku_read_options options = {.blank = "9z9", .minus_one_is_blank = i % 2};
        char *expected = transcribe(file_of(text, strlen(text)), options);
        options.blank = NULL;
        assert_true(reads_as(file_of(text, strlen(text)), options, expected));
        free(expected);
    }
}

/* The pipe stays open and never blocks, so a reader that asks for more than it needs fails, and
 * then fails to read the next grid. */
TEST(a_grid_is_returned_as_soon_as_it_is_complete)
{
    static const char *const grids[] = {
        "2 0 0 4\n0 4 1 0\n0 0 4 3\n4 3 0 0\n",
        "4\r2..4\r.41.\r\r..43\r43..\r",
        (LINE9 "\n"),
        "1234341221434321\n",
        "1 2 3 4 3 4 1 2 2 1 4 3 4 3 2 9\n",
        "1234\n3412\n2143\n4321\n\n",
        "1 2 3 4\n3 4 1 2\n2 1 4 3\n4 3 2 1\n",
        "2,,,4\n,4,1,\n,,4,3\n4,3,,\n",
        "{\"grid\":[[2,0,0,4],[0,4,1,0],[0,0,4,3],[4,3,0,0]]}\n",
        (LINE9 "\n"),
    };
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    struct sudoku_reader *reader = sudoku_reader_open(ends[0], &(struct sudoku_read_options){0});
    struct sudoku_grid grid = {0};
    for (size_t i = 0; i < COUNT(grids); i++) {
        assert_int_equal(write(ends[1], grids[i], strlen(grids[i])), strlen(grids[i]));
        assert_int_equal(sudoku_read(reader, &grid), SUDOKU_OK);
    }
    assert_int_equal(sudoku_reader_line(reader), 28);
    sudoku_grid_free(&grid);
    sudoku_reader_close(reader);
    close(ends[0]);
    close(ends[1]);
}

/* A pattern is a text in which C stands for the next cell of the grid, P for that cell with a
 * dot for a blank, W for that cell aligned to the right, S for a full grid, and N for the grid's
 * number. */
struct pattern {
    int size;
    enum content content;
    const char *head, *row, *tail;
    struct sudoku_read_options options;
};

static void write_part(FILE *out, const char *part, const struct sudoku_grid *grid, int *cell,
                       int number)
{
    for (; *part; part++) {
        if (*part == 'N')
            fprintf(out, "%d", number);
        else if (*part == 'S')
            for (int i = 0; i < sudoku_cell_count(grid->shape); i++)
                putc('1' + (number + i) % grid->shape.size, out);
        else if (*part == 'P')
            putc(".123456789"[grid->cells[(*cell)++]], out);
        else if (*part == 'C' || *part == 'W')
            fprintf(out, "%*" PRId64, *part == 'W' ? 3 : 1, sudoku_grid_get(grid, (*cell)++));
        else
            putc(*part, out);
    }
}

static int patterned_file(const struct pattern *pattern, int count, struct sudoku_grid *grids)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    struct sudoku_random random = {3};
    fputs(strchr(pattern->head, 'S') ? "id,solution,puzzle,level\n" : "", out);
    for (int i = 0; i < count; i++) {
        struct sudoku_shape shape;
        assert_true(sudoku_shape_for_size(pattern->size, &shape));
        assert_int_equal(sudoku_grid_blank(&grids[i], shape), SUDOKU_OK);
        make_grid(&grids[i], pattern->content, &random);
        int cell = 0;
        write_part(out, pattern->head, &grids[i], &cell, i + 1);
        while (cell < sudoku_cell_count(shape))
            write_part(out, pattern->row, &grids[i], &cell, i + 1);
        write_part(out, pattern->tail, &grids[i], &cell, i + 1);
    }
    fclose(out);
    int fd = encoded_file(text, (enum ending)(length % ENDINGS));
    free(text);
    return fd;
}

TEST(common_layouts_take_the_fast_path_after_their_first_grids)
{
    enum { GRIDS = 300, BATCH = 7 };
    static const struct pattern patterns[] = {
        {9, FEW_ERRORS, "\n", "C C C C C C C C C\n", ""},
        {9, PUZZLE, "\n", "PPPPPPPPP\n", ""},
        {9, PUZZLE, "Grid N\n", "CCCCCCCCC\n", ""},
        {9, PUZZLE, "+---+\n", "| P P P | P P P | P P P |\n", ""},
        {9, FEW_ERRORS, "", " C", "\n"},
        {9, PUZZLE, "", "P", "\n"},
        {9, PUZZLE, "N ", "P", " 7.N\n"},
        {9, PUZZLE, "", "P", " # number N, rated 7\n"},
        {9, PUZZLE, "", "C", ",S\n"},
        {9, PUZZLE, "N,S,", "P", ",easy\n"},
        {9, VALID, "N;", "C", ";S\n", {.column = "2"}},
        {6, FEW_ERRORS, "\nint gridN[6][6] = {\n", "    {C, C, C, C, C, C},\n", "};\n"},
        {4, FEW_ERRORS, "\n", "C\tC\tC\tC\n", ""},
        {4, VALID, "", "C", "\n"},
        {16, FEW_ERRORS, "\n", "W W W W W W W W W W W W W W W W\n", ""},
    };
    struct sudoku_grid grids[GRIDS] = {0}, grid = {0};
    for (const struct pattern *p = patterns; p < patterns + COUNT(patterns); p++) {
        int fd = patterned_file(p, GRIDS, grids), slow = 0;
        struct sudoku_reader *reader = sudoku_reader_open(fd, &p->options);
        size_t cells = (size_t)p->size * (size_t)p->size;
        uint8_t *batch = malloc(BATCH * cells);
        for (size_t done = 0, taken; done < GRIDS; done += taken) {
            taken = sudoku_read_alike(reader, batch, BATCH);
            if (!taken) {
                assert_int_equal(sudoku_read(reader, &grid), SUDOKU_OK);
                memcpy(batch, grid.cells, cells);
                taken = 1;
                slow++;
            }
            for (size_t i = 0; i < taken; i++)
                assert_memory_equal(batch + i * cells, grids[done + i].cells, cells);
        }
        assert_int_equal(sudoku_read(reader, &grid), SUDOKU_END);
        if (slow > GRIDS / 6)
            fail_msg("pattern %td: %d grids took the stages", p - patterns, slow);
        free(batch);
        sudoku_reader_close(reader);
        close(fd);
    }
    for (int i = 0; i < GRIDS; i++)
        sudoku_grid_free(&grids[i]);
    sudoku_grid_free(&grid);
}

/* The reader is given one of these bytes each time that it would wait. */
struct feed {
    int fd;
    const char *bytes;
    size_t length, fed;
};

static bool feed_one_byte(void *context)
{
    struct feed *feed = context;
    return feed->fed < feed->length && write(feed->fd, feed->bytes + feed->fed++, 1) == 1;
}

TEST(the_caller_hears_of_each_wait_and_may_refuse_it)
{
    /* This is UTF-16, with a byte order mark, an emoji in the title, and a middle dot for a
     * blank. */
    static const char text[] =
        "\xff\xfeH\0i\0 \0\x3d\xd8\x00\xde\n\0"
        "1\0002\0003\0004\0003\0004\0001\0002\0002\0001\0004\0003\0004\0003\0002\0\xb7\0\n\0";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    struct feed feed = {.fd = ends[1], .bytes = text, .length = sizeof text - 1};
    struct sudoku_reader *reader = sudoku_reader_open(ends[0], &(struct sudoku_read_options){0});
    sudoku_reader_on_wait(reader, feed_one_byte, &feed);
    struct sudoku_grid grid = {0};
    assert_int_equal(sudoku_read(reader, &grid), SUDOKU_OK);
    assert_memory_equal(grid.cells, "\1\2\3\4\3\4\1\2\2\1\4\3\4\3\2\0", 16);
    assert_int_equal(feed.fed, feed.length);
    assert_int_equal(sudoku_read(reader, &grid), SUDOKU_BAD_INPUT);
    sudoku_grid_free(&grid);
    sudoku_reader_close(reader);
    close(ends[0]);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_reads_back_at_small_and_large_sizes),
        cmocka_unit_test(as_many_one_line_grids_as_they_have_cells_are_not_one_large_grid),
        cmocka_unit_test(a_large_grid_with_few_symbols_stays_one_grid),
        cmocka_unit_test(limits_are_refused_but_a_long_report_is_read),
        cmocka_unit_test(the_fast_path_takes_every_plain_line_and_no_other),
        cmocka_unit_test(the_fast_path_sees_a_stray_character_in_any_place),
        cmocka_unit_test(short_cuts_give_what_the_stages_give),
        cmocka_unit_test(a_grid_is_returned_as_soon_as_it_is_complete),
        cmocka_unit_test(common_layouts_take_the_fast_path_after_their_first_grids),
        cmocka_unit_test(the_caller_hears_of_each_wait_and_may_refuse_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
