/* Confines a program that nobody has read, whether root or an ordinary user starts it. The program
 * may read the system's software and the paths that it is given, and may write only in the folder
 * in which it starts. It has no network, and cannot signal a process outside the sandbox. It and
 * its children cannot leave their process group, so resource_limits.h can measure them all. */
#ifndef GRADER_SANDBOX_H
#define GRADER_SANDBOX_H

#include <glib.h>
#include <linux/filter.h>

#include "support/options.h"

/* What all the runs have in common. It does not change after sandbox_open. */
struct sandbox {
    int landlock_version;
    GPtrArray *readable;      /* the paths that every program may read */
    struct sock_fprog filter; /* the system calls that it may make */
};

/* Prepares a sandbox in which the `allowed` paths can be read too. Call it once, in the supervisor.
 * It fails with EXIT_USAGE if one of them is missing, or if this kernel cannot confine a program.
 * Call sandbox_close even after a failure. */
int sandbox_open(struct sandbox *sandbox, const struct text_list *allowed);
void sandbox_close(struct sandbox *sandbox);

/* Confines the calling process for good. It must lead a new session, and be about to execute the
 * file `program`. It may read that file, and all that is in or under the `readable` paths, which
 * may be NULL. Its descriptors above 2 are set to close on exec. Returns 0 or an errno value. */
int sandbox_enter(const struct sandbox *sandbox, const char *program, const GPtrArray *readable);

/* Reports that the kernel refused the sandbox with this errno value, and returns EXIT_USAGE. */
int sandbox_fail(int error);

#endif
