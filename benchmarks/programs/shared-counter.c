/* Symptom: a histogram is slower with more threads.
 * Cause:   all threads add to one atomic counter.
 * Answer:  contention */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
enum { MOST_THREADS = 256 };
static long count;
static atomic_long hits;
static void *work(void *argument)
{
    for (long i = *(long *)argument; i < 60000000; i += count)
        if (i % 3)  /* here */
            hits++; /* here */
    return NULL;
}
int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long numbers[MOST_THREADS];
    count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    for (long i = 0; i < count; i++) {
        numbers[i] = i;
        pthread_create(&threads[i], NULL, work, &numbers[i]);
    }
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", (long)hits);
    return 0;
}
