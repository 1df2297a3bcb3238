/* Writes the parts that both kinds of report share. A report is one self-contained HTML file. */
#ifndef HARNESS_HTML_H
#define HARNESS_HTML_H

#include "harness/plot/gnuplot.h"
#include "support/atomic_file.h"

/* Starts a page at `path`, and writes its head and its title. The caller writes the body to
 * `file->stream`. This returns an exit status; if that is 0, the caller must call html_end. */
int html_begin(struct atomic_file *file, const char *path, const char *title);

/* Ends the page and saves it, unless `plotter->status` shows a failure. Then the page is discarded,
 * and any older file stays. This returns an exit status. */
int html_end(struct atomic_file *file, const struct plotter *plotter);

/* Writes the markup `before`, then `text`, then the markup `after`. Nothing in `text` can be taken
 * for markup, and its control codes are escaped. */
void html_text(FILE *out, const char *before, const char *text, const char *after);

/* Writes the warnings of a catalogue's context in a box, if it has any. */
void html_warnings(FILE *out, const json_t *context);

/* Writes the folded key, which gives the colour and a description of each strategy in `results`. */
void html_key(FILE *out, const struct results *results);

/* Embeds a figure that the plotter has drawn. If it is `folded`, only its title shows until the
 * reader opens it. A failure is reported, and stored in `plotter->status`. */
void html_figure(FILE *out, struct plotter *plotter, const struct drawn_figure *figure,
                 bool folded);

#endif
