/* The filter lists what is allowed, so a call that a later kernel adds is refused. A refused call
 * fails with ENOSYS, which makes the C library try an older one where there is any. Among them are
 * all the ways to the network, and to System V's objects, which other processes share. */
#include "grader/syscall_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/child_link.h"

/* Landlock or the guard below checks the target of each of these calls. */
#define SIGNAL_CALLS "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"

/* These calls concern only the caller, or are checked by Landlock. */
static const char ALLOWED_CALLS[] =
    /* Files. */
    "read readv pread64 preadv write writev pwrite64 pwritev lseek _llseek sendfile splice creat "
    "copy_file_range close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync fadvise64 "
    "ftruncate ftruncate64 stat lstat fstat newfstatat statx stat64 lstat64 fstat64 fstatat64 "
    "statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd "
    "chdir fchdir umask mkdir mkdirat mknod mknodat rmdir rename renameat renameat2 link linkat "
    "symlink symlinkat unlink unlinkat memfd_create "
    /* Memory. */
    "brk mmap mmap2 munmap mremap mprotect madvise mincore msync mlock munlock membarrier "
    "get_mempolicy "
    /* Threads and processes. */
    "fork vfork execve execveat exit exit_group wait4 waitid futex futex_time64 set_tid_address "
    "set_robust_list rseq arch_prctl set_thread_area set_tls cacheflush prctl personality ptrace "
    "getrlimit ugetrlimit setrlimit getrusage getpriority sched_yield sched_getaffinity getcpu "
    "sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max getpid "
    "getppid gettid getpgid getpgrp getsid getuid geteuid getresuid getgid getegid getresgid "
    "getgroups uname sysinfo getrandom "
    /* Waiting, and the time. */
    "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait "
    "eventfd2 pause nanosleep clock_nanosleep clock_nanosleep_time64 time times gettimeofday "
    "clock_gettime clock_gettime64 clock_getres alarm getitimer setitimer timer_create "
    "timer_settime timer_gettime timer_delete timerfd_create timerfd_settime "
    /* The two ends of a socketpair. */
    "sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt "
    /* Signals. */
    "rt_sigaction rt_sigprocmask rt_sigreturn sigreturn rt_sigsuspend rt_sigpending sigaltstack "
    "rt_sigtimedwait signalfd4 restart_syscall " SIGNAL_CALLS;

/* These calls could change somebody else's file or process, or leave the process group, and
 * Landlock does not check them. Ordinary programs make them, so they succeed and do nothing. */
static const char IGNORED_CALLS[] =
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat setsid setpgid "
    "setpriority sched_setaffinity sched_setparam sched_setscheduler";

/* Each of these calls is allowed if the bits `mask` of one argument equal `value`. */
static const struct conditional_call {
    const char *names;
    unsigned argument;
    uint32_t mask, value;
} CONDITIONAL_CALLS[] = {
    /* Before Linux 6.2, Landlock would let a file be emptied by opening it for reading. */
    {.names = "open", .argument = 1, .mask = O_TRUNC, .value = 0},
    {.names = "open", .argument = 1, .mask = O_ACCMODE, .value = O_WRONLY},
    {.names = "open", .argument = 1, .mask = O_ACCMODE, .value = O_RDWR},
    {.names = "openat", .argument = 2, .mask = O_TRUNC, .value = 0},
    {.names = "openat", .argument = 2, .mask = O_ACCMODE, .value = O_WRONLY},
    {.names = "openat", .argument = 2, .mask = O_ACCMODE, .value = O_RDWR},
    /* The commands 0 to 7 copy a descriptor, set its flags and lock. Later ones send signals. */
    {.names = "fcntl fcntl64", .argument = 1, .mask = ~7U, .value = 0},
    {.names = "fcntl fcntl64", .argument = 1, .mask = ~0U, .value = F_DUPFD_CLOEXEC},
    /* The requests of this type are for terminals and pipes. Others change a file's attributes. */
    {.names = "ioctl", .argument = 1, .mask = 0xff00, .value = TCGETS & 0xff00},
    /* A pair of datagram sockets could send to any address. */
    {.names = "socketpair", .argument = 1, .mask = 3, .value = SOCK_STREAM},
    {.names = "clone", .argument = 0, .mask = CLONE_NEWUSER, .value = 0},
    {.names = "prlimit64", .argument = 0, .mask = ~0U, .value = 0},
};

/* Gives an action to the calls in a list of names, under one condition or none. A name that this
 * processor does not have is left out. */
static int add_rules(scmp_filter_ctx rules, uint32_t action, const char *names,
                     const struct scmp_arg_cmp *condition)
{
    g_auto(GStrv) list = g_strsplit(names, " ", 0);
    int error = 0;
    for (char **name = list; *name && !error; name++) {
        int number = seccomp_syscall_resolve_name(*name);
        if (number >= 0)
            error = -seccomp_rule_add_array(rules, action, number, condition != NULL, condition);
    }
    return error;
}

int syscall_filter_compile(struct sock_fprog *filter)
{
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    int error = add_rules(rules, SCMP_ACT_ALLOW, ALLOWED_CALLS, NULL);
    error = error ? error : add_rules(rules, SCMP_ACT_ERRNO(0), IGNORED_CALLS, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CONDITIONAL_CALLS) && !error; i++) {
        const struct conditional_call *call = &CONDITIONAL_CALLS[i];
        error = add_rules(rules, SCMP_ACT_ALLOW, call->names,
                          &SCMP_CMP(call->argument, SCMP_CMP_MASKED_EQ, call->mask, call->value));
    }
    int file = memory_file(0);
    error = error ? error : -seccomp_export_bpf(rules, file);
    filter->filter = g_new(struct sock_filter, BPF_MAXINSNS);
    ssize_t size = pread(file, filter->filter, BPF_MAXINSNS * sizeof *filter->filter, 0);
    filter->len = (unsigned short)((size_t)MAX(size, 0) / sizeof *filter->filter);
    close(file);
    seccomp_release(rules);
    return error;
}

/* Answers the kernel's question about each signal, for ever. The first argument of every call in
 * SIGNAL_CALLS is its target: a process, a thread, a negated process group, or 0 for its own. */
static void *guard_signals(void *descriptor)
{
    int listener = GPOINTER_TO_INT(descriptor);
    for (;;) {
        struct seccomp_notif request = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
            continue; /* The sender has gone. */
        pid_t group = getpgid((pid_t)request.pid), target = (pid_t)request.data.args[0];
        bool allowed = getsid((pid_t)request.pid) == getsid(0) || target == 0 ||
                       (group > 0 && (target == -group || getpgid(target) == group));
        struct seccomp_notif_resp reply = {.id = request.id,
                                           .error = allowed ? 0 : -EPERM,
                                           .flags = allowed ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
    }
    return NULL;
}

int syscall_filter_guard_signals(void)
{
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    int error = add_rules(rules, SCMP_ACT_NOTIFY, SIGNAL_CALLS, NULL);
    error = error ? error : -seccomp_load(rules);
    if (!error)
        g_thread_unref(
            g_thread_new("guard", guard_signals, GINT_TO_POINTER(seccomp_notify_fd(rules))));
    seccomp_release(rules);
    return error;
}
