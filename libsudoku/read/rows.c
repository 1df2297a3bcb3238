#include "libsudoku/read/rows.h"

/* The first part of this file picks the field of a line that holds the grid, by --column or by
 * the headings above the lines. The second part fills the queue. */

enum { MOST_COLUMNS = 256, LONGEST_HEADINGS = 4096 };

/* Gives the number that the current line has in the file. */
static long line_number(const struct rows *rows)
{
    return rows->nested_line ? rows->nested_line->line : rows->lines.number;
}

static void narrow(struct rows *rows, struct span field)
{
    rows->cursor += field.text - rows->cursor;
    rows->cursor[field.length] = '\0';
    rows->column.picked = rows->narrowed = true;
}

/* Gives the number of the column, from 1. `column` is that number, or a name to look up in
 * `heading`. It gives 0 if the name is not there. */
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
    if (found && sudoku_count_cells(&rows->words, field, false)) {
        narrow(rows, field);
        return SUDOKU_OK;
    }
    rows->cursor = NULL;
    rows->gap = true;
    bool left_empty = column->picked && found && !field.length && line[strspn(line, " \t,;|\"")];
    if (left_empty ||
        sudoku_count_cells(&rows->words, (struct span){line, (int)strlen(line)}, false))
        return sudoku_fail(&rows->error, line_number(rows),
                           column->number ? "column %.64s holds no grid"
                                          : "no heading above this line has a column \"%.64s\"",
                           name);
    return SUDOKU_OK;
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
        enum role role = sudoku_role_of(field);
        named |= role != ROLE_OTHER;
        column.role[column.headings++] = (uint8_t)role;
    }
    /* Words with only spaces between them, such as "Solved puzzles", are more likely a title. */
    if (named && column.headings > 1 && (strpbrk(line, ",;\t|:") || strcasestr(line, "solution")))
        rows->column = column;
}

/* Gives the field, from 1, that holds the largest grid, or 0 if none holds one. The headings
 * decide between grids of about one size. So a grid wins over a long id, and a damaged puzzle
 * still wins over its solution. */
static long best_field(struct rows *rows, bool *lacks_puzzle)
{
    long best = 0;
    struct span field;
    for (int i = 0, most = 0;
         i < rows->column.headings && sudoku_find_field(rows->cursor, i, &field); i++) {
        int role = rows->column.role[i], side = 0;
        int count =
            field.length < SHORTEST_GRID ? 0 : sudoku_count_cells(&rows->words, field, false);
        while (side * (side + 1) < count)
            side++;
        *lacks_puzzle |= role == ROLE_PUZZLE && !field.length;
        if (count >= SHORTEST_GRID && side * ROLES + role > most) {
            most = side * ROLES + role;
            best = i + 1;
        }
    }
    return best;
}

/* Narrows the current line to the field that the headings name. They apply only to lines that
 * have their number of fields, give or take a trailing separator, and a grid in one of them. The
 * first such line settles the column. */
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
        field.length >= SHORTEST_GRID && sudoku_count_cells(&rows->words, field, false)) {
        narrow(rows, field);
        return SUDOKU_OK;
    }
    if (column->number ? best_field(rows, &lacks_puzzle) : lacks_puzzle)
        return sudoku_fail(&rows->error, line_number(rows),
                           "this line has a solution, but no puzzle where the headings put it");
    return SUDOKU_OK;
}

static void push(struct rows *rows, struct row row)
{
    if (rows->nested_line) {
        int box_width = rows->nested_line->box_width;
        row.whole |= rows->nested_line->whole || (box_width && row.count > LONGEST_ALPHABET);
        row.box_width = box_width ? box_width : row.box_width;
        row.starts_grid = rows->nested_line->starts_grid;
    }
    rows->named = (struct named_rows){0};
    row.after_gap = rows->gap;
    row.narrowed = rows->narrowed;
    row.after_prose = rows->prose;
    row.rule = rows->rule;
    row.rules = rows->rules;
    rows->rule = rows->rules = 0;
    rows->gap = rows->prose = false;
    rows->solution_field = row.solution_field;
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

/* Reads the JSON object or the XML at the cursor. Its lines come before the rest of the file. */
static enum sudoku_status read_nested(struct rows *rows, bool xml)
{
    rows->lines.copying = false;
    rows->bracket = '\0';
    rows->nested.xml = xml;
    rows->after_object = rows->cursor;
    rows->cursor = NULL;
    return sudoku_nested_read(&rows->nested, &rows->lines, &rows->after_object, &rows->words);
}

/* Moves the cursor to the next line. The lines of a JSON object or of XML come first, then the rest
 * of the line on which that object ended, and then the next line of the file. */
static enum sudoku_status start_line(struct rows *rows)
{
    enum sudoku_status status = SUDOKU_OK;
    rows->narrowed = false;
    if ((rows->nested_line = sudoku_nested_next(&rows->nested)))
        status = (rows->cursor = rows->nested.text) ? SUDOKU_OK : SUDOKU_NO_MEMORY;
    else if (rows->after_object)
        rows->cursor = rows->after_object - 1; /* This is the object's closing brace. */
    else
        status = sudoku_lines_next(&rows->lines, &rows->cursor, &rows->error);
    if (status == SUDOKU_END && rows->list.cells)
        return sudoku_fail(&rows->error, rows->list.line, "this list is never closed");
    rows->words.line = rows->cursor;
    bool settled = rows->nested_line ? rows->nested_line->whole : rows->after_object != NULL;
    rows->after_object = rows->nested_line ? rows->after_object : NULL;
    if (status || settled)
        return status;

    const char *text = rows->cursor + strspn(rows->cursor, " \t");
    if (!rows->nested_line && sudoku_starts_xml(text, rows->options))
        return read_nested(rows, true);
    if (strncmp(text, "{\"", 2) != 0)
        status = sudoku_refuse_punctuation_as_blank(&rows->words, text, line_number(rows));
    if (status || opens(*text) || rows->bracket == '{' || rows->bracket == '}')
        return status;
    if (rows->options->column)
        return rows->nested_line ? SUDOKU_OK : pick_by_option(rows);
    return rows->column.headings ? pick_by_heading(rows) : SUDOKU_OK;
}

static bool has_quote(struct span piece)
{
    return memchr(piece.text, '"', (size_t)piece.length) ||
           memchr(piece.text, '\'', (size_t)piece.length);
}

/* Tells whether a piece is a single cell of a list, and parses it. Pretty-printers put each item
 * of a list on a line of its own. */
static bool is_list_item(const struct rows *rows, struct span piece, char ending, struct cell *cell)
{
    const struct splitter *words = &rows->words;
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
    if (list->count == SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE)
        return sudoku_fail(&rows->error, list->line, "this list is longer than any grid");
    if (!MAKE_ROOM(list->cells, list->count, rows->list_capacity))
        return SUDOKU_NO_MEMORY;
    if (!list->count)
        list->line = line_number(rows);
    list->cells[list->count++] = cell;
    return SUDOKU_OK;
}

/* Tells whether a line has lost its puzzle. Its first grid is then a full one, in the field
 * where the line above had its solution. */
static bool lacks_puzzle(const struct rows *rows, const struct row *row)
{
    if (!row->field || row->field != rows->solution_field)
        return false;
    for (int i = 0; i < row->count; i++)
        if (row->cells[i].kind == CELL_MARK || !row->cells[i].value)
            return false;
    return true;
}

/* Tells whether only the first field is in quotes. R writes the label of a row in that way. */
static bool quotes_only_first_field(struct span piece)
{
    int quotes = 0;
    for (int i = 0; i < piece.length; i++)
        quotes += piece.text[i] == '"';
    return quotes == 2 && piece.text[0] == '"' && piece.text[piece.length - 1] != '"';
}

/* Refuses a run of lines that each put a name before a row, as in row[0] = 300400100, or before
 * a cell. Each such line looks like prose, so their grid would otherwise vanish. */
static enum sudoku_status refuse_named_rows(struct rows *rows, struct span piece)
{
    struct named_rows *run = &rows->named;
    bool numbered = false, packed = false;
    for (int i = 0; i < rows->words.count; i++) {
        const char *text = rows->words.word[i].text;
        int length = rows->words.word[i].length;
        bool number = length && (int)strspn(text, "0123456789._*") >= length;
        numbered |= number;
        if (!number || length < SUDOKU_MIN_SIZE || !strncmp(text, "0.", 2))
            continue;
        packed = true;
        for (int k = 0; k < length; k++)
            run->size = MAX(MAX(run->size, length), is_digit(text[k]) ? text[k] - '0' : 0);
    }
    if (!numbered)
        *run = (struct named_rows){0};
    else if (!run->lines++)
        run->first_line = line_number(rows);
    run->packed += packed;
    run->assignments +=
        numbered && rows->words.count % 4 == 0 && memmem(piece.text, (size_t)piece.length, "][", 2);
    /* The fast path would pass over such lines without looking at their digits. */
    rows->lines.copying &= run->packed < 2;
    if (run->assignments >= FEWEST_BESIDE_WORDS ||
        (is_grid_size(run->size) && run->lines >= run->size && run->packed * 2 > run->size))
        return sudoku_fail(&rows->error, run->first_line,
                           "these lines put a name before each row or cell; write only the cells, "
                           "with every blank");
    return SUDOKU_OK;
}

static enum sudoku_status take_row(struct rows *rows, struct span piece, char ending)
{
    if (rows->list.cells)
        return sudoku_fail(&rows->error, line_number(rows),
                           "the list from line %ld has one cell on each line, but not on this one",
                           rows->list.line);
    struct splitter *words = &rows->words;
    if (closes(ending) && !words->word[words->count - 1].length && !has_quote(piece))
        words->count--; /* C and Python allow a comma after the last item. */
    enum sudoku_status status = sudoku_split_row(words, line_number(rows), 0);
    struct row row = words->row;
    row.wide_gaps = memmem(piece.text, (size_t)piece.length, "   ", 3) != NULL;
    if (row.cells && lacks_puzzle(rows, &row)) {
        free(row.cells);
        return sudoku_fail(&rows->error, row.line,
                           "this line has a solution, but no puzzle where the one above has it");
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
    if (!status && !row.cells && rows->nested_line && rows->nested_line->whole)
        return sudoku_fail(&rows->error, row.line,
                           "the cells of this grid cannot be read; if they have symbols of their "
                           "own, give --symbols");
    return status || row.cells ? status : refuse_named_rows(rows, piece);
}

/* Takes the next piece of the line, which adds at most one row. */
static enum sudoku_status take_piece(struct rows *rows, bool starts_line)
{
    const char *blank = rows->options->blank;
    struct span piece;
    char ending = sudoku_take_piece(&rows->cursor, opens(rows->bracket), blank, &piece);
    enum sudoku_status status = sudoku_cut_words(&rows->words, piece);
    if (status)
        return status;
    if (starts_line && !ending && sudoku_is_rule(piece, blank)) {
        int width = sudoku_rule_width(&rows->words);
        rows->rule = rows->rules ? MIN(rows->rule, width) : width;
        rows->rules = MIN(rows->rules + 1, 2);
        return SUDOKU_OK;
    }

    /* Beside a bracket, commas with nothing between them are punctuation. */
    bool enclosed = (opens(rows->bracket) && closes(ending)) || (starts_line && !ending);
    bool has_words = rows->words.filled || (enclosed && rows->words.count >= SUDOKU_MIN_SIZE);
    struct cell cell;
    if (is_list_item(rows, piece, ending, &cell))
        status = extend_list(rows, cell);
    else if (has_words)
        status = take_row(rows, piece, ending);
    else if (ending ? closes(ending) && closes(rows->bracket) : starts_line)
        rows->gap = true; /* This is an empty line, or the end of a list of rows. */

    if (has_words && rows->prose && starts_line && !ending)
        note_headings(rows, piece.text);

    if (!status && closes(ending) && rows->list.cells) {
        push(rows, rows->list);
        rows->list = (struct row){0};
        rows->list_capacity = 0;
    }
    if (opens(ending) || closes(ending))
        rows->bracket = ending;
    return status;
}

static enum sudoku_status advance(struct rows *rows)
{
    if (rows->next_field) { /* The same words hold a further grid. */
        enum sudoku_status status =
            sudoku_split_row(&rows->words, line_number(rows), rows->next_field);
        if (!status)
            push(rows, rows->words.row);
        return status;
    }
    bool starts_line = !rows->cursor;
    enum sudoku_status status = starts_line ? start_line(rows) : SUDOKU_OK;
    if (status || !rows->cursor)
        return status;
    if (rows->bracket == '{' && !rows->list.cells && !rows->nested_line &&
        sudoku_starts_json_member(rows->cursor))
        return read_nested(rows, false);
    return take_piece(rows, starts_line);
}

const struct row *sudoku_rows_peek(struct rows *rows, int index)
{
    while (index < LOOKAHEAD && rows->count <= index && !rows->stop)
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
           rows->nested.taken == rows->nested.count && !rows->after_object && !opens(rows->bracket);
}

void sudoku_rows_free(struct rows *rows)
{
    while (rows->count)
        sudoku_rows_drop(rows);
    free(rows->list.cells);
    free(rows->words.word);
    sudoku_nested_free(&rows->nested);
    sudoku_lines_free(&rows->lines);
}
