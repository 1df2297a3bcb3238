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

static bool put_spans(struct sketch *sketch, const struct order *order)
{
    const struct span *run = NULL;
    int workers = 0;
    for (const struct span *span = order->spans; span < order->spans + order->span_count; span++) {
        run = span->kind == SPAN_RUN ? span : run;
        workers = span->worker < workers ? workers : span->worker + 1;
    }
    if (!run)
        return false;
    fputs("$spans << END\n", sketch->out);
    bool caller_works = false;
    for (const struct span *span = order->spans; span < order->spans + order->span_count; span++) {
        fprintf(sketch->out, "%s %d %g %g\n", span_name(span->kind), span->worker,
                (double)(span->start_ns - run->start_ns) / 1e3,
                (double)(span->end_ns - run->start_ns) / 1e3);
        caller_works |= span->worker == 0 && span->tid == run->tid;
    }
    fprintf(sketch->out, "END\nworkers = %d; caller_works = %d; length = %g; colour = %u\n",
            workers, caller_works, (double)(run->end_ns - run->start_ns) / 1e3,
            strategy_colour(order->recipe.spec.strategy));
    return true;
}

/* NULL if the strategy could not be traced. */
static struct order *trace_check(struct easel *easel, const char *strategy)
{
    struct experiment experiment = {.seed = 1};
    struct recipe recipe;
    struct order *order = NULL;
    if (!(easel->status = request_add_line(&experiment, strategy, "--invalid 0 --cancel=none")) &&
        !(easel->status = experiment_recipe(&experiment, 0, &recipe))) {
        recipe.runs = TRACED_RUNS;
        recipe.traced = true;
        order = trial_launch(&recipe, NULL, NULL);
        if (!order)
            easel->status = fail(EXIT_UNFINISHED, "interrupted");
        else if (!order->finished)
            tell("no timeline of %s: %s", strategy, order->fault);
    }
    experiment_free(&experiment);
    return order;
}

void timelines_draw(struct easel *easel, const struct results *catalogue, bool measure)
{
    for (const struct strategy *const *each = strategy_registry; *each && !easel->status; each++) {
        const char *name = (*each)->name;
        struct order *order = measure && (*each)->run ? trace_check(easel, name) : NULL;
        struct curve untraced = curve_of(catalogue, &gap_sweep, name);
        struct phrase time =
            phrase(" (%s when not traced)", duration_phrase(untraced.points->y.value).text);
        char *title = must_format("Timeline of %s: checking one valid 9x9 grid%s", name,
                                  untraced.count && untraced.points->x == 0 ? time.text : "");
        struct sketch sketch;
        sketch_begin(&sketch, title);
        bool has_data = order && order->finished && put_spans(&sketch, order);
        sketch_draw(&sketch, easel, phrase("timeline-%s", name).text,
                    has_data ? "timeline.gp" : NULL, CAPTION);
        free(title);
        if (order)
            order_free(order);
    }
}
