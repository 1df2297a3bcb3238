#include "libsudoku/read/record.h"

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
    return found;
}

/* Whether the word at `index` is only an overlong number in a row of ordinary ones. */
bool sudoku_is_among_numbers(const struct splitter *s, int index)
{
    if (s->count < SUDOKU_MIN_SIZE || is_grid_size(square_side(s->word[index].length)))
        return false;
    for (int i = 0; i < s->count; i++)
        if (!sudoku_is_cell(s, s->word[i]) || (i != index && s->word[i].length > LONGEST_NUMBER))
            return false;
    return true;
}

enum sudoku_status sudoku_store_record(const struct splitter *s, int index)
{
    /* A stray separator can cut a square number of cells off a larger grid. */
    const struct span *grid = &s->word[index], *next = grid + 1;
    int side = square_side(grid->length);
    if (side && index + 1 < s->count && next->length >= SHORTEST_RECORD &&
        next->length != grid->length && sudoku_take_census(s, grid, 1).largest_digit > side)
        return sudoku_fault(s->error, s->row->line, "a grid is cut into %d and %d cells",
                            grid->length, next->length);
    s->row->whole = true;
    s->row->field = index;
    for (int i = s->count - 1; i > index; i--)
        if (s->word[i].length == grid->length)
            s->row->twin_field = i;
    return sudoku_store_cells(s, grid, 1, true);
}
