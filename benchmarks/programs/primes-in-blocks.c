/* Symptom: counting primes gains little from a second thread.
 * Cause:   each thread has one block of the numbers, and large numbers cost more.
 * Answer:  imbalance */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
enum { MOST_THREADS = 256 };
static long count;
static long found[MOST_THREADS];
static void *work(void *argument)
{
    enum { LIMIT = 60000 };
    long me = *(long *)argument, primes = 0;
    for (long n = 2 + LIMIT * me / count; n < 2 + LIMIT * (me + 1) / count; n++) {
        long divisor = 2;
        while (n % divisor) /* here */
            divisor++;      /* here */
        primes += divisor == n;
    }
    found[me] = primes;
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
    for (long i = 1; i < count; i++)
        found[0] += found[i];
    printf("%ld\n", found[0]);
    return 0;
}
