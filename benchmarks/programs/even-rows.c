/* Symptom: there is none.
 * Cause:   the rows of this picture are handed out as threads become free.
 * Answer:  none */
#include <stdio.h>
int main(void)
{
    enum { SIDE = 800, MOST_STEPS = 600 };
    long steps = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : steps)
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            double x = 0, y = 0;
            for (int step = 0; step < MOST_STEPS && x * x + y * y < 4; step++, steps++) {
                double next_x = x * x - y * y + 3.0 * column / SIDE - 2;
                y = 2 * x * y + 3.0 * row / SIDE - 1.5;
                x = next_x;
            }
        }
    }
    printf("%ld\n", steps);
    return 0;
}
