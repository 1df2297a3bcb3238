#include "commands/sudoku/session.h"

#include <glib.h>
#include <string.h>

#include "commands/sudoku/interrupt.h"
#include "harness/results/trace_file.h"
#include "harness/runtime/guard.h"
#include "strategies/registry.h"
#include "support/clock.h"
#include "support/program.h"
#include "support/text.h"
#include "workloads/sudoku/shape.h"

int session_parse(struct session *session, struct command_line *line, const struct option *own,
                  int argc, char **argv)
{
    const struct option worker_options[] = {
        {"strategy", "NAME", "a strategy that `./bench list` names, or a plug-in: ./FILE.so",
         .text = &session->strategy},
        {"threads", "T", "number of threads, if the strategy takes one (default: all CPUs)",
         .integer = &session->options.threads, .least = 1, .most = MAX_THREADS},
        {"pin", NULL, "how to pin the workers to CPUs (default spread)", .integer = &session->pin,
         .choices = pin_policy_names},
        {"trace", "FILE", "write a timeline of what each worker did, which Perfetto opens",
         .text = &session->trace_path},
        {0},
    };
    const struct option common[] = {
        {"format", NULL, "what to write for each grid", .integer = &session->format,
         .choices = format_names},
        {.help = "Reading (needed only where a file is unclear):"},
        {"size", "N", "the size of the grids", .integer = &session->input.options.size,
         .least = SUDOKU_MIN_SIZE, .most = SUDOKU_MAX_SIZE},
        {0},
    };
    options_add(line, own);
    if (session->has_workers)
        options_add(line, worker_options);
    options_add(line, common);
    input_add_options(&session->input, line);
    int status = options_parse(line, &argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    status = input_start(&session->input, (const char *const *)argv, argc);
    return status ? status : OPTIONS_PARSED;
}

/* Loads the strategy, and prepares for --trace. Returns 0 or an exit status. */
static int load_strategy(struct session *session)
{
    char why[512];
    session->options.observed = format_is_report(session->format);
    const char *fallback =
        session->options.observed ? session->report_strategy : session->plain_strategy;
    const char *name = session->strategy ? session->strategy : fallback;
    if (!strategy_load(&session->chosen, name, why, sizeof why))
        return fail(EXIT_USAGE, "%s", why);
    session->options.strategy = &session->chosen;
    escape_text(session->label, sizeof session->label,
                strategy_find(name) ? session->chosen.name : name);
    if (!session->trace_path)
        return 0;
    int status = trace_probe(session->trace_path);
    if (!status && !(session->options.trace = trace_new()))
        out_of_memory();
    return status;
}

static void close_team(struct session *session)
{
    g_clear_pointer(&session->check, check_free);
    g_clear_pointer(&session->batch, work_free);
    g_clear_pointer(&session->repair, repair_free);
    g_clear_pointer(&session->solve, solve_free);
    team_close(&session->team);
}

int session_open_team(struct session *session, int tasks)
{
    struct sudoku_shape shape = session->chunk.first.shape;
    if (sudoku_shape_equal(session->team_shape, shape))
        return 0;
    output_flush();
    close_team(session);
    session->team_shape = shape;
    session->options.placement = placement_for((enum pin_policy)session->pin);
    return guarded_team_open(&session->team, &session->options, grid_tasks(shape, tasks));
}

/* Ends the work with `status`, whose cause has been printed. */
static void stop(struct session *session, int status)
{
    session->status = worse_status(session->status, status);
    session->failed = true;
}

/* Has the subcommand answer the grids of the chunk, if there are any, and empties it. */
static void answer_chunk(struct session *session)
{
    bool may_grow = session->chunk_limit && session->chunk.count == session->chunk_limit;
    int64_t start = may_grow ? now_ns() : 0;
    int error = session->chunk.count ? session->answer(session) : 0;
    if (may_grow && now_ns() - start < QUICK_CHUNK_NS)
        session->chunk_limit *= 2;
    if (error)
        stop(session, fail(EXIT_UNFINISHED, "%s: %s", session->label, team_error_text(error)));
    session->chunk.first_number += session->chunk.count;
    session->chunk.count = 0;
}

/* Brings the output up to date with the input. Returns false if the work cannot go on. */
static bool answer_and_flush(void *context)
{
    struct session *session = context;
    answer_chunk(session);
    output_flush();
    return !session->failed && !ferror(stdout);
}

/* Answers the grids that are in the chunk, and prepares it for grids of another shape. Returns
 * false if the work cannot go on. */
static bool change_shape(struct session *session, struct sudoku_shape shape)
{
    answer_chunk(session);
    session->chunk.first.shape = shape;
    session->chunk.capacity = MAX(1, session->chunk_cells / sudoku_cell_count(shape));
    if (!session->failed && session->search && shape.size > SUDOKU_MAX_SEARCH_SIZE) {
        g_autofree char *where =
            g_strdup_printf("%s:%ld: %s", session->input.name,
                            sudoku_reader_line(session->input.reader), session->search);
        stop(session, shape_require_searchable(shape, where));
    }
    return !session->failed;
}

/* Adds the grid that was just read to the chunk. If only verdicts are wanted, it also adds as many
 * more in the same layout as are ready and fit. */
static void add_grid(struct session *session, const struct sudoku_grid *grid)
{
    struct chunk *chunk = &session->chunk;
    size_t cells = (size_t)sudoku_cell_count(grid->shape);
    struct sudoku_grid copy = chunk_grid(chunk, chunk->count++);
    memcpy(copy.cells, grid->cells, cells);
    if (session->verdicts_only)
        chunk->count += (int)sudoku_read_alike(session->input.reader, copy.cells + cells,
                                               (size_t)(chunk->capacity - chunk->count));
    else if (memchr(grid->cells, SUDOKU_OUT_OF_RANGE, cells))
        memcpy(copy.typed, grid->typed, cells * sizeof *copy.typed);
}

static void answer_all(struct session *session)
{
    size_t room = (size_t)MAX(session->chunk_cells, SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE);
    g_autofree uint8_t *cells = g_new(uint8_t, room);
    g_autofree int64_t *typed = g_new0(int64_t, room);
    struct chunk *chunk = &session->chunk;
    *chunk = (struct chunk){.first = {.cells = cells, .typed = typed}, .first_number = 1};
    session->input.before_wait = answer_and_flush;
    session->input.context = session;

    struct sudoku_grid grid = {0};
    while (!session->failed && !ferror_unlocked(stdout) && input_next(&session->input, &grid)) {
        if (!sudoku_shape_equal(grid.shape, chunk->first.shape) &&
            !change_shape(session, grid.shape))
            break;
        add_grid(session, &grid);
        if (chunk->count == chunk->capacity || chunk->count == session->chunk_limit)
            answer_chunk(session);
    }
    answer_and_flush(session);
    sudoku_grid_free(&grid);
}

int session_run(struct session *session)
{
    interrupt_catch();
    int status = session->has_workers ? load_strategy(session) : 0;
    if (status)
        return status;
    answer_all(session);
    if (session->team.strategy && *session->team.setup.unpinned)
        tell("pinning did not take, so the workers ran unpinned");
    close_team(session);
    status = worse_status(session->status, input_end(&session->input));
    bool read_a_grid = session->chunk.capacity > 0;
    if (session->options.trace && read_a_grid)
        status = worse_status(status, trace_write(session->options.trace, session->trace_path));
    trace_free(session->options.trace);
    return status;
}
