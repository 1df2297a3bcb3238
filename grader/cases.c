#include "grader/cases.h"

#include <stdlib.h>
#include <string.h>

#include "generator/fill.h"
#include "generator/trap.h"
#include "harness/base/program.h"

enum { CELLS = GRADE_SIZE * GRADE_SIZE };

/* What the functions below share while they add the cases of one kind. */
struct maker {
    struct case_list *list;
    enum case_kind kind;
    struct sudoku_random random;
    struct sudoku_grid grid; /* the next case */
};

static uint32_t invalid_units(const struct sudoku_grid *grid)
{
    uint32_t units = 0;
    for (int unit = 0; unit < 3 * GRADE_SIZE; unit++)
        units |= (uint32_t)!unit_is_valid(grid, unit) << unit;
    return units;
}

static void add(struct maker *maker, enum delay delay)
{
    struct case_list *list = maker->list;
    list->cases = must_grow(list->cases, (size_t)list->count, sizeof *list->cases);
    struct grade_case *item = &list->cases[list->count++];
    *item = (struct grade_case){
        .kind = maker->kind, .invalid_units = invalid_units(&maker->grid), .delay = delay};
    if (sudoku_grid_copy(&item->grid, &maker->grid) != SUDOKU_OK)
        out_of_memory();
}

static void make_trap(struct maker *maker, enum trap_kind kind, uint64_t turn)
{
    uint8_t solution[CELLS];
    generate_trap((struct trap){.kind = kind, .turn = turn}, &maker->random, &maker->grid,
                  solution);
}

static void add_valid(struct maker *maker)
{
    for (int i = 0; i < 10; i++) {
        generate_grid(maker->grid.shape, &maker->random, maker->grid.cells);
        add(maker, DELAY_NONE);
    }
}

/* Adds traps in which `units` units are invalid, until `sets` different sets of units have come. */
static void add_each_set(struct maker *maker, enum trap_kind kind, int units, int sets)
{
    const struct case_list *list = maker->list;
    for (int first = list->count; list->count < first + sets;) {
        make_trap(maker, kind, 0);
        uint32_t set = invalid_units(&maker->grid);
        bool wanted = __builtin_popcount(set) == units;
        for (int i = first; i < list->count; i++)
            wanted &= list->cases[i].invalid_units != set;
        if (wanted)
            add(maker, DELAY_NONE);
    }
}

/* Each of the 9 pairs of rows that share a band. */
static void add_rows(struct maker *maker)
{
    add_each_set(maker, TRAP_ROWS, 2, 9);
}

static void add_columns(struct maker *maker)
{
    add_each_set(maker, TRAP_COLUMNS, 2, 9);
}

/* Each of the 9 ways in which two bands cross two stacks. */
static void add_boxes(struct maker *maker)
{
    add_each_set(maker, TRAP_BOXES, 4, 9);
}

static void add_diagonal(struct maker *maker)
{
    for (int i = 0; i < 3; i++) {
        make_trap(maker, TRAP_DIAGONAL, 0);
        add(maker, DELAY_NONE);
    }
}

/* A program may add up one kind of unit and check the others properly. To catch it, two traps of
 * that kind are laid over each other, until their effects on the sums cancel. */
static void add_sums_of(struct maker *maker, enum trap_kind kind, enum case_kind plain)
{
    do {
        make_trap(maker, kind, 0);
        trap_change((struct trap){.kind = kind}, &maker->random, &maker->grid);
    } while (!sums_are_right(&maker->grid) || !invalid_units(&maker->grid));
    if (!cases_find(maker->list, plain, false))
        add(maker, DELAY_NONE);
}

static void add_sums(struct maker *maker)
{
    for (int added = 0; added < 3;) {
        make_trap(maker, TRAP_SUMS, 0);
        if (__builtin_popcount(invalid_units(&maker->grid)) == 5) { /* 2 rows, 2 columns, a box */
            add(maker, DELAY_NONE);
            added++;
        }
    }
    add_sums_of(maker, TRAP_ROWS, KIND_ROWS);
    add_sums_of(maker, TRAP_COLUMNS, KIND_COLUMNS);
    add_sums_of(maker, TRAP_BOXES, KIND_BOXES);
}

/* Nine cells, from the first to the last, of which no two share a row, a column or a box. */
static void add_single(struct maker *maker)
{
    for (int row = 0; row < GRADE_SIZE; row++) {
        generate_grid(maker->grid.shape, &maker->random, maker->grid.cells);
        int column = row % GRADE_BOX_SIDE * GRADE_BOX_SIDE + row / GRADE_BOX_SIDE;
        uint8_t *cell = &maker->grid.cells[row * GRADE_SIZE + column];
        *cell = (uint8_t)(1 + (*cell + sudoku_random_below(&maker->random, GRADE_SIZE - 1)) %
                                  GRADE_SIZE);
        add(maker, DELAY_NONE);
    }
}

/* An answer that comes too early may be either verdict, and may lack the work of any thread. */
static void add_repeats(struct maker *maker)
{
    static const enum case_kind sources[] = {KIND_VALID, KIND_ROWS, KIND_COLUMNS, KIND_BOXES,
                                             KIND_SINGLE};
    static const enum delay delays[] = {DELAY_UNTIL_JOIN, DELAY_RANDOM, DELAY_RANDOM};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        const struct grade_case *source = cases_find(maker->list, sources[i], true);
        if (!source)
            continue;
        memcpy(maker->grid.cells, source->grid.cells, CELLS);
        for (size_t k = 0; k < sizeof delays / sizeof *delays; k++)
            add(maker, delays[k]);
    }
}

/* Each of the three values twice. */
static void add_range(struct maker *maker)
{
    for (uint64_t turn = 0; turn < 6; turn++) {
        make_trap(maker, TRAP_RANGE, turn);
        if (!maker->list->one_digit_values || memchr(maker->grid.cells, SUDOKU_BLANK, CELLS))
            add(maker, DELAY_NONE);
    }
}

static const struct {
    const char *name, *summary;
    void (*add)(struct maker *maker);
} kinds[KIND_COUNT] = {
    [KIND_VALID] = {.name = "valid", .summary = "valid grids", .add = add_valid},
    [KIND_ROWS] = {.name = "rows", .summary = "only rows are invalid", .add = add_rows},
    [KIND_COLUMNS] = {.name = "columns", .summary = "only columns are invalid", .add = add_columns},
    [KIND_BOXES] = {.name = "boxes", .summary = "only boxes are invalid", .add = add_boxes},
    [KIND_DIAGONAL] = {.name = "diagonal",
                       .summary = "only boxes off the diagonal are invalid",
                       .add = add_diagonal},
    [KIND_SUMS] = {.name = "sums", .summary = "invalid, but every sum is 45", .add = add_sums},
    [KIND_SINGLE] = {.name = "single", .summary = "one cell is wrong", .add = add_single},
    [KIND_REPEAT] = {.name = "repeat",
                     .summary = "earlier grids again, with threads started late",
                     .add = add_repeats},
    [KIND_RANGE] = {.name = "range",
                    .summary = "nothing repeats, but a value is not from 1 to 9",
                    .add = add_range},
};

const char *kind_name(enum case_kind kind)
{
    return kinds[kind].name;
}

const char *kind_summary(enum case_kind kind)
{
    return kinds[kind].summary;
}

void cases_add(struct case_list *list, enum case_kind kind, uint64_t seed)
{
    const struct sudoku_shape shape = {
        .size = GRADE_SIZE, .box_height = GRADE_BOX_SIDE, .box_width = GRADE_BOX_SIDE};
    struct maker maker = {
        .list = list, .kind = kind, .random = {.state = seed * KIND_COUNT + kind}};
    if (sudoku_grid_blank(&maker.grid, shape) != SUDOKU_OK)
        out_of_memory();
    kinds[kind].add(&maker);
    sudoku_grid_free(&maker.grid);
}

void cases_drop(struct case_list *list, int first)
{
    while (list->count > first)
        sudoku_grid_free(&list->cases[--list->count].grid);
    if (first == 0) {
        free(list->cases);
        list->cases = NULL;
    }
}

const struct grade_case *cases_find(const struct case_list *list, enum case_kind kind, bool passed)
{
    for (int i = 0; i < list->count; i++)
        if (list->cases[i].kind == kind && case_passed(&list->cases[i]) == passed)
            return &list->cases[i];
    return NULL;
}
