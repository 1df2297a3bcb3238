#include <stdlib.h>

#include "harness/analyse/curve.h"
#include "harness/base/program.h"
#include "harness/plot/figures.h"

static const char CAPTION[] =
    "One typical run, traced. Colour is work, and all that is grey is the price of threading. "
    "Tracing adds some tenths of a microsecond to each span, and the shortest are drawn wider.";

static bool put_spans(struct gnuplot_input *input, const struct trial_report *report)
{
    const struct span *run = NULL;
    int workers = 0;
    for (const struct span *span = report->spans; span < report->spans + report->span_count;
         span++) {
        run = span->kind == SPAN_RUN ? span : run;
        workers = span->worker < workers ? workers : span->worker + 1;
    }
    if (!run)
        return false;
    fputs("$spans << END\n", input->out);
    bool caller_works = false;
    for (const struct span *span = report->spans; span < report->spans + report->span_count;
         span++) {
        fprintf(input->out, "%s %d %g %g\n", span_name(span->kind), span->worker,
                (double)(span->start_ns - run->start_ns) / 1e3,
                (double)(span->end_ns - run->start_ns) / 1e3);
        caller_works |= span->worker == 0 && span->tid == run->tid;
    }
    fprintf(input->out, "END\nworkers = %d; caller_works = %d; length = %g; colour = %u\n", workers,
            caller_works, (double)(run->end_ns - run->start_ns) / 1e3,
            strategy_colour(report->request.asked.strategy));
    return true;
}

void timeline_draw(struct plotter *plotter, const struct results *catalogue,
                   const struct sweep *sweep, const char *strategy,
                   const struct trial_report *report)
{
    struct curves curves = curves_of(catalogue, sweep, MEASURE_TIME);
    const struct curve *untraced =
        report ? curves_find(&curves, sweep, &report->request.asked) : NULL;
    struct phrase time = {""};
    if (untraced && untraced->points->x == 0)
        time = phrase(" (%s when not traced)", duration_phrase(untraced->points->y.value).text);
    char *title = must_format("Timeline of %s: %s%s", strategy, sweep->name, time.text);
    struct gnuplot_input input;
    gnuplot_begin(&input, title);
    bool has_data = report && report->finished && put_spans(&input, report);
    gnuplot_draw(&input, plotter, phrase("timeline-%s", strategy).text,
                 has_data ? "timeline.gp" : NULL, CAPTION);
    free(title);
    free(curves.of);
}
