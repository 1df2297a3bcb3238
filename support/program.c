#include "support/program.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/text.h"

/* GLib does not return when memory runs out. It logs an error, or in a few places calls abort.
 * These two handlers turn that into the usual message, and leave any other cause as it is. */
static void handle_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                              void *unused)
{
    if (level & G_LOG_LEVEL_ERROR && strstr(message, "allocat"))
        out_of_memory();
    g_log_default_handler(domain, level, message, unused);
}

static void handle_abort(int signal_number)
{
    (void)signal_number;
    if (errno == ENOMEM)
        out_of_memory();
}

void program_start(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigaction(SIGABRT,
              &(struct sigaction){.sa_handler = handle_abort, .sa_flags = (int)SA_RESETHAND}, NULL);
    g_log_set_default_handler(handle_glib_error, NULL);
    /* Without this, a failed allocation could make Jansson write JSON with a part missing. */
    json_set_alloc_funcs(g_malloc, g_free);
}

int program_end(int status)
{
    /* A stream remembers that a write failed, but not why. One more write sets errno again. */
    if (ferror(stdout))
        putchar('\n');
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail(EXIT_UNFINISHED, "cannot write the output: %s", strerror(errno));
    return status;
}

int worse_status(int a, int b)
{
    if (a == EXIT_USAGE || b == EXIT_USAGE)
        return EXIT_USAGE;
    return a > b ? a : b;
}

void put_wrapped(FILE *out, const char *text, int column, int indent)
{
    enum { MARGIN = 2 };
    for (;; column = indent) {
        int room = TERMINAL_WIDTH - MARGIN - column, length = (int)strcspn(text, " ");
        for (int next = length; next <= room; next += 1 + (int)strcspn(text + next + 1, " ")) {
            length = next;
            if (!text[next])
                break;
        }
        fprintf(out, "%.*s\n", length, text);
        text += length;
        text += strspn(text, " ");
        if (!*text)
            return;
        fprintf(out, "%*s", indent, "");
    }
}

/* This uses fixed buffers, because it must work when memory has run out. */
__attribute__((format(printf, 1, 0))) static void print_message(const char *format,
                                                                va_list arguments)
{
    char message[2048], line[4 * sizeof message];
    vsnprintf(message, sizeof message, format, arguments);
    escape_text(line, sizeof line, message);
    fflush(stdout);    /* This keeps the lines in order when both streams go to one place. */
    int error = errno; /* isatty sets errno, which the caller may still need. */
    if (isatty(STDERR_FILENO))
        put_wrapped(stderr, line, fprintf(stderr, "%s: ", program_invocation_short_name), 2);
    else
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
    errno = error;
}

int fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return status;
}

void tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

bool wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(no_colour && *no_colour) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

uint64_t fresh_seed(void)
{
    return g_random_int() >> 1;
}
