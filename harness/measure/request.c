#include "harness/measure/request.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/measure/strategy_list.h"
#include "harness/results/context.h"
#include "workloads/sudoku/measured.h"
#include "workloads/sudoku/repair.h"
#include "workloads/sudoku/shape.h"
#include "workloads/sudoku/solve.h"
#include "workloads/sudoku/tasks.h"

enum { DEFAULT_RUNS = 1000, MOST_RUNS = 100000000, DEFAULT_BUDGET_SECONDS = 60, MOST_CASES = 4096 };

struct request default_request(void)
{
    return (struct request){.strategies = "all", .runs = DEFAULT_RUNS};
}

void request_add_common_options(struct request *request, struct command_line *line)
{
    const struct option table[] = {
        {"strategy", "LIST", "names from `list`, paths of plug-ins, or all (the default)",
         .text = &request->strategies},
        {"n", "RUNS", "timed runs of each case (default 1000)", .integer = &request->runs,
         .least = 1, .most = MOST_RUNS, .given = &request->runs_given},
        {"input", "FILE", "use these grids in turn, not generated ones",
         .text = &request->input_path},
        {0},
    };
    options_add(line, table);
}

void request_add_other_options(struct request *request, struct command_line *line)
{
    struct option table[AXIS_COUNT + 2] = {
        {.help = "Axes (each takes a comma list; every combination is a case):"}};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const struct axis_info *info = &axes[axis];
        table[axis + 1] = (struct option){info->option,
                                          info->value,
                                          info->help,
                                          .list = &request->axes[axis],
                                          .least = info->least,
                                          .most = info->most,
                                          .choices = info->choices};
    }
    options_add(line, table);
    const struct option others[] = {
        {.help = "Limits and inputs:"},
        {"timeout", "SECONDS", "for one run or puzzle (default 10, 60 for solve; 0 for none)",
         .real = &request->timeout, .most = MAX_SECONDS, .given = &request->timeout_given},
        {"budget", "SECONDS", "end a case early, and mark it (default 60; none with --n)",
         .real = &request->budget, .most = MAX_SECONDS, .given = &request->budget_given},
        {"slice", "SECONDS", "time each trial for this long, with --n runs at most",
         .real = &request->slice, .most = MAX_SECONDS},
        {"errors", NULL, "the kinds of invalid entry (default swap,range,digit)",
         .list = &request->errors, .choices = error_kind_names},
        {0},
    };
    options_add(line, others);
    input_add_options(&request->input, line);
}

/* The state of one request's expansion into cases. */
struct expansion {
    struct request *request;
    struct experiment *experiment;
    int first_record;
    struct strategy_list strategies;
    int value[AXIS_COUNT];          /* the combination at hand; DEPENDS for a default */
    struct source *files[MAX_LIST]; /* those of --input, one for each size */
};

static bool applies(const struct expansion *expansion, const struct listed_strategy *listed,
                    const struct bench_case *asked, enum axis axis)
{
    int workload = asked->axis[AXIS_WORKLOAD];
    bool generated = !expansion->request->input_path, check = workload == WORKLOAD_CHECK;
    bool one_grid = expansion->value[AXIS_BATCH] <= 1;
    switch (axis) {
    case AXIS_SIZE:
        return workload != WORKLOAD_EMPTY || expansion->value[AXIS_TASKS] == DEPENDS;
    case AXIS_INVALID:
        return generated && (check || workload == WORKLOAD_REPAIR);
    case AXIS_CANCEL:
        return (check && one_grid) || workload == WORKLOAD_REPAIR;
    case AXIS_PERMITS:
        return workload == WORKLOAD_REPAIR;
    case AXIS_SOLVER:
        return workload == WORKLOAD_SOLVE;
    case AXIS_DIFFICULTY:
        return generated && workload == WORKLOAD_SOLVE;
    case AXIS_BATCH:
        return check || workload == WORKLOAD_SOLVE;
    case AXIS_KERNEL:
        return check && !one_grid;
    case AXIS_TASKS:
        return workload == WORKLOAD_EMPTY;
    case AXIS_GRAIN:
        return workload != WORKLOAD_SOLVE;
    case AXIS_SCHEDULE:
        return listed->flags & STRATEGY_SCHEDULES;
    case AXIS_WAIT:
        return listed->flags & STRATEGY_WAITS;
    default:
        return true;
    }
}

/* Checks the case against its shape, names its input, and finds where that will come from. */
static int choose_source(struct expansion *expansion, struct bench_case *asked,
                         struct source **source)
{
    const struct request *request = expansion->request;
    int workload = asked->axis[AXIS_WORKLOAD], size = asked->axis[AXIS_SIZE];
    struct source wanted = {0};
    *source = NULL;
    for (int i = 0; request->input_path && expansion->files[i]; i++)
        if (expansion->files[i]->inputs.shape.size == size && workload != WORKLOAD_EMPTY)
            *source = expansion->files[i];
    if (*source)
        wanted.inputs.shape = (*source)->inputs.shape;
    else if (shape_from_options(size < 0 ? 0 : size, request->input.box, &wanted.inputs.shape))
        return EXIT_USAGE;
    struct sudoku_shape shape = wanted.inputs.shape, usual;
    if ((workload == WORKLOAD_REPAIR || workload == WORKLOAD_SOLVE) &&
        shape_require_searchable(shape, axes[AXIS_WORKLOAD].choices[workload]))
        return EXIT_USAGE;
    if (workload == WORKLOAD_SOLVE &&
        solver_require_built((enum sudoku_solver)asked->axis[AXIS_SOLVER]))
        return EXIT_USAGE;
    if (asked->axis[AXIS_INVALID] > 0 &&
        errors_from_options(&request->errors, shape, asked->axis[AXIS_INVALID], &wanted.kinds))
        return EXIT_USAGE;

    size_t used = (size_t)snprintf(asked->input, sizeof asked->input, "%s",
                                   *source ? (*source)->asked.input : "");
    for (int i = 0; i < wanted.kinds.count; i++)
        used += (size_t)snprintf(asked->input + used, sizeof asked->input - used, "%s%s",
                                 i ? "+" : "", error_kind_names[wanted.kinds.kind[i]]);
    if (sudoku_shape_for_size(shape.size, &usual) && !sudoku_shape_equal(shape, usual))
        snprintf(asked->input + used, sizeof asked->input - used, "%sbox=%dx%d", used ? " " : "",
                 shape.box_height, shape.box_width);
    wanted.asked = *asked;
    if (!*source)
        *source = experiment_source(expansion->experiment, &wanted);
    return 0;
}

static struct effort effort_for(const struct request *request, const struct bench_case *asked)
{
    bool solves = asked->axis[AXIS_WORKLOAD] == WORKLOAD_SOLVE;
    struct effort effort = {request->runs, request->timeout, request->budget, request->slice};
    if (!request->timeout_given)
        effort.timeout = solves ? DEFAULT_SOLVE_SECONDS : DEFAULT_REPAIR_SECONDS;
    if (!request->budget_given && !request->runs_given)
        effort.budget = DEFAULT_BUDGET_SECONDS;
    return effort;
}

static int add_case(struct expansion *expansion, int slot)
{
    const struct listed_strategy *listed = &expansion->strategies.of[slot];
    struct bench_case asked = {0};
    memcpy(asked.strategy, listed->name, sizeof asked.strategy);
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        int value = expansion->value[axis];
        asked.axis[axis] = !applies(expansion, listed, &asked, axis) ? NOT_APPLICABLE
                           : value == DEPENDS                        ? axis_default(&asked, axis)
                                                                     : value;
    }
    struct source *source;
    if (choose_source(expansion, &asked, &source) != 0)
        return EXIT_USAGE;
    struct sudoku_shape shape = source->inputs.shape;
    int tasks = case_tasks(&asked, shape), threads = expansion->value[AXIS_THREADS];
    int usual = team_size(listed->cut, listed->flags, 0, grid_tasks(shape, tasks));
    asked.axis[AXIS_THREADS] = threads == DEPENDS ? usual
                                                  : team_size(listed->cut, listed->flags, threads,
                                                              grid_tasks(shape, tasks));
    asked.default_threads = asked.axis[AXIS_THREADS] == usual;

    const struct results *results = &expansion->experiment->results;
    for (int i = 0; i < results->count; i++)
        if (case_equal(&results->records[i].asked, &asked) &&
            (i < expansion->first_record || results->records[i].slot == slot))
            return 0;
    if (results->count == MOST_CASES)
        return fail(EXIT_USAGE, "the lists make more than %d cases", MOST_CASES);
    experiment_add(expansion->experiment, &asked, slot, effort_for(expansion->request, &asked),
                   source);
    return 0;
}

/* Whether some strategy could heed this axis, in the combination so far. */
static bool matters(const struct expansion *expansion, enum axis axis)
{
    const struct bench_case asked = {.axis = {expansion->value[AXIS_WORKLOAD]}};
    return axis <= AXIS_CANCEL ||
           applies(expansion, &(struct listed_strategy){.flags = ~0U}, &asked, axis);
}

static int expand(struct expansion *expansion, enum axis axis)
{
    int status = 0;
    if (axis == AXIS_COUNT) {
        for (int slot = 0; slot < expansion->strategies.count && !status; slot++)
            status = add_case(expansion, slot);
        return status;
    }
    const struct int_list *list = &expansion->request->axes[axis];
    int count = list->count && matters(expansion, axis) ? list->count : 1;
    for (int i = 0; i < count && !status; i++) {
        expansion->value[axis] = list->count ? list->values[i] : DEPENDS;
        if (axis == AXIS_WORKLOAD && !list->count)
            expansion->value[axis] = WORKLOAD_CHECK;
        status = expand(expansion, axis + 1);
    }
    return status;
}

/* Names a file's grids by its last component and a hash of their values. */
static void name_source(struct source *source, const char *path)
{
    const struct inputs *inputs = &source->inputs;
    uint64_t hash = hash_bytes(HASH_START, inputs->cells,
                               inputs->count * (size_t)sudoku_cell_count(inputs->shape));
    hash = hash_bytes(hash, inputs->outliers, inputs->outlier_count * sizeof *inputs->outliers);
    char name[256];
    escape_text(name, sizeof name, strcmp(path, "-") == 0 ? "stdin" : basename(path));
    snprintf(source->asked.input, sizeof source->asked.input, "%s#%08" PRIx32, name,
             (uint32_t)(hash ^ hash >> 32));
}

/* The sizes in the file become the list of sizes. */
static int read_file(struct expansion *expansion)
{
    struct request *request = expansion->request;
    struct int_list *sizes = &request->axes[AXIS_SIZE], *workloads = &request->axes[AXIS_WORKLOAD];
    for (int i = 0; i < workloads->count; i++)
        request->input.options.minus_one_is_blank |= workloads->values[i] == WORKLOAD_SOLVE;
    if (request->axes[AXIS_INVALID].count || request->axes[AXIS_DIFFICULTY].count)
        tell(
            "the grids of --input are used as they are, so --invalid and --difficulty are ignored");
    if (sizes->count > 1)
        return fail(EXIT_USAGE, "with --input, --size takes the one size of the file's grids");
    request->input.options.size = sizes->count ? sizes->values[0] : 0;
    int status = input_start(&request->input, &request->input_path, 1);
    struct sudoku_grid grid = {0};
    for (sizes->count = 0; !status && input_next(&request->input, &grid);) {
        int i = 0;
        while (i < sizes->count && sizes->values[i] != grid.shape.size)
            i++;
        if (i == sizes->count && i + 1 < MAX_LIST) {
            sizes->values[sizes->count++] = grid.shape.size;
            expansion->files[i] = experiment_source(
                expansion->experiment, &(struct source){.inputs = {grid.shape}, .from_file = true});
        }
        if (i == sizes->count || !sudoku_shape_equal(expansion->files[i]->inputs.shape, grid.shape))
            status = fail(EXIT_USAGE, "%s mixes too many shapes of grid", request->input_path);
        else
            inputs_append(&expansion->files[i]->inputs, &grid);
    }
    sudoku_grid_free(&grid);
    for (int i = 0; i < sizes->count; i++)
        name_source(expansion->files[i], request->input_path);
    return worse_status(status, input_end(&request->input));
}

int request_add_cases(struct request *request, struct experiment *experiment)
{
    struct expansion *expansion = must_alloc(1, sizeof *expansion);
    expansion->request = request;
    expansion->experiment = experiment;
    expansion->first_record = experiment->results.count;
    int status = strategy_list_parse(&expansion->strategies, request->strategies);
    struct int_list *sizes = &request->axes[AXIS_SIZE];
    if (!status && request->input_path) {
        status = read_file(expansion);
    } else if (!status && request->input.box && !sizes->count) {
        struct sudoku_shape shape = {0};
        status = shape_from_options(0, request->input.box, &shape);
        *sizes = (struct int_list){1, {shape.size}};
    }
    if (!status)
        status = expand(expansion, AXIS_WORKLOAD);
    free(expansion);
    return status;
}

int request_add_line(struct experiment *experiment, const char *strategies, const char *format, ...)
{
    char text[512], *argv[2 * MAX_OPTIONS] = {NULL};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int argc = 1;
    for (char *rest = text; rest && argc < 2 * MAX_OPTIONS;)
        argv[argc++] = strsep(&rest, " ");

    struct request request = default_request();
    request.strategies = strategies;
    struct command_line line = {0};
    request_add_common_options(&request, &line);
    request_add_other_options(&request, &line);
    int status = options_parse(&line, &argc, argv);
    return status == OPTIONS_GO_ON ? request_add_cases(&request, experiment) : status;
}
