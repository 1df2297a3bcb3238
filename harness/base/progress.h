/* A progress bar with the time left, on standard error if that is a terminal. */
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool shown;
    const char *stage; /* optional: a few words after the time */
    double steps, done;
    int64_t start_ns, drawn_ns;
};

struct progress progress_start(double steps);
void progress_step(struct progress *progress);

/* Redraws the struct progress that it is given, if that is due. */
void progress_tick(void *argument);

/* Clears the line. */
void progress_end(struct progress *progress);

#endif
