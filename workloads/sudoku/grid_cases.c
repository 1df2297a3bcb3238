#include "workloads/sudoku/grid_cases.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "generator/puzzle.h"
#include "harness/experiment/request.h"
#include "harness/experiment/warnings.h"
#include "harness/results/context.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/check.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/input.h"
#include "workloads/sudoku/shape.h"

static struct phrase size_phrase(int size)
{
    return phrase("%dx%d", size, size);
}

const struct axis size_axis = {
    .option = "size",
    .column = "size",
    .value = "N",
    .help = "cells on each side of a grid (default 9)",
    .least = SUDOKU_MIN_SIZE,
    .most = SUDOKU_MAX_SIZE,
    .label = "grid size N (cells a side)",
    .fallback = 9,
    .always_in_title = true,
    .word = size_phrase,
};

static struct phrase invalid_phrase(int count)
{
    return count ? phrase("%d invalid", count) : phrase("valid");
}

const struct axis invalid_axis = {
    .option = "invalid",
    .column = "invalid",
    .value = "K",
    .help = "invalid entries in each grid (default 3)",
    .most = SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE,
    .label = "invalid entries (cells)",
    .fallback = 3,
    .always_in_title = true,
    .word = invalid_phrase,
};

const struct axis cancel_axis = {
    .option = "cancel",
    .column = "cancel",
    .help = "which tasks a worker may cancel once it finds an error (default boxes)",
    .choices = cancel_policy_names,
    .fallback = CANCEL_BOXES,
    .always_in_title = true,
};

const struct axis difficulty_axis = {
    .option = "difficulty",
    .column = "difficulty",
    .help = "how hard the generated puzzles are (default medium)",
    .choices = difficulty_names,
    .fallback = DIFFICULTY_MEDIUM,
    .always_in_title = true,
};

const struct axis batch_axis = {
    .option = "batch",
    .column = "batch",
    .value = "GRIDS",
    .help = "whole grids that one run checks or solves (default 1)",
    .least = 1,
    .most = 100000000,
    .label = "batch (grids a run)",
    .fallback = 1,
};

/* These set how much input is generated: 1,024 grids or 128 puzzles at 9x9, and fewer at larger
 * sizes. */
enum { GRID_CELLS = 1024 * 81, FEWEST_GRIDS = 8, PUZZLE_BUDGET = 128 * 9 * 81, FEWEST_PUZZLES = 2 };

struct grid_values {
    const char *path; /* the argument of --input, or NULL */
    struct int_list errors;
    struct input input;
    int set_count; /* 0 until the file has been read */
    struct file_set {
        struct sudoku_shape shape;
        char name[288];
        struct input_file *input;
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

const struct workload_options grid_options = {
    .size = sizeof(struct grid_values),
    .declare = declare,
    .check = warn_of_unused_input,
};

const char *grid_options_path(const void *values)
{
    return ((const struct grid_values *)values)->path;
}

struct task_counts grid_case_tasks(const struct bench_case *asked, int most)
{
    return grid_tasks((struct sudoku_shape){.size = case_get(asked, &size_axis)}, most);
}

double grid_case_grain_ns(const struct bench_case *asked, double grids)
{
    return grids * 3 * case_get(asked, &size_axis) * case_get(asked, &grain_axis);
}

/* Sets the draft's size, and the name of its input. That name is `source`, followed by the shape of
 * the boxes if they are not the usual ones for the size. */
static void set_input(struct bench_case *draft, const char *source, struct sudoku_shape shape)
{
    char *name = text_format("%s", source);
    struct sudoku_shape usual;
    if (sudoku_shape_for_size(shape.size, &usual) && !sudoku_shape_equal(shape, usual))
        text_add_item(&name, " ", "box=%dx%d", shape.box_height, shape.box_width);
    snprintf(draft->input, sizeof draft->input, "%s", name);
    free(name);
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
    int status = asked_shape(request_options(expansion->request, &grid_options), draft, &shape);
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

static bool takes_puzzles(const struct bench_case *draft)
{
    return draft->workload == &solve_workload;
}

static int add_generated(struct expansion *expansion, struct bench_case *draft, bool searches)
{
    const struct grid_values *values = request_options(expansion->request, &grid_options);
    struct grid_plan plan = {.puzzles = takes_puzzles(draft),
                             .difficulty = (enum difficulty)case_get(draft, &difficulty_axis),
                             .invalid = takes_puzzles(draft) ? 0 : case_get(draft, &invalid_axis)};
    if (asked_shape(values, draft, &plan.shape) ||
        (searches && shape_require_searchable(plan.shape, draft->workload_name)) ||
        (plan.invalid &&
         errors_from_options(&values->errors, plan.shape, plan.invalid, &plan.kinds)))
        return EXIT_USAGE;
    char *kinds = NULL;
    for (int i = 0; i < plan.kinds.count; i++)
        text_add_item(&kinds, "+", "%s", error_kind_names[plan.kinds.kind[i]]);
    set_input(draft, kinds ? kinds : "", plan.shape);
    free(kinds);
    plan.count = grids_to_generate(&plan, (double)expansion->request->effort.runs *
                                              case_get(draft, &batch_axis));
    char *name =
        text_format("%d of size %d, %d invalid, %s, %s", plan.count, plan.shape.size, plan.invalid,
                    plan.puzzles ? difficulty_names[plan.difficulty] : "full", draft->input);
    struct input_file *input = inputs_find_or_add(&expansion->experiment->inputs, name,
                                                  grid_set_generate, &plan, sizeof plan);
    free(name);
    return expansion_add(expansion, draft, input);
}

/* Writes a set that was read from a file as a trial's input. The seed has no effect on it. */
static void copy_set(FILE *out, const void *bytes, uint64_t seed)
{
    (void)seed;
    const struct grid_set set = grid_set_view(bytes);
    grid_set_write(out, &set);
}

/* Stores a set from a file as an input of the experiment. Its name is the last component of the
 * path and a hash of the values, so that results for different contents are never mixed. */
static struct file_set store_set(struct experiment *experiment, const struct grid_set *set,
                                 const char *path)
{
    uint64_t hash =
        hash_bytes(HASH_START, set->cells, set->count * (size_t)sudoku_cell_count(set->shape));
    hash = hash_bytes(hash, set->outliers, set->outlier_count * sizeof *set->outliers);
    struct file_set stored = {.shape = set->shape};
    char name[256], *bytes;
    escape_text(name, sizeof name, strcmp(path, "-") == 0 ? "stdin" : basename(path));
    snprintf(stored.name, sizeof stored.name, "%s#%08" PRIx32, name, (uint32_t)(hash ^ hash >> 32));
    if (set->count == 1 && experiment->warnings)
        warn_once(experiment->warnings,
                  json_string("The one grid of --input is run over and over, so branch prediction "
                              "learns it and flatters the times. Give a file of many grids."));
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    if (out)
        grid_set_write(out, set);
    if (!out || ferror(out) | fclose(out) || !bytes)
        out_of_memory();
    stored.input = inputs_find_or_add(&experiment->inputs, stored.name, copy_set, bytes, size);
    free(bytes);
    return stored;
}

/* Reads all the grids of --input, and stores one set for each size. */
static int read_file(struct expansion *expansion, struct grid_values *values)
{
    struct request *request = expansion->request;
    const struct int_list *sizes = request_list(request, &size_axis);
    if (request_list(request, &invalid_axis)->count ||
        request_list(request, &difficulty_axis)->count)
        tell(
            "the grids of --input are used as they are, so --invalid and --difficulty are ignored");
    if (sizes->count > 1)
        return fail(EXIT_USAGE, "with --input, --size takes the one size of the file's grids");
    values->input.options.size = sizes->count ? sizes->values[0] : 0;
    values->input.options.minus_one_is_blank = request_names(request, &solve_workload);
    int status = input_start(&values->input, &values->path, 1), count = 0;
    struct grid_set sets[MAX_LIST];
    struct sudoku_grid grid = {0};
    while (!status && input_next(&values->input, &grid)) {
        int i = 0;
        while (i < count && sets[i].shape.size != grid.shape.size)
            i++;
        if (i == count && count < MAX_LIST)
            sets[count++] = (struct grid_set){.shape = grid.shape};
        if (i == count || !sudoku_shape_equal(sets[i].shape, grid.shape))
            status = fail(EXIT_USAGE, "%s mixes too many shapes of grid", values->path);
        else
            grid_set_append(&sets[i], &grid);
    }
    sudoku_grid_free(&grid);
    for (; values->set_count < count; grid_set_free(&sets[values->set_count++]))
        values->sets[values->set_count] =
            store_set(expansion->experiment, &sets[values->set_count], values->path);
    return worse_status(status, input_end(&values->input));
}

static int add_cases(struct expansion *expansion, struct bench_case *draft, bool searches)
{
    struct grid_values *values = request_options(expansion->request, &grid_options);
    if (!values->path)
        return add_generated(expansion, draft, searches);
    int status = values->set_count ? 0 : read_file(expansion, values);
    case_set(draft, &invalid_axis, NOT_APPLICABLE);
    case_set(draft, &difficulty_axis, NOT_APPLICABLE);
    for (int i = 0; i < values->set_count && !status; i++) {
        const struct file_set *set = &values->sets[i];
        set_input(draft, set->name, set->shape);
        status = searches ? shape_require_searchable(set->shape, draft->workload_name) : 0;
        status = status ? status : expansion_add(expansion, draft, set->input);
    }
    return status;
}

int grid_add_cases(struct expansion *expansion, struct bench_case *draft)
{
    return add_cases(expansion, draft, false);
}

int grid_add_search_cases(struct expansion *expansion, struct bench_case *draft)
{
    return add_cases(expansion, draft, true);
}
