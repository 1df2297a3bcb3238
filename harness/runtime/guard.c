#include "harness/runtime/guard.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/program.h"

/* These are global because an exit handler takes no argument. It cannot be removed either, so
 * `opening` tells it whether to act. */
static volatile sig_atomic_t registered, opening;

static void on_exit_while_opening(void)
{
    static const char message[] = "the strategy could not start its threads\n";
    if (!opening)
        return;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_UNFINISHED);
}

static void on_abort(int signal_number)
{
    (void)signal_number;
    on_exit_while_opening();
}

int guarded_team_open(struct team *team, const struct team_options *options,
                      struct task_counts tasks)
{
    if (!registered)
        registered = atexit(on_exit_while_opening) == 0;
    fflush(stdout);
    struct sigaction before;
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, &before);
    opening = true;
    int error = team_open(team, options, tasks);
    opening = false;
    sigaction(SIGABRT, &before, NULL);
    return error;
}
