#include "support/options.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/program.h"
#include "support/text.h"

enum { HELP_COLUMN = 26 };

void options_add(struct command_line *line, const struct option *table)
{
    for (; table->help; table++) {
        assert(line->count < MAX_OPTIONS);
        line->options[line->count++] = *table;
    }
}

void options_add_heading(struct command_line *line, const char *heading)
{
    options_add(line, (const struct option[]){{.help = heading}, {0}});
}

void options_hide(struct command_line *line, int first)
{
    for (int i = first; i < line->count; i++)
        line->options[i].hidden = true;
}

const char *options_peek(const char *name, int argc, char **argv)
{
    const struct phrase dashed = phrase("--%s", name);
    const char *value = NULL;
    size_t length = strlen(dashed.text);
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++) {
        if (strcmp(argv[at], dashed.text) == 0 && at + 1 < argc)
            value = argv[++at];
        else if (strncmp(argv[at], dashed.text, length) == 0 && argv[at][length] == '=')
            value = argv[at] + length + 1;
    }
    return value;
}

int fail_unknown(const char *what, const char *name, const char *const *names)
{
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return fail(EXIT_USAGE, "unknown %s '%.80s'; choose from %s", what, name, list);
}

/* Prints `text` with the program's name in place of each %. */
static void print_with_name(const char *text)
{
    g_auto(GStrv) pieces = g_strsplit(text, "%", 0);
    g_autofree char *named = g_strjoinv(program_invocation_name, pieces);
    fputs(named, stdout);
}

static void print_option(const struct option *option)
{
    int width = printf("  --%s", option->name);
    if (option->value)
        width += printf(option->bare ? "[=%s]" : " %s", option->value);
    for (int i = 0; option->choices && option->choices[i]; i++)
        width += printf("%c%s", i ? '|' : '=', option->choices[i]);
    if (width > HELP_COLUMN - 2) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_options(const struct command_line *line, bool all)
{
    const char *heading = NULL; /* It is printed just before the first option beneath it. */
    for (const struct option *each = line->options; each < line->options + line->count; each++) {
        if (!each->name) {
            heading = each->help;
        } else if (all || !each->hidden) {
            if (heading)
                printf("\n%s\n", heading);
            heading = NULL;
            print_option(each);
        }
    }
}

static int print_help(const struct command_line *line, bool all)
{
    fputs("Usage: ", stdout);
    print_with_name(line->usage);
    fputs("\n\n", stdout);
    print_with_name(line->about);
    putchar('\n');
    print_options(line, all);
    printf("\n%s  --help, --version\n\nExamples:\n", line->more_help ? line->more_help : "");
    print_with_name(line->examples);
    puts(
        "\nExit status: 0 success; 1 an invalid or unsolvable grid, a wrong answer or a regression;"
        "\n2 wrong usage or unreadable input; 3 could not finish.");
    return EXIT_GOOD;
}

/* Reads a decimal number such as "10000" or "1e4", and returns whether all of `text` is one. */
static bool read_number(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && !text[strspn(text, "0123456789.eE+-")];
}

static int set_integer(const struct option *option, const char *text, int *target)
{
    if (option->choices) {
        *target = find_name(option->choices, text);
        return *target >= 0
                   ? 0
                   : fail_unknown(phrase("--%s", option->name).text, text, option->choices);
    }
    double value;
    if (!read_number(text, &value) || value != floor(value) || value < option->least ||
        value > option->most)
        return fail(EXIT_USAGE, "--%s takes a whole number from %d to %d, not '%.80s'",
                    option->name, option->least, option->most, text);
    *target = (int)value;
    return 0;
}

static int set_list(const struct option *option, const char *text)
{
    g_auto(GStrv) values = g_strsplit(text, ",", 0);
    struct int_list *list = option->list;
    if (g_strv_length(values) > MAX_LIST)
        return fail(EXIT_USAGE, "--%s takes at most %d values", option->name, MAX_LIST);
    int status = *text ? 0 : fail(EXIT_USAGE, "--%s needs a value", option->name);
    for (list->count = 0; values[list->count] && !status; list->count++)
        status = set_integer(option, values[list->count], &list->values[list->count]);
    return status;
}

static int set_large(const struct option *option, const char *text)
{
    if (g_ascii_string_to_unsigned(text, 10, (guint64)option->least, UINT64_MAX, option->large,
                                   NULL))
        return 0;
    return fail(EXIT_USAGE, "--%s takes a whole number from %d to 2^64-1, not '%.80s'",
                option->name, option->least, text);
}

static int set_value(const struct option *option, const char *text)
{
    if (option->integer)
        return set_integer(option, text, option->integer);
    if (option->list)
        return set_list(option, text);
    if (option->large)
        return set_large(option, text);
    if (option->texts) {
        if (option->texts->count == MAX_LIST)
            return fail(EXIT_USAGE, "--%s may be given at most %d times", option->name, MAX_LIST);
        option->texts->values[option->texts->count++] = text;
        return 0;
    }
    if (option->text) {
        *option->text = text;
        return *text ? 0 : fail(EXIT_USAGE, "--%s needs a value", option->name);
    }
    if (!read_number(text, option->real) || *option->real < 0 || *option->real > option->most ||
        (option->positive && *option->real == 0))
        return fail(EXIT_USAGE, "--%s takes a number %s %d, not '%.80s'", option->name,
                    option->positive ? "above 0 and up to" : "from 0 to", option->most, text);
    return 0;
}

/* Returns the option that `argument` names. If there is none, it reports that and returns NULL. */
static const struct option *find_option(const struct command_line *line, const char *argument)
{
    size_t length = strcspn(argument, "=");
    struct phrase dashed[MAX_OPTIONS];
    const char *names[MAX_OPTIONS + 2] = {"--help"};
    for (int i = 0, known = 1; i < line->count; i++) {
        if (!line->options[i].name)
            continue;
        dashed[i] = phrase("--%s", line->options[i].name);
        if (strlen(dashed[i].text) == length && strncmp(dashed[i].text, argument, length) == 0)
            return &line->options[i];
        names[known++] = dashed[i].text;
    }
    fail_unknown("option", argument, names);
    return NULL;
}

/* Parses the option at argv[*at]. If its value is the next argument, it advances `*at` to that. */
static int parse_option(const struct command_line *line, int argc, char **argv, int *at)
{
    const struct option *option = find_option(line, argv[*at]);
    if (!option)
        return EXIT_USAGE;
    const char *equals = strchr(argv[*at], '='), *next = *at + 1 < argc ? argv[*at + 1] : NULL;
    if (option->given)
        *option->given = true;
    if (option->flag) {
        *option->flag = true;
        return equals ? fail(EXIT_USAGE, "--%s takes no value", option->name) : 0;
    }
    if (equals)
        return set_value(option, equals + 1);
    /* Where the value is optional, the next argument is the value only if it is all digits. */
    if (option->bare && !(next && *next && !next[strspn(next, "0123456789")]))
        return set_value(option, option->bare);
    ++*at;
    return next ? set_value(option, next) : fail(EXIT_USAGE, "--%s needs a value", option->name);
}

int options_parse(const struct command_line *line, int *argc, char **argv)
{
    int operands = 0;
    bool options_ended = false;
    for (int at = 1; at < *argc; at++) {
        char *argument = argv[at];
        if (options_ended || argument[0] != '-' || !argument[1]) {
            argv[operands++] = argument;
        } else if (strcmp(argument, "--") == 0) {
            options_ended = true;
        } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            return print_help(line, false);
        } else if (strcmp(argument, "--help-all") == 0) {
            return print_help(line, true);
        } else if (strcmp(argument, "--version") == 0) {
            puts("sudoku-bench " VERSION);
            return EXIT_GOOD;
        } else if (parse_option(line, *argc, argv, &at) != 0) {
            return EXIT_USAGE;
        }
    }
    *argc = operands;
    return OPTIONS_PARSED;
}

int options_parse_all(const struct command_line *line, int argc, char **argv)
{
    int status = options_parse(line, &argc, argv);
    if (status == OPTIONS_PARSED && argc > 0)
        return fail(EXIT_USAGE, "unexpected argument '%.80s'; see --help", argv[0]);
    return status;
}
