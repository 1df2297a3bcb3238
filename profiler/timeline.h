/* Turns a recording into spans, which say what each thread did and when. */
#ifndef PROFILER_TIMELINE_H
#define PROFILER_TIMELINE_H

#include <glib.h>

#include "profiler/recording.h"

/* Returns a new array of struct span, of which the first covers the whole run. The first thread is
 * MAIN_THREAD, and the others are numbered in the order in which they were made. */
GArray *timeline_of(const struct recording *recording, int64_t start_ns, int64_t end_ns);

#endif
