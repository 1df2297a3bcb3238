#include "support/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/phrase.h"

/* The bar is seldom redrawn, because the terminal competes for the CPUs with what is measured. */
enum { REDRAW_NS = 250000000, BAR_WIDTH = 30, LINE_WIDTH = 72 };

struct progress progress_start(double steps)
{
    return (struct progress){.shown = isatty(STDERR_FILENO), .steps = steps, .start_ns = now_ns()};
}

void progress_tick(void *argument)
{
    struct progress *progress = argument;
    int64_t now = now_ns();
    if (!progress->shown || now - progress->drawn_ns < REDRAW_NS)
        return;
    progress->drawn_ns = now;
    double fraction = progress->done / progress->steps;
    double left_s = fraction > 0
                        ? ceil((double)(now - progress->start_ns) / 1e9 * (1 - fraction) / fraction)
                        : 0;
    struct phrase time = fraction == 0  ? phrase("starting")
                         : left_s < 120 ? phrase("%.0f s left", left_s)
                                        : phrase("%.0f min left", left_s / 60);
    fprintf(stderr, "\r[%-*.*s] %3.0f%%  %-14s%-18.18s", BAR_WIDTH,
            (int)(fraction * (double)BAR_WIDTH), "##############################", 100 * fraction,
            time.text, progress->stage ? progress->stage : "");
}

void progress_end(struct progress *progress)
{
    if (progress->drawn_ns)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
}
