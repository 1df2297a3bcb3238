#include "commands/sudoku/session.h"

#include <stdlib.h>

#include "commands/sudoku/interrupt.h"
#include "harness/results/trace_file.h"
#include "harness/runtime/guard.h"
#include "strategies/registry.h"
#include "support/program.h"
#include "support/text.h"
#include "workloads/sudoku/shape.h"
#include "workloads/sudoku/tasks.h"

static bool answer_before_waiting(void *context)
{
    struct session *session = context;
    bool answered = !session->answer_pending || session->answer_pending(session->context);
    output_flush();
    return answered && !ferror(stdout);
}

int session_parse(struct session *session, struct command_line *line, bool has_workers, int argc,
                  char **argv)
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
    if (has_workers)
        options_add(line, worker_options);
    options_add(line, common);
    input_add_options(&session->input, line);
    int status = options_parse(line, &argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    interrupt_catch();
    session->input.before_wait = answer_before_waiting;
    session->input.context = session;
    status = input_start(&session->input, (const char *const *)argv, argc);
    return status ? status : OPTIONS_PARSED;
}

int session_load_strategy(struct session *session, const char *for_reports, const char *otherwise)
{
    char why[512];
    session->options.observed = session->format == FORMAT_TEXT || session->format == FORMAT_JSON;
    const char *fallback = session->options.observed ? for_reports : otherwise;
    const char *name = session->strategy ? session->strategy : fallback;
    if (!strategy_load(&session->chosen, name, why, sizeof why))
        return fail(EXIT_USAGE, "%s", why);
    session->options.strategy = &session->chosen;
    escape_text(session->label, sizeof session->label,
                strategy_find(name) ? session->options.strategy->name : name);
    session->options.pin = (enum pin_policy)session->pin;
    if (!session->trace_path)
        return 0;
    int status = trace_probe(session->trace_path);
    if (!status && !(session->options.trace = trace_new()))
        out_of_memory();
    return status;
}

bool session_next(struct session *session)
{
    if (ferror(stdout) || !input_next(&session->input, &session->grid))
        return false;
    session->number++;
    return true;
}

int session_require_searchable(const struct session *session, const char *what)
{
    if (session->grid.shape.size <= SUDOKU_MAX_SEARCH_SIZE)
        return 0;
    char *where = must_format("%s:%ld: %s", session->input.name,
                              sudoku_reader_line(session->input.reader), what);
    int status = shape_require_searchable(session->grid.shape, where);
    free(where);
    return status;
}

bool session_has_team_for(const struct session *session, struct sudoku_shape shape)
{
    return session->team.strategy && sudoku_shape_equal(session->shape, shape);
}

int session_open_team(struct session *session, struct sudoku_shape shape, int tasks)
{
    output_flush();
    team_close(&session->team);
    session->shape = shape;
    int error = guarded_team_open(&session->team, &session->options, grid_tasks(shape, tasks));
    return error ? session_fail(session, error) : 0;
}

int session_fail(const struct session *session, int error)
{
    return fail(EXIT_UNFINISHED, "%s: %s", session->label, team_error_text(error));
}

int session_end(struct session *session, int status)
{
    output_flush();
    if (session->team.strategy && *session->team.setup.unpinned)
        tell("pinning did not take, so the workers ran unpinned");
    team_close(&session->team);
    status = worse_status(status, input_end(&session->input));
    if (session->options.trace && session->number > 0)
        status = worse_status(status, trace_write(session->options.trace, session->trace_path));
    trace_free(session->options.trace);
    sudoku_grid_free(&session->grid);
    return status;
}
