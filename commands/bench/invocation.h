/* An experiment from start to end, as every measuring command goes through it. */
#ifndef COMMANDS_BENCH_INVOCATION_H
#define COMMANDS_BENCH_INVOCATION_H

#include "harness/base/options.h"
#include "harness/measure/experiment.h"

struct outing {
    struct experiment experiment;
    const char *out; /* --out; NULL for a new name in `folder` */
    const char *folder;
    int style; /* an enum table_style */
    char *command, *path;
    bool saved;
};

/* Call it before the arguments are parsed: it records them, from argv[1]. */
struct outing outing_new(const char *subcommand, int trials, int argc, char **argv);

/* Adds --trials, --seed, --out and --format. */
void outing_add_options(struct outing *outing, struct command_line *line);

/* Makes sure that results can be saved, and takes the context. `kind` goes in a new file's name. */
int outing_begin(struct outing *outing, const char *kind);

/* Finds the warnings and writes the three files. */
int outing_save(struct outing *outing);

/* Prints the warnings, and the paths of the files. */
void outing_tell(const struct outing *outing);
void outing_tell_path(const struct outing *outing, const char *label, const char *path);

void outing_free(struct outing *outing);

#endif
