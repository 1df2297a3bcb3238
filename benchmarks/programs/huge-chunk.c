/* Symptom: a run with a few long trajectories keeps only one core busy.
 * Cause:   the chunk of 1,000 is larger than the whole loop, so one thread gets everything.
 * Cure:    -DCURE uses a chunk of 1.
 * Answer:  imbalance */
#include <stdio.h>
enum { PARTICLES = 200, STEPS = 400000 };
static double last[PARTICLES];
int main(void)
{
#ifdef CURE
#pragma omp parallel for schedule(static, 1)
#else
#pragma omp parallel for schedule(static, 1000) /* here */
#endif
    for (int p = 0; p < PARTICLES; p++) { /* here */
        double x = 1 + p, v = 0;
        for (int s = 0; s < STEPS + p; s++)
            v -= x * 1e-3, x += v * 1e-3; /* here */
        last[p] = x;
    }
    double sum = 0;
    for (int p = 0; p < PARTICLES; p++)
        sum += last[p];
    printf("%.6f\n", sum);
}
