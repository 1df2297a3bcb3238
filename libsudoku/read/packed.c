#include "libsudoku/read/packed.h"

#include <string.h>

#include "libsudoku/read/cell.h"

enum { LONGEST_NAME = 64 }; /* in source code */

struct census sudoku_take_census(const struct splitter *s, const struct span *word, int count)
{
    struct census census = {.one_filler = true};
    int ranks[26] = {0};
    struct span filler = {0};
    for (int i = 0; i < count; i++) {
        for (const char *at = word[i].text; at < word[i].text + word[i].length; at++) {
            /* The bytes of a UTF-8 character count as one. */
            struct span character = {at, 1};
            for (; (at[0] & 0x80) && (at[1] & 0xc0) == 0x80; at++)
                character.length++;
            struct cell cell;
            if (sudoku_parse_cell(character, s->options, &cell) != PARSE_CELL)
                census.strays += character.length;
            else if (cell.kind == CELL_MARK || *at == 'x' || *at == 'X')
                census.marks++;
            else if (cell.kind == CELL_LETTER && !is_digit(*at))
                ranks[letter_rank(*at)]++;
            else
                census.digits++;
            if (!is_digit(*at)) {
                census.one_filler &= !filler.length || same_text(filler, character);
                filler = character;
            }
            if (cell.kind == CELL_NUMBER && cell.value > census.largest_digit)
                census.largest_digit = (int)cell.value;
            census.characters++;
        }
        census.total += word[i].length;
    }
    /* A name such as board.print is no row where it is called. */
    if (!census.digits && census.marks * 4 < census.total && word->text[word->length] == '(' &&
        word->length < LONGEST_NAME)
        return (struct census){.total = census.total, .strays = census.total};
    /* How far the alphabet goes depends on the size that so many cells would have. */
    int size = census.total;
    if (size > LONGEST_ALPHABET)
        for (size = 1; size * size < census.total;)
            size++;
    int alphabet = census.largest_digit ? size - 9 : size;
    for (int rank = 0; rank < 26; rank++)
        *(rank < alphabet ? &census.letters : &census.strays) += ranks[rank];
    return census;
}

bool sudoku_mostly_cells(struct census census)
{
    bool fits = is_grid_size(census.characters) && census.characters > census.digits + 1;
    if (census.one_filler && census.digits &&
        (fits || (census.digits > 1 && census.total >= FEWEST_BESIDE_WORDS)))
        return true; /* clues among blanks of an unknown mark */
    /* Where nearly all are letters they must fit the alphabet, or many a title would pass. */
    if (!census.digits && census.marks * 4 < census.total)
        return census.total > LONGEST_ALPHABET ? census.strays * 16 <= census.total
                                               : !census.strays;
    return (census.digits + census.marks) * 3 >= census.total * 2 ||
           census.strays * 8 <= census.total;
}

/* Packed words are equally long: the boxes of a row, or the rows or box rows of a whole grid. A
 * row of numbers has more words than that, or shorter ones. */
bool sudoku_is_packed(const struct splitter *s)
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
        return false; /* a few numbers among empty fields */
    bool row = groups < length && length < SHORTEST_RECORD && groups * length <= LONGEST_ALPHABET;
    bool grid = groups == length || (length == 3 && groups == 27);
    return groups * length >= SUDOKU_MIN_SIZE && negative < groups &&
           (groups == 1 || row || grid) &&
           sudoku_mostly_cells(sudoku_take_census(s, s->word, s->count));
}
