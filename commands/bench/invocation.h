/* The steps that every measuring command shares: taking options, recording the context, saving the
 * results, and telling the user. Functions that return int give an exit status. */
#ifndef COMMANDS_BENCH_INVOCATION_H
#define COMMANDS_BENCH_INVOCATION_H

#include "harness/experiment/request.h"
#include "harness/results/store.h"
#include "support/options.h"

enum { MOST_TRIALS = 1000000 };

struct invocation {
    struct experiment experiment;
    const char *out; /* --out; NULL for a new name in `folder` */
    const char *folder;
    int style;           /* an enum table_style */
    bool has_own_format; /* the command has its own --format, and prints only its answer */
    bool offers_wide;    /* the command prints the table of overview.h, and so takes --wide */
    bool takes_loop;     /* the command also takes a loop as its argument */
    bool wide;           /* --wide */
    /* Optional: adjusts a benchmark's request after its options are parsed. */
    void (*choose_defaults)(struct request *request);
    char *command, *path;
    size_t told; /* how many of the warnings have been printed */
    bool saved;
};

/* Call this before the arguments are parsed, since it records them from argv[1] onward. */
struct invocation invocation_new(const char *subcommand, int trials, int argc, char **argv);

/* Adds --trials, --seed, --out, --format and --wide. */
void invocation_add_options(struct invocation *invocation, struct command_line *line);

/* Adds all the options of a benchmark to `line`, parses it, and adds the cases. Returns as
 * options_parse does. */
int invocation_parse_benchmark(struct invocation *invocation, struct request *request,
                               struct command_line *line, int argc, char **argv);

/* Makes sure that results can be saved, records the context, and prints the warnings that are known
 * already. `kind` becomes part of a new file's name. */
int invocation_begin(struct invocation *invocation, const char *kind);

/* Finds the warnings and writes the three files. */
int invocation_save(struct invocation *invocation);

/* Prints the remaining warnings, the cases that failed, and the paths of the files. */
void invocation_tell(struct invocation *invocation);
void invocation_tell_path(const struct invocation *invocation, const char *label, const char *path);

/* Writes one more file beside the three, and prints its path after `label`. */
int invocation_write(const struct invocation *invocation, enum result_file kind, const char *label,
                     void (*write)(FILE *out, const void *argument), const void *argument);

void invocation_free(struct invocation *invocation);

#endif
