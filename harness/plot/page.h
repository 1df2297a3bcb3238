/* The report: one HTML file that needs no other. */
#ifndef HARNESS_PAGE_H
#define HARNESS_PAGE_H

#include "harness/results/results.h"

/* Writes the figure in the file `svg` into a gallery, with its caption. */
int page_add_figure(FILE *gallery, const char *svg, const char *name, const char *caption);

int page_write(const char *path, const struct results *catalogue, const char *gallery);

#endif
