/* What this process, its threads and its finished children have used. */
#ifndef HARNESS_USAGE_H
#define HARNESS_USAGE_H

#include <stdint.h>

struct usage {
    int64_t wall_ns, cpu_ns, switches;
};

/* The threads that exist when it is made. Free `tids`. */
struct meter {
    int count;
    int *tids;
};

struct meter meter_new(void);
struct usage meter_read(const struct meter *meter);

/* The most memory that this program or any one of its children has held; NAN if it is unknown. */
double peak_rss_kb(void);

#endif
