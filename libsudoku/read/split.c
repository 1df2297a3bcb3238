/* Cells are written in three ways, which are tried in turn:
 *
 *   packed     53..7....  or  53.|.7.|...      Each character is a cell.
 *   fields     17,53..7....6..195...,easy      One long word is a packed grid.
 *   separate   5 3 . . 7 . . . 12              Each word is a cell.
 *
 * Each test asks whether the text is mostly cells, and not whether it is flawless, so that a
 * typing error is reported and does not turn a row into prose. */
#include "libsudoku/read/split.h"

#include <limits.h>

/* These limit a name in source code, a number in a header, and the boxes in a row. */
enum { LONGEST_NAME = 64, HEADER_DIGITS = 7, MOST_BOXES = 15 };

/* Gives the row its cells: one for each word or, if `packed`, one for each character. */
static enum sudoku_status store_cells(struct splitter *s, const struct span *word, int count,
                                      bool packed)
{
    struct row *row = &s->row;
    size_t room = (size_t)count + 1;
    for (int i = 0; packed && i < count; i++)
        room += (size_t)word[i].length;
    row->cells = calloc(room, sizeof *row->cells);
    if (!row->cells)
        return SUDOKU_NO_MEMORY;
    row->packed = packed;
    for (int i = 0; i < count; i++) {
        for (int part = 0; part < (packed ? word[i].length : 1); part++) {
            struct span text = packed ? (struct span){word[i].text + part, 1} : word[i];
            struct cell *cell = &row->cells[row->count++];
            if (sudoku_expect_cell(text, s->options, cell, row->line, s->error))
                return SUDOKU_BAD_INPUT;
            cell->place = (int)(text.text - s->line) + 1;
        }
    }
    return SUDOKU_OK;
}

/* The next functions recognise packed text, in which each character is a cell. */

/* These are counts of what the characters of some words would be as packed cells. */
struct char_counts {
    int total, characters; /* These give the length in bytes, and in characters of UTF-8. */
    int digits, marks;
    /* These count the letters that the alphabet has, and the characters that are no cells. */
    int letters, invalid;
    int largest_digit;
    bool one_mark; /* Everything but the digits and the known marks is the same character. */
};

static struct char_counts count_characters(struct splitter *s, const struct span *word, int count)
{
    struct char_counts counts = {.one_mark = true};
    int ranks[26] = {0};
    struct span mark = {0};
    for (int i = 0; i < count; i++) {
        for (const char *at = word[i].text; at < word[i].text + word[i].length; at++) {
            /* The bytes of a UTF-8 character count as one. */
            struct span character = {at, 1};
            for (; (*character.text & 0xc0) == 0xc0 && (at[1] & 0xc0) == 0x80; at++)
                character.length++;
            struct cell cell;
            if (sudoku_parse_cell(character, s->options, &cell) != PARSE_CELL)
                counts.invalid += character.length;
            else if (cell.kind == CELL_MARK || *at == 'x' || *at == 'X')
                counts.marks++;
            else if (cell.kind == CELL_LETTER && !is_digit(*at))
                ranks[letter_rank(*at)]++;
            else
                counts.digits++;
            /* A no-break space or a broken bar in Latin-1 must not hide a row's unknown mark. */
            bool separator = *character.text == '\xa0' || *character.text == '\xa6';
            if (!is_digit(*at) && cell.kind != CELL_MARK && !separator) {
                counts.one_mark &= !mark.length || same_text(mark, character);
                mark = character;
            }
            if (cell.kind == CELL_NUMBER && cell.value > counts.largest_digit)
                counts.largest_digit = (int)cell.value;
            counts.characters++;
        }
        counts.total += word[i].length;
    }
    /* A name such as board.print is no row if a parenthesis shows that it is a function call. */
    if (!counts.digits && counts.marks * 4 < counts.total && word->text[word->length] == '(' &&
        word->length < LONGEST_NAME)
        return (struct char_counts){.total = counts.total, .invalid = counts.total};
    /* How far the alphabet goes depends on the size that so many cells would have. */
    int size = counts.total;
    if (size > LONGEST_ALPHABET)
        for (size = 1; size * size < counts.total;)
            size++;
    int alphabet = counts.largest_digit ? size - 9 : size;
    for (int rank = 0; rank < 26; rank++)
        *(rank < alphabet ? &counts.letters : &counts.invalid) += ranks[rank];
    return counts;
}

/* Tells whether the characters are mostly cells. They need not all be, so that a typing error is
 * reported and does not turn a row into prose. */
static bool mostly_cells(struct char_counts counts)
{
    bool fits = is_grid_size(counts.characters) && counts.characters > counts.digits + 1;
    if (counts.one_mark && counts.digits &&
        (fits || (counts.digits > 1 && counts.total >= FEWEST_BESIDE_WORDS)))
        return true; /* These are clues among blanks that have an unknown mark. */
    /* Text that is nearly all letters must fit the alphabet, or many titles would pass for rows. */
    if (!counts.digits && counts.marks * 4 < counts.total)
        return counts.total > LONGEST_ALPHABET ? counts.invalid * 16 <= counts.total
                                               : !counts.invalid;
    return (counts.digits + counts.marks) * 3 >= counts.total * 2 ||
           counts.invalid * 8 <= counts.total;
}

/* Tells whether all the words together are one packed row or grid. Such words are equally long,
 * because they are the boxes of a row, or the rows or box rows of a whole grid. A row of numbers
 * has more words than that, or shorter ones. */
static bool is_packed(struct splitter *s)
{
    int groups = 0, length = 0, negative = 0, decimal = 0;
    for (int i = 0; i < s->count; i++) {
        if (!s->word[i].length)
            continue;
        if (groups++ && s->word[i].length != length)
            return false;
        length = s->word[i].length;
        negative += s->word[i].text[0] == '-' && sudoku_is_cell(s, s->word[i]);
        decimal += length > 1 && strchr(".eE", s->word[i].text[1]) && sudoku_is_cell(s, s->word[i]);
    }
    if ((length <= 3 || decimal == groups) && s->count > groups + 1)
        return false; /* These are a few numbers among empty fields. */
    bool row = groups < length && length < SHORTEST_GRID && groups * length <= LONGEST_ALPHABET;
    bool grid = groups == length || (length == 3 && groups == 27);
    return groups * length >= SUDOKU_MIN_SIZE && negative < groups &&
           (groups == 1 || row || grid) && mostly_cells(count_characters(s, s->word, s->count));
}

/* The next functions read a line of fields, in which a long word is a packed grid. */

/* Tells whether a word is a packed grid, sound or damaged, and not an id, a hash or a long
 * number. */
static bool is_packed_grid(struct splitter *s, struct span word)
{
    if (word.length < SHORTEST_GRID)
        return false;
    if (word.text[word.length - 3] == '+' && sudoku_is_cell(s, word))
        return false; /* This is a number such as 5.000000000000e+00. */
    struct char_counts counts = count_characters(s, &word, 1);
    if (counts.invalid * 16 > counts.total)
        return counts.marks * 4 > counts.total && mostly_cells(counts);
    if (!counts.digits && !counts.letters)
        return word.text[0] == '.'; /* Dots make an empty grid, and other marks an underline. */
    bool small_grid = s->count < FEWEST_BESIDE_WORDS && counts.largest_digit <= SUDOKU_MIN_SIZE;
    return word.length > LONGEST_NUMBER || counts.marks > 2 || small_grid;
}

/* Tells whether the word at `index` is only an overlong number in a row of ordinary ones. */
static bool is_among_numbers(struct splitter *s, int index)
{
    if (s->count < SUDOKU_MIN_SIZE || is_grid_size(square_side(s->word[index].length)))
        return false;
    for (int i = 0; i < s->count; i++)
        if (!sudoku_is_cell(s, s->word[i]) || (i != index && s->word[i].length > LONGEST_NUMBER))
            return false;
    return true;
}

/* Gives the index of the word that is the grid, or -1. It is the first that looks like one, with
 * two exceptions: a real grid wins over a long id before it, and a garbled puzzle wins over the
 * solution after it. */
static int find_grid_word(struct splitter *s)
{
    int found = -1;
    for (int i = 0; i < s->count; i++) {
        struct span word = s->word[i];
        if (!is_packed_grid(s, word))
            continue;
        bool maybe_id =
            word.length <= LONGEST_NUMBER && !memchr(word.text, '.', (size_t)word.length);
        if (found < 0 || word.length > LONGEST_NUMBER)
            found = i;
        if (!maybe_id)
            break;
    }
    for (int i = 0; i < found; i++)
        if (s->word[i].length == s->word[found].length)
            return i;
    /* If the line has no sound grid, a long word that is mostly cells is a damaged one. */
    for (int i = 0; found < 0 && i < s->count; i++)
        if (s->word[i].length > 2 * LONGEST_ALPHABET && !sudoku_is_cell(s, s->word[i])) {
            struct char_counts counts = count_characters(s, &s->word[i], 1);
            found = counts.digits && mostly_cells(counts) ? i : -1;
        }
    return found >= 0 && is_among_numbers(s, found) ? -1 : found;
}

static bool is_clue(char c, const char *blank)
{
    return !strchr("0._*?-+xX", c) && !is_blank_mark(c, blank);
}

/* Tells whether `other` is the solution of `grid`, or the same puzzle at another stage. A copy
 * counts only if the line has just this `pair` of grids, and not in a longer list. */
static bool is_same_puzzle(struct span grid, struct span other, const char *blank, bool pair)
{
    int blanks = 0, added = 0, removed = 0, changed = 0;
    for (int i = 0; i < grid.length && i < other.length; i++) {
        bool before = is_clue(grid.text[i], blank), after = is_clue(other.text[i], blank);
        blanks += !after;
        added += after && !before;
        removed += before && !after;
        changed += before && after && grid.text[i] != other.text[i];
    }
    if (!blanks && (added || (pair && changed * 2 < grid.length)))
        return true; /* It is a solution or a repair, whether right or wrong. */
    return !changed && (added || removed ? !added || !removed : pair);
}

/* Gives the index of the first word after `index` that is a grid, or 0. That word must have
 * about `length` cells, or be a whole grid of another size, so that no long number is taken for
 * one. */
static int find_further_grid(struct splitter *s, int index, int length)
{
    while (++index < s->count) {
        struct span word = s->word[index];
        if ((word.length == length ||
             (word.length > LONGEST_ALPHABET &&
              (abs(word.length - length) <= length / 4 || square_side(word.length)))) &&
            is_packed_grid(s, word))
            return index;
    }
    return 0;
}

/* Stores the word at `index` as a whole grid. `first` says whether it is the first grid of its
 * line. The row also notes where its solution and the next puzzle stand, if the line has them. */
static enum sudoku_status store_grid_word(struct splitter *s, int index, bool first)
{
    /* A stray separator can cut a square number of cells off a larger grid. */
    const struct span *grid = &s->word[index], *next = grid + 1;
    int side = square_side(grid->length);
    if (side && index + 1 < s->count && next->length >= SHORTEST_GRID &&
        next->length != grid->length && count_characters(s, grid, 1).largest_digit > side)
        return sudoku_fail(s->error, s->row.line, "a grid is cut into %d and %d cells",
                           grid->length, next->length);
    struct row *row = &s->row;
    row->whole = true;
    row->field = index;
    for (int other = find_further_grid(s, index, grid->length); other && !row->next_field;) {
        int after = find_further_grid(s, other, grid->length);
        if (!is_same_puzzle(*grid, s->word[other], s->options->blank,
                            first && !row->solution_field && !after))
            row->next_field = other;
        else if (!row->solution_field)
            row->solution_field = other;
        other = after;
    }
    return store_cells(s, grid, 1, true);
}

/* The next functions recognise the numbers above a grid that give its size, its box shape or a
 * count. */

/* Takes a number of up to HEADER_DIGITS digits. It gives -1 if there are none, or too many. */
static int take_count(const char **at, const char *end)
{
    int value = 0, digits = 0;
    for (; *at < end && is_digit(**at) && ++digits <= HEADER_DIGITS; ++*at)
        value = value * 10 + (**at - '0');
    return digits && digits <= HEADER_DIGITS ? value : -1;
}

/* Notes in the row whether the words could be a header: "9", "3 4", "3x4" or "9 x 9". */
static void note_header(struct splitter *s)
{
    int last = s->count - 1;
    while (last > 0 && !s->word[last].length)
        last--;
    const char *at = s->word[0].text, *end = s->word[last].text + s->word[last].length;
    int first = take_count(&at, end), second = 0, size = 1;
    bool has_times = false;
    if (at < end && !(*at == '.' && at + 1 == end)) {
        for (; at < end && strchr(has_times ? " \t,;" : " \t,;xX", *at); at++)
            has_times |= letter_rank(*at) >= 0;
        second = take_count(&at, end);
        size = at == end ? 2 : 0;
    }
    /* Words such as 12x4 and 1x2x are packed rows with blanks, and no headers. */
    bool sides =
        first > 1 && second > 1 && MAX(first, second) <= (first == second ? SUDOKU_MAX_SIZE : 9);
    if (first < 0 || second < 0 || (has_times && (!sides || s->word[0].length == 4)) ||
        last > (has_times ? 2 : 1))
        return;
    s->row.header_size = size;
    s->row.header[0] = first;
    s->row.header[1] = second;
    s->row.has_times = has_times && size;
}

/* A row looks like prose or a comment if its blanks have a mark that the reader does not know.
 * So do all the rows of its grid, which would vanish without a message. The next functions
 * refuse such a row. */

/* Gives the word that makes up the majority of those that are no cells. If none has a majority,
 * it gives any of them. */
static struct span most_frequent_non_cell(struct splitter *s)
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

/* Refuses a row in which one unknown word stands wherever a cell is missing. */
static enum sudoku_status refuse_unknown_mark(struct splitter *s)
{
    struct span mark = most_frequent_non_cell(s);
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
    /* Headings such as "Grid 1  Grid 2" start with their word, and have a number for each. */
    bool named = letter_rank(mark.text[0]) >= 0;
    bool headings = named && same_text(s->word[0], mark) && marks * 2 == s->filled;
    bool repeated =
        marks > 1 && others * 2 < marks && (clues || (marks == s->count && named)) && !headings;
    /* A word that stands only once is a title, a label or code if it starts with a capital, or
     * if a colon or a bracket follows it. */
    bool completes_row = clues == s->count - 1 && square_side(s->count) && mark.text[0] >= 'a' &&
                         strspn(mark.text + mark.length, ":[(") == 0;
    return repeated || completes_row
               ? sudoku_expect_cell(mark, s->options, &cell, s->row.line, s->error)
               : SUDOKU_OK;
}

/* Tells whether `mark` stands among the cells of a row or a grid. If it only stands before them,
 * it comments them out. */
static bool is_among_cells(const struct row *row, char mark)
{
    int count = row->count, marks = 0;
    if (count && !square_side(count) && row->cells[count - 1].kind == CELL_EMPTY)
        count--; /* The last field comes from a trailing separator. */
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

/* Tells whether the mark stands outside the grid, which is the first word that is long enough
 * for one. */
static bool is_beside_grid(const struct splitter *s, char mark)
{
    for (const struct span *word = s->word; word < s->word + s->count; word++)
        if (word->length > LONGEST_ALPHABET)
            return !memchr(word->text, mark, (size_t)word->length);
    return false;
}

/* Tells whether a line has colons that may be blanks, because they do not just follow a label,
 * or divide a time of day or two boxes. */
static bool has_odd_colons(const char *line)
{
    const char *colon = strchr(line, ':');
    if (!colon || colon > line + strcspn(line, "#/"))
        return false;
    for (const char *at = line; *at; at += strspn(at, ":, \t")) {
        size_t length = strcspn(at, ":, \t");
        if (length >= SUDOKU_MIN_SIZE * SUDOKU_MIN_SIZE)
            return false; /* The word is a grid, so the colons separate fields. */
        at += length;
    }
    if (strstr(colon, "::") || strstr(colon, ": :"))
        return true;
    return strspn(line, "0123456789:") == strlen(line) &&
           (colon == line || (strlen(line) == USUAL_SIZE && colon != line + USUAL_SIZE / 2));
}

/* Splits a text only to see what it would become under `options`. The caller frees the cells. */
static enum sudoku_status try_split(struct splitter *s, struct span text,
                                    const struct sudoku_read_options *options)
{
    struct splitter saved = *s;
    s->options = options;
    s->error = &(struct sudoku_read_error){0};
    s->row.cells = NULL;
    enum sudoku_status status = sudoku_cut_words(s, text);
    status = status ? status : sudoku_split_row(s, 0, 0);
    s->options = saved.options;
    s->error = saved.error;
    return status;
}

static enum sudoku_status refuse_if_blank(struct splitter *s, const char *mark, const char *text,
                                          long line)
{
    if (s->options->blank && !strcmp(s->options->blank, mark))
        return SUDOKU_OK;
    struct sudoku_read_options supposed = *s->options;
    supposed.blank = mark;
    if (try_split(s, (struct span){text, (int)strlen(text)}, &supposed) == SUDOKU_NO_MEMORY)
        return SUDOKU_NO_MEMORY;
    struct cell last;
    bool cells =
        s->row.cells && !is_beside_grid(s, *mark) && is_among_cells(&s->row, *mark) &&
        (s->row.packed || sudoku_parse_cell(s->word[s->count - 1], &supposed, &last) == PARSE_CELL);
    free(s->row.cells);
    if (!cells)
        return SUDOKU_OK;
    return sudoku_fail(s->error, line,
                       "\"%s\" is not a cell; if it marks a blank, give --blank='%s'", mark, mark);
}

enum sudoku_status sudoku_refuse_punctuation_as_blank(struct splitter *s, const char *text,
                                                      long line)
{
    const char *comment = strchr(text, '#') ? "#" : strstr(text, "//") ? "/" : NULL;
    enum sudoku_status status = comment ? refuse_if_blank(s, comment, text, line) : SUDOKU_OK;
    return !status && has_odd_colons(text) ? refuse_if_blank(s, ":", text, line) : status;
}

bool sudoku_is_rule(struct span piece, const char *blank)
{
    static const char strokes[][3] = {"==", "~~", "+-", "-+", ":-", "--"};
    /* The user's mark for a blank matters in two cases. If it is a space, "+   +" must count as
     * a rule. If it is a dash, "--" must not. */
    bool drawn = is_blank_mark(' ', blank) && memchr(piece.text, '+', (size_t)piece.length);
    size_t kinds = sizeof strokes / sizeof *strokes - is_blank_mark('-', blank);
    for (int i = 0; i < piece.length; i++) {
        if (is_digit(piece.text[i]) || letter_rank(piece.text[i]) >= 0)
            return false;
        for (size_t kind = 0; kind < kinds && i + 1 < piece.length; kind++)
            drawn |= !memcmp(piece.text + i, strokes[kind], 2);
    }
    return drawn;
}

int sudoku_rule_width(const struct splitter *s)
{
    int dashes = 0;
    for (int i = 0; i < s->count; i++) {
        if ((int)strspn(s->word[i].text, "-") < s->word[i].length)
            return INT_MAX;
        dashes += s->word[i].length;
    }
    if (dashes < SUDOKU_MIN_SIZE)
        return INT_MAX;
    return s->filled >= SUDOKU_MIN_SIZE && dashes == 2 * s->filled ? s->filled : dashes;
}

/* Tells whether a word is a date, which has just the characters that a packed row has. */
static bool is_date(struct span word)
{
    char shape[] = "..........";
    for (int i = 0; word.length == 10 && i < word.length; i++)
        shape[i] = is_digit(word.text[i]) ? '9' : word.text[i];
    return strstr("9999-99-99,9999/99/99,99-99-9999,99/99/9999", shape)
               ? !strchr(shape, ',')
               : !strcmp(shape, "99.99.9999") && !strncmp(word.text + 6, "20", 2);
}

/* Gives the distance between the cells of a framed row in which a space marks a blank, such as
 *
 *     | 5 3   |   7   |       |
 *
 * It gives 0 for any other layout. */
static int framed_step(struct splitter *s)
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

static enum sudoku_status store_framed(struct splitter *s, int step)
{
    struct span cells[MOST_BOXES * MOST_BOXES];
    for (int i = 0; i < s->count * s->count; i++)
        cells[i] = (struct span){s->word[i / s->count].text + 1 + i % s->count * step, 1};
    return store_cells(s, cells, s->count * s->count, false);
}

/* Gives the number of cells between each two bars if that is always the same, and otherwise 0. */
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

/* Stores separate cells without the label before them and the note after them. A `sparse` row,
 * which is one with empty fields, keeps its words, because there they are more likely bad cells. */
static enum sudoku_status store_separate(struct splitter *s, bool sparse)
{
    int first = 0, colons = 0;
    for (int i = 0; i + 1 < s->count; i++)
        if (s->word[i].text[s->word[i].length] == ':' && !colons++ && i < 3)
            first = i + 1;
    if (colons && colons < SUDOKU_MIN_SIZE - 1 && s->count - first < SUDOKU_MIN_SIZE)
        return SUDOKU_OK; /* This is a time of day, or a numbered remark. */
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
    s->row.box_width = cells_between_bars(s->word + first, count);
    return count ? store_cells(s, s->word + first, count, false) : SUDOKU_OK;
}

/* Tells whether a word would be a 4x4 grid, but for up to three characters. */
static bool may_be_wrong_small_grid(struct span word)
{
    int fitting = 0;
    for (int i = 0; i < word.length; i++)
        fitting += word.text[i] >= '0' && word.text[i] <= '4';
    return word.length == SUDOKU_MIN_SIZE * SUDOKU_MIN_SIZE && fitting >= word.length - 3;
}

static enum sudoku_status split_separate(struct splitter *s)
{
    int cells = 0, empty = 0, numbers = 0, letters = 0, prose = 0, names = 0, decimals = 0;
    for (int i = 0; i < s->count; i++) {
        empty += !s->word[i].length;
        decimals += s->word[i].length > 2 &&
                    memchr(s->word[i].text + 1, '.', (size_t)s->word[i].length - 2);
        cells += s->word[i].length && sudoku_is_cell(s, s->word[i]);
        numbers += s->word[i].length && is_digit(s->word[i].text[s->word[i].length - 1]);
        letters += s->word[i].length == 1 && letter_rank(s->word[i].text[0]) >= 0;
        names += s->word[i].length > 1 && letter_rank(s->word[i].text[0]) >= 0;
        prose += is_plain_word(s->word[i]) && !sudoku_is_cell(s, s->word[i]);
    }
    int others = s->count - empty - cells;
    /* In 2,0,0,4.0,4,1,0.0,0,4,3.4,3,0,0 the ends of the rows would pass for decimal numbers. */
    if (decimals >= SUDOKU_MIN_SIZE - 1 && s->count + decimals == (decimals + 1) * (decimals + 1))
        return sudoku_fail(s->error, s->row.line,
                           "a full stop stands between the rows of this grid; put a line end or a "
                           "separator there");
    if (others && refuse_unknown_mark(s))
        return SUDOKU_BAD_INPUT;
    if (names && names == others && !cells)
        return SUDOKU_OK; /* These are headings such as V1,V2,V3. */
    if (!others && s->count < SUDOKU_MIN_SIZE && (letters || !numbers))
        return SUDOKU_OK; /* This is text such as "* * *" or "N = 9". */
    if (!others || (cells + empty >= FEWEST_BESIDE_WORDS && cells > others) ||
        (!prose && cells && cells + empty > 2 * others))
        return store_separate(s, empty > 1);

    for (int i = 0; i < s->count; i++)
        if (may_be_wrong_small_grid(s->word[i]))
            return sudoku_fail(s->error, s->row.line,
                               "%.16s is an id or a damaged 4x4 grid; remove it, or give --column",
                               s->word[i].text);
    struct char_counts counts = count_characters(s, s->word, s->count);
    if (counts.total >= FEWEST_BESIDE_WORDS && !counts.invalid && counts.digits &&
        counts.letters < counts.digits + counts.marks)
        return sudoku_fail(s->error, s->row.line,
                           "%d cells in groups of unequal length fit no row or grid", counts.total);
    return SUDOKU_OK;
}

static enum sudoku_status split_words(struct splitter *s)
{
    note_header(s);
    if (s->row.has_times)
        return store_cells(s, s->word, 0, false);
    int step = framed_step(s);
    if (step)
        return store_framed(s, step);
    bool dated = false;
    for (int i = 0; i < s->count && s->count < FEWEST_BESIDE_WORDS; i++)
        dated |= is_date(s->word[i]);
    if (!dated && is_packed(s)) {
        while (!s->word[s->row.field].length)
            s->row.field++;
        return store_cells(s, s->word, s->count, true);
    }
    int grid_word = find_grid_word(s);
    if (grid_word >= 0)
        return store_grid_word(s, grid_word, true);
    return dated ? SUDOKU_OK : split_separate(s);
}

static bool may_be_filler(const struct row *row)
{
    for (int i = 0; i < row->count; i++) {
        struct cell cell = row->cells[i];
        bool stroke = cell.kind == CELL_MARK && cell.value > 0 && strchr("_*-+", (int)cell.value);
        if (cell.kind != CELL_EMPTY && !stroke)
            return false;
    }
    return row->count > 0;
}

enum sudoku_status sudoku_split_row(struct splitter *s, long line, int field)
{
    s->row = (struct row){.line = line};
    enum sudoku_status status = field      ? store_grid_word(s, field, false)
                                : s->count ? split_words(s)
                                           : SUDOKU_OK;
    if (status) {
        free(s->row.cells);
        s->row.cells = NULL;
    } else if (s->row.cells) {
        sudoku_reduce_marks(&s->row, s->options->size);
        s->row.filler = may_be_filler(&s->row);
    }
    return status;
}

int sudoku_count_cells(struct splitter *s, struct span text, bool any_row)
{
    if (!any_row && (sudoku_is_rule(text, NULL) || sudoku_is_comment(text.text, s->options->blank)))
        return 0;
    if (try_split(s, text, s->options))
        return text.length;
    bool counts = s->row.cells && (any_row || (!s->row.header_size && !s->row.filler));
    free(s->row.cells);
    return counts ? s->row.count : 0;
}
