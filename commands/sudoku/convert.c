/* ./sudoku convert: reads grids in any format, and writes them in one. */
#include "commands/sudoku/interrupt.h"
#include "commands/sudoku/session.h"

static int convert_grid(struct session *session)
{
    output_begin();
    format_print_grid(session->format, session->chunk.first_number, &session->chunk.first);
    return 0;
}

int convert_command(int argc, char **argv)
{
    struct session session = {.answer = convert_grid, .format = FORMAT_GRID};
    struct command_line line = {
        .usage = "% convert [FILE...] [options]",
        .about =
            "Writes the grids of any file in one clean format: by default, N lines of N numbers.",
        .examples = "  % convert saved.sdk --format=line\n"
                    "  % convert collection.csv --column=solutions --format=json\n",
    };
    const struct option table[] = {{.help = "Options:"}, {0}};
    int status = session_parse(&session, &line, table, argc, argv);
    return status == OPTIONS_PARSED ? session_run(&session) : status;
}
