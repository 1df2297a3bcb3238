#include "commands/sudoku/report/check.h"
#include "commands/sudoku/records.h"
#include "commands/sudoku/session.h"
#include "commands/sudoku/check_lines.h"
#include "harness/base/program.h"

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
            records_begin();
            print_report(session, check);
            records_flush();
            status = check->valid ? status : EXIT_BAD_ANSWER;
        }
    }
    check_free(check);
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
                 "default\nstrategy is spec for text and json, and steal for --format=line, which "
                 "prints only verdicts.\nThere a named strategy shares out whole grids, once it "
                 "has one for each worker.",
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
    status = session_choose(&session, "spec", "steal");
    if (status)
        return status;
    const struct check_options options = {.cancel = (enum cancel_policy)cancel, .partial = partial};
    return session_end(&session, session.format == FORMAT_LINE ? verdicts_stream(&session, &options)
                                                               : report_each(&session, &options));
}
