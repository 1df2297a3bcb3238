#include "harness/trial/busy.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int busy_start(struct busy *busy, int count)
{
    for (pid_t parent = getpid(); busy->count < count;) {
        pid_t pid = fork();
        if (pid < 0)
            return errno;
        if (pid > 0) {
            busy->pids[busy->count++] = pid;
            continue;
        }
        /* The parent may have died before the request was made. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(1);
        for (;;)
            __asm__ volatile("");
    }
    return 0;
}

void busy_end(struct busy *busy)
{
    for (int i = 0; i < busy->count; i++)
        kill(busy->pids[i], SIGKILL);
    while (busy->count > 0)
        waitpid(busy->pids[--busy->count], NULL, 0);
}
