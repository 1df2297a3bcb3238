#include "profiler/timeline.h"

#include "harness/runtime/trace.h"
#include "profiler/stacks.h"

/* Adds a span of the thread with that entry, if both its ends are known. */
static void add_span(GArray *spans, const struct recording *recording, int thread, struct span span)
{
    span.worker = thread - 1;
    span.tid = recording->threads[thread].started_tid;
    if (span.start_ns && span.end_ns > span.start_ns)
        g_array_append_val(spans, span);
}

/* Each tick stands for the half ticks on either side of it. Successive ticks that show the same
 * activity make one span. */
static void add_ticks(GArray *spans, const struct recording *recording, int64_t end_ns)
{
    static const enum span_kind kinds[] = {[ACTIVITY_WORKING] = SPAN_WORK,
                                           [ACTIVITY_LOCKING] = SPAN_LOCK,
                                           [ACTIVITY_WAITING] = SPAN_WAIT};
    struct stack_reader *stacks = stack_reader_new(recording);
    g_autofree struct span *open = g_new0(struct span, MOST_WATCHED_THREADS);
    int64_t half = recording->tick_ns / 2;
    for (int i = 0; i < ENTRIES_IN(recording->snapshots, recording->snapshot_count); i++) {
        const struct snapshot *tick = &recording->snapshots[i];
        if (tick->kind != SNAPSHOT_RUNNING || (unsigned)tick->thread >= MOST_WATCHED_THREADS)
            continue;
        struct span *span = &open[tick->thread];
        enum span_kind kind = kinds[stack_reader_observe(stacks, tick).activity];
        if (span->kind != kind || tick->time_ns > span->end_ns + recording->tick_ns) {
            add_span(spans, recording, tick->thread, *span);
            int64_t earliest = MAX(span->end_ns, recording->threads[tick->thread].start_ns);
            *span = (struct span){.kind = kind,
                                  .start_ns = MAX(tick->time_ns - half, earliest),
                                  .subject = -1,
                                  .cpu = tick->cpu};
        }
        int64_t thread_end = recording->threads[tick->thread].end_ns;
        span->end_ns = MIN(tick->time_ns + half, thread_end ? thread_end : end_ns);
    }
    for (int thread = 0; thread < MOST_WATCHED_THREADS; thread++)
        if (open[thread].end_ns)
            add_span(spans, recording, thread, open[thread]);
    stack_reader_free(stacks);
}

GArray *timeline_of(const struct recording *recording, int64_t start_ns, int64_t end_ns)
{
    GArray *spans = g_array_new(false, false, sizeof(struct span));
    add_span(spans, recording, 0, (struct span){start_ns, end_ns, SPAN_RUN, .subject = -1});
    for (int i = 1; i < ENTRIES_IN(recording->threads, recording->thread_count); i++) {
        const struct watched_thread *thread = &recording->threads[i];
        if ((unsigned)thread->creator >= MOST_WATCHED_THREADS)
            continue;
        add_span(
            spans, recording, thread->creator,
            (struct span){thread->create_ns, thread->created_ns, SPAN_CREATE, .subject = i - 1});
        add_span(spans, recording, thread->creator,
                 (struct span){thread->join_ns, thread->joined_ns, SPAN_JOIN, .subject = i - 1});
        /* With no ticks to go by, a thread is shown for as long as it lived. */
        if (!recording->window_stride)
            add_span(spans, recording, i,
                     (struct span){thread->start_ns, thread->end_ns ? thread->end_ns : end_ns,
                                   SPAN_WORK, .subject = -1});
    }
    add_ticks(spans, recording, end_ns);
    return spans;
}
