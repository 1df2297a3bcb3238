/* Copies a submission into a temporary folder, and keeps its files in memory. All later steps use
 * the copy, so they cannot change the student's files, and cannot be led to anybody else's. */
#ifndef GRADER_SUBMISSION_H
#define GRADER_SUBMISSION_H

#include "grader/sandbox.h"

/* The kinds from FILE_C on are sources, which are compiled. */
enum file_kind { FILE_OTHER, FILE_HEADER, FILE_C, FILE_CPP };

struct submitted_file {
    char *path;       /* the absolute path of its copy */
    const char *name; /* the end of `path`, from the submission's folder on */
    enum file_kind kind;
    char *text; /* This is "" for a link that leads out of the submission. */

    /* build.c sets the rest. */
    bool is_c23;         /* whether it compiles only as the newest compilers read C */
    GHashTable *symbols; /* its global names, or NULL if it is no source that compiles */
};

struct submission {
    char *original; /* the folder that holds the student's own files */
    char *copy;
    struct submitted_file *files; /* in the order of their names */
    int count;
    char *error; /* a sentence on why the copy is not whole, or NULL */
};

/* Copies what is at `path` into the folder "submission" under `folder`. That is a folder with its
 * subfolders, or a single file with the headers beside it. An archive becomes a folder of the same
 * name, and is unpacked in the sandbox. Call submission_free even after a failure. */
int submission_copy(struct submission *submission, const char *path, const char *folder,
                    struct sandbox *sandbox);
void submission_free(struct submission *submission);

/* Writes a file in a temporary folder, after making the folders above it. A size of -1 means up to
 * the NUL. On failure, this returns false and sets errno. */
bool write_temporary_file(const char *path, const char *bytes, gssize size);

#endif
