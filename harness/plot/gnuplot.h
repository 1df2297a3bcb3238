/* Drawing: this program writes variables and data, and a script in plots/ draws them. */
#ifndef HARNESS_GNUPLOT_H
#define HARNESS_GNUPLOT_H

#include <stdio.h>

/* Where figures are drawn, and what has been. */
struct plotter {
    const char *scripts, *folder; /* from the root: gnuplot runs a name that starts with | or < */
    char *machine;                /* the line under every title */
    FILE *gallery;                /* receives each figure as HTML */
    int drawn, status;
};

/* One figure's input for gnuplot. It must not move. */
struct gnuplot_input {
    FILE *out;
    char *text;
    size_t length;
};

void gnuplot_begin(struct gnuplot_input *input, const char *title);

/* Writes `variable = 'text'`, quoted so that nothing in it is run or expanded. */
void gnuplot_text(struct gnuplot_input *input, const char *variable, const char *text);

/* Draws NAME.svg and NAME.png with a script, adds the figure to the gallery, and frees the input.
 * With no script there is nothing to draw, and an older figure of that name is removed. */
void gnuplot_draw(struct gnuplot_input *input, struct plotter *plotter, const char *name,
                  const char *script, const char *caption);

/* A strategy's colour in every figure, as 0xRRGGBB. */
unsigned strategy_colour(const char *strategy);

/* The folder of scripts that belongs to this program, or NULL. The caller frees it. */
char *find_scripts(void);

#endif
