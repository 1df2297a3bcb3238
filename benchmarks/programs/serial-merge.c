/* Symptom: a colour histogram gets slower with a second thread.
 * Cause:   there are as many bins as pixels, and one thread merges each other thread's bins.
 * Cure:    -DCURE lets the threads merge at the same time. (The real fix merged in pairs, which
 *          needs four threads to gain; this one gives each thread a slice of the bins.)
 * Answer:  serial contention */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#endif
enum { SIDE = 63, BINS = SIDE * SIDE * SIDE, PIXELS = BINS, IMAGES = 250 };
static float pixel[PIXELS][3];
__attribute__((noipa)) static int bin_of(const float *c)
{
    return ((int)(c[0] * SIDE) * SIDE + (int)(c[1] * SIDE)) * SIDE + (int)(c[2] * SIDE); /* here */
}
int main(void)
{
    int threads = omp_get_max_threads();
    unsigned *count = malloc(sizeof *count * BINS * threads);
    long check = 0;
    for (int i = 0; i < PIXELS; i++)
        for (int k = 0; k < 3; k++)
            pixel[i][k] = rand() % 1000 / 1000.f;
    for (int image = 0; image < IMAGES; image++) {
#pragma omp parallel
        {
            unsigned *mine = count + (size_t)omp_get_thread_num() * BINS;
            memset(mine, 0, sizeof *mine * BINS);
#pragma omp for
            for (int i = 0; i < PIXELS; i++)
                mine[bin_of(pixel[i])]++;
        }
        for (int t = 1; t < threads; t++)
#ifdef CURE
#pragma omp parallel for
#endif
            for (int b = 0; b < BINS; b++) { /* a bin is found again from its centre */ /* here */
                float centre[3] = {(b / SIDE / SIDE + .5f) / SIDE,                      /* here */
                                   (b / SIDE % SIDE + .5f) / SIDE,                      /* here */
                                   (b % SIDE + .5f) / SIDE};                            /* here */
                count[bin_of(centre)] += count[(size_t)t * BINS + b];                   /* here */
            }
        check += count[image * 97];
    }
    printf("%ld\n", check);
}
