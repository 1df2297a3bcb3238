/* Finds the grids that a case runs on: those of --input, or generated ones. */
#include <inttypes.h>
#include <string.h>

#include "generator/fill.h"
#include "generator/puzzle.h"
#include "harness/results/context.h"
#include "support/program.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/input.h"
#include "workloads/sudoku/reference.h"
#include "workloads/sudoku/shape.h"

/* These set how much input is generated: 1,024 grids or 128 puzzles at 9x9, and fewer at larger
 * sizes. */
enum { GRID_CELLS = 1024 * 81, FEWEST_GRIDS = 8, PUZZLE_BUDGET = 128 * 9 * 81, FEWEST_PUZZLES = 2 };

/* A struct grid_set that is being collected. */
struct grid_list {
    struct sudoku_shape shape;
    size_t count;
    GString *outliers, *cells;
};

static struct grid_list list_new(struct sudoku_shape shape)
{
    return (struct grid_list){
        .shape = shape, .outliers = g_string_new(""), .cells = g_string_new("")};
}

static void list_append(struct grid_list *list, const struct sudoku_grid *grid)
{
    size_t cells = (size_t)sudoku_cell_count(list->shape), start = list->count++ * cells;
    g_string_append_len(list->cells, (const char *)grid->cells, (gssize)cells);
    for (size_t cell = 0; cell < cells; cell++) {
        if (grid->cells[cell] != SUDOKU_OUT_OF_RANGE)
            continue;
        const struct outlier outlier = {.place = start + cell, .value = grid->typed[cell]};
        g_string_append_len(list->outliers, (const char *)&outlier, sizeof outlier);
    }
}

/* Frees the list, and returns its grids as the bytes of a struct grid_set. */
static GBytes *list_finish(struct grid_list *list, int most_changes, bool has_solutions)
{
    const struct grid_set set = {.shape = list->shape,
                                 .count = list->count,
                                 .outlier_count = list->outliers->len / sizeof(struct outlier),
                                 .most_changes = most_changes,
                                 .has_solutions = has_solutions};
    size_t cells = (size_t)sudoku_cell_count(list->shape);
    for (size_t i = 0; i < list->count; i++)
        g_string_append_c(list->cells,
                          reference_is_valid(list->shape, (uint8_t *)list->cells->str + i * cells));
    g_string_prepend_len(list->outliers, (const char *)&set, offsetof(struct grid_set, outliers));
    g_string_prepend_len(list->cells, list->outliers->str, (gssize)list->outliers->len);
    g_string_free(list->outliers, true);
    return g_string_free_to_bytes(list->cells);
}

/* A plan says what to generate: either puzzles of some difficulty, or full grids with errors. */
struct grid_plan {
    struct sudoku_shape shape;
    int count;
    bool puzzles;
    enum difficulty difficulty;
    int invalid;
    struct error_kinds kinds;
};

static GBytes *generate(const void *argument, uint64_t seed)
{
    const struct grid_plan *plan = argument;
    size_t cells = (size_t)sudoku_cell_count(plan->shape);
    struct grid_list list = list_new(plan->shape);
    struct sudoku_random random = {seed};
    struct sudoku_grid grid = {0};
    g_autofree struct injected_error *errors = g_new(struct injected_error, cells);
    g_autofree uint8_t *solution = g_malloc(cells);
    enum sudoku_status status = sudoku_grid_blank(&grid, plan->shape);
    for (int left = plan->count; left > 0 && !status; left--) {
        if (plan->puzzles) {
            status = generate_puzzle(plan->shape, plan->difficulty, &random, grid.cells, solution);
        } else {
            generate_grid(plan->shape, &random, grid.cells);
            status = inject_errors(&grid, plan->invalid, &plan->kinds, &random, errors);
        }
        list_append(&list, &grid);
    }
    if (status)
        out_of_memory();
    sudoku_grid_free(&grid);
    /* A generated grid can be repaired by undoing its errors. */
    return list_finish(&list, plan->invalid, plan->puzzles);
}

struct grid_values {
    const char *path; /* the argument of --input, or NULL */
    struct int_list errors;
    struct input input;
    int set_count; /* 0 until the file has been read */
    struct file_set {
        char name[288];
        GBytes *bytes;
    } sets[MAX_LIST]; /* the file's grids, in one set for each size */
};

static void declare(void *argument, struct command_line *line)
{
    struct grid_values *values = argument;
    const struct option table[] = {
        {"input", "FILE", "use these grids in turn, not generated ones", .text = &values->path},
        {"errors", NULL, "the kinds of invalid entry (default swap,range,digit)",
         .list = &values->errors, .choices = error_kind_names},
        {0},
    };
    options_add(line, table);
    input_add_options(&values->input, line);
}

static int warn_of_unused_input(const void *argument)
{
    const struct grid_values *values = argument;
    if (values->path && !values->set_count)
        tell("--input is ignored, since no workload here reads grids");
    return 0;
}

static void free_values(void *argument)
{
    struct grid_values *values = argument;
    for (int i = 0; i < values->set_count; i++)
        g_bytes_unref(values->sets[i].bytes);
}

const struct workload_options grid_options = {
    .size = sizeof(struct grid_values),
    .declare = declare,
    .check = warn_of_unused_input,
    .free = free_values,
};

const char *grid_options_path(const void *values)
{
    return ((const struct grid_values *)values)->path;
}

/* Sets the draft's size, and the name of its input. That name is `source`, followed by the shape of
 * the boxes if they are not the usual ones for the size. */
static void set_input(struct bench_case *draft, const char *source, struct sudoku_shape shape)
{
    g_autofree char *name = text_format("%s", source);
    struct sudoku_shape usual;
    if (sudoku_shape_for_size(shape.size, &usual) && !sudoku_shape_equal(shape, usual))
        text_add_item(&name, " ", "box=%dx%d", shape.box_height, shape.box_width);
    snprintf(draft->input, sizeof draft->input, "%s", name);
    case_set(draft, &size_axis, shape.size);
}

static int asked_shape(const struct grid_values *values, const struct bench_case *draft,
                       struct sudoku_shape *shape)
{
    int size = case_has(draft, &size_axis) ? case_get(draft, &size_axis) : 0;
    return shape_from_options(size, values->input.box, shape);
}

int grid_case_set_shape(struct expansion *expansion, struct bench_case *draft)
{
    struct sudoku_shape shape;
    int status = asked_shape(expansion->options, draft, &shape);
    if (!status)
        set_input(draft, "", shape);
    return status;
}

/* Returns how many grids or puzzles to generate. There should be enough that the processor cannot
 * learn their branches. Puzzles are slow to make, so no more are made than the runs will use, which
 * is `used`. */
static int grids_to_generate(const struct grid_plan *plan, double used)
{
    int cells = sudoku_cell_count(plan->shape);
    int grids = GRID_CELLS / cells, puzzles = PUZZLE_BUDGET / cells / plan->shape.size;
    return (int)(plan->puzzles ? fmin(used, fmax(puzzles, FEWEST_PUZZLES))
                               : fmax(grids, FEWEST_GRIDS));
}

/* Refuses a size that is too large for a workload that searches. */
static int require_size_fits(const struct bench_case *draft, struct sudoku_shape shape)
{
    bool searches = draft->workload == &solve_workload || draft->workload == &repair_workload;
    return searches ? shape_require_searchable(shape, draft->workload_name) : 0;
}

static int add_generated(struct expansion *expansion, struct bench_case *draft)
{
    const struct grid_values *values = expansion->options;
    bool puzzles = draft->workload == &solve_workload;
    struct grid_plan plan = {.puzzles = puzzles,
                             .difficulty = (enum difficulty)case_get(draft, &difficulty_axis),
                             .invalid = puzzles ? 0 : case_get(draft, &invalid_axis)};
    if (asked_shape(values, draft, &plan.shape) || require_size_fits(draft, plan.shape) ||
        (plan.invalid &&
         errors_from_options(&values->errors, plan.shape, plan.invalid, &plan.kinds)))
        return EXIT_USAGE;
    g_autofree char *kinds = NULL;
    for (int i = 0; i < plan.kinds.count; i++)
        text_add_item(&kinds, "+", "%s", error_kind_names[plan.kinds.kind[i]]);
    set_input(draft, kinds ? kinds : "", plan.shape);
    plan.count = grids_to_generate(&plan, (double)expansion->runs * case_get(draft, &batch_axis));
    g_autofree char *name =
        text_format("%d of size %d, %d invalid, %s, %s", plan.count, plan.shape.size, plan.invalid,
                    puzzles ? difficulty_names[plan.difficulty] : "full", draft->input);
    g_autoptr(GBytes) bytes = g_bytes_new(&plan, sizeof plan);
    const struct case_input input = {.name = name, .bytes = bytes, .generate = generate};
    return expansion->add(expansion, (struct new_case){.asked = draft, .input = &input});
}

/* Turns the grids from a file into a set. Its name is the last component of the path and a hash of
 * the values, so that results for different contents are never mixed. */
static struct file_set finish_file_set(struct grid_list *list, const char *path)
{
    uint64_t hash = hash_bytes(HASH_START, list->cells->str, list->cells->len);
    hash = hash_bytes(hash, list->outliers->str, list->outliers->len);
    /* For a user's grid, no better limit on a repair is known than changing every cell. */
    struct file_set set = {.bytes = list_finish(list, sudoku_cell_count(list->shape), false)};
    char name[256];
    escape_text(name, sizeof name, strcmp(path, "-") == 0 ? "stdin" : basename(path));
    snprintf(set.name, sizeof set.name, "%s#%08" PRIx32, name, (uint32_t)(hash ^ hash >> 32));
    return set;
}

/* Reads all the grids of --input, and makes one set for each size. */
static int read_file(const struct expansion *expansion, struct grid_values *values)
{
    const struct int_list *sizes = &expansion->lists[size_axis.id];
    if (expansion->lists[invalid_axis.id].count || expansion->lists[difficulty_axis.id].count)
        tell(
            "the grids of --input are used as they are, so --invalid and --difficulty are ignored");
    if (sizes->count > 1)
        return fail(EXIT_USAGE, "with --input, --size takes the one size of the file's grids");
    values->input.options.size = sizes->count ? sizes->values[0] : 0;
    values->input.options.minus_one_is_blank =
        workload_is_listed(&solve_workload, expansion->workloads);
    int status = input_start(&values->input, &values->path, 1), count = 0;
    struct grid_list lists[MAX_LIST];
    struct sudoku_grid grid = {0};
    while (!status && input_next(&values->input, &grid)) {
        int i = 0;
        while (i < count && lists[i].shape.size != grid.shape.size)
            i++;
        if (i == count && count < MAX_LIST)
            lists[count++] = list_new(grid.shape);
        if (i == count || !sudoku_shape_equal(lists[i].shape, grid.shape))
            status = fail(EXIT_USAGE, "%s mixes too many shapes of grid", values->path);
        else
            list_append(&lists[i], &grid);
    }
    sudoku_grid_free(&grid);
    for (; values->set_count < count; values->set_count++)
        values->sets[values->set_count] = finish_file_set(&lists[values->set_count], values->path);
    return worse_status(status, input_end(&values->input));
}

static int add_from_file(struct expansion *expansion, struct bench_case *draft,
                         const struct file_set *file)
{
    const struct grid_set *set = g_bytes_get_data(file->bytes, NULL);
    struct new_case new_case = {
        .asked = draft, .input = &(struct case_input){.name = file->name, .bytes = file->bytes}};
    if (set->count == 1)
        new_case.warning = "The one grid of --input is run over and over, so branch prediction "
                           "learns it and flatters the times. Give a file of many grids.";
    set_input(draft, file->name, set->shape);
    int status = require_size_fits(draft, set->shape);
    return status ? status : expansion->add(expansion, new_case);
}

int grid_add_cases(struct expansion *expansion, struct bench_case *draft)
{
    struct grid_values *values = expansion->options;
    if (!values->path)
        return add_generated(expansion, draft);
    int status = values->set_count ? 0 : read_file(expansion, values);
    case_set(draft, &invalid_axis, NOT_APPLICABLE);
    case_set(draft, &difficulty_axis, NOT_APPLICABLE);
    for (int i = 0; i < values->set_count && !status; i++)
        status = add_from_file(expansion, draft, &values->sets[i]);
    return status;
}
