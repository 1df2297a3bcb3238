#include "libsudoku/read/column.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "libsudoku/read/fault.h"
#include "libsudoku/read/split.h"

enum { MOST_COLUMNS = 256 };

/* Whether the text would be read as cells, sound or damaged, if there were no --column. */
static bool holds_cells(struct rows *rows, const char *text)
{
    struct span all = {text, (int)strlen(text)};
    struct row row = {0};
    struct sudoku_read_error ignored;
    if (sudoku_is_rule(all, NULL) || text[0] == '#')
        return false;
    if (sudoku_cut_words(all, rows->options->blank, &rows->words) ||
        sudoku_split_row(&rows->words, rows->options, &row, &ignored))
        return true;
    bool cells = row.cells && !row.header_size && !row.hollow;
    free(row.cells);
    return cells;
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

enum sudoku_status sudoku_pick_column(struct rows *rows)
{
    if (!rows->options->column)
        return SUDOKU_OK;
    char *line = rows->cursor;
    const char *column = rows->options->column;
    if (!rows->column)
        rows->column = column_number(line, column);
    struct span field = {line, 0};
    bool found = rows->column && sudoku_find_field(line, rows->column - 1, &field);
    if (found)
        rows->cursor += field.text - line;
    char after = rows->cursor[field.length];
    rows->cursor[field.length] = '\0';
    if (holds_cells(rows, rows->cursor) && line[0] != '#') {
        rows->picked = true;
        return SUDOKU_OK;
    }
    rows->cursor[field.length] = after;
    rows->cursor = NULL;
    rows->gap = true;
    bool left_empty =
        rows->picked && found && !field.length && line[0] != '#' && line[strspn(line, " \t,;|\"")];
    if (left_empty || holds_cells(rows, line))
        return sudoku_fault(&rows->error, rows->lines.number,
                            rows->column ? "column %.64s holds no grid"
                                         : "no heading above this line has a column \"%.64s\"",
                            column);
    return SUDOKU_OK;
}
