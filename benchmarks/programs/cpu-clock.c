/* Symptom: the program reports the same time for any number of threads.
 * Cause:   it times itself with clock(), which adds up the time of all threads.
 * Cure:    -DCURE reads the wall clock.
 * Answer:  none */
#include <math.h>
#include <stdio.h>
#include <time.h>
enum { SITES = 100000 };
static double likelihood[SITES];
static double now(void)
{
#ifdef CURE
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
#else
    return (double)clock() / CLOCKS_PER_SEC;
#endif
}
int main(void)
{
    double start = now();
#pragma omp parallel for
    for (int s = 0; s < SITES; s++) {
        double l = 0;
        for (int k = 1; k <= 500; k++)
            l += log(k + s * 1e-3);
        likelihood[s] = l;
    }
    printf("%.3f, took %.3f s\n", likelihood[SITES / 3], now() - start);
}
