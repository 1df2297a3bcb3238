/* Decides which system calls a program in the sandbox may make. Both functions return 0 or an errno
 * value. */
#ifndef GRADER_SYSCALL_FILTER_H
#define GRADER_SYSCALL_FILTER_H

#include <linux/filter.h>

/* Compiles the seccomp filter, so that each run only has to load it. The caller frees its
 * instructions with g_free. */
int syscall_filter_compile(struct sock_fprog *filter);

/* Lets each later descendant that is in another session signal only its own process group. This is
 * for kernels before Linux 6.12, whose Landlock does not cover signals. It starts a thread that
 * lasts as long as this process. */
int syscall_filter_guard_signals(void);

#endif
