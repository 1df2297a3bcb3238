#include <stdlib.h>
#include <string.h>

#include "commands/sudoku/report/check.h"
#include "commands/sudoku/session.h"
#include "harness/base/program.h"
#include "workloads/sudoku/batch.h"

/* A chunk fits the second-level cache, between reading it and checking it. */
enum { CHUNK_BYTES = 256 << 10, PLAIN_CELLS = 81 };

static void print_report(const struct session *session, const struct check *check)
{
    if (session->format != FORMAT_TEXT && session->format != FORMAT_JSON) {
        format_print_grid((enum format)session->format, session->number, check->grid);
        return;
    }
    struct check_report report = {session->number, session->label, check, 0, 0, NULL};
    check_report_prepare(&report);
    format_begin_record((enum format)session->format, session->number);
    if (session->format == FORMAT_JSON)
        check_report_json(stdout, &report);
    else
        check_report_text(stdout, &report);
    check_report_free(&report);
}

static int report_each(struct session *session, const struct check_options *options)
{
    struct check *check = NULL;
    int status = EXIT_GOOD;
    while (status <= EXIT_BAD_ANSWER && session_next(session)) {
        struct sudoku_shape shape = session->grid.shape;
        if (!check || !session_has_team_for(session, shape)) {
            check_free(check);
            if (session_open_team(session, shape, 3 * shape.size) != 0)
                return EXIT_UNFINISHED;
            if (!(check = check_new(&session->team, shape, options)))
                out_of_memory();
        }
        int error = check_run(check, &session->grid);
        if (error) {
            status = session_fail(session, error);
        } else {
            print_report(session, check);
            status = check->valid ? status : EXIT_BAD_ANSWER;
        }
    }
    check_free(check);
    return status;
}

/* Reads grids of the shape of the last one into `cells`, starting with that one. Returns how many,
 * and sets `more` if the session holds a grid that is not among them. */
static int fill_chunk(struct session *session, uint8_t *cells, int room, bool *more)
{
    struct sudoku_shape shape = session->grid.shape;
    size_t stride = (size_t)sudoku_cell_count(shape), count = 0;
    do {
        memcpy(cells + count++ * stride, session->grid.cells, stride);
        for (size_t got = 1; stride == PLAIN_CELLS && got && count < (size_t)room; count += got)
            got = input_next_plain(&session->input, cells + count * stride, (size_t)room - count);
        *more = session_next(session);
    } while (*more && count < (size_t)room && sudoku_shape_equal(session->grid.shape, shape));
    return (int)count;
}

/* Returns whether all were valid. */
static bool print_verdicts(const uint8_t *valid, int count)
{
    static const char words[2][8] = {{'i', 'n', 'v', 'a', 'l', 'i', 'd', '\n'}, "valid\n"};
    char text[1024 * sizeof *words];
    for (int i = 0; i < count;) {
        size_t used = 0;
        for (; i < count && used + sizeof *words <= sizeof text; i++) {
            memcpy(text + used, words[valid[i]], sizeof *words);
            used += valid[i] ? sizeof "valid" : sizeof "invalid";
        }
        fwrite(text, 1, used, stdout);
    }
    return !memchr(valid, 0, (size_t)count);
}

static int stream_verdicts(struct session *session, bool partial)
{
    const struct batch_options options = {.kernel = SUDOKU_KERNEL_VECTOR, .partial = partial};
    uint8_t *cells = must_alloc(CHUNK_BYTES, 1);
    struct batch *batch = NULL;
    int status = EXIT_GOOD;
    for (bool more = session_next(session); more && status <= EXIT_BAD_ANSWER;) {
        struct sudoku_shape shape = session->grid.shape;
        int room = CHUNK_BYTES / sudoku_cell_count(shape);
        if (!batch || !session_has_team_for(session, shape)) {
            batch_free(batch);
            batch = NULL;
            if (session_open_team(session, shape, room) != 0) {
                status = EXIT_UNFINISHED;
                break;
            }
            if (!(batch = batch_new(&session->team, shape, room, &options)))
                out_of_memory();
        }
        int count = fill_chunk(session, cells, room, &more);
        int error = batch_run(batch, cells, count);
        if (error)
            status = session_fail(session, error);
        else if (!print_verdicts(batch->valid, count))
            status = EXIT_BAD_ANSWER;
    }
    batch_free(batch);
    free(cells);
    return status;
}

int check_command(int argc, char **argv)
{
    struct session session = {0};
    int cancel = CANCEL_BOXES;
    bool partial = false;
    struct command_line line = {
        .usage = "% check [FILE...] [options]",
        .about = "Checks each grid, and reports what is wrong and which thread found it. The "
                 "default\nstrategy is spec for text and json, and pool for --format=line, which "
                 "prints only verdicts.",
        .examples = "  % check puzzles/invalid.txt --strategy=unit --cancel=all\n"
                    "  % check --format=line many.txt | sort | uniq -c\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"cancel", NULL, "whom a worker with a finding cancels (default boxes)", .integer = &cancel,
         .choices = cancel_policy_names},
        {"partial", NULL, "a blank is no finding", .flag = &partial},
        {0},
    };
    options_add(&line, table);
    int status = session_parse(&session, &line, true, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;
    status = session_choose(&session, "spec");
    if (status)
        return status;
    const struct check_options options = {.cancel = (enum cancel_policy)cancel, .partial = partial};
    return session_end(&session, session.format == FORMAT_LINE ? stream_verdicts(&session, partial)
                                                               : report_each(&session, &options));
}
