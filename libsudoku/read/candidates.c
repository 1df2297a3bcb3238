#include "libsudoku/read/candidates.h"

enum {
    SIZE = 9,
    CELLS = SIZE * SIZE,
    FEWEST_OPEN_CELLS = 4, /* with fewer, no cell can have two candidates */
    NEAR_MISS = 20,        /* below this, a wrong value is likelier than two candidates */
};

static bool is_clue(struct cell cell)
{
    return cell.kind == CELL_NUMBER && cell.value > 0;
}

static bool is_plus(struct cell cell)
{
    return cell.kind == CELL_MARK && cell.value == '+';
}

static void drop_plus_marks(struct row *row)
{
    int kept = 0;
    for (int i = 0; i < row->count; i++) {
        if (row->cells[i].kind == CELL_LETTER ||
            (is_plus(row->cells[i]) && (i + 1 == row->count || !is_clue(row->cells[i + 1]))))
            return;
        kept += !is_plus(row->cells[i]);
    }
    if (kept != CELLS)
        return;
    for (int from = 0, to = 0; to < CELLS; from++)
        if (!is_plus(row->cells[from]))
            row->cells[to++] = row->cells[from];
    row->count = CELLS;
    row->rewritten = true;
}

bool sudoku_are_candidates(const struct cell *cells, int count)
{
    for (int i = 0; i < count; i++)
        if (cells[i].kind == CELL_LETTER || (is_clue(cells[i]) && cells[i].value != i % SIZE + 1))
            return false;
    return true;
}

static void reduce_candidates(struct row *row)
{
    for (int cell = 0; cell < CELLS; cell++) {
        int candidates = 0, last = 0;
        for (int digit = 1; digit <= SIZE; digit++) {
            if (is_clue(row->cells[cell * SIZE + digit - 1])) {
                candidates++;
                last = digit;
            }
        }
        row->cells[cell] = (struct cell){.kind = CELL_NUMBER, .value = candidates == 1 ? last : 0};
    }
    row->count = CELLS;
    row->rewritten = true;
}

void sudoku_reduce_marks(struct row *row, int size)
{
    if (row->count <= CELLS || (size && size != SIZE))
        return;
    int clues = 0;
    for (int i = 0; i < row->count; i++)
        clues += is_clue(row->cells[i]);
    if (row->count == CELLS * SIZE && clues >= CELLS &&
        sudoku_are_candidates(row->cells, row->count))
        reduce_candidates(row);
    else
        drop_plus_marks(row);
}

/* Whether the digits of `value` rise, and lie between 1 and `size`. */
static bool lists_candidates(int64_t value, int size)
{
    for (int64_t above = size + 1; value > 0; above = value % 10, value /= 10)
        if (value % 10 == 0 || value % 10 >= above)
            return false;
    return value == 0;
}

bool sudoku_has_pencil_marks(const struct sudoku_grid *grid)
{
    int lists = 0;
    bool far = false;
    for (int cell = 0; grid->shape.size <= SIZE && cell < sudoku_cell_count(grid->shape); cell++) {
        if (grid->cells[cell] != SUDOKU_OUT_OF_RANGE)
            continue;
        if (!lists_candidates(grid->typed[cell], grid->shape.size))
            return false;
        far |= grid->typed[cell] >= NEAR_MISS;
        lists++;
    }
    return far && lists >= FEWEST_OPEN_CELLS;
}
