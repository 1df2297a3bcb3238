/* ./sudoku convert: reads grids in any format, and writes them in one. */
#include "commands/sudoku/interrupt.h"
#include "commands/sudoku/session.h"
#include "support/program.h"

int convert_command(int argc, char **argv)
{
    struct session session = {.format = FORMAT_GRID};
    struct command_line line = {
        .usage = "% convert [FILE...] [options]",
        .about =
            "Writes the grids of any file in one clean format: by default, N lines of N numbers.",
        .examples = "  % convert saved.sdk --format=line\n"
                    "  % convert collection.csv --column=solutions --format=json\n",
    };
    options_add(&line, (const struct option[]){{.help = "Options:"}, {0}});
    int status = session_parse(&session, &line, false, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    while (session_next(&session)) {
        output_begin();
        format_print_grid((enum format)session.format, session.number, &session.grid);
    }
    return session_end(&session, EXIT_GOOD);
}
