#include "libsudoku/read/unknown.h"

#include <stdlib.h>
#include <string.h>

#include "libsudoku/read/cell.h"
#include "libsudoku/read/fault.h"
#include "libsudoku/read/split.h"

/* Of the words that are no cells, the one that makes up most of them, if one does. */
static struct span commonest_other(const struct splitter *s)
{
    struct span leader = {"", 0};
    for (int i = 0, lead = 0; i < s->count; i++) {
        if (sudoku_is_cell(s, s->word[i]))
            continue;
        if (!lead)
            leader = s->word[i];
        lead += same_text(leader, s->word[i]) ? 1 : -1;
    }
    return leader;
}

/* Whether the words are headings such as "Grid 1  Grid 2". */
static bool numbers_headings(const struct splitter *s, struct span name)
{
    int64_t last = -1;
    for (int i = 0; i < s->count; i++) {
        struct cell number;
        if (!same_text(s->word[i], name))
            continue;
        if (++i == s->count || sudoku_parse_cell(s->word[i], s->options, &number) != PARSE_CELL ||
            number.value < 0 || (last >= 0 && number.value - 1 != last))
            return false;
        last = number.value;
    }
    return true;
}

enum sudoku_status sudoku_refuse_unknown_mark(const struct splitter *s)
{
    struct span mark = commonest_other(s);
    if (!mark.length || (s->count < FEWEST_BESIDE_WORDS && !is_grid_size(s->count)))
        return SUDOKU_OK;
    struct cell cell;
    int marks = 0, others = 0, clues = 0;
    for (int i = 0; i < s->count; i++) {
        if (same_text(s->word[i], mark))
            marks++;
        else if (sudoku_parse_cell(s->word[i], s->options, &cell) != PARSE_CELL)
            others++;
        else
            clues += cell.kind == CELL_NUMBER && cell.value >= 0 && cell.value <= s->count;
    }
    bool repeated = marks > 1 && others * 2 < marks &&
                    (clues || (marks == s->count && letter_rank(mark.text[0]) >= 0)) &&
                    !numbers_headings(s, mark);
    /* Where it stands once, a capital, a colon or a bracket makes it a title, a label or code. */
    bool completes_row = clues == s->count - 1 && square_side(s->count) && mark.text[0] >= 'a' &&
                         strspn(mark.text + mark.length, ":[(") == 0;
    return repeated || completes_row
               ? sudoku_expect_cell(mark, s->options, &cell, s->row->line, s->error)
               : SUDOKU_OK;
}

/* A comment mark before a row or a grid leaves it commented out. */
static bool is_among_cells(const struct row *row, char mark)
{
    int count = row->count, marks = 0;
    if (count && !square_side(count) && row->cells[count - 1].kind == CELL_EMPTY)
        count--; /* a trailing separator */
    bool clue = false, after_clue = false;
    for (int i = 0; i < count; i++) {
        bool marked = row->cells[i].kind == CELL_MARK && row->cells[i].value == mark;
        clue |= row->cells[i].kind == CELL_NUMBER;
        after_clue |= marked && clue;
        marks += marked;
    }
    if (square_side(count))
        return after_clue || (marks && clue && count > LONGEST_ALPHABET);
    return after_clue && marks > 1 && (is_grid_size(count) || count > FEWEST_BESIDE_WORDS);
}

/* Whether the first word that is long enough for a packed grid lacks the mark. */
static bool is_beside_grid(const struct words *words, char mark)
{
    for (const struct span *word = words->word; word < words->word + words->count; word++)
        if (word->length > LONGEST_ALPHABET)
            return !memchr(word->text, mark, (size_t)word->length);
    return false;
}

/* Whether a line has colons that do not just part a label, a time of day or two boxes. */
static bool has_odd_colons(struct span line)
{
    enum { USUAL_SIZE = 9 };
    const char *colon = strchr(line.text, ':');
    if (!colon || colon > line.text + strcspn(line.text, "#/"))
        return false;
    for (const char *at = line.text; *at; at += strspn(at, ":, \t")) {
        size_t length = strcspn(at, ":, \t");
        if (length >= SUDOKU_MIN_SIZE * SUDOKU_MIN_SIZE)
            return false; /* a grid of its own, in a record whose fields may be empty */
        at += length;
    }
    if (strstr(colon, "::") || strstr(colon, ": :"))
        return true;
    return strspn(line.text, "0123456789:") == (size_t)line.length &&
           (colon == line.text ||
            (line.length == USUAL_SIZE && colon != line.text + USUAL_SIZE / 2));
}

static enum sudoku_status refuse_if_blank(const char *mark, struct span line, long number,
                                          const struct sudoku_read_options *options,
                                          struct words *words, struct sudoku_read_error *error)
{
    if (options->blank && !strcmp(options->blank, mark))
        return SUDOKU_OK;
    struct sudoku_read_options supposed = *options;
    supposed.blank = mark;
    if (sudoku_cut_words(line, mark, words))
        return SUDOKU_NO_MEMORY;
    if (is_beside_grid(words, *mark))
        return SUDOKU_OK;
    struct row row = {0};
    struct sudoku_read_error ignored;
    if (sudoku_split_row(words, &supposed, &row, &ignored) == SUDOKU_NO_MEMORY)
        return SUDOKU_NO_MEMORY;
    struct cell last;
    bool cells = row.cells && is_among_cells(&row, *mark) &&
                 (row.packed ||
                  sudoku_parse_cell(words->word[words->count - 1], &supposed, &last) == PARSE_CELL);
    free(row.cells);
    return cells ? sudoku_fault(error, number,
                                "\"%s\" is not a cell; if it marks a blank, give --blank='%s'",
                                mark, mark)
                 : SUDOKU_OK;
}

enum sudoku_status sudoku_refuse_punctuation_as_blank(struct span line, long number,
                                                      const struct sudoku_read_options *options,
                                                      struct words *words,
                                                      struct sudoku_read_error *error)
{
    const char *comment = strchr(line.text, '#') ? "#" : strstr(line.text, "//") ? "/" : NULL;
    enum sudoku_status status =
        comment ? refuse_if_blank(comment, line, number, options, words, error) : SUDOKU_OK;
    return !status && has_odd_colons(line)
               ? refuse_if_blank(":", line, number, options, words, error)
               : status;
}
