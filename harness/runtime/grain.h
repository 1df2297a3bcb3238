/* The grain is CPU work that is added to a task, to see how the task's length affects a strategy.
 * It is counted in steps of arithmetic, and not by the clock. Time also passes while a thread is
 * off its CPU, so waiting on the clock would make more threads than CPUs look faster than they
 * are. */
#ifndef HARNESS_GRAIN_H
#define HARNESS_GRAIN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns how many steps this machine takes in a nanosecond. Measuring that takes a few
 * milliseconds. */
double grain_calibrate(void);

/* Takes `steps` steps, and returns true. If `ended` is not NULL and becomes true meanwhile, it
 * stops early and returns false. Any thread may call it. */
bool grain_burn(int64_t steps, const atomic_bool *ended);

#endif
