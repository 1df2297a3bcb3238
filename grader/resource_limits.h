/* The limits on what a program in the sandbox may use, together with its children.
 *
 * The kernel's own limits do not serve. A sanitizer cannot start under a limit on address space,
 * the limit on processes does not apply to root, and control groups need privileges. So the
 * supervisor measures the program every LIMIT_CHECK_MS, and stops it if it is past a limit. */
#ifndef GRADER_RESOURCE_LIMITS_H
#define GRADER_RESOURCE_LIMITS_H

#include <sys/types.h>

enum { LIMIT_CHECK_MS = 10 };

enum limit { LIMIT_NONE, LIMIT_PROCESSES, LIMIT_MEMORY, LIMIT_DISK };

/* Words each limit for a report, as in "the sandbox's limit of 128 MB of disk space". */
extern const char *const limit_names[];

/* Sets the kernel's limits for the calling process, which is about to execute the program. */
void limits_prepare(void);

/* Returns a limit that a process group is past. Its files are those under the current folder, and
 * those that it holds open without a name. `group` is 0 if the program has ended. `peak_kb` is the
 * most memory that one of its processes is known to have held. */
enum limit limit_exceeded(pid_t group, long peak_kb);

#endif
