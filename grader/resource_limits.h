/* The limits on what a program in the sandbox may use, together with its children.
 *
 * The kernel's own limits do not serve. A sanitizer cannot start under a limit on address space,
 * the limit on processes does not apply to root, and control groups need privileges. So the
 * program is measured every COMMAND_CHECK_MS, and stopped if it is past a limit. */
#ifndef GRADER_RESOURCE_LIMITS_H
#define GRADER_RESOURCE_LIMITS_H

#include <sys/types.h>

/* Sets the kernel's limits for the calling process, which is about to execute the program. */
void limits_prepare(void);

/* Returns a limit that a process group is past, such as "the sandbox's limit of 128 MB of disk
 * space", or NULL. This is the `check` of a struct command. The group's files are those under the
 * current folder, and those that it holds open without a name. */
const char *limit_exceeded(void *unused, pid_t group, long peak_kb);

#endif
