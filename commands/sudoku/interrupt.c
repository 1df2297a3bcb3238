#include "commands/sudoku/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

#include "support/clock.h"

/* If nobody reads the output, the flush never ends, so a second interrupt ends the process without
 * it. An interrupt within this time of the first is ignored, because `timeout` sends its signal
 * twice. */
enum { REPEAT_NS = 1000000000 };

enum output_state { FLUSHED, WRITING, INTERRUPTED };

/* The main thread switches between FLUSHED and WRITING. The signal handler, which may run on any
 * thread, sets INTERRUPTED. */
static atomic_int state = FLUSHED;
static _Atomic int64_t interrupted_ns; /* when the handler first ran, or 0 */

static void end_as_interrupted(void)
{
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
}

static void on_interrupt(int number)
{
    (void)number;
    int64_t now = now_ns(), first = 0;
    bool repeated = !atomic_compare_exchange_strong(&interrupted_ns, &first, now);
    if (repeated ? now - first > REPEAT_NS : atomic_exchange(&state, INTERRUPTED) == FLUSHED)
        end_as_interrupted();
}

void interrupt_catch(void)
{
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART},
                  NULL);
}

void output_begin(void)
{
    int was = FLUSHED;
    if (!atomic_compare_exchange_strong(&state, &was, WRITING) && was == INTERRUPTED)
        output_flush();
}

void output_flush(void)
{
    fflush(stdout);
    if (atomic_exchange(&state, FLUSHED) == INTERRUPTED)
        end_as_interrupted();
}
