/* ./sudoku: runs the subcommand that its first argument names. */
#include "commands/sudoku/session.h"
#include "support/program.h"
#include "support/text.h"

static int dispatch(int argc, char **argv)
{
    static const char *const names[] = {"check", "repair", "solve", "convert", "grade", NULL};
    static int (*const commands[])(int, char **) = {check_command, repair_command, solve_command,
                                                    convert_command, grade_command};
    int command = argc > 1 ? find_name(names, argv[1]) : -1;
    if (command >= 0)
        return commands[command](argc - 1, argv + 1);
    if (argc > 1 && argv[1][0] != '-')
        return fail_unknown("command", argv[1], names);

    const struct command_line line = {
        .usage = "% check|repair|solve|convert [FILE...] [options]\n       % grade [options] -- "
                 "PROGRAM [ARG...]",
        .about = "  check     say what is wrong with each grid, and which thread found it\n"
                 "  repair    make each grid valid by the fewest changes\n"
                 "  solve     solve each puzzle, or count its solutions\n"
                 "  convert   write the grids of any file in one clean format\n"
                 "  grade     test anyone's validator, and say what it gets wrong\n\n"
                 "With no FILE, or with -, standard input is read.\n`% COMMAND --help` lists a "
                 "command's options.",
        .examples = "  % check puzzles/invalid.txt --strategy=spec\n"
                    "  % repair puzzles/repair.txt\n"
                    "  % solve puzzles/16x16-hard.txt --format=grid\n",
    };
    static const char *const general[] = {"--help", "-h", "--version", NULL};
    if (argc > 1 && find_name(general, argv[1]) >= 0)
        return options_parse(&line, &argc, argv);
    return fail(EXIT_USAGE,
                "name a command first: check, repair, solve, convert or grade; see --help");
}

int main(int argc, char **argv)
{
    program_start();
    return program_end(dispatch(argc, argv));
}
