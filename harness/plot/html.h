/* The parts that the report's pages are made of. A page is one HTML file that needs no other. */
#ifndef HARNESS_HTML_H
#define HARNESS_HTML_H

#include "harness/plot/gnuplot.h"

void html_begin(FILE *out, const char *title);

/* Writes `before`, the text so that it stays text, and `after`. */
void html_text(FILE *out, const char *before, const char *text, const char *after);

/* Says in words what each strategy of the results is. */
void html_key(FILE *out, const struct results *results);

/* Embeds a figure that was drawn. Returns an exit status. */
int html_figure(FILE *out, const struct plotter *plotter, const struct drawn_figure *figure);

#endif
