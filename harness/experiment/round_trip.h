#ifndef HARNESS_ROUND_TRIP_H
#define HARNESS_ROUND_TRIP_H

#include "strategies/placement.h"

/* How long a cache line takes from the placement's first CPU to its second and back, between two
 * spinning threads, now. It is the least that a run of any pool can take, and on a virtual machine
 * it can change severalfold from one second to the next. NAN if it cannot be measured. */
double round_trip_ns(const struct placement *placement);

#endif
