/* Symptom: the distances between all pairs gain only 1.3 times on two CPUs.
 * Cause:   the static schedule gives the first thread the long rows.
 * Answer:  imbalance */
#include <math.h>
#include <stdio.h>
int main(void)
{
    enum { POINTS = 16000 };
    double total = 0;
#pragma omp parallel for reduction(+ : total) /* here */
    for (int i = 0; i < POINTS; i++)
        for (int j = i + 1; j < POINTS; j++)              /* here */
            total += sqrt((double)i * i + (double)j * j); /* here */
    printf("%.8e\n", total);
    return 0;
}
