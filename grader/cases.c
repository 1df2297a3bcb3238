#include "grader/cases.h"

#include "generator/fill.h"
#include "generator/trap.h"
#include "support/program.h"

enum { CELLS = GRADE_SIZE * GRADE_SIZE };

/* What the functions below share while they add the cases of one kind. */
struct case_builder {
    struct case_list *list;
    enum case_kind kind;
    struct sudoku_random random;
    struct sudoku_grid grid; /* the grid that add_case will copy */
};

static uint32_t invalid_units(const struct sudoku_grid *grid)
{
    uint32_t units = 0;
    for (int unit = 0; unit < 3 * GRADE_SIZE; unit++)
        units |= (uint32_t)!unit_is_valid(grid, unit) << unit;
    return units;
}

static void add_case(struct case_builder *builder, enum delay delay)
{
    struct case_list *list = builder->list;
    list->cases = g_renew(struct grade_case, list->cases, (size_t)list->count + 1);
    struct grade_case *test = &list->cases[list->count++];
    *test = (struct grade_case){
        .kind = builder->kind, .invalid_units = invalid_units(&builder->grid), .delay = delay};
    if (sudoku_grid_copy(&test->grid, &builder->grid) != SUDOKU_OK)
        out_of_memory();
}

static void make_trap(struct case_builder *builder, enum trap_kind kind, uint64_t turn)
{
    uint8_t solution[CELLS];
    generate_trap((struct trap){.kind = kind, .turn = turn}, &builder->random, &builder->grid,
                  solution);
}

static void add_valid(struct case_builder *builder)
{
    for (int i = 0; i < 10; i++) {
        generate_grid(builder->grid.shape, &builder->random, builder->grid.cells);
        add_case(builder, DELAY_CREATOR);
    }
}

/* Adds nine traps, no two of which have the same invalid units. A trap is an invalid grid that a
 * plausible wrong validator accepts. There are nine pairs of rows, and of columns, that pass
 * through the same boxes, and nine sets of four boxes that form the corners of a rectangle. */
static void add_distinct_traps(struct case_builder *builder)
{
    static const enum trap_kind traps[] = {
        [KIND_ROWS] = TRAP_ROWS, [KIND_COLUMNS] = TRAP_COLUMNS, [KIND_BOXES] = TRAP_BOXES};
    const struct case_list *list = builder->list;
    for (int first = list->count; list->count < first + 9;) {
        make_trap(builder, traps[builder->kind], 0);
        uint32_t set = invalid_units(&builder->grid);
        bool wanted = __builtin_popcount(set) == (builder->kind == KIND_BOXES ? 4 : 2);
        for (int i = first; i < list->count; i++)
            wanted &= list->cases[i].invalid_units != set;
        if (wanted)
            add_case(builder, DELAY_CREATOR);
    }
}

static void add_diagonal(struct case_builder *builder)
{
    for (int i = 0; i < 3; i++) {
        make_trap(builder, TRAP_DIAGONAL, 0);
        add_case(builder, DELAY_CREATOR);
    }
}

/* Adds a grid whose sums are all right, and in which only one kind of unit repeats a digit. It
 * catches a program that adds up that kind and checks the others properly. The grid is found by
 * making two random changes, again and again until their effects on the sums cancel. It is left out
 * if the program has failed `prerequisite`, since it would then fail for that reason. */
static void add_sums_of(struct case_builder *builder, enum trap_kind kind,
                        enum case_kind prerequisite)
{
    do {
        make_trap(builder, kind, 0);
        trap_change((struct trap){.kind = kind}, &builder->random, &builder->grid);
    } while (!sums_are_right(&builder->grid) || !invalid_units(&builder->grid));
    if (!cases_find(builder->list, prerequisite, false))
        add_case(builder, DELAY_CREATOR);
}

static void add_sums(struct case_builder *builder)
{
    for (int added = 0; added < 3;) {
        make_trap(builder, TRAP_SUMS, 0);
        if (__builtin_popcount(invalid_units(&builder->grid)) == 5) { /* 2 rows, 2 columns, a box */
            add_case(builder, DELAY_CREATOR);
            added++;
        }
    }
    add_sums_of(builder, TRAP_ROWS, KIND_ROWS);
    add_sums_of(builder, TRAP_COLUMNS, KIND_COLUMNS);
    add_sums_of(builder, TRAP_BOXES, KIND_BOXES);
}

/* Adds a grid with a wrong cell in each of the rows from `first` up to, but not including, `end`.
 * No two rows have that cell in the same column or box, and the first and last cell are among them.
 */
static void add_wrong_cells(struct case_builder *builder, int first, int end)
{
    generate_grid(builder->grid.shape, &builder->random, builder->grid.cells);
    for (int row = first; row < end; row++) {
        int column = row % GRADE_BOX_SIDE * GRADE_BOX_SIDE + row / GRADE_BOX_SIDE;
        uint8_t *cell = &builder->grid.cells[row * GRADE_SIZE + column];
        *cell = (uint8_t)(1 + (*cell + sudoku_random_below(&builder->random, GRADE_SIZE - 1)) %
                                  GRADE_SIZE);
    }
    add_case(builder, DELAY_CREATOR);
}

static void add_single(struct case_builder *builder)
{
    for (int row = 0; row < GRADE_SIZE; row++)
        add_wrong_cells(builder, row, row + 1);
}

static void add_trials(struct case_builder *builder)
{
    for (int i = 0; i < 2; i++) {
        add_wrong_cells(builder, 0, 0);
        add_wrong_cells(builder, 0, GRADE_SIZE);
    }
    add_wrong_cells(builder, 0, 0);
    add_wrong_cells(builder, GRADE_SIZE / 2, GRADE_SIZE / 2 + 1);
}

/* Adds grids that the program has answered correctly, to be run again with its threads delayed.
 * They are of several kinds, because a program that answers too early may give either verdict, and
 * may miss the result of any one thread. */
static void add_repeats(struct case_builder *builder)
{
    static const enum case_kind sources[] = {KIND_VALID, KIND_ROWS, KIND_COLUMNS, KIND_BOXES,
                                             KIND_SINGLE};
    static const enum delay delays[] = {DELAY_UNTIL_JOIN, DELAY_RANDOM, DELAY_RANDOM};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        const struct grade_case *source = cases_find(builder->list, sources[i], true);
        if (!source)
            continue;
        memcpy(builder->grid.cells, source->grid.cells, CELLS);
        for (size_t k = 0; k < sizeof delays / sizeof *delays; k++)
            add_case(builder, delays[k]);
    }
}

/* Adds three grids each for 0, 10 and a negative number. In two of them the value replaces all nine
 * cells of one digit, and in the third a single cell. */
static void add_range(struct case_builder *builder)
{
    for (uint64_t turn = 0; turn < 6; turn++) {
        make_trap(builder, TRAP_RANGE, turn);
        if (!builder->list->one_digit_values || memchr(builder->grid.cells, SUDOKU_BLANK, CELLS))
            add_case(builder, DELAY_CREATOR);
    }
    for (int i = 0; i < (builder->list->one_digit_values ? 1 : 3); i++) {
        generate_grid(builder->grid.shape, &builder->random, builder->grid.cells);
        int cell = sudoku_random_below(&builder->random, CELLS);
        const int values[] = {0, GRADE_SIZE + 1, -builder->grid.cells[cell]};
        sudoku_grid_set(&builder->grid, cell, values[i]);
        add_case(builder, DELAY_CREATOR);
    }
}

static const struct {
    const char *name, *summary;
    void (*add)(struct case_builder *builder);
} kinds[KIND_COUNT] = {
    [KIND_VALID] = {.name = "valid", .summary = "valid grids", .add = add_valid},
    [KIND_ROWS] = {.name = "rows", .summary = "only rows are invalid", .add = add_distinct_traps},
    [KIND_COLUMNS] = {.name = "columns",
                      .summary = "only columns are invalid",
                      .add = add_distinct_traps},
    [KIND_BOXES] = {.name = "boxes",
                    .summary = "only boxes are invalid",
                    .add = add_distinct_traps},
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

static void add_with(void (*add)(struct case_builder *), struct case_list *list,
                     enum case_kind kind, uint64_t seed)
{
    const struct sudoku_shape shape = {
        .size = GRADE_SIZE, .box_height = GRADE_BOX_SIDE, .box_width = GRADE_BOX_SIDE};
    struct case_builder builder = {
        .list = list, .kind = kind, .random = {.state = seed * KIND_COUNT + kind}};
    if (sudoku_grid_blank(&builder.grid, shape) != SUDOKU_OK)
        out_of_memory();
    add(&builder);
    sudoku_grid_free(&builder.grid);
}

void cases_add(struct case_list *list, enum case_kind kind, uint64_t seed)
{
    add_with(kinds[kind].add, list, kind, seed);
}

void cases_add_trials(struct case_list *list, uint64_t seed)
{
    add_with(add_trials, list, KIND_VALID, ~seed);
}

void cases_add_held_repeats(struct case_list *list)
{
    for (int i = 0, count = list->count; i < count; i++) {
        const struct grade_case *source = &list->cases[i];
        if (source->kind >= KIND_ROWS && source->kind <= KIND_BOXES && case_passed(source))
            add_case(
                &(struct case_builder){.list = list, .kind = KIND_REPEAT, .grid = source->grid},
                DELAY_UNTIL_JOIN);
    }
}

void cases_drop(struct case_list *list, int first)
{
    while (list->count > first)
        sudoku_grid_free(&list->cases[--list->count].grid);
    if (first == 0)
        g_clear_pointer(&list->cases, g_free);
}

const struct grade_case *cases_find(const struct case_list *list, enum case_kind kind, bool passed)
{
    for (int i = 0; i < list->count; i++)
        if (list->cases[i].kind == kind && case_passed(&list->cases[i]) == passed)
            return &list->cases[i];
    return NULL;
}
