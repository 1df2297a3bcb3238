#include "libsudoku/read/cell.h"

enum { LONGEST_QUOTE = 24 };

static bool spells(struct span word, const char *text)
{
    return text && strlen(text) == (size_t)word.length && !memcmp(word.text, text, strlen(text));
}

/* Tells whether a word marks a blank. A one-character mark may be doubled, so that it is as wide
 * as the numbers beside it. */
static bool is_mark(struct span word, const char *blank)
{
    static const char *const names[] = {"null", "NULL", "None", "nil", "nan", "NaN", "NA", "<NA>"};
    if (word.length == 1 || (word.length == 2 && word.text[0] == word.text[1]))
        return (word.text[0] && strchr("._*?-+", word.text[0])) ||
               spells((struct span){word.text, 1}, blank);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (spells(word, names[i]))
            return true;
    return false;
}

/* Gives the value of `c` among the user's symbols, counted from 1, or 0 if it is none of them. A
 * letter matches the other case only if it is not a symbol itself. */
static int symbol_value(char c, const char *symbols)
{
    const char *found = c ? strchr(symbols, c) : NULL;
    if (!found && letter_rank(c) >= 0)
        found = strchr(symbols, c ^ ('a' ^ 'A'));
    return found ? (int)(found - symbols) + 1 : 0;
}

/* Takes an exponent such as e+01 off the end of a word, and gives its value. */
static int take_exponent(struct span *word)
{
    if (word->length < 5)
        return 0;
    const char *at = word->text + word->length - 4;
    if ((at[0] != 'e' && at[0] != 'E') || at[1] != '+' || !is_digit(at[2]) || !is_digit(at[3]))
        return 0;
    word->length -= 4;
    return (at[2] - '0') * 10 + at[3] - '0';
}

/* Parses an integer. It may be spelled as a table of floats would spell it: 12.0 or 1.200e+01. */
static enum parse parse_number(struct span word, int64_t *value)
{
    int exponent = take_exponent(&word), sign = word.text[0] == '-' ? -1 : 1;
    const char *at = word.text + (sign < 0 || word.text[0] == '+'), *end = word.text + word.length;
    if (at == end || !is_digit(*at))
        return PARSE_NO_CELL;
    bool overflow = false, fraction = false;
    for (*value = 0; at < end || exponent > 0; at += at < end) {
        int c = at < end ? *at : '0';
        if (c == '.' && !fraction) {
            fraction = true;
            continue;
        }
        bool counts = (!fraction && at < end) || exponent-- > 0;
        if (counts ? !is_digit(c) : c != '0')
            return PARSE_NO_CELL;
        if (counts && !overflow)
            overflow = __builtin_mul_overflow(*value, 10, value) ||
                       __builtin_add_overflow(*value, sign * (c - '0'), value);
    }
    return overflow ? PARSE_TOO_LARGE : PARSE_CELL;
}

enum parse sudoku_parse_cell(struct span word, const struct sudoku_read_options *options,
                             struct cell *cell)
{
    *cell = (struct cell){.kind = CELL_EMPTY};
    if (!word.length)
        return PARSE_CELL;
    char first = word.text[0];
    bool single = word.length == 1;
    /* This is the common case. */
    if (single && is_digit(first) && !options->symbols && !options->blank) {
        *cell = (struct cell){.kind = CELL_NUMBER, .value = first - '0'};
        return PARSE_CELL;
    }
    int symbol = single && options->symbols ? symbol_value(first, options->symbols) : 0;
    if (symbol) {
        *cell = (struct cell){.kind = CELL_NUMBER, .value = symbol};
    } else if (spells(word, options->blank) ||
               (!is_digit(first) && is_mark(word, options->blank))) {
        *cell = (struct cell){.kind = CELL_MARK, .value = first};
    } else if (single &&
               (letter_rank(first) >= 0 || (options->symbols && is_digit(first) && first != '0'))) {
        *cell = (struct cell){.kind = CELL_LETTER, .value = first};
    } else {
        enum parse parse = parse_number(word, &cell->value);
        cell->kind = cell->value == -1 && options->minus_one_is_blank ? CELL_MARK : CELL_NUMBER;
        return parse;
    }
    return PARSE_CELL;
}

enum sudoku_status sudoku_expect_cell(struct span word, const struct sudoku_read_options *options,
                                      struct cell *cell, long line, struct sudoku_read_error *error)
{
    enum parse parse = sudoku_parse_cell(word, options, cell);
    if (parse == PARSE_CELL)
        return SUDOKU_OK;
    if (word.length == 1 && (unsigned char)word.text[0] > '~')
        return sudoku_fail(error, line,
                           "a character outside ASCII is not a cell; if it is a dot or a space, "
                           "save the file as UTF-8");
    return sudoku_fail(
        error, line, "\"%.*s%s\" %s", word.length < LONGEST_QUOTE ? word.length : LONGEST_QUOTE,
        word.text, word.length > LONGEST_QUOTE ? "..." : "",
        parse == PARSE_TOO_LARGE ? "is too large a number"
                                 : "is not a cell; if it marks a blank, give --blank");
}

/* The rest of this file deals with what solvers write into a 9x9 or smaller grid besides its
 * values. A cell with one candidate has that value, and a cell with several is blank. */

static bool is_plus(struct cell cell)
{
    return cell.kind == CELL_MARK && cell.value == '+';
}

static void drop_plus_marks(struct row *row)
{
    int kept = 0;
    for (int i = 0; i < row->count; i++) {
        if (row->cells[i].kind == CELL_LETTER ||
            (is_plus(row->cells[i]) && (i + 1 == row->count || number_in(row->cells[i + 1]) <= 0)))
            return;
        kept += !is_plus(row->cells[i]);
    }
    if (kept != USUAL_CELLS)
        return;
    for (int from = 0, to = 0; to < USUAL_CELLS; from++)
        if (!is_plus(row->cells[from]))
            row->cells[to++] = row->cells[from];
    row->count = USUAL_CELLS;
    row->rewritten = true;
}

bool sudoku_are_candidates(const struct cell *cells, int count)
{
    for (int i = 0, in_group = 0; i < count; i++) {
        int digit = i % USUAL_SIZE + 1;
        in_group = (digit > 1 ? in_group : 0) + (number_in(cells[i]) == digit);
        if (cells[i].kind == CELL_LETTER ||
            (number_in(cells[i]) ? cells[i].value != digit : digit == USUAL_SIZE && !in_group))
            return false;
    }
    return true;
}

static void reduce_candidates(struct row *row)
{
    for (int cell = 0; cell < USUAL_CELLS; cell++) {
        int64_t candidates = 0, sum = 0;
        for (int i = cell * USUAL_SIZE; i < (cell + 1) * USUAL_SIZE; i++) {
            candidates += number_in(row->cells[i]) > 0;
            sum += number_in(row->cells[i]);
        }
        row->cells[cell] = (struct cell){.kind = CELL_NUMBER, .value = candidates == 1 ? sum : 0};
    }
    row->count = USUAL_CELLS;
    row->rewritten = true;
}

void sudoku_reduce_marks(struct row *row, int size)
{
    if (row->count <= USUAL_CELLS || (size && size != USUAL_SIZE))
        return;
    if (row->count == USUAL_CELLS * USUAL_SIZE && sudoku_are_candidates(row->cells, row->count))
        reduce_candidates(row);
    else if (row->packed)
        drop_plus_marks(row);
}

bool sudoku_is_pencil_mark(int64_t value, int size)
{
    int64_t rest = value;
    for (int64_t above = size + 1; rest % 10 > 0 && rest % 10 < above; rest /= 10)
        above = rest % 10;
    return size <= USUAL_SIZE && value > USUAL_SIZE && rest == 0;
}
