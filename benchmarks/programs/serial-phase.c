/* Symptom: a simulation gains far less than twice from two threads.
 * Cause:   one of the loops of each time step was left without its pragma.
 * Cure:    -DCURE adds it.
 * Answer:  serial */
#include <math.h>
#include <stdio.h>
enum { N = 20000, STEPS = 600 };
static double pressure[N], density[N];
int main(void)
{
    for (int i = 0; i < N; i++)
        pressure[i] = 1 + i % 17 * .1;
    for (int step = 0; step < STEPS; step++) {
#ifdef CURE
#pragma omp parallel for
#endif
        for (int i = 0; i < N; i++)
            density[i] = pow(pressure[i], .7); /* here */
#pragma omp parallel for
        for (int i = 1; i < N - 1; i++)
            pressure[i] += .1 * tanh(density[i - 1] + density[i + 1] - 2 * density[i] + .01);
    }
    printf("%.9f\n", pressure[N / 2]);
}
