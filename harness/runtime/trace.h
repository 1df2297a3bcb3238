/* A trace records which thread did what, and when, as a list of spans of time. Threads and child
 * processes may all add to one trace at once. Read it only after their job has ended. */
#ifndef HARNESS_TRACE_H
#define HARNESS_TRACE_H

#include <stdatomic.h>
#include <stdint.h>

enum span_kind {
    SPAN_RUN,    /* running a whole job */
    SPAN_CREATE, /* creating a worker */
    SPAN_WAIT,   /* a worker's wait for its first task */
    SPAN_WORK,   /* running a task */
    SPAN_LOCK,   /* waiting for a lock or a permit */
    SPAN_CANCEL, /* cancelling a task */
    SPAN_JOIN,   /* joining a worker */
    SPAN_PLAN,   /* planning a repair */
};

enum { MAIN_THREAD = -1, TRACE_CAPACITY = 1 << 18 };

struct span {
    int64_t start_ns, end_ns;
    enum span_kind kind;
    int worker; /* the worker that did it, or MAIN_THREAD */
    /* The task that was run or cancelled, the worker that was created or joined, or -1. */
    int subject;
    int tid, cpu;
};

struct trace {
    int main_tid;
    atomic_long count; /* how many spans were added, including those that did not fit */
    struct span spans[TRACE_CAPACITY];
};

/* Returns an empty trace, or NULL when memory runs out. trace_free accepts NULL. */
struct trace *trace_new(void);
void trace_free(struct trace *trace);

/* Records a span of the calling thread that ends now, unless the trace is full. The caller passes
 * its own `tid`, because asking the kernel would take longer than most spans do. */
void trace_add(struct trace *trace, enum span_kind kind, int worker, int tid, int subject,
               int64_t start_ns);

/* Does the same for the main thread. */
void trace_add_main(struct trace *trace, enum span_kind kind, int subject, int64_t start_ns);

/* Returns how many entries of `spans` are filled. */
long trace_kept(const struct trace *trace);
/* Returns the name that trace files and timelines give to a kind of span. */
const char *span_name(enum span_kind kind);

#endif
