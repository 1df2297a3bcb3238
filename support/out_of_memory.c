/* This is apart from program.c, which needs GLib, so that a trial may call it too. */
#include <errno.h>
#include <unistd.h>

#include "support/program.h"

_Noreturn void out_of_memory(void)
{
    fflush(stdout);
    fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
    fflush(stderr);
    _exit(EXIT_UNFINISHED);
}
