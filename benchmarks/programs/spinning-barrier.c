/* Symptom: with more threads than cores, a job in phases becomes many times slower.
 * Cause:   its own barrier spins, and so holds the core that the late thread needs.
 * Cure:    -DCURE yields while it waits.
 * Answer:  contention */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
enum { N = 4096, PHASES = 150, ROUNDS = 200 };
static unsigned long cell[2][N];
static atomic_int arrived, generation;
static int threads;
static void barrier(void)
{
    int mine = generation;
    if (++arrived == threads)
        arrived = 0, generation++;
    while (generation == mine) { /* here */
#ifdef CURE
        sched_yield();
#endif
    }
}
static void *work(void *arg)
{
    long me = (long)arg;
    for (int phase = 0; phase < PHASES; phase++) {
        for (long i = N * me / threads; i < N * (me + 1) / threads; i++) {
            unsigned long x = cell[phase & 1][(i + N / 2) % N] + i;
            for (int k = 0; k < ROUNDS; k++)
                x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
            cell[~phase & 1][i] = x;
        }
        barrier();
    }
    return NULL;
}
int main(void)
{
    pthread_t id[256];
    threads = getenv("OMP_NUM_THREADS") ? atoi(getenv("OMP_NUM_THREADS"))
                                        : 2 * sysconf(_SC_NPROCESSORS_ONLN);
    if (threads < 1 || threads > 256)
        return 2;
    for (long t = 0; t < threads; t++)
        pthread_create(&id[t], NULL, work, (void *)t);
    for (int t = 0; t < threads; t++)
        pthread_join(id[t], NULL);
    printf("%lx\n", cell[PHASES & 1][1]);
}
