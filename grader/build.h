/* Compiles a submission: a C or C++ file, or a folder of them. It only reads the submission, and
 * runs nothing from it, so a Makefile is ignored. */
#ifndef GRADER_BUILD_H
#define GRADER_BUILD_H

#include "grader/supervisor.h"

enum build_variant { BUILD_PLAIN, BUILD_SANITIZED };

struct source_file {
    char *path;       /* absolute */
    const char *name; /* the end of `path`, from the submission's folder on */
    bool is_cpp;
    /* build_compile sets the rest. */
    bool compiled, has_main;
    bool is_c23; /* whether it compiles only as the newest compilers read C */
    GHashTable *defined,
        *used; /* the global names that it defines, and that it needs from others */
};

/* Set `supervisor`, leave the rest zero, and call the functions below in their order. */
struct build {
    struct supervisor *supervisor;
    char *folder; /* an empty folder to build in, which the caller makes, sets here and removes */
    char *root;   /* the submission's folder, as an absolute path */
    GPtrArray *readable; /* the paths of the submission that the compiler may read */
    struct source_file *sources;
    char **header_folders;
    int source_count, header_folder_count;
    int program_count; /* how many of the sources have a main */
    bool uses_cpp, uses_openmp;
    const char *return_flag; /* the flag that lets a C++ function lack its `return`, or NULL */
    char *error;     /* a sentence on the first thing that went wrong in the plain build, or NULL */
    char *ambiguity; /* a sentence on a choice between files that only a person can make, or NULL */
};

/* Sets this process's environment for the compiler and for what it builds. Call it once. */
void build_set_environment(void);

/* Lists the sources in a submission and in its subfolders, in the order of their names. */
void build_find_sources(struct build *build, const char *submission);

/* Compiles each source by itself, and finds those with a main. A source that does not compile sets
 * `error`, but is no failure. A missing compiler is one. */
int build_compile(struct build *build);

/* Links source number `program`, which has a main, with whichever sources without one it needs. It
 * sets `executable` to a path that the caller frees, or to NULL if the program cannot be built. If
 * two files could give the program the same function, it sets `ambiguity` and links nothing. */
int build_link(struct build *build, int program, enum build_variant variant, char **executable);

void build_free(struct build *build);

#endif
