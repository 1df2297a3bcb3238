#include "libsudoku/read/column.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "libsudoku/read/fault.h"
#include "libsudoku/read/split.h"
#include "libsudoku/read/splitter.h"

enum { MOST_COLUMNS = 256, LONGEST_HEADINGS = 4096 };

/* What a heading says that its column holds, from the last choice to the first. */
enum role { ROLE_SOLUTION, ROLE_OTHER, ROLE_PUZZLE, ROLES };

/* How many cells the text would be read as, sound or damaged, if no column were named. */
static int count_cells(struct rows *rows, struct span text)
{
    const char *blank = rows->options->blank;
    struct row row = {0};
    struct sudoku_read_error ignored;
    if (sudoku_is_rule(text, NULL) || sudoku_is_comment(text.text, blank))
        return 0;
    if (sudoku_cut_words(text, blank, &rows->words) ||
        sudoku_split_row(&rows->words, rows->options, &row, &ignored))
        return text.length;
    int count = row.cells && !row.header_size && !row.hollow ? row.count : 0;
    free(row.cells);
    return count;
}

static void narrow(struct rows *rows, struct span field)
{
    rows->cursor += field.text - rows->cursor;
    rows->cursor[field.length] = '\0';
    rows->column.picked = rows->narrowed = true;
}

/* The number, from 1, that `column` is or that it has in this heading; else 0. */
static long column_number(const char *heading, const char *column)
{
    if (!column[strspn(column, "0123456789")])
        return strtol(column, NULL, 10);
    struct span field;
    for (long i = 0; i < MOST_COLUMNS && sudoku_find_field(heading, i, &field); i++)
        if ((size_t)field.length == strlen(column) &&
            !strncasecmp(field.text, column, strlen(column)))
            return i + 1;
    return 0;
}

static enum sudoku_status pick_by_option(struct rows *rows)
{
    const char *line = rows->cursor, *name = rows->options->column;
    struct column *column = &rows->column;
    if (!column->number)
        column->number = column_number(line, name);
    struct span field;
    bool comment = sudoku_is_comment(line, rows->options->blank);
    bool found = !comment && column->number && sudoku_find_field(line, column->number - 1, &field);
    if (found && count_cells(rows, field)) {
        narrow(rows, field);
        return SUDOKU_OK;
    }
    rows->cursor = NULL;
    rows->gap = true;
    bool left_empty = column->picked && found && !field.length && line[strspn(line, " \t,;|\"")];
    if (left_empty || count_cells(rows, (struct span){line, (int)strlen(line)}))
        return sudoku_fault(&rows->error, rows->lines.number,
                            column->number ? "column %.64s holds no grid"
                                           : "no heading above this line has a column \"%.64s\"",
                            name);
    return SUDOKU_OK;
}

static enum role role_of(struct span heading)
{
    /* The first that the heading contains wins. */
    static const struct {
        const char *word;
        enum role role;
    } names[] = {
        {"unsolved", ROLE_PUZZLE}, {"solution", ROLE_SOLUTION}, {"solved", ROLE_SOLUTION},
        {"answer", ROLE_SOLUTION}, {"puzzle", ROLE_PUZZLE},     {"quiz", ROLE_PUZZLE},
        {"question", ROLE_PUZZLE}, {"problem", ROLE_PUZZLE},    {"given", ROLE_PUZZLE},
        {"clue", ROLE_PUZZLE},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        int length = (int)strlen(names[i].word);
        for (int at = 0; at + length <= heading.length; at++)
            if (!strncasecmp(heading.text + at, names[i].word, (size_t)length))
                return names[i].role;
    }
    return ROLE_OTHER;
}

void sudoku_note_headings(struct rows *rows, const char *line)
{
    if (rows->options->column || strlen(line) > LONGEST_HEADINGS)
        return;
    struct column column = {0};
    bool named = false;
    for (struct span field;
         column.headings < MOST_HEADINGS && sudoku_find_field(line, column.headings, &field);) {
        enum role role = role_of(field);
        named |= role != ROLE_OTHER;
        column.role[column.headings++] = (uint8_t)role;
    }
    /* With only spaces between them, words such as "Solved puzzles" are likelier a title. */
    if (named && column.headings > 1 && (strpbrk(line, ",;\t|:") || strcasestr(line, "solution")))
        rows->column = column;
}

/* The field, from 1, that holds the largest grid, or of several the best by their headings; else 0.
 * So a long id gives way to a grid, and a damaged puzzle does not give way to its solution. */
static long best_field(struct rows *rows, bool *lacks_puzzle)
{
    long best = 0;
    struct span field;
    for (int i = 0, most = 0;
         i < rows->column.headings && sudoku_find_field(rows->cursor, i, &field); i++) {
        int role = rows->column.role[i], side = 0;
        int count = field.length < SHORTEST_RECORD ? 0 : count_cells(rows, field);
        while (side * (side + 1) < count)
            side++;
        *lacks_puzzle |= role == ROLE_PUZZLE && !field.length;
        if (count >= SHORTEST_RECORD && side * ROLES + role > most) {
            most = side * ROLES + role;
            best = i + 1;
        }
    }
    return best;
}

/* The headings hold only for lines that have their number of fields, give or take a trailing
 * separator, and a grid in one. The first such line settles the column. */
static enum sudoku_status pick_by_heading(struct rows *rows)
{
    struct column *column = &rows->column;
    const char *line = rows->cursor;
    struct span field;
    if (!sudoku_find_field(line, column->headings > 2 ? column->headings - 2 : 1, &field) ||
        (column->headings < MOST_HEADINGS && sudoku_find_field(line, column->headings, &field) &&
         field.length) ||
        sudoku_is_comment(line, rows->options->blank))
        return SUDOKU_OK;
    bool lacks_puzzle = false;
    if (!column->number) {
        long best = best_field(rows, &lacks_puzzle);
        if (!best)
            return SUDOKU_OK;
        if (column->role[best - 1] != ROLE_SOLUTION)
            column->number = best;
    }
    if (column->number && sudoku_find_field(line, column->number - 1, &field) &&
        field.length >= SHORTEST_RECORD && count_cells(rows, field)) {
        narrow(rows, field);
        return SUDOKU_OK;
    }
    if (column->number ? best_field(rows, &lacks_puzzle) : lacks_puzzle)
        return sudoku_fault(&rows->error, rows->lines.number,
                            "this record has a solution, but no puzzle where the headings put it");
    return SUDOKU_OK;
}

enum sudoku_status sudoku_pick_column(struct rows *rows)
{
    if (rows->options->column)
        return pick_by_option(rows);
    return rows->column.headings ? pick_by_heading(rows) : SUDOKU_OK;
}
