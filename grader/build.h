/* Compiles the C or C++ files of a submission. It runs nothing from it, so a Makefile is ignored.
 */
#ifndef GRADER_BUILD_H
#define GRADER_BUILD_H

#include "grader/sandbox.h"
#include "grader/submission.h"

/* The last two have ThreadSanitizer and AddressSanitizer. */
enum build_variant { BUILD_PLAIN, BUILD_RACES, BUILD_MEMORY };

/* Set the first three fields, and leave the rest zero. The caller frees the two sentences. */
struct build {
    struct sandbox *sandbox;
    const char *folder; /* the folder to build in, which holds the submission's copy */
    struct submission submission;

    /* The first failure of the grader itself, such as a missing compiler, as an exit status. After
     * one, no more tools are run. */
    int status;
    bool uses_cpp, uses_openmp;
    const char *return_flag; /* the flag that lets a C++ function lack its `return`, or NULL */
    char *error;     /* a sentence on the first thing that went wrong in the plain build, or NULL */
    char *ambiguity; /* a sentence on a choice between files that only a person can make, or NULL */
};

/* Sets this process's environment for the compiler and for what it builds. Call it once. */
void build_set_environment(void);

/* Compiles each source by itself. One that does not compile sets `error`. */
void build_compile(struct build *build);

/* Returns whether a source defines a function. One that does not compile may still be the student's
 * latest, so its text is searched. */
bool source_defines(const struct submitted_file *source, const char *function);

/* A file of the submission with another text. */
struct source_change {
    const struct submitted_file *file; /* NULL if nothing is changed */
    char *text;
};

/* Returns the sources and headers that make up the program whose main is in `program`. */
GPtrArray *build_list_files(struct build *build, struct submitted_file *program);

/* Links a source that has a main with whichever sources without one it needs. Returns a path that
 * the caller frees, or NULL if the program cannot be built. If two files could give the program the
 * same function, it sets `ambiguity` and links nothing. A program can have only one change. */
char *build_link(struct build *build, struct submitted_file *program, enum build_variant variant,
                 struct source_change change);

#endif
