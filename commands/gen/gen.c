#include "commands/gen/gen.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "commands/output/format.h"
#include "commands/output/json.h"
#include "generator/fill.h"
#include "generator/puzzle.h"
#include "harness/base/options.h"
#include "harness/base/program.h"
#include "workloads/sudoku/shape.h"

struct request {
    struct sudoku_shape shape;
    int count, invalid, format, difficulty;
    uint64_t seed;
    bool puzzle;
    struct error_kinds kinds;
};

static int parse(struct request *request, int argc, char **argv)
{
    int size = 0;
    const char *box = NULL;
    struct int_list errors = {0};
    struct command_line line = {
        .usage = "% [options]",
        .about = "Makes valid Sudoku grids, grids with errors, and puzzles. For a single grid, the "
                 "seed\nand the errors go to standard error.",
        .examples = "  % --invalid 3                 one swap, and one value out of range\n"
                    "  % --size 16 --count 100 --format=line\n"
                    "  % --puzzle --difficulty=hard --seed 7\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"invalid", "K", "change exactly K cells, and leave the grid invalid",
         .integer = &request->invalid, .most = INT_MAX},
        {"errors", NULL, "a list of kinds, taken in turn (default swap,range,digit)",
         .list = &errors, .choices = error_kind_names},
        {"puzzle", NULL, "make puzzles with exactly one solution", .flag = &request->puzzle},
        {"difficulty", NULL, "of the puzzles (default medium); implies --puzzle",
         .integer = &request->difficulty, .choices = difficulty_names, .given = &request->puzzle},
        {"size", "N", "4 to 225, and up to 64 for puzzles (default 9)", .integer = &size,
         .least = SUDOKU_MIN_SIZE, .most = SUDOKU_MAX_SIZE},
        {"box", "HxW", "the shape of the boxes, if not the squarest", .text = &box},
        {"count", "C", "how many grids (default 1)", .integer = &request->count, .least = 1,
         .most = INT_MAX},
        {"seed", "S", "the same seed gives the same bytes on every machine",
         .large = &request->seed},
        {"format", NULL, "json holds the answer key too (default grid)",
         .integer = &request->format, .choices = format_names},
        {0},
    };
    options_add(&line, table);
    int status = options_parse_all(&line, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;
    if (request->puzzle && request->invalid)
        return fail(EXIT_USAGE, "--invalid changes full grids, so it cannot go with --puzzle");
    if (shape_from_options(size, box, &request->shape) ||
        (request->puzzle && shape_require_searchable(request->shape, "--puzzle")) ||
        errors_from_options(&errors, request->shape, request->invalid, &request->kinds))
        return EXIT_USAGE;
    return OPTIONS_GO_ON;
}

static void print_json(const struct request *request, long number, const struct sudoku_grid *grid,
                       const struct sudoku_grid *solution, const struct injected_error *errors)
{
    json_t *list = json_array();
    for (int i = 0; i < request->invalid; i++)
        json_array_append_new(list, json_pack("{so si sI ss}", "cell",
                                              json_of_cell(grid->shape, errors[i].cell), "was",
                                              errors[i].was, "now", (json_int_t)errors[i].now,
                                              "kind", error_kind_names[errors[i].kind]));
    json_t *more = json_pack("{so so}", "solution", json_of_grid(solution), "errors", list);
    if (request->puzzle)
        json_object_set_new(more, "difficulty", json_string(difficulty_names[request->difficulty]));
    json_print_line(stdout, json_of_record(number, grid), more);
}

static void tell_key(const struct request *request, const struct injected_error *errors)
{
    int n = request->shape.size;
    tell("seed %" PRIu64, request->seed);
    for (int i = 0; i < request->invalid; i++)
        tell("%s at row %d, column %d: %d became %" PRId64, error_kind_names[errors[i].kind],
             errors[i].cell / n + 1, errors[i].cell % n + 1, errors[i].was, errors[i].now);
}

static bool make_one(const struct request *request, struct sudoku_random *random,
                     struct sudoku_grid *grid, struct sudoku_grid *solution,
                     struct injected_error *errors)
{
    if (request->puzzle)
        return generate_puzzle(request->shape, (enum difficulty)request->difficulty, random,
                               grid->cells, solution->cells) == SUDOKU_OK;
    generate_grid(request->shape, random, solution->cells);
    return sudoku_grid_copy(grid, solution) == SUDOKU_OK &&
           inject_errors(grid, request->invalid, &request->kinds, random, errors) == SUDOKU_OK;
}

int gen_command(int argc, char **argv)
{
    struct request request = {
        .count = 1, .format = FORMAT_GRID, .difficulty = DIFFICULTY_MEDIUM, .seed = fresh_seed()};
    int status = parse(&request, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;

    struct sudoku_grid grid = {0}, solution = {0};
    if (sudoku_grid_blank(&grid, request.shape) || sudoku_grid_blank(&solution, request.shape))
        out_of_memory();
    struct injected_error *errors = must_alloc((size_t)request.invalid, sizeof *errors);
    struct sudoku_random random = {request.seed};
    for (long number = 1; number <= request.count && !ferror(stdout); number++) {
        if (!make_one(&request, &random, &grid, &solution, errors))
            out_of_memory();
        if (request.count == 1)
            tell_key(&request, errors);
        if (request.format == FORMAT_JSON)
            print_json(&request, number, &grid, &solution, errors);
        else
            format_print_grid((enum format)request.format, number, &grid);
    }
    free(errors);
    sudoku_grid_free(&grid);
    sudoku_grid_free(&solution);
    return EXIT_GOOD;
}
