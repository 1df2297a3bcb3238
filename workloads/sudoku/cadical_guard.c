#include "workloads/sudoku/cadical_guard.h"

#include <signal.h>
#include <unistd.h>

#include "harness/base/program.h"

static void on_cadical_abort(int signal_number)
{
    static const char message[] = "CaDiCaL gave up, most likely for lack of memory; try fewer "
                                  "--threads, or --solver=auto\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_UNFINISHED);
}

void guard_cadical(void)
{
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_cadical_abort}, NULL);
}
