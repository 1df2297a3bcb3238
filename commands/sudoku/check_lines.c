#include "commands/sudoku/check_lines.h"

#include <stdlib.h>
#include <string.h>

#include "commands/sudoku/interrupt.h"
#include "support/program.h"
#include "workloads/sudoku/batch.h"

/* A chunk is small enough to stay in the second-level cache between being read and being checked.
 */
enum { CHUNK_BYTES = 256 << 10 };

struct grid_stream {
    struct session *session;
    const struct check_options *options;
    struct batch *batch;     /* divides whole grids among the workers */
    struct check *check;     /* divides the units of one grid among them; made on first use */
    struct sudoku_grid grid; /* the grid that `check` works on */
    bool warned;             /* whether the user has been told that the threads take whole grids */
    int status;

    struct sudoku_shape shape; /* this field and those below describe the chunk */
    int count, capacity;
    uint8_t cells[CHUNK_BYTES];
};

/* Prints a line for each grid. For speed, the lines are gathered in a buffer, and both words are
 * padded to 8 bytes so that each takes one copy of a fixed size. */
static void print_verdicts(struct grid_stream *stream, const uint8_t *valid, int count)
{
    static const char words[2][8] = {{'i', 'n', 'v', 'a', 'l', 'i', 'd', '\n'}, "valid\n"};
    char text[1024 * sizeof *words];
    output_begin();
    for (int i = 0; i < count;) {
        size_t used = 0;
        for (; i < count && used + sizeof *words <= sizeof text; i++) {
            memcpy(text + used, words[valid[i]], sizeof *words);
            used += valid[i] ? sizeof "valid" : sizeof "invalid";
        }
        fwrite(text, 1, used, stdout);
    }
    output_flush();
    if (memchr(valid, 0, (size_t)count))
        stream->status = EXIT_BAD_ANSWER;
}

static void free_work(struct grid_stream *stream)
{
    batch_free(stream->batch);
    check_free(stream->check);
    stream->batch = NULL;
    stream->check = NULL;
}

static int check_by_units(struct grid_stream *stream)
{
    struct sudoku_shape shape = stream->shape;
    if (!stream->check)
        stream->check = check_new(&stream->session->team, shape, stream->options);
    if (!stream->check || sudoku_grid_blank(&stream->grid, shape))
        out_of_memory();
    const uint8_t *value = stream->cells;
    for (int i = 0; i < stream->count; i++) {
        for (int cell = 0; cell < sudoku_cell_count(shape); cell++)
            sudoku_grid_set(&stream->grid, cell, *value++);
        int error = check_run(stream->check, &stream->grid);
        if (error)
            return error;
        print_verdicts(stream, &(uint8_t){stream->check->valid}, 1);
    }
    return 0;
}

static int check_by_grids(struct grid_stream *stream)
{
    struct session *session = stream->session;
    const struct batch_options options = {.kernel = SUDOKU_KERNEL_VECTOR,
                                          .partial = stream->options->partial};
    if (!stream->batch &&
        !(stream->batch = batch_new(&session->team, stream->shape, stream->capacity, &options)))
        out_of_memory();
    if (session->chosen.cut != CUT_SHARED && !stream->warned)
        tell("with this many grids, the threads of %s share whole grids; --format=json gives each "
             "grid its own threads",
             session->label);
    stream->warned = true;
    int error = batch_run(stream->batch, stream->cells, stream->count);
    if (!error)
        print_verdicts(stream, stream->batch->valid, stream->count);
    return error;
}

static void check_chunk(struct grid_stream *stream)
{
    struct session *session = stream->session;
    if (!session_has_team_for(session, stream->shape)) {
        int units = 3 * stream->shape.size;
        free_work(stream);
        if (session_open_team(session, stream->shape,
                              stream->capacity > units ? stream->capacity : units) != 0) {
            stream->status = EXIT_UNFINISHED;
            return;
        }
    }
    /* A strategy that the user named divides each grid among its workers, as it does for the other
     * formats, unless there are enough grids to give every worker one. */
    bool by_units = session->strategy && stream->count < session->team.setup.workers;
    int error = by_units ? check_by_units(stream) : check_by_grids(stream);
    if (error)
        stream->status = session_fail(session, error);
}

/* Checks, reports and empties the chunk. Returns false after a failure. */
static bool answer_chunk(void *context)
{
    struct grid_stream *stream = context;
    if (stream->count)
        check_chunk(stream);
    stream->count = 0;
    return stream->status <= EXIT_BAD_ANSWER;
}

/* Adds the grid that was read last to the chunk, and then as many more in the same layout as are
 * ready and fit. */
static void add_grids(struct grid_stream *stream)
{
    struct session *session = stream->session;
    size_t cells = (size_t)sudoku_cell_count(session->grid.shape);
    stream->shape = session->grid.shape;
    stream->capacity = (int)(CHUNK_BYTES / cells);
    uint8_t *next = stream->cells + (size_t)stream->count++ * cells;
    memcpy(next, session->grid.cells, cells);
    stream->count += (int)input_next_alike(&session->input, next + cells,
                                           (size_t)(stream->capacity - stream->count));
}

int check_lines(struct session *session, const struct check_options *options)
{
    struct grid_stream *stream = must_alloc(1, sizeof *stream);
    stream->session = session;
    stream->options = options;
    session->answer_pending = answer_chunk;
    session->context = stream;
    while (stream->status <= EXIT_BAD_ANSWER && session_next(session)) {
        if (!sudoku_shape_equal(session->grid.shape, stream->shape) && !answer_chunk(stream))
            break;
        add_grids(stream);
        if (stream->count == stream->capacity)
            answer_chunk(stream);
    }
    answer_chunk(stream);
    int status = stream->status;
    free_work(stream);
    sudoku_grid_free(&stream->grid);
    free(stream);
    return status;
}
