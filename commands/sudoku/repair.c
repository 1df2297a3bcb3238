#include "commands/sudoku/report/repair.h"

#include "commands/sudoku/records.h"
#include "commands/sudoku/session.h"
#include "harness/base/program.h"

static void print_report(const struct session *session, const struct repair *repair)
{
    enum format format = (enum format)session->format;
    records_begin();
    if (format == FORMAT_JSON) {
        repair_report_json(stdout, session->number, session->label, repair);
    } else if (format == FORMAT_TEXT) {
        format_begin_record(format, session->number);
        repair_report_text(stdout, session->number, session->label, repair);
    } else {
        format_print_grid(format, session->number, &repair->apply->grid);
        if (!repair->plan.minimal)
            tell("grid %ld: its %d changes are the best found by --timeout, not proven minimal",
                 session->number, repair->plan.changes);
    }
    records_flush();
}

static int repair_each(struct session *session, const struct repair_options *options)
{
    struct repair *repair = NULL;
    int status = EXIT_GOOD;
    while (!status && session_next(session) &&
           !(status = session_require_searchable(session, "repair"))) {
        struct sudoku_shape shape = session->grid.shape;
        if (!repair || !session_has_team_for(session, shape)) {
            repair_free(repair);
            if (session_open_team(session, shape, 3 * shape.size) != 0)
                return EXIT_UNFINISHED;
            if (!(repair = repair_new(&session->team, shape, options)))
                out_of_memory();
        }
        int error = repair_run(repair, &session->grid);
        if (error)
            status = session_fail(session, error);
        else
            print_report(session, repair);
    }
    repair_free(repair);
    return status;
}

int repair_command(int argc, char **argv)
{
    struct session session = {0};
    struct repair_options options = {.permits = DEFAULT_PERMITS, .timeout = DEFAULT_REPAIR_SECONDS};
    int cancel = CANCEL_BOXES;
    struct command_line line = {
        .usage = "% repair [FILE...] [options]",
        .about =
            "Makes each grid valid by the fewest changes, which cooperating threads carry out. "
            "The\ndefault strategy is spec for text and json, and pool for grid and line.",
        .examples = "  % repair puzzles/repair.txt --permits 1\n"
                    "  % repair puzzles/invalid.txt --format=grid | % check\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"cancel", NULL, "none keeps workers that have nothing left to do (default boxes)",
         .integer = &cancel, .choices = cancel_policy_names},
        {"permits", "P", "workers that may act at once (default 2)", .integer = &options.permits,
         .least = 1, .most = MAX_THREADS},
        {"timeout", "SECONDS", "then take the best plan so far (default 10; 0 for none)",
         .real = &options.timeout, .most = MAX_SECONDS},
        {0},
    };
    options_add(&line, table);
    int status = session_parse(&session, &line, true, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;
    status = session_choose(&session, "spec", "pool");
    options.check.cancel = (enum cancel_policy)cancel;
    return status ? status : session_end(&session, repair_each(&session, &options));
}
