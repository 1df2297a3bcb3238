/* A trace in Chrome's JSON format, which Perfetto opens. */
#ifndef HARNESS_REPORT_TRACE_H
#define HARNESS_REPORT_TRACE_H

#include "harness/work/trace.h"

int trace_write(const struct trace *trace, const char *path);

#endif
