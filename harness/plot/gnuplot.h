/* Runs gnuplot to draw figures. The C code writes only variables and data. A script in plots/
 * decides how they look, and lists at its top the variables that it needs. */
#ifndef HARNESS_GNUPLOT_H
#define HARNESS_GNUPLOT_H

#include <glib.h>

#include "harness/sweep.h"

/* A figure, with its place in the report. Its texts must last as long as the plotter. */
struct placed_figure {
    struct figure figure;
    enum question question; /* the section that it belongs to */
    bool is_main;           /* whether it may be the figure that its section shows unfolded */
    const char *input;      /* what gnuplot is to read; gnuplot_draw sets this */
};

/* Says where figures are drawn, and lists those that have been. */
struct plotter {
    /* The folders of the scripts and of the figures. Both paths must be absolute, because gnuplot
     * runs a file name that starts with | or < as a command. */
    const char *scripts, *folder;
    /* The context of the results, which is named under every title. It is NULL for several builds.
     */
    const json_t *context;
    GArray *drawn; /* of struct placed_figure; the caller makes and frees it */
    int status;    /* an exit status; once it is not 0, nothing more is drawn */
};

/* Adds `variable = 'text'` to gnuplot's input, quoted so that nothing in it is run or expanded. */
void gnuplot_text(GString *input, const char *variable, const char *text);

/* Adds a figure to the plotter's list, to be drawn as NAME.svg and NAME.png with `script`, whose
 * variables `input` sets. `basis` is a sentence on how much data the figure rests on. */
void gnuplot_draw(GString *input, struct plotter *plotter, struct placed_figure placed,
                  const char *script, const char *basis);

/* Makes the files of the plotter's figures, on all CPUs. A failure is reported, and stored in
 * `plotter->status`. */
void gnuplot_finish(struct plotter *plotter);

/* Returns the colour that a strategy has in every figure, as 0xRRGGBB. */
unsigned strategy_colour(const char *strategy);

/* Returns the folder of this program's gnuplot scripts, in the source tree or in an installation,
 * or NULL if there is none. The caller frees the path. */
char *find_scripts(void);

#endif
