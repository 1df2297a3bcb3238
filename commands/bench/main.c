#include <string.h>

#include "commands/bench/bench.h"
#include "harness/base/program.h"
#include "harness/measure/trial.h"
#include "workloads/registry.h"

static int dispatch(int argc, char **argv)
{
    static const char *const names[] = {"list",   "suite",   "plot", "breakeven",
                                        "verify", "compare", NULL};
    static int (*const commands[])(int, char **) = {list_command,   suite_command,
                                                    plot_command,   breakeven_command,
                                                    verify_command, compare_command};
    if (argc < 2 || argv[1][0] == '-')
        return measure_command(argc, argv);
    if (strcmp(argv[1], "trial") == 0)
        return trial_main(&bench_schema);
    if (strcmp(argv[1], "serve") == 0)
        return serve_command(argc - 1, argv + 1);
    int command = find_name(names, argv[1]);
    return command < 0 ? fail_unknown("command", argv[1], names)
                       : commands[command](argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    program_start();
    return program_end(dispatch(argc, argv));
}
