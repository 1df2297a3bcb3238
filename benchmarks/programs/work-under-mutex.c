/* Symptom: two threads are no faster than one.
 * Cause:   the mutex is held during the whole computation of each item.
 * Answer:  lock */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
enum { MOST_THREADS = 256 };
static long count;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static double total;
static void *work(void *argument)
{
    for (long item = *(long *)argument; item < 2000; item += count) {
        pthread_mutex_lock(&mutex); /* here */
        for (long step = 0; step < 20000; step++)
            total += sqrt((double)(item + step)) / (double)(step + 1);
        pthread_mutex_unlock(&mutex); /* here */
    }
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
    printf("%.6e\n", total);
    return 0;
}
