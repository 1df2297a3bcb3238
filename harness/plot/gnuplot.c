#include "harness/plot/gnuplot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/results/context.h"
#include "strategies/cpus.h"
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
    static const char *const places[] = {"../plots", "../../share/sudoku-bench/plots", NULL};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    for (const char *const *place = places; self && *place; place++) {
        g_autofree char *folder = g_canonicalize_filename(*place, self);
        g_autofree char *style = g_build_filename(folder, "style.gp", NULL);
        if (access(style, R_OK) == 0)
            return g_steal_pointer(&folder);
    }
    return NULL;
}

/* Writes the assignment of a string to a gnuplot variable.
 *
 * Gnuplot expands nothing between single quotes. But it ends a command at a line break even there,
 * and its macro pass loses track of quotes after a backslash. So control codes, and the characters
 * that mean something to its parser, are written as octal escapes between double quotes.
 *
 * If the text is for display, and not a path, the "us" of a time gets a micro sign. */
static void put_string(GString *input, const char *variable, const char *text, bool for_display)
{
    g_string_append_printf(input, "%s = '", variable);
    for (const char *at = text; *at; at++) {
        if (g_ascii_iscntrl(*at) || strchr("'\"\\`@#", *at))
            g_string_append_printf(input, "' . \"\\%03o\" . '", *at);
        else if (for_display && is_micro_sign(text, at))
            g_string_append(input, "µ");
        else
            g_string_append_c(input, *at);
    }
    g_string_append(input, "'\n");
}

void gnuplot_text(GString *input, const char *variable, const char *text)
{
    put_string(input, variable, text, true);
}

/* Becomes a gnuplot that draws every `step`th figure, from the `first`. */
static _Noreturn void exec_gnuplot(const GArray *figures, guint first, guint step)
{
    setenv("LC_ALL", "C.UTF-8", 1); /* The user's locale must not change the figures. */
    g_autoptr(GString) input = g_string_new("");
    for (guint i = first; i < figures->len; i += step)
        g_string_append_printf(input, "reset session\n%s",
                               g_array_index(figures, struct placed_figure, i).input);
    int fd = memory_file(0);
    if (fd < 0 || pwrite(fd, input->str, input->len, 0) != (ssize_t)input->len ||
        dup2(fd, STDIN_FILENO) < 0)
        _exit(fail(EXIT_UNFINISHED, "cannot write gnuplot's input: %s", strerror(errno)));
    execlp("gnuplot", "gnuplot", "--default-settings", "/dev/stdin", (char *)NULL);
    _exit(fail(EXIT_UNFINISHED, "cannot run gnuplot: %s; run `make setup`", strerror(errno)));
}

/* Starting gnuplot takes about as long as a figure does, so each CPU starts only one. */
static int run_gnuplots(void *figures)
{
    guint count = MIN((guint)usable_cpus(), ((GArray *)figures)->len);
    int status = 0;
    for (guint i = 0; i < count && !status; i++) {
        pid_t pid = fork();
        if (pid == 0)
            exec_gnuplot(figures, i, count);
        status = pid < 0 ? fail(EXIT_UNFINISHED, "cannot start gnuplot: %s", strerror(errno)) : 0;
    }
    for (int ended; wait(&ended) > 0;)
        status = ended && !status
                     ? fail(EXIT_UNFINISHED, "gnuplot %s", child_ended(ended).description.text)
                     : status;
    return status;
}

/* Checks that NAME.svg has its closing tag, because gnuplot does not report a failed write. */
static int check_svg_is_complete(const char *folder, const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s.svg", folder, name), *svg = NULL;
    if (g_file_get_contents(path, &svg, NULL, NULL) && strstr(svg, "</svg>"))
        return 0;
    return fail(EXIT_UNFINISHED, "%s was cut short; is the disk full?", path);
}

void gnuplot_draw(GString *input, struct plotter *plotter, struct placed_figure placed,
                  const char *script, const char *basis)
{
    g_autofree char *stem = g_build_filename(plotter->folder, placed.figure.name, NULL);
    g_autofree char *machine = plotter->context ? context_line(plotter->context) : g_strdup("");
    gnuplot_text(input, "title_text", placed.figure.title);
    gnuplot_text(input, "machine", machine);
    gnuplot_text(input, "basis", basis);
    put_string(input, "scripts", plotter->scripts, false);
    put_string(input, "stem", stem, false);
    put_string(input, "script", script, false);
    g_string_append(input, "load scripts . '/style.gp'\n");
    placed.input = g_intern_string(input->str);
    g_array_append_val(plotter->drawn, placed);
}

void gnuplot_finish(struct plotter *plotter)
{
    if (plotter->status)
        return;
    const struct child_result result = child_run(&(struct child){
        .main = run_gnuplots, .argument = plotter->drawn, .hang_timeout_s = GNUPLOT_TIMEOUT_S});
    if (result.end != CHILD_EXITED)
        plotter->status = fail(EXIT_UNFINISHED, "gnuplot %s", result.description.text);
    else
        plotter->status = result.status;
    for (guint i = 0; i < plotter->drawn->len && !plotter->status; i++)
        plotter->status = check_svg_is_complete(
            plotter->folder, g_array_index(plotter->drawn, struct placed_figure, i).figure.name);
}
