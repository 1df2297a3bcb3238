/* Shows a progress bar and the time left on standard error, if that is a terminal. */
#ifndef SUPPORT_PROGRESS_H
#define SUPPORT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* The caller may change `stage`, `steps` and `done` at any time. */
struct progress {
    bool shown;
    const char *stage;  /* a few words to show after the time left, or NULL */
    double steps, done; /* how many steps there are in all, and how many are finished */
    int64_t start_ns, drawn_ns;
};

/* Starts timing a job of `steps` steps. Nothing is drawn yet. */
struct progress progress_start(double steps);

/* Redraws the bar, unless it was drawn a moment ago. The argument points to a struct progress. It
 * is untyped so that this function can be the `tick` of a struct child. */
void progress_tick(void *argument);

/* Erases the bar. */
void progress_end(struct progress *progress);

#endif
