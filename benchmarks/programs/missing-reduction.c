/* Symptom: a total is too small with two threads.
 * Cause:   all threads add to one variable, and there is no reduction clause.
 * Cure:    -DCURE adds the clause.
 * Answer:  differs */
#include <stdio.h>
static unsigned long score(unsigned long x)
{
    for (int k = 0; k < 12; k++)
        x = (x ^ x >> 29) * 0x9e3779b97f4a7c15 + 1;
    return x >> 56;
}
int main(void)
{
    unsigned long total = 0;
#ifdef CURE
#pragma omp parallel for reduction(+ : total)
#else
#pragma omp parallel for
#endif
    for (long i = 0; i < 25000000; i++)
        total += score(i);
    printf("%lu\n", total);
}
