#include "libsudoku/read/rows.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "libsudoku/read/cell.h"
#include "libsudoku/read/error.h"
#include "libsudoku/read/json.h"
#include "libsudoku/read/split.h"

/* The field of a record that holds the grid, by --column or by the headings above the records. */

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

/* Remembers a line of prose if it names the puzzles or the solutions among its fields. */
static void note_headings(struct rows *rows, const char *line)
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

/* Narrows the current line to the field that holds the grid, if one is named. */
static enum sudoku_status pick_column(struct rows *rows)
{
    if (rows->options->column)
        return pick_by_option(rows);
    return rows->column.headings ? pick_by_heading(rows) : SUDOKU_OK;
}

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
    return status || json ? status : pick_column(rows);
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
        note_headings(rows, piece.text);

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
