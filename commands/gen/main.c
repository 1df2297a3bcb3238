#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "commands/output/format.h"
#include "commands/output/json.h"
#include "generator/fill.h"
#include "generator/puzzle.h"
#include "generator/trap.h"
#include "harness/base/options.h"
#include "harness/base/program.h"
#include "workloads/sudoku/shape.h"

struct request {
    struct sudoku_shape shape;
    int count, invalid, format, difficulty, trap_kind;
    uint64_t seed;
    bool puzzle, trap;
    struct error_kinds kinds;
};

/* A grid and its answer key. */
struct keyed_grid {
    struct sudoku_grid grid, solution;
    struct injected_error *errors; /* with room for every cell */
    int error_count;
};

static int check_trap(const struct request *request, bool has_errors)
{
    if (request->puzzle || request->invalid || has_errors)
        return fail(EXIT_USAGE, "--trap chooses its own errors, so it cannot go with --invalid, "
                                "--errors or --puzzle");
    const char *obstacle = trap_obstacle(request->shape, (enum trap_kind)request->trap_kind);
    return obstacle ? fail(EXIT_USAGE, "--trap=%s: %s", trap_names[request->trap_kind], obstacle)
                    : 0;
}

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
                    "  % --trap=sums --format=c      invalid, though every sum is 45\n"
                    "  % --size 16 --count 100 --format=line\n"
                    "  % --puzzle --difficulty=hard --seed 7\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"invalid", "K", "change exactly K cells, and leave the grid invalid",
         .integer = &request->invalid, .most = INT_MAX},
        {"errors", NULL, "a list of kinds, taken in turn (default swap,range,digit)",
         .list = &errors, .choices = error_kind_names},
        {"trap", NULL, "make invalid grids that a plausible wrong checker accepts",
         .integer = &request->trap_kind, .choices = trap_names, .given = &request->trap},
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
        (request->trap && check_trap(request, errors.count > 0)) ||
        (request->puzzle && shape_require_searchable(request->shape, "--puzzle")) ||
        errors_from_options(&errors, request->shape, request->invalid, &request->kinds))
        return EXIT_USAGE;
    return OPTIONS_GO_ON;
}

static void print_json(const struct request *request, long number, const struct keyed_grid *made)
{
    json_t *list = json_array();
    for (int i = 0; i < made->error_count; i++) {
        const struct injected_error *error = &made->errors[i];
        json_array_append_new(list, json_pack("{so si sI ss}", "cell",
                                              json_of_cell(request->shape, error->cell), "was",
                                              error->was, "now", (json_int_t)error->now, "kind",
                                              error_kind_names[error->kind]));
    }
    json_t *more = json_pack("{so so}", "solution", json_of_grid(&made->solution), "errors", list);
    if (request->puzzle)
        json_object_set_new(more, "difficulty", json_string(difficulty_names[request->difficulty]));
    if (request->trap)
        json_object_set_new(more, "trap", json_string(trap_names[request->trap_kind]));
    json_print_line(stdout, json_of_record(number, &made->grid), more);
}

static void tell_key(const struct request *request, const struct keyed_grid *made)
{
    int n = request->shape.size;
    tell("seed %" PRIu64, request->seed);
    for (int i = 0; i < made->error_count; i++) {
        const struct injected_error *error = &made->errors[i];
        tell("%s at row %d, column %d: %d became %" PRId64, error_kind_names[error->kind],
             error->cell / n + 1, error->cell % n + 1, error->was, error->now);
    }
}

/* False if memory ran out. */
static bool make_one(const struct request *request, long number, struct sudoku_random *random,
                     struct keyed_grid *made)
{
    if (request->puzzle)
        return generate_puzzle(request->shape, (enum difficulty)request->difficulty, random,
                               made->grid.cells, made->solution.cells) == SUDOKU_OK;
    if (request->trap) {
        struct trap trap = {.kind = (enum trap_kind)request->trap_kind,
                            .turn = request->seed + (uint64_t)number};
        generate_trap(trap, random, &made->grid, made->solution.cells);
        made->error_count = trap_errors(trap.kind, &made->grid, made->solution.cells, made->errors);
        return true;
    }
    generate_grid(request->shape, random, made->solution.cells);
    made->error_count = request->invalid;
    return sudoku_grid_copy(&made->grid, &made->solution) == SUDOKU_OK &&
           inject_errors(&made->grid, request->invalid, &request->kinds, random, made->errors) ==
               SUDOKU_OK;
}

/* ./gen. Returns the exit status. */
static int gen_command(int argc, char **argv)
{
    struct request request = {
        .count = 1, .format = FORMAT_GRID, .difficulty = DIFFICULTY_MEDIUM, .seed = fresh_seed()};
    int status = parse(&request, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;

    struct keyed_grid made = {
        .errors = must_alloc((size_t)sudoku_cell_count(request.shape), sizeof *made.errors)};
    if (sudoku_grid_blank(&made.grid, request.shape) ||
        sudoku_grid_blank(&made.solution, request.shape))
        out_of_memory();
    struct sudoku_random random = {request.seed};
    for (long number = 1; number <= request.count && !ferror(stdout); number++) {
        if (!make_one(&request, number, &random, &made))
            out_of_memory();
        if (request.count == 1)
            tell_key(&request, &made);
        if (request.format == FORMAT_JSON)
            print_json(&request, number, &made);
        else
            format_print_grid((enum format)request.format, number, &made.grid);
    }
    free(made.errors);
    sudoku_grid_free(&made.grid);
    sudoku_grid_free(&made.solution);
    return EXIT_GOOD;
}

int main(int argc, char **argv)
{
    program_start();
    return program_end(gen_command(argc, argv));
}
