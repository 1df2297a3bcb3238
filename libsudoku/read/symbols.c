#include "libsudoku/read/symbols.h"

enum { RANK_OF_X = 'x' - 'a', HEX = 16 };

struct alphabet {
    int value_of_a; /* It is 0 if the alphabet has no letters. */
    bool from_zero; /* The digit 0 stands for 1, and so on. */
};

static enum sudoku_status choose_alphabet(const struct block *block, struct alphabet *alphabet,
                                          struct sudoku_read_error *error)
{
    int size = block->shape.size;
    int zeros = 0, digits = 0, larger = 0; /* These count the numbers 0, 1 to 9, and 10 to N. */
    int blanks = 0;                        /* This counts the blanks that are not written as 0. */
    uint32_t letters = 0;                  /* This has a bit for each letter in use, except x. */
    for (const struct cell *cell = block->cells; cell < block->cells + size * size; cell++) {
        int rank = cell->kind == CELL_LETTER ? letter_rank((int)cell->value) : -1;
        if (cell->kind == CELL_NUMBER) {
            zeros += cell->value == 0;
            digits += cell->value >= 1 && cell->value <= 9;
            larger += cell->value >= 10 && cell->value <= size;
        } else if (rank >= 0 && rank != RANK_OF_X) {
            letters |= UINT32_C(1) << rank;
        } else {
            blanks++;
        }
    }
    if (block->zero_is_symbol) {
        *alphabet = (struct alphabet){11, true};
    } else if (letters && !digits && !larger) {
        *alphabet = (struct alphabet){1, false};
    } else if (letters && !larger && size > 9 && size <= LONGEST_ALPHABET) {
        /* Zero is a symbol if the last letter of the alphabet is missing, and either other marks
         * stand for the blanks or zeros are too rare to do so. */
        bool from_zero = zeros && !(letters >> (size - 10)) && (blanks || zeros <= size * 3 / 2);
        if (from_zero && size != HEX)
            return sudoku_fail(error, block->line[0],
                               "0 may be a blank or the first symbol; give --blank=0 or --symbols");
        *alphabet = (struct alphabet){10 + from_zero, from_zero};
    }
    return SUDOKU_OK;
}

enum sudoku_status sudoku_map_symbols(const struct block *block,
                                      const struct sudoku_read_options *options,
                                      struct sudoku_grid *grid, struct sudoku_read_error *error)
{
    int size = block->shape.size;
    struct alphabet alphabet = {0};
    enum sudoku_status status =
        options->symbols ? SUDOKU_OK : choose_alphabet(block, &alphabet, error);
    if (status || (status = sudoku_grid_blank(grid, block->shape)))
        return status;
    for (int i = 0; i < size * size; i++) {
        struct cell cell = block->cells[i];
        if (cell.kind == CELL_NUMBER) {
            bool shifted = alphabet.from_zero && cell.value >= 0 && cell.value <= 9;
            sudoku_grid_set(grid, i, cell.value + shifted);
        } else if (cell.kind == CELL_LETTER) {
            int rank = letter_rank((int)cell.value);
            if (alphabet.value_of_a && alphabet.value_of_a + rank <= size)
                sudoku_grid_set(grid, i, alphabet.value_of_a + rank);
            else if (rank != RANK_OF_X)
                return sudoku_fail(error, block->line[i / size],
                                   "\"%c\" is no symbol of this %dx%d grid; if it is meant, give "
                                   "--symbols or --blank",
                                   (int)cell.value, size, size);
        }
    }
    if (sudoku_has_pencil_marks(grid))
        for (int i = 0; i < size * size; i++)
            if (grid->cells[i] == SUDOKU_OUT_OF_RANGE)
                grid->cells[i] = SUDOKU_BLANK;
    return SUDOKU_OK;
}
