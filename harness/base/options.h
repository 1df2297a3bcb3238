/* Options are declared once, in tables that feed both the parser and --help. */
#ifndef HARNESS_OPTIONS_H
#define HARNESS_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_SECONDS = 1000000000, MAX_LIST = 64, MAX_OPTIONS = 64, OPTIONS_GO_ON = -1 };

struct int_list {
    int count;
    int values[MAX_LIST];
};

struct text_list {
    int count;
    const char *values[MAX_LIST];
};

/* An entry with no name is a heading; one with no help ends a table. Set one target. */
struct option {
    const char *name, *value, *help; /* `value` stands for it in --help; choices need none */
    bool *flag;
    int *integer;          /* from `least` to `most`, or the place of one of `choices` */
    struct int_list *list; /* the same, with commas */
    uint64_t *large;       /* from `least` */
    double *real;          /* from 0 to `most` */
    const char **text;
    struct text_list *texts; /* one for each time that the option is given */
    bool positive;           /* for a real: 0 will not do */
    int least, most;
    const char *const *choices; /* ended by NULL */
    const char *bare;           /* the value when none is given, if one may be left out */
    bool *given;                /* optional: set when the option is */
};

struct command_line {
    const char *usage, *about, *examples; /* each % stands for the program's name */
    int count;
    struct option options[MAX_OPTIONS];
};

void options_add(struct command_line *line, const struct option *table);
void options_add_heading(struct command_line *line, const char *heading);

/* Sets the targets from argv[1] onward, and moves the other arguments to the start of `argv`, with
 * their number in `argc`. Returns OPTIONS_GO_ON, or the status to exit with after an error, --help
 * or --version. */
int options_parse(const struct command_line *line, int *argc, char **argv);

/* The same, for a command that takes nothing but options. */
int options_parse_all(const struct command_line *line, int argc, char **argv);

/* Says that `name` is none of `names`, and lists them. Returns EXIT_USAGE. */
int fail_unknown(const char *what, const char *name, const char *const *names);

#endif
