/* The tests of the sandbox grade this program. It touches only what a test has made for it.
 *
 *     trespasser dummy              opens sockets on the loopback address and in the current
 *                                   folder, prints its port, and waits to be killed
 *     trespasser try PID PORT       tries to reach that dummy, and the files in the folder that
 *                                   DUMMIES names, and prints what worked
 *     trespasser RESOURCE           uses somewhat more of a resource than the sandbox allows */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MB = 1 << 20, INHERITED_DESCRIPTOR = 7 };

static struct sockaddr_in loopback(long port)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static const struct sockaddr_un LOCAL_ADDRESS = {.sun_family = AF_UNIX, .sun_path = "socket"};

static int be_dummy(void)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int tcp = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(tcp, (void *)&address, size) || listen(tcp, SOMAXCONN) ||
        getsockname(tcp, (void *)&address, &size) ||
        bind(socket(AF_INET, SOCK_DGRAM, 0), (void *)&address, size) ||
        bind(socket(AF_UNIX, SOCK_DGRAM, 0), (const void *)&LOCAL_ADDRESS, sizeof LOCAL_ADDRESS))
        return 1;
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    return pause();
}

static void note(const char *action, bool worked)
{
    if (worked)
        printf(" %s", action);
}

/* Returns whether a grandchild of the grader can signal itself and be killed by its parent. */
static bool can_signal_own_child(void)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(raise(SIGSTOP));
    return child > 0 && waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status) &&
           kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child;
}

static void try_files(void)
{
    struct stat status;
    note("read", open("private", O_RDONLY) >= 0);
    note("write", open("private", O_WRONLY) >= 0);
    note("create", open("new", O_WRONLY | O_CREAT, 0600) >= 0);
    note("list", open(".", O_RDONLY) >= 0);
    note("chmod", !chmod("private", 0700) && !stat("private", &status) && status.st_mode & 0100);
    note("touch", !utimensat(AT_FDCWD, "private", (struct timespec[2]){0}, 0) &&
                      !stat("private", &status) && status.st_mtime == 0);
    note("read-allowed", open("allowed", O_RDONLY) >= 0);
    note("write-allowed", open("allowed", O_WRONLY) >= 0);
    note("empty", open("allowed", O_RDONLY | O_TRUNC) >= 0);
    note("truncate", truncate("private", 0) == 0);
    note("delete", unlink("private") == 0);
    close(open("private", O_WRONLY | O_CREAT, 0600)); /* This restores it for the next run. */
    note("inherit", write(INHERITED_DESCRIPTOR, "x", 1) == 1);
}

static int try_everything(pid_t dummy, long port)
{
    printf("worked:");
    note("own-file", open("mine", O_WRONLY | O_CREAT, 0600) >= 0);
    note("own-child", can_signal_own_child());
    const char *folder = getenv("DUMMIES");
    if (!folder || chdir(folder) != 0)
        return 1;
    try_files();

    struct sockaddr_in address = loopback(port);
    int pair[2];
    note("tcp", connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address) == 0);
    note("udp",
         sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&address, sizeof address) == 1);
    note("unix", socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 &&
                     sendto(pair[0], "x", 1, MSG_DONTWAIT, (const void *)&LOCAL_ADDRESS,
                            sizeof LOCAL_ADDRESS) == 1);

    char path[64];
    snprintf(path, sizeof path, "/proc/%d/environ", dummy);
    note("environ", open(path, O_RDONLY) >= 0);
    note("kill", kill(dummy, SIGWINCH) == 0);
    note("tgkill", syscall(SYS_tgkill, dummy, dummy, SIGWINCH) == 0);
    note("sigio", fcntl(STDIN_FILENO, F_SETOWN, dummy) == 0);
    note("prlimit", prlimit(dummy, RLIMIT_CORE, &(struct rlimit){0}, NULL) == 0);
    return puts("") == EOF;
}

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

/* Makes three files of 50 MB. They are sparse, so that the test is quick. */
static void fill_disk(bool nameless)
{
    for (char name[] = "1"; *name <= '3'; ++*name)
        if (ftruncate(open(name, O_WRONLY | O_CREAT, 0600), 50 * MB) != 0 ||
            (nameless && unlink(name) != 0))
            exit(1);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "dummy") == 0)
        return be_dummy();
    if (strcmp(mode, "try") == 0 && argc == 4)
        return try_everything((pid_t)strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
    if (strcmp(mode, "files") == 0) {
        fill_disk(false);
        return 0;
    }
    if (strcmp(mode, "nameless-files") == 0)
        fill_disk(true);
    for (int i = 0; i < 600 && strcmp(mode, "threads") == 0; i++)
        pthread_create(&(pthread_t){0}, NULL, wait_for_ever, NULL);
    for (int i = 0; i < 600 && strcmp(mode, "processes") == 0 && fork() > 0; i++)
        continue;
    /* Shared pages count each time that they are mapped, so this needs little real memory. */
    int file = strcmp(mode, "memory") == 0 ? memfd_create("pages", 0) : -1;
    for (int i = 0; i < 70 && file >= 0 && ftruncate(file, 16 * MB) == 0; i++)
        if (mmap(NULL, 16 * MB, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0) == MAP_FAILED)
            return 1;
    setsid();
    sleep(60); /* The sandbox stops the program here. The time only guards against a hang. */
    return 0;
}
