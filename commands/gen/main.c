/* ./gen: makes valid grids, grids with errors, traps and puzzles. The generating itself is done by
 * generator/. */
#include <glib.h>
#include <inttypes.h>

#include "commands/sudoku/format.h"
#include "generator/fill.h"
#include "generator/puzzle.h"
#include "generator/trap.h"
#include "support/options.h"
#include "support/program.h"
#include "workloads/sudoku/shape.h"

struct gen_options {
    struct sudoku_shape shape;
    int count, invalid, format, difficulty, trap_kind;
    uint64_t seed;
    bool puzzle, trap;
    struct error_kinds kinds;
};

/* A grid with its answer key: the valid grid that it was made from, and the errors put into it. */
struct keyed_grid {
    struct sudoku_grid grid, solution;
    struct injected_error *errors; /* has room for an error in every cell */
    int error_count;
};

/* Refuses a --trap that conflicts with another option, or cannot be made at this size. */
static int check_trap(const struct gen_options *options, bool has_errors)
{
    if (options->puzzle || options->invalid || has_errors)
        return fail(EXIT_USAGE, "--trap chooses its own errors, so it cannot go with --invalid, "
                                "--errors or --puzzle");
    const char *obstacle = trap_obstacle(options->shape, (enum trap_kind)options->trap_kind);
    return obstacle ? fail(EXIT_USAGE, "--trap=%s: %s", trap_names[options->trap_kind], obstacle)
                    : 0;
}

static int parse(struct gen_options *options, int argc, char **argv)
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
         .integer = &options->invalid, .most = INT_MAX},
        {"errors", NULL, "kinds of error, which are used in turn (default swap,range,digit)",
         .list = &errors, .choices = error_kind_names},
        {"trap", NULL, "make invalid grids that a plausible wrong checker accepts",
         .integer = &options->trap_kind, .choices = trap_names, .given = &options->trap},
        {"puzzle", NULL, "make puzzles with exactly one solution", .flag = &options->puzzle},
        {"difficulty", NULL, "how hard the puzzles are (default medium); implies --puzzle",
         .integer = &options->difficulty, .choices = difficulty_names, .given = &options->puzzle},
        {"size", "N", "cells in a row: 4 to 225, but at most 64 for puzzles (default 9)",
         .integer = &size, .least = SUDOKU_MIN_SIZE, .most = SUDOKU_MAX_SIZE},
        {"box", "HxW", "height and width of the boxes (default: as square as possible)",
         .text = &box},
        {"count", "C", "number of grids to make (default 1)", .integer = &options->count,
         .least = 1, .most = INT_MAX},
        {"seed", "S", "random seed; a seed gives the same output on every machine",
         .large = &options->seed},
        {"format", NULL, "how to write the grids (default grid); json adds the answer key",
         .integer = &options->format, .choices = format_names},
        {0},
    };
    options_add(&line, table);
    int status = options_parse_all(&line, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    if (options->puzzle && options->invalid)
        return fail(EXIT_USAGE, "--invalid changes full grids, so it cannot go with --puzzle");
    if (shape_from_options(size, box, &options->shape) ||
        (options->trap && check_trap(options, errors.count > 0)) ||
        (options->puzzle && shape_require_searchable(options->shape, "--puzzle")) ||
        errors_from_options(&errors, options->shape, options->invalid, &options->kinds))
        return EXIT_USAGE;
    return OPTIONS_PARSED;
}

static void print_json(const struct gen_options *options, long number,
                       const struct keyed_grid *made)
{
    json_line_begin(number, &made->grid);
    json_line_add_grid("solution", &made->solution);
    print(",\"errors\":[");
    for (int i = 0; i < made->error_count; i++) {
        const struct injected_error *error = &made->errors[i];
        print("%s{\"cell\":%s,\"was\":%d,\"now\":%" PRId64 ",\"kind\":\"%s\"}", json_joint(i),
              json_cell_phrase(options->shape, error->cell).text, error->was, error->now,
              error_kind_names[error->kind]);
    }
    print("]");
    if (options->puzzle)
        json_line_add_text("difficulty", difficulty_names[options->difficulty]);
    if (options->trap)
        json_line_add_text("trap", trap_names[options->trap_kind]);
    print("}\n");
}

/* Prints the seed and the errors on standard error. */
static void tell_key(const struct gen_options *options, const struct keyed_grid *made)
{
    int n = options->shape.size;
    tell("seed %" PRIu64, options->seed);
    for (int i = 0; i < made->error_count; i++) {
        const struct injected_error *error = &made->errors[i];
        tell("%s at row %d, column %d: %d became %" PRId64, error_kind_names[error->kind],
             error->cell / n + 1, error->cell % n + 1, error->was, error->now);
    }
}

/* Makes the next grid and its key. Returns false if memory ran out. */
static bool make_one(const struct gen_options *options, long number, struct sudoku_random *random,
                     struct keyed_grid *made)
{
    if (options->puzzle)
        return generate_puzzle(options->shape, (enum difficulty)options->difficulty, random,
                               made->grid.cells, made->solution.cells) == SUDOKU_OK;
    if (options->trap) {
        struct trap trap = {.kind = (enum trap_kind)options->trap_kind,
                            .turn = options->seed + (uint64_t)number};
        generate_trap(trap, random, &made->grid, made->solution.cells);
        made->error_count = trap_errors(trap.kind, &made->grid, made->solution.cells, made->errors);
        return true;
    }
    generate_grid(options->shape, random, made->solution.cells);
    made->error_count = options->invalid;
    return sudoku_grid_copy(&made->grid, &made->solution) == SUDOKU_OK &&
           inject_errors(&made->grid, options->invalid, &options->kinds, random, made->errors) ==
               SUDOKU_OK;
}

static int gen_command(int argc, char **argv)
{
    struct gen_options options = {
        .count = 1, .format = FORMAT_GRID, .difficulty = DIFFICULTY_MEDIUM, .seed = fresh_seed()};
    int status = parse(&options, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;

    g_autofree struct injected_error *errors =
        g_new(struct injected_error, (size_t)sudoku_cell_count(options.shape));
    struct keyed_grid made = {.errors = errors};
    if (sudoku_grid_blank(&made.grid, options.shape) ||
        sudoku_grid_blank(&made.solution, options.shape))
        out_of_memory();
    struct sudoku_random random = {.state = options.seed};
    for (long number = 1; number <= options.count && !ferror(stdout); number++) {
        if (!make_one(&options, number, &random, &made))
            out_of_memory();
        if (options.count == 1)
            tell_key(&options, &made);
        if (options.format == FORMAT_JSON)
            print_json(&options, number, &made);
        else
            format_print_grid(options.format, number, &made.grid);
    }
    sudoku_grid_free(&made.grid);
    sudoku_grid_free(&made.solution);
    return EXIT_GOOD;
}

int main(int argc, char **argv)
{
    program_start();
    return program_end(gen_command(argc, argv));
}
