/* A program for `bench program` to measure. Its argument says what it does. The tests find a line
 * by the words in its comment. */
#include <omp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t own_ticks;
static volatile long steps;

/* Uses CPU time, however busy the machine is. */
static void work(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
        while (++steps % 65536) /* the work */
            continue;
}

static void *do_nothing(void *argument)
{
    return argument;
}

static void *finish_alone(void *argument)
{
    work(0.02);
    puts("done");
    return argument;
}

static int make_threads(int count)
{
    static pthread_t threads[1000];
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, do_nothing, NULL) != 0) /* the making of threads */
            return 1;
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

static void run_regions(void)
{
    for (int i = 0; i < 7; i++) {
#pragma omp parallel /* the region */
        work(0.005);
    }
}

static void count_tick(int signal_number)
{
    own_ticks += signal_number == SIGPROF;
}

/* Does what watching could disturb. Returns 0 only if all of it goes as it does alone. */
static int be_awkward(void)
{
    sigset_t all, pending;
    signal(SIGPROF, count_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    work(0.03);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    for (int i = 0; i < 10; i++)
        if (nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL) != 0 || poll(NULL, 0, 1) != 0)
            return 10;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    pid_t child = fork();
    work(0.02);
    if (child == 0)
        _exit(5);
    int status = 0;
    sigpending(&pending);
    /* glibc's sigisemptyset overlooks the real-time signals. */
    for (int number = 1; number < NSIG; number++)
        if (number != SIGCHLD && sigismember(&pending, number) == 1)
            return 13;
    if (waitpid(child, &status, 0) != child || WEXITSTATUS(status) != 5)
        return 11;
    return own_ticks ? make_threads(1000) : 12;
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "";
    cpu_set_t cpus;
    if (strcmp(task, "threads") == 0)
        make_threads(11);
    if (strcmp(task, "work") == 0)
        work(0.06);
    if (strcmp(task, "regions") == 0)
        run_regions();
    if (strcmp(task, "sleep") == 0)
        usleep(60000); /* the sleep */
    if (strcmp(task, "awkward") == 0)
        _exit(be_awkward());
    if (strcmp(task, "leave") == 0 &&
        pthread_create(&(pthread_t){0}, NULL, finish_alone, NULL) == 0)
        pthread_exit(NULL);
    if (strcmp(task, "tell") == 0 && sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        fprintf(stderr, "%s %d %d %s\n", argv[2], omp_get_max_threads(), CPU_COUNT(&cpus),
                getenv("SUDOKU_BENCH_RECORDING") ? "watched" : "timed");
    puts("done");
    return 0;
}
