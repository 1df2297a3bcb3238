#include "harness/plot/gnuplot.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/child.h"
#include "harness/base/program.h"
#include "harness/plot/page.h"
#include "harness/results/context.h"
#include "strategies/registry.h"

enum { GNUPLOT_PATIENCE_SECONDS = 120 };

/* The strategies' colours are mostly Okabe and Ito's and Paul Tol's, for colour-blind readers. */
unsigned strategy_colour(const char *strategy)
{
    static const unsigned for_plugins[] = {0x44aa99, 0x785ef0, 0x777777};
    const struct strategy_entry *entry = strategy_find(strategy);
    return entry ? entry->colour
                 : for_plugins[hash_bytes(HASH_START, strategy, strlen(strategy)) %
                               (sizeof for_plugins / sizeof *for_plugins)];
}

char *find_scripts(void)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return NULL;
    *strrchr(self, '/') = '\0';
    static const char *const places[] = {"plots", "../share/sudoku-bench/plots"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char *style = must_format("%s/%s/style.gp", self, places[i]);
        if (access(style, R_OK) == 0) {
            *strrchr(style, '/') = '\0';
            return style;
        }
        free(style);
    }
    return NULL;
}

void gnuplot_begin(struct gnuplot_input *input, const char *title)
{
    input->out = open_memstream(&input->text, &input->length);
    if (!input->out)
        out_of_memory();
    gnuplot_text(input, "heading", title);
}

/* Between single quotes gnuplot expands nothing, and a doubled quote is a quote. But it cuts a line
 * at a line end even there, and its macro pass loses track of quotes after a backslash; so those
 * characters go in by their codes. */
void gnuplot_text(struct gnuplot_input *input, const char *variable, const char *text)
{
    fprintf(input->out, "%s = '", variable);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || strchr("'\"\\`@#", *at))
            fprintf(input->out, "' . \"\\%03o\" . '", *at);
        else
            putc(*at, input->out);
    }
    fputs("'\n", input->out);
}

static int exec_gnuplot(void *script_fd)
{
    setenv("LC_ALL", "C.UTF-8", 1); /* the figures are the same in any locale */
    if (dup2(*(const int *)script_fd, STDIN_FILENO) >= 0)
        execlp("gnuplot", "gnuplot", "--default-settings", "/dev/stdin", (char *)NULL);
    return fail(EXIT_UNFINISHED, "cannot run gnuplot: %s; run `make setup`", strerror(errno));
}

static int run_gnuplot(const struct gnuplot_input *input, const char *name)
{
    int fd = memory_file(0), status = 0;
    if (fd < 0 || pwrite(fd, input->text, input->length, 0) != (ssize_t)input->length) {
        status = fail(EXIT_UNFINISHED, "cannot write gnuplot's input: %s", strerror(errno));
    } else {
        struct child_result result =
            child_run(&(struct child){exec_gnuplot, &fd, .patience = GNUPLOT_PATIENCE_SECONDS});
        if (result.end != CHILD_EXITED || result.status)
            status = fail(EXIT_UNFINISHED, "drawing %s: gnuplot %s", name, result.what.text);
    }
    if (fd >= 0)
        close(fd);
    return status;
}

void gnuplot_draw(struct gnuplot_input *input, struct plotter *plotter, const char *name,
                  const char *script, const char *caption)
{
    char *stem = must_format("%s/%s", plotter->folder, name);
    char *svg = must_format("%s.svg", stem), *png = must_format("%s.png", stem);
    gnuplot_text(input, "machine", plotter->machine);
    gnuplot_text(input, "scripts", plotter->scripts);
    gnuplot_text(input, "stem", stem);
    gnuplot_text(input, "script", script ? script : "");
    fputs("load scripts . '/style.gp'\n", input->out);
    if (fclose(input->out) != 0 || !input->text)
        out_of_memory();
    if (!plotter->status) {
        unlink(svg);
        unlink(png);
    }
    if (script && !plotter->status && !(plotter->status = run_gnuplot(input, name)) &&
        !(plotter->status = page_add_figure(plotter->gallery, svg, name, caption)))
        plotter->drawn++;
    free(input->text);
    free(stem);
    free(svg);
    free(png);
}
