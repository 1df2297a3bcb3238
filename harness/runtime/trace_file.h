/* A trace in Chrome's JSON format, which Perfetto opens. */
#ifndef HARNESS_TRACE_FILE_H
#define HARNESS_TRACE_FILE_H

#include "harness/runtime/trace.h"

int trace_write(const struct trace *trace, const char *path);

#endif
