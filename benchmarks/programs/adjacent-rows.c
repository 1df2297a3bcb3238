/* Symptom: counting symbols gains nothing from a second thread, though each has its own counters.
 * Cause:   the threads' short rows lie end to end in one flat array, and share a cache line.
 * Cure:    -DCURE pads each row to whole cache lines.
 * Answer:  contention */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#endif
enum { N = 1000000, PASSES = 300, SYMBOLS = 4 };
#ifdef CURE
enum { STRIDE = 16 };
#else
enum { STRIDE = SYMBOLS };
#endif
static unsigned char text[N];
int main(void)
{
    int threads = omp_get_max_threads();
    long *count = memset(aligned_alloc(128, 128 * threads), 0, 128 * threads), first = 0;
    for (int i = 0; i < N; i++)
        text[i] = rand() % SYMBOLS;
    for (int pass = 0; pass < PASSES; pass++)
#pragma omp parallel
    {
        long *row = count + omp_get_thread_num() * STRIDE;
#pragma omp for
        for (int i = 0; i < N; i++)
            row[text[i]]++; /* here */
    }
    for (int t = 0; t < threads; t++)
        first += count[t * STRIDE];
    printf("%ld\n", first);
}
