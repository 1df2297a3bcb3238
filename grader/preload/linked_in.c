/* ./sudoku grade links this file into a submission's builds with a sanitizer, and the linker's
 * --wrap sends the submission's waits and joins here.
 *
 * ThreadSanitizer ignores a thread's locks while that thread is in one of these waits. If the
 * thread is cancelled there, it goes on ignoring them, and reports races in a clean-up handler that
 * has none. So these functions wait in clock_nanosleep instead, which it leaves alone. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

enum { POLL_NS = 100000 };

/* The linker decides these names. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

int __wrap_nanosleep(const struct timespec *length, struct timespec *left)
{
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
    errno = error ? error : errno;
    return error ? -1 : 0;
}

int __wrap_usleep(unsigned us)
{
    struct timespec length = {.tv_sec = us / 1000000, .tv_nsec = us % 1000000 * 1000L};
    return __wrap_nanosleep(&length, NULL);
}

unsigned __wrap_sleep(unsigned seconds)
{
    struct timespec left = {.tv_sec = seconds};
    return __wrap_nanosleep(&left, &left) == 0 ? 0 : (unsigned)left.tv_sec;
}

int __wrap_pause(void)
{
    return __wrap_nanosleep(&(struct timespec){.tv_sec = 1000000000}, NULL);
}

/* The deadline may be NULL, for none. */
int __wrap_sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    pthread_testcancel();
    while (sem_trywait(semaphore) != 0) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        if (deadline && (now.tv_sec == deadline->tv_sec ? now.tv_nsec >= deadline->tv_nsec
                                                        : now.tv_sec > deadline->tv_sec)) {
            errno = ETIMEDOUT;
            return -1;
        }
        __wrap_nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    return 0;
}

int __wrap_sem_wait(sem_t *semaphore)
{
    return __wrap_sem_timedwait(semaphore, NULL);
}

int __real_pthread_join(pthread_t id, void **result);

/* Many programs give the address of an int for the result. AddressSanitizer sees that write outside
 * it only if it is made here, and not in the C library. */
int __wrap_pthread_join(pthread_t id, void **result)
{
    void *returned = NULL;
    int error = __real_pthread_join(id, &returned);
    if (result && !error)
        *result = returned;
    return error;
}

/* NOLINTEND(bugprone-reserved-identifier) */
