#include "commands/sudoku/check_lines.h"

#include <stdlib.h>
#include <string.h>

#include "commands/sudoku/records.h"
#include "harness/base/program.h"
#include "workloads/sudoku/batch.h"

/* A chunk fits the second-level cache, between reading it and checking it. */
enum { CHUNK_BYTES = 256 << 10 };

struct verdicts {
    struct session *session;
    const struct check_options *options;
    struct batch *batch;     /* shares out whole grids */
    struct check *check;     /* shares out the units of one grid; made when it is first needed */
    struct sudoku_grid grid; /* the one that `check` works on */
    bool told;               /* that the strategy's threads do not have their usual tasks */
    int status;

    struct sudoku_shape shape; /* this and the rest describe the chunk */
    int count, room;
    uint8_t cells[CHUNK_BYTES];
};

static void print_verdicts(struct verdicts *verdicts, const uint8_t *valid, int count)
{
    static const char words[2][8] = {{'i', 'n', 'v', 'a', 'l', 'i', 'd', '\n'}, "valid\n"};
    char text[1024 * sizeof *words];
    records_begin();
    for (int i = 0; i < count;) {
        size_t used = 0;
        for (; i < count && used + sizeof *words <= sizeof text; i++) {
            memcpy(text + used, words[valid[i]], sizeof *words);
            used += valid[i] ? sizeof "valid" : sizeof "invalid";
        }
        fwrite(text, 1, used, stdout);
    }
    records_flush();
    if (memchr(valid, 0, (size_t)count))
        verdicts->status = EXIT_BAD_ANSWER;
}

static void free_work(struct verdicts *verdicts)
{
    batch_free(verdicts->batch);
    check_free(verdicts->check);
    verdicts->batch = NULL;
    verdicts->check = NULL;
}

static int check_by_units(struct verdicts *verdicts)
{
    struct sudoku_shape shape = verdicts->shape;
    if (!verdicts->check)
        verdicts->check = check_new(&verdicts->session->team, shape, verdicts->options);
    if (!verdicts->check || sudoku_grid_blank(&verdicts->grid, shape))
        out_of_memory();
    const uint8_t *value = verdicts->cells;
    for (int i = 0; i < verdicts->count; i++) {
        for (int cell = 0; cell < sudoku_cell_count(shape); cell++)
            sudoku_grid_set(&verdicts->grid, cell, *value++);
        int error = check_run(verdicts->check, &verdicts->grid);
        if (error)
            return error;
        print_verdicts(verdicts, &(uint8_t){verdicts->check->valid}, 1);
    }
    return 0;
}

static int check_by_grids(struct verdicts *verdicts)
{
    struct session *session = verdicts->session;
    const struct batch_options options = {.kernel = SUDOKU_KERNEL_VECTOR,
                                          .partial = verdicts->options->partial};
    if (!verdicts->batch &&
        !(verdicts->batch = batch_new(&session->team, verdicts->shape, verdicts->room, &options)))
        out_of_memory();
    if (session->chosen.cut != CUT_SHARED && !verdicts->told)
        tell("with this many grids, the threads of %s share whole grids; --format=json gives each "
             "grid its own threads",
             session->label);
    verdicts->told = true;
    int error = batch_run(verdicts->batch, verdicts->cells, verdicts->count);
    if (!error)
        print_verdicts(verdicts, verdicts->batch->valid, verdicts->count);
    return error;
}

static void check_chunk(struct verdicts *verdicts)
{
    struct session *session = verdicts->session;
    if (!session_has_team_for(session, verdicts->shape)) {
        int units = 3 * verdicts->shape.size;
        free_work(verdicts);
        if (session_open_team(session, verdicts->shape,
                              verdicts->room > units ? verdicts->room : units) != 0) {
            verdicts->status = EXIT_UNFINISHED;
            return;
        }
    }
    /* A named strategy runs as it does for the other formats, unless the grids go round its
     * workers. */
    bool by_units = session->strategy && verdicts->count < session->team.setup.workers;
    int error = by_units ? check_by_units(verdicts) : check_by_grids(verdicts);
    if (error)
        verdicts->status = session_fail(session, error);
}

/* Checks, reports and empties the chunk. */
static bool answer_chunk(void *context)
{
    struct verdicts *verdicts = context;
    if (verdicts->count)
        check_chunk(verdicts);
    verdicts->count = 0;
    return verdicts->status <= EXIT_BAD_ANSWER;
}

/* Adds the grid that the session holds, and as many as follow it in the same layout. */
static void add_grids(struct verdicts *verdicts)
{
    struct session *session = verdicts->session;
    size_t cells = (size_t)sudoku_cell_count(session->grid.shape);
    verdicts->shape = session->grid.shape;
    verdicts->room = (int)(CHUNK_BYTES / cells);
    uint8_t *next = verdicts->cells + (size_t)verdicts->count++ * cells;
    memcpy(next, session->grid.cells, cells);
    verdicts->count += (int)input_next_alike(&session->input, next + cells,
                                             (size_t)(verdicts->room - verdicts->count));
}

int verdicts_stream(struct session *session, const struct check_options *options)
{
    struct verdicts *verdicts = must_alloc(1, sizeof *verdicts);
    verdicts->session = session;
    verdicts->options = options;
    session->answer_held = answer_chunk;
    session->context = verdicts;
    while (verdicts->status <= EXIT_BAD_ANSWER && session_next(session)) {
        if (!sudoku_shape_equal(session->grid.shape, verdicts->shape) && !answer_chunk(verdicts))
            break;
        add_grids(verdicts);
        if (verdicts->count == verdicts->room)
            answer_chunk(verdicts);
    }
    answer_chunk(verdicts);
    int status = verdicts->status;
    free_work(verdicts);
    sudoku_grid_free(&verdicts->grid);
    free(verdicts);
    return status;
}
