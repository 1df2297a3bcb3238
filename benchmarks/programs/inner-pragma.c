/* Symptom: two threads are slower than one on a table of distances.
 * Cause:   the pragma stands on the short inner loop, so a team is started for every row.
 * Cure:    -DCURE moves it to the outer loop.
 * Answer:  dispatch */
#include <stdio.h>
#include <stdlib.h>
enum { ROWS = 200000, COLS = 32, LEN = 256 };
static unsigned char text[ROWS + LEN + COLS * 7];
static unsigned short apart[ROWS][COLS];
static int differ(const unsigned char *a, const unsigned char *b)
{
    int d = 0;
    for (int k = 0; k < LEN; k++)
        d += a[k] != b[k];
    return d;
}
int main(void)
{
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = rand() & 3;
#ifdef CURE
#pragma omp parallel for
#endif
    for (int r = 0; r < ROWS; r++) {
#ifndef CURE
#pragma omp parallel for /* here */
#endif
        for (int c = 0; c < COLS; c++)
            apart[r][c] = differ(text + r, text + c * 7); /* here */
    }
    long sum = 0;
    for (int r = 0; r < ROWS; r++)
        sum += apart[r][r % COLS];
    printf("%ld\n", sum);
}
