/* Symptom: a Monte Carlo estimate of pi gets slower with more threads.
 * Cause:   rand takes a lock inside the C library.
 * Answer:  lock */
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    enum { THROWS = 10000000 };
    long inside = 0;
#pragma omp parallel for reduction(+ : inside)
    for (long i = 0; i < THROWS; i++) {
        double x = (double)rand() / RAND_MAX; /* here */
        double y = (double)rand() / RAND_MAX; /* here */
        inside += x * x + y * y < 1;
    }
    printf("%.1f\n", 4.0 * (double)inside / THROWS);
    return 0;
}
