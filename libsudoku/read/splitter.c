#include "libsudoku/read/splitter.h"

#include <stdlib.h>

#include "libsudoku/read/cell.h"

bool sudoku_is_cell(const struct splitter *s, struct span word)
{
    struct cell cell;
    return sudoku_parse_cell(word, s->options, &cell) != PARSE_NO_CELL;
}

/* Stores each word, or each character, as a cell. */
enum sudoku_status sudoku_store_cells(const struct splitter *s, const struct span *word, int count,
                                      bool packed)
{
    struct row *row = s->row;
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
