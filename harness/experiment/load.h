/* What else went on in the machine while it was being measured. */
#ifndef HARNESS_LOAD_H
#define HARNESS_LOAD_H

struct load {
    double seconds;
    double others_seconds; /* on our CPUs, that neither this process nor its ended children had */
    long throttled;        /* times that a CPU quota stopped us */
};

/* Only the difference of two readings means anything. */
struct load load_read(void);
void load_add_since(struct load before, struct load *total);

#endif
