/* Cells are written in three ways, which are tried in turn:
 *
 *   packed     53..7....  or  53.|.7.|...      each character is a cell
 *   a record   17,53..7....6..195...,easy      one long word is a packed grid
 *   separate   5 3 . . 7 . . . 12              each word is a cell
 *
 * Each test asks whether the text is mostly cells, and not whether it is flawless, so that a typing
 * error is reported and does not turn a row into prose. */
#include "libsudoku/read/split.h"

#include <stdlib.h>
#include <string.h>

#include "libsudoku/read/fault.h"
#include "libsudoku/read/header.h"
#include "libsudoku/read/marks.h"
#include "libsudoku/read/packed.h"
#include "libsudoku/read/record.h"
#include "libsudoku/read/unknown.h"

enum { MOST_BOXES = 15 }; /* in a row */

bool sudoku_is_rule(struct span piece, const char *blank)
{
    static const char strokes[][3] = {"==", "~~", "+-", "-+", ":-", "--"};
    /* The user's blank changes two things: "+   +" would be cells, and "--" is. */
    bool drawn = blank && blank[0] == ' ' && memchr(piece.text, '+', (size_t)piece.length);
    size_t kinds = sizeof strokes / sizeof *strokes - (blank && blank[0] == '-' && !blank[1]);
    for (int i = 0; i < piece.length; i++) {
        if (is_digit(piece.text[i]) || letter_rank(piece.text[i]) >= 0)
            return false;
        for (size_t kind = 0; kind < kinds && i + 1 < piece.length; kind++)
            drawn |= !memcmp(piece.text + i, strokes[kind], 2);
    }
    return drawn;
}

/* A date has just the characters of a packed row. */
static bool is_date(struct span word)
{
    static const char *const patterns[] = {"9999-99-99", "9999/99/99", "99-99-9999", "99/99/9999",
                                           "99.99.2099"};
    for (size_t p = 0; word.length == 10 && p < sizeof patterns / sizeof *patterns; p++) {
        int i = 0;
        while (i < 10 &&
               (patterns[p][i] == '9' ? is_digit(word.text[i]) : patterns[p][i] == word.text[i]))
            i++;
        if (i == 10)
            return true;
    }
    return false;
}

/* Where a space marks a blank, the boxes of a framed row such as | 5 3   |   7   |       |
 * hold their cells at even steps. Gives that step, or 0 for any other layout. */
static int framed_step(const struct splitter *s)
{
    int length = s->word[0].length, step = s->count > 1 ? (length - 3) / (s->count - 1) : 0;
    if (step < 2 || s->count > MOST_BOXES)
        return 0;
    for (int box = 0; box < s->count; box++) {
        if (s->word[box].length != length)
            return 0;
        for (int i = 0; i < length; i++)
            if (s->word[box].text[i] != ' ' && (i % step != 1 || i / step >= s->count))
                return 0;
    }
    return step;
}

static enum sudoku_status store_framed(const struct splitter *s, int step)
{
    struct span cells[MOST_BOXES * MOST_BOXES];
    int count = 0;
    for (int box = 0; box < s->count; box++)
        for (int i = 0; i < s->count; i++)
            cells[count++] = (struct span){s->word[box].text + 1 + i * step, 1};
    return sudoku_store_cells(s, cells, count, false);
}

/* How many cells stand between each two bars, if that is always the same. */
static int cells_between_bars(const struct span *word, int count)
{
    int width = 0;
    for (int i = 1; i < count; i++) {
        const char *gap = word[i - 1].text + word[i - 1].length;
        bool bar = memchr(gap, '|', (size_t)(word[i].text - gap));
        if (bar && !width)
            width = i;
        if (width && bar != (i % width == 0))
            return 0;
    }
    return width;
}

static bool is_plain_word(struct span word)
{
    return word.length > 1 && letter_rank(word.text[0]) >= 0 && letter_rank(word.text[1]) >= 0;
}

/* Stores separate cells without the label before them and the note after them. In a
 * `sparse` row, one with empty fields, a word is more likely to be a bad cell. */
static enum sudoku_status store_separate(const struct splitter *s, bool sparse)
{
    int first = 0, colons = 0;
    for (int i = 0; i + 1 < s->count; i++)
        if (s->word[i].text[s->word[i].length] == ':' && !colons++ && i < 3)
            first = i + 1;
    if (colons && colons < SUDOKU_MIN_SIZE - 1 && s->count - first < SUDOKU_MIN_SIZE)
        return SUDOKU_OK; /* a time of day, or a numbered remark */
    if (colons > 1)
        first = 0;
    while (!sparse && first < s->count && !sudoku_is_cell(s, s->word[first]) &&
           is_plain_word(s->word[first]))
        first++;

    int end = first, note_cells = 0;
    while (end < s->count && sudoku_is_cell(s, s->word[end]))
        end++;
    for (int i = end; i < s->count; i++)
        note_cells += sudoku_is_cell(s, s->word[i]);
    bool note = !sparse && end < s->count && note_cells * 2 <= s->count - end &&
                (is_plain_word(s->word[end]) || end - first > LONGEST_ALPHABET);
    int count = (note ? end : s->count) - first;
    s->row->box_width = cells_between_bars(s->word + first, count);
    return count ? sudoku_store_cells(s, s->word + first, count, false) : SUDOKU_OK;
}

static enum sudoku_status split_separate(const struct splitter *s)
{
    int cells = 0, empty = 0, numbers = 0, letters = 0, prose = 0, names = 0;
    for (int i = 0; i < s->count; i++) {
        empty += !s->word[i].length;
        cells += s->word[i].length && sudoku_is_cell(s, s->word[i]);
        numbers += s->word[i].length && is_digit(s->word[i].text[s->word[i].length - 1]);
        letters += s->word[i].length == 1 && letter_rank(s->word[i].text[0]) >= 0;
        names += s->word[i].length > 1 && letter_rank(s->word[i].text[0]) >= 0;
        prose += is_plain_word(s->word[i]) && !sudoku_is_cell(s, s->word[i]);
    }
    int others = s->count - empty - cells;
    if (others && sudoku_refuse_unknown_mark(s))
        return SUDOKU_BAD_INPUT;
    if (names && names == others && !cells)
        return SUDOKU_OK; /* headings such as V1,V2,V3 */
    if (!others && s->count < SUDOKU_MIN_SIZE && (letters || !numbers))
        return SUDOKU_OK; /* "* * *" or "N = 9" */
    if (!others || (cells + empty >= FEWEST_BESIDE_WORDS && cells > others) ||
        (!prose && cells && cells + empty > 2 * others))
        return store_separate(s, empty > 1);

    struct census census = sudoku_take_census(s, s->word, s->count);
    if (census.total >= FEWEST_BESIDE_WORDS && !census.strays && census.digits &&
        census.letters < census.digits + census.marks)
        return sudoku_fault(s->error, s->row->line,
                            "%d cells in groups of unequal length fit no row or grid",
                            census.total);
    return SUDOKU_OK;
}

static enum sudoku_status split_words(const struct splitter *s)
{
    sudoku_note_header(s);
    if (s->row->crossed)
        return sudoku_store_cells(s, s->word, 0, false);
    int step = framed_step(s);
    if (step)
        return store_framed(s, step);
    bool dated = false;
    for (int i = 0; i < s->count && s->count < FEWEST_BESIDE_WORDS; i++)
        dated |= is_date(s->word[i]);
    if (!dated && sudoku_is_packed(s)) {
        while (!s->word[s->row->field].length)
            s->row->field++;
        return sudoku_store_cells(s, s->word, s->count, true);
    }
    int record = sudoku_find_record(s);
    if (record >= 0)
        return sudoku_store_record(s, record, true);
    return dated ? SUDOKU_OK : split_separate(s);
}

static bool is_hollow(const struct row *row)
{
    for (int i = 0; i < row->count; i++) {
        struct cell cell = row->cells[i];
        bool stroke = cell.kind == CELL_MARK && cell.value > 0 && strchr("_*-+", (int)cell.value);
        if (cell.kind != CELL_EMPTY && !stroke)
            return false;
    }
    return row->count > 0;
}

enum sudoku_status sudoku_split_row(const struct words *words,
                                    const struct sudoku_read_options *options, struct row *row,
                                    struct sudoku_read_error *error)
{
    if (!words->count)
        return SUDOKU_OK;
    struct splitter splitter = {.word = words->word,
                                .count = words->count,
                                .line = words->line,
                                .options = options,
                                .row = row,
                                .error = error};
    enum sudoku_status status =
        row->field ? sudoku_store_record(&splitter, row->field, false) : split_words(&splitter);
    if (status) {
        free(row->cells);
        row->cells = NULL;
    } else if (row->cells) {
        sudoku_reduce_marks(row, options->size);
        row->hollow = is_hollow(row);
    }
    return status;
}
