#include "harness/plot/gnuplot.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/results/context.h"
#include "strategies/registry.h"
#include "support/child.h"
#include "support/program.h"

enum { GNUPLOT_TIMEOUT_S = 120 };

/* Most of the strategies' colours come from the palettes of Okabe and Ito and of Paul Tol, which
 * colour-blind readers can tell apart. A plug-in gets one of three more, by a hash of its path. */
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

void plotter_free(struct plotter *plotter)
{
    for (struct drawn_figure *each = plotter->figures; each < plotter->figures + plotter->count;
         each++) {
        free(each->name);
        free(each->title);
        free(each->caption);
    }
    free(plotter->figures);
    free(plotter->machine);
}

void gnuplot_begin(struct gnuplot_input *input)
{
    input->out = open_memstream(&input->text, &input->length);
    if (!input->out)
        out_of_memory();
}

/* Writes the assignment of a string to a gnuplot variable.
 *
 * Gnuplot expands nothing between single quotes. But it ends a command at a line break even there,
 * and its macro pass loses track of quotes after a backslash. So control codes, and the characters
 * that mean something to its parser, are written as octal escapes between double quotes.
 *
 * If the text is for display, and not a path, the "us" of a time gets a micro sign. */
static void put_string(FILE *out, const char *variable, const char *text, bool for_display)
{
    fprintf(out, "%s = '", variable);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || strchr("'\"\\`@#", *at))
            fprintf(out, "' . \"\\%03o\" . '", *at);
        else if (for_display && is_micro_sign(text, (const char *)at))
            fputs("µ", out);
        else
            putc(*at, out);
    }
    fputs("'\n", out);
}

void gnuplot_text(struct gnuplot_input *input, const char *variable, const char *text)
{
    put_string(input->out, variable, text, true);
}

static int exec_gnuplot(void *script_fd)
{
    setenv("LC_ALL", "C.UTF-8", 1); /* The user's locale must not change the figures. */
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
        struct child_result result = child_run(&(struct child){
            .main = exec_gnuplot, .argument = &fd, .hang_timeout_s = GNUPLOT_TIMEOUT_S});
        if (result.end != CHILD_EXITED || result.status)
            status = fail(EXIT_UNFINISHED, "drawing %s: gnuplot %s", name, result.description.text);
    }
    if (fd >= 0)
        close(fd);
    return status;
}

/* Checks that STEM.svg has its closing tag, because gnuplot does not report a failed write. */
static int check_svg_is_complete(const char *stem)
{
    char *svg = must_format("%s.svg", stem), tail[32] = "";
    FILE *in = fopen(svg, "re");
    bool whole = in && fseek(in, 1 - (long)sizeof tail, SEEK_END) == 0 &&
                 fread(tail, 1, sizeof tail - 1, in) > 0 && strstr(tail, "</svg>");
    if (in)
        fclose(in);
    int status = whole ? 0 : fail(EXIT_UNFINISHED, "%s was cut short; is the disk full?", svg);
    free(svg);
    return status;
}

void gnuplot_draw(struct gnuplot_input *input, struct plotter *plotter, const struct figure *figure,
                  const char *script, const char *basis)
{
    char *stem = must_format("%s/%s", plotter->folder, figure->name);
    gnuplot_text(input, "title_text", figure->title);
    gnuplot_text(input, "machine", plotter->machine ? plotter->machine : "");
    gnuplot_text(input, "basis", basis);
    put_string(input->out, "scripts", plotter->scripts, false);
    put_string(input->out, "stem", stem, false);
    put_string(input->out, "script", script, false);
    fputs("load scripts . '/style.gp'\n", input->out);
    if (fclose(input->out) != 0 || !input->text)
        out_of_memory();
    if (!plotter->status)
        plotter->status = run_gnuplot(input, figure->name);
    if (!plotter->status)
        plotter->status = check_svg_is_complete(stem);
    if (!plotter->status) {
        plotter->figures =
            must_grow(plotter->figures, (size_t)plotter->count, sizeof *plotter->figures);
        plotter->figures[plotter->count++] =
            (struct drawn_figure){.name = must_format("%s", figure->name),
                                  .title = text_format("%s", figure->title),
                                  .caption = text_format("%s", figure->caption),
                                  .question = plotter->question,
                                  .is_main = plotter->is_main};
    }
    free(input->text);
    free(stem);
}
