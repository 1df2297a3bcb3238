#include "harness/runtime/trace.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/clock.h"

struct trace *trace_new(void)
{
    struct trace *trace =
        mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (trace == MAP_FAILED)
        return NULL;
    trace->main_tid = gettid();
    return trace;
}

void trace_free(struct trace *trace)
{
    if (trace)
        munmap(trace, sizeof *trace);
}

void trace_add(struct trace *trace, enum span_kind kind, int worker, int tid, int subject,
               int64_t start_ns)
{
    int64_t end_ns = now_ns();
    /* A relaxed addition is enough, because it only reserves a place. Nobody reads the spans until
     * their job has ended. */
    long place = atomic_fetch_add_explicit(&trace->count, 1, memory_order_relaxed);
    if (place < TRACE_CAPACITY)
        trace->spans[place] = (struct span){.start_ns = start_ns,
                                            .end_ns = end_ns,
                                            .kind = kind,
                                            .worker = worker,
                                            .subject = subject,
                                            .tid = tid,
                                            .cpu = sched_getcpu()};
}

void trace_add_main(struct trace *trace, enum span_kind kind, int subject, int64_t start_ns)
{
    trace_add(trace, kind, MAIN_THREAD, trace->main_tid, subject, start_ns);
}

long trace_kept(const struct trace *trace)
{
    return trace->count < TRACE_CAPACITY ? trace->count : TRACE_CAPACITY;
}

const char *span_name(enum span_kind kind)
{
    static const char *const names[] = {
        [SPAN_RUN] = "run",   [SPAN_CREATE] = "create", [SPAN_WAIT] = "wait", [SPAN_WORK] = "work",
        [SPAN_LOCK] = "lock", [SPAN_CANCEL] = "cancel", [SPAN_JOIN] = "join", [SPAN_PLAN] = "plan"};
    return names[kind];
}
