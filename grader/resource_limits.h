/* The limits on what a program in the sandbox may use, together with its children.
 *
 * The kernel's own limits do not serve. A sanitizer cannot start under a limit on address space,
 * the limit on processes does not apply to root, and control groups need privileges. So the
 * program is measured every COMMAND_CHECK_MS, and stopped if it is past a limit. */
#ifndef GRADER_RESOURCE_LIMITS_H
#define GRADER_RESOURCE_LIMITS_H

#include <stdbool.h>
#include <sys/types.h>

/* Measures one run. Its time is its CPU time, plus the time in which all its threads sleep, but no
 * more than has passed. So a busy machine does not make it late. */
struct meter {
    double seconds; /* the time limit, or 0 for none */
    bool only_time; /* whether to lift the other limits */
    int checks, sleeping_checks;
};

extern const char TIME_LIMIT[], DISK_LIMIT[];

/* Sets the kernel's limits for the calling process, which is about to execute the program. */
void limits_prepare(void);

/* Returns a limit that a process group is past, such as "the sandbox's limit of 128 MB of disk
 * space" or TIME_LIMIT, or else NULL. This is the `check` of a struct command, and its context is a
 * struct meter. The group's files are those under the current folder, and those that it holds open
 * without a name. */
const char *limit_exceeded(void *context, pid_t group, long peak_kb);

#endif
