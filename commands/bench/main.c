#include <string.h>

#include "commands/bench/bench.h"
#include "support/child.h"
#include "support/program.h"

static int dispatch(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } commands[] = {{"list", list_command},       {"suite", suite_command},
                    {"plot", plot_command},       {"breakeven", breakeven_command},
                    {"explain", explain_command}, {"verify", verify_command},
                    {"compare", compare_command}, {"advise", advise_command},
                    {"program", program_command}};
    enum { COUNT = sizeof commands / sizeof *commands };
    const char *names[COUNT + 1] = {NULL};
    for (int i = 0; i < COUNT; i++)
        names[i] = commands[i].name;
    interrupts_catch();
    if (argc < 2 || argv[1][0] == '-')
        return measure_command(argc, argv);
    if (strcmp(argv[1], "serve") == 0)
        return serve_command(argc - 1, argv + 1);
    int command = find_name(names, argv[1]);
    return command < 0 ? fail_unknown("command", argv[1], names)
                       : commands[command].run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    program_start();
    int status = dispatch(argc, argv);
    /* An interrupt after the last trial has cost no result, but the caller must still see it. */
    if (status == EXIT_GOOD && interrupt_is_held())
        status = fail(EXIT_UNFINISHED, "interrupted");
    return program_end(status);
}
