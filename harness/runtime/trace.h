/* A record of who did what and when. Threads and child processes may all add to it at once. */
#ifndef HARNESS_TRACE_H
#define HARNESS_TRACE_H

#include <stdatomic.h>
#include <stdint.h>

enum span_kind {
    SPAN_RUN, /* a whole job */
    SPAN_CREATE,
    SPAN_WAIT,
    SPAN_WORK,
    SPAN_LOCK, /* waiting for a lock or a permit */
    SPAN_CANCEL,
    SPAN_JOIN,
    SPAN_PLAN, /* the repair planner */
};

enum { MAIN_THREAD = -1, TRACE_CAPACITY = 1 << 18 };

struct span {
    int64_t start_ns, end_ns;
    enum span_kind kind;
    int worker;  /* who did it, or MAIN_THREAD */
    int subject; /* the task run or cancelled, or the worker made or joined; else -1 */
    int tid, cpu;
};

struct trace {
    int main_tid;
    atomic_long count; /* spans offered; those past the capacity were dropped */
    struct span spans[TRACE_CAPACITY];
};

/* The kernel's ID for the calling thread. glibc has gettid only from 2.30. */
int thread_id(void);

/* NULL when memory runs out. */
struct trace *trace_new(void);
void trace_free(struct trace *trace);

/* Records a span of the calling thread that ends now. Its `tid` comes from the caller, which knows
 * it, since asking the kernel would take longer than most spans do. */
void trace_add(struct trace *trace, enum span_kind kind, int worker, int tid, int subject,
               int64_t start_ns);

/* The same, for the main thread. */
void trace_add_main(struct trace *trace, enum span_kind kind, int subject, int64_t start_ns);

long trace_kept(const struct trace *trace);
const char *span_name(enum span_kind kind);

#endif
