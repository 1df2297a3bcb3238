#include "libsudoku/read/record.h"

#include <stdlib.h>
#include <string.h>

#include "libsudoku/read/fault.h"
#include "libsudoku/read/packed.h"

/* Whether a word is a packed grid, sound or damaged, and not an id, a hash or a long number. */
static bool is_packed_grid(const struct splitter *s, struct span word)
{
    if (word.length < SHORTEST_RECORD)
        return false;
    if (word.text[word.length - 3] == '+' && sudoku_is_cell(s, word))
        return false; /* 5.000000000000e+00 */
    struct census census = sudoku_take_census(s, &word, 1);
    if (census.strays * 16 > census.total)
        return census.marks * 4 > census.total && sudoku_mostly_cells(census);
    if (!census.digits && !census.letters)
        return word.text[0] == '.'; /* an empty grid, and not an underline */
    bool small_grid = s->count < FEWEST_BESIDE_WORDS && census.largest_digit <= SUDOKU_MIN_SIZE;
    return word.length > LONGEST_NUMBER || census.marks > 2 || small_grid;
}

/* Whether the word at `index` is only an overlong number in a row of ordinary ones. */
static bool is_among_numbers(const struct splitter *s, int index)
{
    if (s->count < SUDOKU_MIN_SIZE || is_grid_size(square_side(s->word[index].length)))
        return false;
    for (int i = 0; i < s->count; i++)
        if (!sudoku_is_cell(s, s->word[i]) || (i != index && s->word[i].length > LONGEST_NUMBER))
            return false;
    return true;
}

/* The grid is the first, but a long id gives way to a real grid,
 * and a garbled puzzle does not give way to its solution. */
int sudoku_find_record(const struct splitter *s)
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
    /* With no sound grid in the line, a long word with many strays is a damaged one. */
    for (int i = 0; found < 0 && i < s->count; i++)
        if (s->word[i].length > 2 * LONGEST_ALPHABET && !sudoku_is_cell(s, s->word[i])) {
            struct census census = sudoku_take_census(s, &s->word[i], 1);
            found = census.digits && sudoku_mostly_cells(census) ? i : -1;
        }
    return found >= 0 && is_among_numbers(s, found) ? -1 : found;
}

static bool is_clue(char c, const char *blank)
{
    return !strchr("0._*?-+xX", c) && !(blank && blank[0] == c && !blank[1]);
}

/* Whether `other` is the solution of `grid`, or the same puzzle at another stage. A copy counts
 * only in a `pair`, and not in a longer list. */
static bool goes_with(struct span grid, struct span other, const char *blank, bool pair)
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
        return true; /* a solution or a repair, right or wrong */
    return !changed && (added || removed ? !added || !removed : pair);
}

/* The first word after `index` that is a grid and no long number, or 0. It has about `length`
 * cells, or is a whole grid of another size. */
static int find_further_grid(const struct splitter *s, int index, int length)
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

enum sudoku_status sudoku_store_record(const struct splitter *s, int index, bool first)
{
    /* A stray separator can cut a square number of cells off a larger grid. */
    const struct span *grid = &s->word[index], *next = grid + 1;
    int side = square_side(grid->length);
    if (side && index + 1 < s->count && next->length >= SHORTEST_RECORD &&
        next->length != grid->length && sudoku_take_census(s, grid, 1).largest_digit > side)
        return sudoku_fault(s->error, s->row->line, "a grid is cut into %d and %d cells",
                            grid->length, next->length);
    struct row *row = s->row;
    row->whole = true;
    row->field = index;
    for (int other = find_further_grid(s, index, grid->length); other && !row->next_field;) {
        int after = find_further_grid(s, other, grid->length);
        if (!goes_with(*grid, s->word[other], s->options->blank,
                       first && !row->twin_field && !after))
            row->next_field = other;
        else if (!row->twin_field)
            row->twin_field = other;
        other = after;
    }
    return sudoku_store_cells(s, grid, 1, true);
}
