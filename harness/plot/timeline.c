#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/plot/figures.h"

static const char CAPTION[] =
    "Colour is work, and all that is grey is the price of threading. "
    "Tracing adds some tenths of a microsecond to each span, and the shortest are drawn wider.";

static void put_spans(struct gnuplot_input *input, const struct trial_report *report,
                      const struct span *run)
{
    int workers = 0;
    for (const struct span *span = report->spans; span < report->spans + report->span_count; span++)
        workers = span->worker < workers ? workers : span->worker + 1;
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
}

void timeline_draw(struct plotter *plotter, const struct sweep *sweep,
                   const struct trial_report *report)
{
    const char *strategy = report->request.asked.strategy;
    const struct span *run = report->spans + report->span_count;
    while (run > report->spans && (--run)->kind != SPAN_RUN)
        continue;
    if (!report->span_count || run->kind != SPAN_RUN)
        return;
    char *title = must_format("Timeline of %s: %s", strategy, sweep->name);
    const struct phrase name = phrase("timeline-%s", strategy);
    struct gnuplot_input input;
    gnuplot_begin(&input);
    put_spans(&input, report, run);
    plotter->question = sweep->question;
    gnuplot_draw(
        &input, plotter, &(struct figure){.name = name.text, .title = title, .caption = CAPTION},
        "timeline.gp",
        phrase("This traced run took %s, about the median of %d.",
               duration_phrase((double)(run->end_ns - run->start_ns)).text, report->trial.runs)
            .text);
    free(title);
}
