/* Parses a command line. Each option is declared once, in a table from which both the parser and
 * --help work. */
#ifndef SUPPORT_OPTIONS_H
#define SUPPORT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_SECONDS = 1000000000, /* the upper limit of any option that is a number of seconds */
    MAX_LIST = 64,            /* the most values that one option can be given */
    MAX_OPTIONS = 64,         /* the most options and headings that one command can have */
    OPTIONS_PARSED = -1,      /* what the parser returns when the command should now run */
};

struct int_list {
    int count;
    int values[MAX_LIST];
};

struct text_list {
    int count;
    const char *values[MAX_LIST];
};

/* One entry in a table of options. An entry with no `name` is a heading in --help, and an entry
 * with no `help` ends the table. */
struct option {
    const char *name;  /* without the two dashes */
    const char *value; /* what --help calls the value, such as "FILE"; NULL for flags and choices */
    const char *help;

    /* Set exactly one of these targets. The parser stores the option's value there, and leaves the
     * target alone if the option is absent. Strings point into argv. */
    bool *flag;              /* for an option that takes no value */
    int *integer;            /* a number from `least` to `most`, or an index into `choices` */
    struct int_list *list;   /* several such integers, separated by commas */
    uint64_t *large;         /* a number from `least` to 2^64-1 */
    double *real;            /* a number from 0 to `most` */
    const char **text;       /* any string but an empty one */
    struct text_list *texts; /* one string for each time that the option is given */

    bool positive; /* If this is set, `real` must be above 0. */
    int least, most;
    const char *const *choices; /* the words that are accepted in place of numbers, ended by NULL */
    const char *bare;           /* If this is set, the value may be left out, and is then this. */
    bool *given; /* If this is set, the parser stores true there on seeing the option. */
    bool hidden; /* If this is set, only --help-all lists the option. */
};

/* A command's help text and its options. In the three texts, % stands for the program's name. */
struct command_line {
    const char *usage, *about, *examples;
    const char *more_help; /* optional: lines that say how to see the hidden options */
    int count;
    struct option options[MAX_OPTIONS];
};

/* Copies the entries of `table` to the end of the command's options. */
void options_add(struct command_line *line, const struct option *table);

/* Adds a heading, under which --help lists the options that are added next. */
void options_add_heading(struct command_line *line, const char *heading);

/* Hides the options from number `first` onward. --help leaves out a heading that has none left. */
void options_hide(struct command_line *line, int first);

/* Returns the last value that the arguments give the option `name`, or NULL. This is for a command
 * whose help depends on an option, and which must therefore know it before parsing. */
const char *options_peek(const char *name, int argc, char **argv);

/* Parses argv[1] onward, and stores each option's value in its target. The arguments that are not
 * options move to the start of `argv`, and `*argc` becomes their number.
 *
 * This returns OPTIONS_PARSED if the command should run. After it has reported an error, or has
 * answered --help, --help-all or --version, it returns the status to exit with. */
int options_parse(const struct command_line *line, int *argc, char **argv);

/* Does what options_parse does, but treats any argument that is not an option as an error. */
int options_parse_all(const struct command_line *line, int argc, char **argv);

/* Reports that `name` is not a known `what`, such as "strategy", and lists the known `names`, which
 * end with NULL. It returns EXIT_USAGE. */
int fail_unknown(const char *what, const char *name, const char *const *names);

#endif
