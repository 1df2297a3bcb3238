/* What this process, its threads and its finished children have used. */
#ifndef HARNESS_USAGE_H
#define HARNESS_USAGE_H

#include <stdint.h>

struct usage {
    int64_t cpu_ns, switches;
    int64_t own_cpu_ns; /* the calling thread's part of `cpu_ns` */
};

/* The threads that exist when it is made. Free `tids`. */
struct meter {
    int count;
    int *tids;
};

struct meter meter_new(void);
struct usage meter_read(const struct meter *meter);
void meter_add_since(const struct meter *meter, struct usage before, struct usage *total);

/* The most memory that this program or any one of its children has held; NAN if it is unknown. */
double peak_rss_kb(void);

#endif
