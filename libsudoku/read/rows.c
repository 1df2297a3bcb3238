#include "libsudoku/read/rows.h"

#include <stdlib.h>
#include <string.h>

#include "libsudoku/read/cell.h"
#include "libsudoku/read/column.h"
#include "libsudoku/read/fault.h"
#include "libsudoku/read/json.h"
#include "libsudoku/read/split.h"
#include "libsudoku/read/unknown.h"

enum { LONGEST_LIST = SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE };

static void push(struct rows *rows, struct row row)
{
    row.after_gap = rows->gap;
    row.narrowed = rows->narrowed;
    row.after_prose = rows->prose;
    rows->gap = rows->prose = false;
    rows->twin_field = row.twin_field;
    rows->next_field = row.next_field;
    rows->queue[(rows->first + rows->count++) % LOOKAHEAD] = row;
}

static bool opens(char bracket)
{
    return bracket == '[' || bracket == '{';
}

static bool closes(char bracket)
{
    return bracket == ']' || bracket == '}';
}

static enum sudoku_status start_line(struct rows *rows)
{
    enum sudoku_status status = sudoku_lines_next(&rows->lines, &rows->cursor, &rows->error);
    if (status == SUDOKU_END && rows->list.cells)
        return sudoku_fault(&rows->error, rows->list.line, "this list is never closed");
    if (status)
        return status;
    rows->narrowed = false;
    rows->words.line = rows->cursor;
    const char *text = rows->cursor + strspn(rows->cursor, " \t");
    bool json = opens(*text) || rows->bracket == '{' || rows->bracket == '}';
    if (strncmp(text, "{\"", 2) != 0)
        status = sudoku_refuse_punctuation_as_blank((struct span){text, (int)strlen(text)},
                                                    rows->lines.number, rows->options, &rows->words,
                                                    &rows->error);
    return status || json ? status : sudoku_pick_column(rows);
}

static bool has_quote(struct span piece)
{
    return memchr(piece.text, '"', (size_t)piece.length) ||
           memchr(piece.text, '\'', (size_t)piece.length);
}

/* Pretty-printers put each item of a list on a line of its own. */
static bool is_list_item(const struct rows *rows, struct span piece, char ending, struct cell *cell)
{
    const struct words *words = &rows->words;
    if (!opens(rows->bracket) || words->count > 2 || (words->count == 2 && words->word[1].length) ||
        (ending && !rows->list.cells))
        return false;
    *cell = (struct cell){.kind = CELL_EMPTY};
    if (!words->filled)
        return has_quote(piece);
    bool packed = words->word[0].length >= SUDOKU_MIN_SIZE && is_digit(words->word[0].text[0]);
    return (!packed || rows->list.cells) &&
           sudoku_parse_cell(words->word[0], rows->options, cell) == PARSE_CELL;
}

static enum sudoku_status extend_list(struct rows *rows, struct cell cell)
{
    struct row *list = &rows->list;
    if (list->count == LONGEST_LIST)
        return sudoku_fault(&rows->error, list->line, "this list is longer than any grid");
    if (!(list->count & (list->count - 1))) { /* it doubles at each power of two */
        struct cell *cells = realloc(list->cells, (2 * (size_t)list->count + 1) * sizeof *cells);
        if (!cells)
            return SUDOKU_NO_MEMORY;
        list->cells = cells;
    }
    if (!list->count)
        list->line = rows->lines.number;
    list->cells[list->count++] = cell;
    return SUDOKU_OK;
}

/* Whether a record's first grid is a full one, in the field of the last record's second. */
static bool lacks_puzzle(const struct rows *rows, const struct row *row)
{
    if (!row->field || row->field != rows->twin_field)
        return false;
    for (int i = 0; i < row->count; i++)
        if (row->cells[i].kind == CELL_MARK || !row->cells[i].value)
            return false;
    return true;
}

/* R quotes the name of a row, and not its numbers. */
static bool quotes_only_first_field(struct span piece)
{
    int quotes = 0;
    for (int i = 0; i < piece.length; i++)
        quotes += piece.text[i] == '"';
    return quotes == 2 && piece.text[0] == '"' && piece.text[piece.length - 1] != '"';
}

static enum sudoku_status take_row(struct rows *rows, struct span piece, char ending)
{
    if (rows->list.cells)
        return sudoku_fault(&rows->error, rows->lines.number,
                            "the list from line %ld has one cell on each line, but not on this one",
                            rows->list.line);
    struct words *words = &rows->words;
    if (closes(ending) && !words->word[words->count - 1].length && !has_quote(piece))
        words->count--; /* C and Python allow a comma after the last item */
    struct row row = {.line = rows->lines.number};
    row.wide_gaps = memmem(piece.text, (size_t)piece.length, "   ", 3) != NULL;
    enum sudoku_status status = sudoku_split_row(words, rows->options, &row, &rows->error);
    if (row.cells && lacks_puzzle(rows, &row)) {
        free(row.cells);
        return sudoku_fault(&rows->error, row.line,
                            "this record has a solution, but no puzzle where the one above has it");
    }
    row.has_label = row.count == rows->corner_fields || quotes_only_first_field(piece);
    bool corner = !row.cells && words->filled == words->count - 1 && !words->word[0].length;
    rows->corner_fields = corner ? words->count : 0;
    if (row.cells) {
        push(rows, row);
    } else {
        rows->gap = rows->prose = true;
        rows->bracket = '\0';
    }
    return status;
}

/* Takes the next piece of the line, which adds at most one row. */
static enum sudoku_status take_piece(struct rows *rows, bool starts_line)
{
    const char *blank = rows->options->blank;
    struct span piece;
    char ending = sudoku_take_piece(&rows->cursor, opens(rows->bracket), blank, &piece);
    enum sudoku_status status = sudoku_cut_words(piece, blank, &rows->words);
    if (status || (starts_line && !ending && sudoku_is_rule(piece, blank)))
        return status;

    /* Beside a bracket, commas with nothing between them are punctuation. */
    bool enclosed = (opens(rows->bracket) && closes(ending)) || (starts_line && !ending);
    bool has_words = rows->words.filled || (enclosed && rows->words.count >= SUDOKU_MIN_SIZE);
    struct cell cell;
    if (is_list_item(rows, piece, ending, &cell))
        status = extend_list(rows, cell);
    else if (has_words)
        status = take_row(rows, piece, ending);
    else if (ending ? closes(ending) && closes(rows->bracket) : starts_line)
        rows->gap = true; /* an empty line, or the end of a list of rows */

    if (has_words && rows->prose && starts_line && !ending)
        sudoku_note_headings(rows, piece.text);

    if (!status && closes(ending) && rows->list.cells) {
        push(rows, rows->list);
        rows->list = (struct row){0};
    }
    if (opens(ending) || closes(ending))
        rows->bracket = ending;
    return status;
}

static enum sudoku_status take_further_grid(struct rows *rows)
{
    struct row row = {.line = rows->lines.number, .field = rows->next_field};
    enum sudoku_status status = sudoku_split_row(&rows->words, rows->options, &row, &rows->error);
    if (!status)
        push(rows, row);
    return status;
}

static enum sudoku_status advance(struct rows *rows)
{
    if (rows->next_field)
        return take_further_grid(rows);
    bool starts_line = !rows->cursor;
    enum sudoku_status status = starts_line ? start_line(rows) : SUDOKU_OK;
    if (status || !rows->cursor)
        return status;
    if (rows->bracket != '{' || rows->list.cells || !sudoku_starts_member(rows->cursor))
        return take_piece(rows, starts_line);

    struct row row = {.line = rows->lines.number};
    rows->bracket = '}';
    status = sudoku_read_object(&rows->lines, &rows->cursor, rows->options, &row, &rows->error);
    if (!status)
        push(rows, row);
    return status;
}

const struct row *sudoku_rows_peek(struct rows *rows, int index)
{
    if (index >= LOOKAHEAD)
        return NULL;
    while (rows->count <= index && !rows->stop)
        rows->stop = advance(rows);
    return index < rows->count ? &rows->queue[(rows->first + index) % LOOKAHEAD] : NULL;
}

const struct row *sudoku_rows_adjacent(struct rows *rows, int index)
{
    if (index >= LOOKAHEAD || (index && !sudoku_rows_peek(rows, index - 1)))
        return NULL;
    while (rows->count == index && !rows->stop && !rows->gap)
        rows->stop = advance(rows);
    const struct row *row = index < rows->count ? sudoku_rows_peek(rows, index) : NULL;
    return row && !row->after_gap ? row : NULL;
}

void sudoku_rows_drop(struct rows *rows)
{
    free(rows->queue[rows->first].cells);
    rows->first = (rows->first + 1) % LOOKAHEAD;
    rows->count--;
}

void sudoku_rows_finish_line(struct rows *rows)
{
    while (rows->cursor && !rows->count && !rows->stop && rows->bracket != '{')
        rows->stop = advance(rows);
}

bool sudoku_rows_idle(const struct rows *rows)
{
    return !rows->count && !rows->cursor && !rows->next_field && !rows->stop &&
           !opens(rows->bracket);
}

void sudoku_rows_free(struct rows *rows)
{
    while (rows->count)
        sudoku_rows_drop(rows);
    free(rows->list.cells);
    free(rows->words.word);
    sudoku_lines_free(&rows->lines);
}
