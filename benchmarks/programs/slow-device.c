/* Symptom: threads do not help a program that writes a log.
 * Cause:   it sleeps before its threads start, as it would while it read from a slow device.
 * Answer:  blocking */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
enum { MOST_THREADS = 256 };
static long count;
static unsigned long sums[MOST_THREADS];
static void *work(void *argument)
{
    unsigned long me = (unsigned long)*(long *)argument, sum = 0;
    for (unsigned long i = me; i < 40000000; i += (unsigned long)count)
        sum += i * i % 1009;
    sums[me] = sum;
    return NULL;
}
int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long numbers[MOST_THREADS];
    count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    for (int block = 0; block < 40; block++)
        usleep(5000); /* here */
    for (long i = 0; i < count; i++) {
        numbers[i] = i;
        pthread_create(&threads[i], NULL, work, &numbers[i]);
    }
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    for (long i = 1; i < count; i++)
        sums[0] += sums[i];
    printf("%lu\n", sums[0]);
    return 0;
}
