#include "harness/results/trace_file.h"

#include <stdlib.h>
#include <unistd.h>

#include "support/atomic_file.h"
#include "support/program.h"
#include "support/text.h"

/* Orders spans by thread, and then by their start. A span comes before the spans that it
 * contains. */
static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->tid != b->tid)
        return a->tid < b->tid ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->end_ns < b->end_ns) - (a->end_ns > b->end_ns);
}

static void write_span(FILE *out, const struct span *span, int64_t origin_ns)
{
    fprintf(out,
            ",\n{\"name\":\"%s\",\"cat\":\"threads\",\"ph\":\"X\",\"ts\":%.3f,\"dur\":%.3f,"
            "\"pid\":%d,\"tid\":%d,\"args\":{\"cpu\":%d",
            span_name(span->kind), (double)(span->start_ns - origin_ns) / 1e3,
            (double)(span->end_ns - span->start_ns) / 1e3, getpid(), span->tid, span->cpu);
    bool about_worker = span->kind == SPAN_CREATE || span->kind == SPAN_JOIN;
    if (about_worker || span->worker != MAIN_THREAD)
        fprintf(out, ",\"worker\":%d", about_worker ? span->subject : span->worker);
    if (!about_worker && span->subject >= 0)
        fprintf(out, ",\"task\":%d", span->subject);
    fputs("}}", out);
}

/* Writes the event that names a process or a thread. `kind` is "process" or "thread". */
static void write_name(FILE *out, const char *kind, int tid, const char *name)
{
    fprintf(
        out,
        "\n{\"name\":\"%s_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%s\"}}",
        kind, getpid(), tid, name);
}

int trace_probe(const char *path)
{
    if (!file_is_replaceable(path, "{\"displayTimeUnit\":*\"args\":{\"name\":\"sudoku\"}*"))
        return fail(EXIT_USAGE,
                    "--trace would overwrite %s, which is not a trace of this program; choose "
                    "another name",
                    path);
    return atomic_file_probe(path);
}

int trace_write_spans(const struct span *given, size_t count, const char *path)
{
    struct atomic_file file;
    int status = atomic_file_open(&file, path);
    if (status)
        return status;
    /* There is room for one more, since qsort must not be given NULL for an empty trace. */
    g_autofree struct span *spans = g_new(struct span, count + 1);
    int64_t origin_ns = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        spans[i] = given[i];
        origin_ns = spans[i].start_ns < origin_ns ? spans[i].start_ns : origin_ns;
    }
    qsort(spans, count, sizeof *spans, compare_spans);

    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", file.stream);
    write_name(file.stream, "process", getpid(), "sudoku");
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || spans[i].tid != spans[i - 1].tid) {
            putc(',', file.stream);
            write_name(file.stream, "thread", spans[i].tid,
                       spans[i].tid == getpid() || spans[i].worker == MAIN_THREAD
                           ? "main"
                           : phrase("worker %d", spans[i].worker).text);
        }
        write_span(file.stream, &spans[i], origin_ns);
    }
    fputs("\n]}\n", file.stream);
    return atomic_file_commit(&file, 1);
}

int trace_write(const struct trace *trace, const char *path)
{
    if (trace->count > TRACE_CAPACITY)
        tell("the trace holds the first %d of %ld spans", TRACE_CAPACITY, (long)trace->count);
    return trace_write_spans(trace->spans, (size_t)trace_kept(trace), path);
}
