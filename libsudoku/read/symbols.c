#include "libsudoku/read/symbols.h"

#include "libsudoku/read/candidates.h"
#include "libsudoku/read/error.h"

enum { RANK_OF_X = 'x' - 'a', HEX = 16 };

struct survey {
    int zeros, digits, larger; /* the numbers 0, 1 to 9, and 10 to N */
    int blanks;                /* other than 0 */
    uint32_t letters;          /* a bit for each rank but x's */
};

struct alphabet {
    int value_of_a; /* 0 if it has no letters */
    bool from_zero; /* 0 stands for 1, and so on */
};

static struct survey take_survey(const struct block *block)
{
    struct survey survey = {0};
    for (int i = 0; i < sudoku_cell_count(block->shape); i++) {
        struct cell cell = block->cells[i];
        int rank = cell.kind == CELL_LETTER ? letter_rank((int)cell.value) : -1;
        if (cell.kind == CELL_NUMBER) {
            survey.zeros += cell.value == 0;
            survey.digits += cell.value >= 1 && cell.value <= 9;
            survey.larger += cell.value >= 10 && cell.value <= block->shape.size;
        } else if (rank >= 0 && rank != RANK_OF_X) {
            survey.letters |= UINT32_C(1) << rank;
        } else {
            survey.blanks++;
        }
    }
    return survey;
}

static enum sudoku_status choose_alphabet(const struct block *block, struct alphabet *alphabet,
                                          struct sudoku_read_error *error)
{
    int size = block->shape.size;
    struct survey survey = take_survey(block);
    if (block->zero_is_symbol) {
        *alphabet = (struct alphabet){11, true};
    } else if (survey.letters && !survey.digits && !survey.larger) {
        *alphabet = (struct alphabet){1, false};
    } else if (survey.letters && !survey.larger && size > 9 && size <= LONGEST_ALPHABET) {
        /* Zero is a symbol if the last letter is missing, and it is too rare to be the blank. */
        bool from_zero = survey.zeros && !(survey.letters >> (size - 10)) &&
                         (survey.blanks || survey.zeros <= size * 3 / 2);
        if (from_zero && size != HEX)
            return sudoku_fault(
                error, block->line[0],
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
                return sudoku_fault(error, block->line[i / size],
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
