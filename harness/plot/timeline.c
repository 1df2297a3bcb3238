#include <stdlib.h>

#include "harness/analyse/curve.h"
#include "harness/base/program.h"
#include "harness/measure/request.h"
#include "harness/plot/figures.h"
#include "strategies/registry.h"

enum { TRACED_RUNS = 41 };

static const char CAPTION[] =
    "One typical run, traced. Colour is work, and all that is grey is the price of threading. "
    "Tracing adds some tenths of a microsecond to each span, and the shortest are drawn wider.";

static bool put_spans(struct gnuplot_input *input, const struct trial_report *order)
{
    const struct span *run = NULL;
    int workers = 0;
    for (const struct span *span = order->spans; span < order->spans + order->span_count; span++) {
        run = span->kind == SPAN_RUN ? span : run;
        workers = span->worker < workers ? workers : span->worker + 1;
    }
    if (!run)
        return false;
    fputs("$spans << END\n", input->out);
    bool caller_works = false;
    for (const struct span *span = order->spans; span < order->spans + order->span_count; span++) {
        fprintf(input->out, "%s %d %g %g\n", span_name(span->kind), span->worker,
                (double)(span->start_ns - run->start_ns) / 1e3,
                (double)(span->end_ns - run->start_ns) / 1e3);
        caller_works |= span->worker == 0 && span->tid == run->tid;
    }
    fprintf(input->out, "END\nworkers = %d; caller_works = %d; length = %g; colour = %u\n", workers,
            caller_works, (double)(run->end_ns - run->start_ns) / 1e3,
            strategy_colour(order->recipe.asked.strategy));
    return true;
}

/* NULL if the strategy could not be traced. */
static struct trial_report *trace_check(struct plotter *plotter, const char *strategy)
{
    struct experiment experiment = {.seed = 1};
    struct trial_request recipe;
    struct trial_report *order = NULL;
    if (!(plotter->status = request_add_line(&experiment, strategy, "--invalid 0 --cancel=none")) &&
        !(plotter->status = experiment_trial_request(&experiment, 0, &recipe))) {
        recipe.runs = TRACED_RUNS;
        recipe.traced = true;
        order = trial_launch(&recipe, NULL, NULL);
        if (!order)
            plotter->status = fail(EXIT_UNFINISHED, "interrupted");
        else if (!order->finished)
            tell("no timeline of %s: %s", strategy, order->fault);
    }
    experiment_free(&experiment);
    return order;
}

void timelines_draw(struct plotter *plotter, const struct results *catalogue, bool measure)
{
    for (const struct strategy_entry *const *each = strategy_registry; *each && !plotter->status;
         each++) {
        const char *name = (*each)->strategy.name;
        struct trial_report *order =
            measure && (*each)->strategy.run ? trace_check(plotter, name) : NULL;
        struct curve untraced = curve_of(catalogue, &gap_sweep, name);
        struct phrase time =
            phrase(" (%s when not traced)", duration_phrase(untraced.points->y.value).text);
        char *title = must_format("Timeline of %s: checking one valid 9x9 grid%s", name,
                                  untraced.count && untraced.points->x == 0 ? time.text : "");
        struct gnuplot_input input;
        gnuplot_begin(&input, title);
        bool has_data = order && order->finished && put_spans(&input, order);
        gnuplot_draw(&input, plotter, phrase("timeline-%s", name).text,
                     has_data ? "timeline.gp" : NULL, CAPTION);
        free(title);
        if (order)
            trial_report_free(order);
    }
}
