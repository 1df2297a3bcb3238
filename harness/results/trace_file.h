/* Saves a trace in Chrome's JSON format, which Perfetto opens. */
#ifndef HARNESS_TRACE_FILE_H
#define HARNESS_TRACE_FILE_H

#include <stddef.h>

#include "harness/runtime/trace.h"

/* Writes the file at `path`, either whole or not at all. It prints any error, and returns an exit
 * status. */
int trace_write(const struct trace *trace, const char *path);
int trace_write_spans(const struct span *given, size_t count, const char *path);

/* Checks that `path` could be written, and holds nothing but an earlier trace. Returns an exit
 * status. */
int trace_probe(const char *path);

#endif
