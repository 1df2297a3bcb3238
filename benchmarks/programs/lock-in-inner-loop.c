/* Symptom: the threaded build of a mesh routine is several times slower than the serial build,
 *          although it scales with the threads.
 * Cause:   a node's lock is taken and released for each layer of its column. Nobody waits for it.
 * Cure:    -DCURE takes it once for the whole column.
 * Answer:  added_work lock */
#include <stdio.h>
#ifdef _OPENMP
#include <omp.h>
static omp_lock_t lock[2048];
#define TAKE(n) omp_set_lock(&lock[n])
#define DROP(n) omp_unset_lock(&lock[n])
#else
#define TAKE(n) (void)0
#define DROP(n) (void)0
#endif
enum { NODES = 2048, EDGES = 3 * NODES, LAYERS = 48, STEPS = 150 };
static int column[NODES][LAYERS], flux[EDGES][LAYERS];
int main(void)
{
#ifdef _OPENMP
    for (int n = 0; n < NODES; n++)
        omp_init_lock(&lock[n]);
#endif
    for (int e = 0; e < EDGES; e++)
        for (int z = 0; z < LAYERS; z++)
            flux[e][z] = (e + z) % 11;
    for (int step = 0; step < STEPS; step++)
#pragma omp parallel for
        for (int e = 0; e < EDGES; e++) {
            int n = (e / 3 + e % 3 * 5) % NODES;
#ifdef CURE
            TAKE(n);
            for (int z = 0; z < LAYERS; z++)
                column[n][z] += flux[e][z];
            DROP(n);
#else
            for (int z = 0; z < LAYERS; z++) {
                TAKE(n); /* here */
                column[n][z] += flux[e][z];
                DROP(n); /* here */
            }
#endif
        }
    long sum = 0;
    for (int n = 0; n < NODES; n++)
        sum += column[n][n % LAYERS];
    printf("%ld\n", sum);
}
