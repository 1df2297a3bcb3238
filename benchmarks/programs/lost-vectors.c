/* Symptom: adding two images is many times slower with OpenMP than without it.
 * Cause:   in the outlined region the pointers are shared, so the compiler reloads them after
 *          every store and no longer vectorises the loop.
 * Cure:    -DCURE makes them firstprivate.
 * Answer:  added_work */
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int side = argc > 1 ? atoi(argv[1]) : 384;
    unsigned char *a = malloc(side * side), *b = malloc(side * side), *c = malloc(side * side);
    long sum = 0;
    for (int i = 0; i < side * side; i++)
        a[i] = rand(), b[i] = rand();
    for (int frame = 0; frame < 4000; frame++) {
#ifdef CURE
#pragma omp parallel for firstprivate(a, b, c, side)
#else
#pragma omp parallel for
#endif
        for (int y = 0; y < side; y++) /* here */
            for (int x = 0; x < side; x++)
                c[y * side + x] = a[y * side + x] + b[y * side + x]; /* here */
        sum += c[frame % (side * side)];
    }
    printf("%ld\n", sum);
}
