/* Drawing: this program writes variables and data, and a script in plots/ draws them. */
#ifndef HARNESS_GNUPLOT_H
#define HARNESS_GNUPLOT_H

#include <stdio.h>

#include "harness/sweep.h"

/* Where figures are drawn, and what has been. */
struct plotter {
    const char *scripts, *folder; /* from the root: gnuplot runs a name that starts with | or < */
    char *machine;                /* the line under every title */
    int cpus;
    enum question question; /* that the next figures belong to */
    bool leads;             /* the next is its question's main one */
    int status;             /* an exit status; after a failure, nothing more is drawn */
    int count;
    struct drawn_figure {
        char *name, *title, *caption;
        enum question question;
        bool leads;
    } * figures;
};

void plotter_free(struct plotter *plotter);

/* Removes the SVG and PNG files that an earlier call may have left, whose names match a pattern. */
void plotter_remove(const struct plotter *plotter, const char *pattern);

/* One figure's input for gnuplot. It must not move. */
struct gnuplot_input {
    FILE *out;
    char *text;
    size_t length;
};

void gnuplot_begin(struct gnuplot_input *input);

/* Writes `variable = 'text'`, quoted so that nothing in it is run or expanded. */
void gnuplot_text(struct gnuplot_input *input, const char *variable, const char *text);

/* Draws NAME.svg and NAME.png with a script, lists the figure in the plotter, and frees the input.
 * `basis` says what the figure rests on. With no script it draws nothing. */
void gnuplot_draw(struct gnuplot_input *input, struct plotter *plotter, const struct figure *figure,
                  const char *script, const char *basis);

/* A strategy's colour in every figure, as 0xRRGGBB. */
unsigned strategy_colour(const char *strategy);

/* The folder of scripts that belongs to this program, or NULL. The caller frees it. */
char *find_scripts(void);

#endif
