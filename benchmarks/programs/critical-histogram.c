/* Symptom: a histogram gets slower with more threads.
 * Cause:   each update is in a critical section.
 * Answer:  lock */
#include <stdio.h>
static long bins[4096];
int main(void)
{
#pragma omp parallel for
    for (unsigned long i = 0; i < 12000000; i++) {
        unsigned long bin = i * 2654435761U % 4096;
#pragma omp critical /* here */
        bins[bin]++; /* here */
    }
    printf("%ld\n", bins[17]);
    return 0;
}
