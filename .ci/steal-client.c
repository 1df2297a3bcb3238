/* A user of the installed libsteal, in code that is both C11 and C++17. It succeeds if each item of
 * a loop runs once. */
#include "steal.h"

enum { ITEMS = 100000 };

static void count(void *context, size_t first, size_t end, int worker)
{
    (void)worker;
    for (size_t item = first; item < end; item++)
        ((int *)context)[item]++;
}

int main(void)
{
    static int times[ITEMS];
    struct steal_pool *pool = steal_create(2);
    if (!pool)
        return 1;
    steal_for(pool, ITEMS, 0, count, times);
    steal_destroy(pool);
    for (int item = 0; item < ITEMS; item++)
        if (times[item] != 1)
            return 1;
    return 0;
}
