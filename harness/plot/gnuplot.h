/* Runs gnuplot to draw one figure. The C code writes only variables and data. A script in plots/
 * decides how they look, and lists at its top the variables that it needs. */
#ifndef HARNESS_GNUPLOT_H
#define HARNESS_GNUPLOT_H

#include <stdio.h>

#include "harness/sweep.h"

/* Says where figures are drawn, and lists those that have been. */
struct plotter {
    /* The folders of the scripts and of the figures. Both paths must be absolute, because gnuplot
     * runs a file name that starts with | or < as a command. */
    const char *scripts, *folder;
    char *machine; /* the line that describes the machine under every title, or NULL */
    int cpus;      /* the number of CPUs that the results were measured on */

    /* The caller sets these before it draws, and each figure in the list gets a copy. */
    enum question question; /* the section of the report that the figure belongs to */
    bool is_main;           /* whether it is the main figure of that section */

    int status; /* an exit status; once it is not 0, nothing more is drawn */
    int count;
    struct drawn_figure {
        char *name, *title, *caption;
        enum question question;
        bool is_main;
    } * figures;
};

/* Frees `machine` and the list of figures. The files stay. */
void plotter_free(struct plotter *plotter);

/* Collects gnuplot's input for one figure. The caller prints gnuplot commands to `out`. The struct
 * must not be moved or copied, because that stream points into it. */
struct gnuplot_input {
    FILE *out;
    char *text;
    size_t length;
};

/* Opens an empty input, which must later be passed to gnuplot_draw. */
void gnuplot_begin(struct gnuplot_input *input);

/* Writes `variable = 'text'`, quoted so that nothing in it is run or expanded. */
void gnuplot_text(struct gnuplot_input *input, const char *variable, const char *text);

/* Draws NAME.svg and NAME.png with `script`, adds the figure to the plotter's list, and frees the
 * input. `basis` is a sentence on how much data the figure rests on. A failure is reported, and
 * stored in `plotter->status`. */
void gnuplot_draw(struct gnuplot_input *input, struct plotter *plotter, const struct figure *figure,
                  const char *script, const char *basis);

/* Returns the colour that a strategy has in every figure, as 0xRRGGBB. */
unsigned strategy_colour(const char *strategy);

/* Returns the folder of this program's gnuplot scripts, in the source tree or in an installation,
 * or NULL if there is none. The caller frees the path. */
char *find_scripts(void);

#endif
