/* Extra CPU work, counted in steps. A wait on the clock would pass while a thread was off its CPU,
 * and so make too many threads look free. */
#ifndef HARNESS_GRAIN_H
#define HARNESS_GRAIN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* How many steps this machine takes in a nanosecond. It measures for a few milliseconds. */
double grain_calibrate(void);

/* Takes `steps` steps. False if it gave up because `ended`, which may be NULL, was set. */
bool grain_burn(int64_t steps, const atomic_bool *ended);

#endif
