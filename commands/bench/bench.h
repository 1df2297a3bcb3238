/* The subcommands of ./bench. Each takes its own name as argv[0], and returns the exit status. */
#ifndef COMMANDS_BENCH_BENCH_H
#define COMMANDS_BENCH_BENCH_H

#include "support/options.h"

int measure_command(int argc, char **argv); /* when none is named */
int serve_command(int argc, char **argv);   /* only for `compare --against` to run */
int list_command(int argc, char **argv);
int suite_command(int argc, char **argv);
int plot_command(int argc, char **argv);
int program_command(int argc, char **argv);
int advise_command(int argc, char **argv);
int breakeven_command(int argc, char **argv);
int explain_command(int argc, char **argv);
int verify_command(int argc, char **argv);
int compare_command(int argc, char **argv);

#endif
